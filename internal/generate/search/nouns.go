package search

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A noun names a kind of record, as stems: "pull", "request".
type noun []string

// head returns the word that the others narrow down, or "".
func (n noun) head() string {
	if len(n) == 0 {
		return ""
	}
	return n[len(n)-1]
}

func (n noun) modifiers() []string { return n[:max(len(n)-1, 0)] }

// A vocabulary turns names into stems, with one spelling for "repo" and "repository".
// It is safe for concurrent use.
type vocabulary struct {
	preferred map[string]string
	// known remembers each token's stems, since most recur and stemming is slow.
	known sync.Map
}

func newVocabulary() *vocabulary {
	v := &vocabulary{preferred: map[string]string{}}
	for same := range synonymLines(nouns) {
		words := strings.Fields(same)
		for _, word := range words[1:] {
			// Only a short form is sure to name the same records. A note need not be a comment.
			if strings.HasPrefix(words[0], word) {
				v.preferred[stem(word)] = stem(words[0])
			}
		}
	}
	return v
}

// stems returns the words of a name. No one may change them.
func (v *vocabulary) stems(name string) (stems noun) {
	for token := range tokens(name) {
		if stems == nil {
			stems = v.stemsOfToken(token)
		} else {
			stems = append(stems, v.stemsOfToken(token)...)
		}
	}
	return slices.Clip(stems[:min(len(stems), maxWords)])
}

// stemsOfToken leaves no spare room in what it remembers, so that an append to it makes a copy.
func (v *vocabulary) stemsOfToken(token string) (stems noun) {
	if known, found := v.known.Load(token); found {
		return known.(noun)
	}
	for _, word := range wordsOf(token) {
		root := stem(word)
		if isPlural(word) {
			root = asRecord(root)
		}
		stems = append(stems, cmp.Or(v.preferred[root], root))
	}
	stems = slices.Clip(stems)
	v.known.Store(token, stems)
	return stems
}

// nounIn returns the words of a name, less those that only say that it is read.
func (v *vocabulary) nounIn(name string) noun {
	words := v.stems(name)
	if slices.ContainsFunc(words, isReadingWord) {
		return slices.DeleteFunc(slices.Clone(words), isReadingWord)
	}
	return words
}

// asRecord keeps the records in /lists/{id} and "list_id" apart from the verb in /users/list.
func asRecord(stem string) string {
	if isReadingWord(stem) {
		return stem + "s"
	}
	return stem
}

// The functions below take stems, so some of their words look cut short.

// isReadingWord reports whether a word of a path or a name says how records are read, and not which.
func isReadingWord(stem string) bool {
	switch stem {
	case "get", "list", "read", "fetch", "retriev", "all", "json", "api", "rest", "pagin", "result":
		return true
	}
	isVersion := !strings.ContainsFunc(strings.TrimPrefix(stem, "v"), unicode.IsLetter)
	return isVersion || isSearchingWord(stem)
}

func isSearchingWord(stem string) bool {
	switch stem {
	case "search", "find", "queri", "lookup", "discov", "brows", "typeahead", "autocomplet":
		return true
	}
	return false
}

// takesSearchText reports whether an input's name is one for the text to search for.
func takesSearchText(input string) bool {
	switch strings.ToLower(input) {
	case "q", "query", "search", "term", "keyword", "keywords":
		return true
	}
	return false
}

// isOpaqueKey reports whether a name's last word is for a key that only the API can tell.
func isOpaqueKey(stem string) bool {
	switch stem {
	case "identifi", "gid", "uid", "uuid", "guid", "sid", "pk", "number", "sha", "arn":
		return true
	}
	return false
}

// isReadableKey reports whether a name's last word is for a key that a person may well know.
func isReadableKey(stem string) bool {
	switch stem {
	case "name", "slug", "key", "code", "usernam", "login", "handl", "email":
		return true
	}
	return false
}

// isContent reports whether an input of this name holds a record's own text, even where the API has such records.
func isContent(stem string) bool {
	switch stem {
	case "messag", "content", "comment", "text", "bodi", "titl", "descript", "file", "token", "secret", "password",
		"type", "status", "state", "event", "valu", "data", "path", "url", "queri", "configur", "version":
		return true
	}
	return false
}

// people lists what APIs call the records that stand for a person.
const people = "person user customer contact member employee"

// isCallerWord reports whether a path or a field that ends in this word gives the caller's own account.
func isCallerWord(stem string) bool {
	return stem == "me" || stem == "myself" || stem == "viewer" || stem == "whoami"
}

// isOwnerWord reports whether a word of a path stands for the caller, as in /me/playlists and /user/repos.
func isOwnerWord(stem string) bool { return stem == "me" || stem == "user" || stem == "current" }
