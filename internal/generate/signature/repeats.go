package signature

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/prose"
)

// noteRepeatsName reports a note such as "The unique identifier of the order.", for order_id.
// The note of an id may also name the records that the id's source is named for.
func (f *field) noteRepeatsName() bool {
	const longest = 80
	if len(f.note) > longest {
		return false
	}
	known := wordsOf(naming.Kebab(f.path) + " " + f.name + " " + f.source)
	isID := slices.ContainsFunc(wordsOf(naming.Kebab(f.name)), namesID)
	for _, word := range wordsOf(f.note) {
		switch word {
		case "a", "an", "the", "of", "for", "this", "unique", "globally", "that", "identifies", "identifying":
			continue
		case "identifier", "id", "string", "integer", "value":
			if isID {
				continue
			}
		case "to", "get", "retrieve", "update", "edit", "delete":
			if f.source != "" {
				continue // What the tool does to the record is said above.
			}
		}
		if !slices.Contains(known, word) && !slices.Contains(known, word+"s") && !isUsualWord(f.name, word) {
			return false
		}
	}
	return true
}

func namesID(word string) bool { return word == "id" || word == "uuid" }

// isUsualWord reports whether a word of a note only says what an input of this name is known to be for.
func isUsualWord(name, word string) bool {
	var usual string
	switch strings.Join(wordsOf(naming.Kebab(name)), " ") {
	case "page", "page number":
		usual = "number current within paginated result results set to return load fetch retrieve"
	case "page size", "per page":
		usual = "number items results records to be return returned per page in each"
	case "search":
		usual = "term"
	}
	return slices.Contains(strings.Fields(usual), word)
}

// withoutRepeats returns the note, less each sentence that only says what the line shows already.
func (f *field) withoutRepeats(d detail) string {
	values := listedValues(f.kinds)
	if _, areShown := joinWithin(values, "|", d.values); !areShown {
		values = nil
	}
	if values == nil && f.usual == "" {
		return f.note
	}
	allowed := wordsOf(strings.Join(values, " "))
	usual := wordsOf(f.usual)
	note := f.note
	for sentence := range prose.Sentences(f.note) {
		words := wordsOf(sentence)
		givesDefault := len(f.usual) <= d.values && (slices.Contains(words, "default") || slices.Contains(words, "defaults"))
		if onlyGives(words, allowed, announcesValues) || givesDefault && onlyGives(words, usual, announcesDefault) {
			note = strings.Replace(note, sentence, "", 1)
		}
	}
	return note
}

// onlyGives reports whether a sentence has each word of some values, and otherwise only words that announce them.
func onlyGives(sentence, values []string, announces func(word string) bool) bool {
	isLacking := func(value string) bool { return value != "null" && !slices.Contains(sentence, value) }
	saysMore := func(word string) bool { return !slices.Contains(values, word) && !announces(word) }
	return len(values) > 0 && !slices.ContainsFunc(values, isLacking) && !slices.ContainsFunc(sentence, saysMore)
}

func announcesDefault(word string) bool {
	switch word {
	case "default", "defaults", "to", "is", "the", "value", "by", "it", "this", "set":
		return true
	}
	return false
}

// listedValues returns the values that a type, or its items, is limited to.
func listedValues(kinds []kind) (values []string) {
	for _, k := range kinds {
		values = append(values, k.values...)
		for _, place := range k.items {
			values = append(values, listedValues(place)...)
		}
	}
	return values
}

func announcesValues(word string) bool {
	switch word {
	case "possible", "valid", "allowed", "accepted", "supported", "values", "options", "are", "is", "include", "can",
		"must", "will", "be", "one", "of", "either", "or", "and", "the", "this", "following":
		return true
	}
	return false
}

// wordsOf splits text at spaces and plain punctuation, and puts it in lower case.
func wordsOf(text string) []string {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,:`'\"_-", r) }
	return strings.FieldsFunc(strings.ToLower(text), isBreak)
}
