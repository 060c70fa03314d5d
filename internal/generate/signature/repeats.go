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
		if !slices.Contains(known, word) && !slices.Contains(known, word+"s") {
			return false
		}
	}
	return true
}

func namesID(word string) bool { return word == "id" || word == "uuid" }

// withoutValues returns the note, less each sentence that only lists the values which the type shows.
func (f *field) withoutValues(d detail) string {
	values := listedValues(f.kinds)
	if _, areShown := joinWithin(values, "|", d.values); values == nil || !areShown {
		return f.note
	}
	allowed := wordsOf(strings.Join(values, " "))
	note := f.note
	for sentence := range prose.Sentences(f.note) {
		words := wordsOf(sentence)
		isLacking := func(value string) bool { return value != "null" && !slices.Contains(words, value) }
		saysMore := func(word string) bool { return !slices.Contains(allowed, word) && !announcesValues(word) }
		if !slices.ContainsFunc(allowed, isLacking) && !slices.ContainsFunc(words, saysMore) {
			note = strings.Replace(note, sentence, "", 1)
		}
	}
	return note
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
