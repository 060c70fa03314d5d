package signature

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/prose"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

const (
	// longestMeaning bounds what is said of one allowed value.
	longestMeaning = 40
	// longestExample is the size past which an example shows more than a format.
	longestExample = 60
)

// shortNote returns what is written after a field's type.
func (f *field) shortNote(d detail) (note string) {
	if size := d.noteSize(f); d.isWhole {
		note = strings.ReplaceAll(f.note, "\n", "\n// ") // A table needs its lines.
	} else if size > 0 && !f.noteRepeatsName() {
		note = Brief(f.withoutRepeats(d), size)
	} else if size == 0 && weigh(f.note) == givesFormat {
		note = "…" // Even without room for notes, a model must know to ask for this one.
	}
	showsFormat := len(f.example) <= longestExample && f.usual == "" && !f.isCopied() &&
		!slices.ContainsFunc(f.kinds, isSelfEvident)
	if f.example != "" && (d.isWhole || d.examples && showsFormat) {
		note = strings.TrimSpace(note + " E.g. " + f.example)
	}
	return note
}

// noteSize gives a required field twice the room, since every call has to get it right.
func (d detail) noteSize(f *field) int {
	if f.optional {
		return d.note
	}
	return 2 * d.note
}

// isSelfEvident reports whether an example would add nothing to a type.
func isSelfEvident(k kind) bool {
	return k.values != nil || k.object != nil || k.word == "boolean" || k.word == "integer"
}

// Brief shortens a description to about size bytes on one line, and ends it with "…" if it left something out.
// It keeps the sentences up to the first that says what the thing is, and then those that say what a value must be.
// One that gives a unit or a format may pass the size by as much again, since a call that gets those wrong
// still succeeds.
func Brief(text string, size int) string {
	whole := oneLine(text)
	const shortestPiece = 30
	if len(whole) <= min(size, 2*shortestPiece) {
		return whole
	}
	extra := max(size, 2*shortestPiece)
	var kept []string
	isExplained := false
	for sentence := range prose.Sentences(text) {
		sentence = oneLine(sentence)
		isCode := strings.HasSuffix(sentence, "{") || strings.HasPrefix(sentence, "```")
		if kept != nil && (strings.Count(sentence, "|") > 2 || isCode) {
			break // A few lines of a table or of code would only mislead.
		}
		weight := weigh(sentence)
		room := size
		if weight == givesFormat {
			room += extra
		}
		fits := len(sentence) <= room && weight >= constrains
		isDue := weight == givesFormat && room >= shortestPiece || !isExplained && room >= 2*shortestPiece
		if kept == nil || fits || isDue {
			isExplained = isExplained || !isCaveat(sentence)
			sentence = schema.Clip(sentence, room)
			kept = append(kept, sentence)
			size -= len(sentence) + len(" ")
		}
	}
	if short := prose.WithoutLooseEnd(strings.Join(kept, " ")); short != whole {
		return strings.TrimSuffix(strings.TrimSuffix(short, "…"), ".") + "…"
	}
	return whole
}

// isCaveat reports whether a sentence such as "Optional." or "For cards only." leaves unsaid what a thing is.
func isCaveat(sentence string) bool {
	const longest = 70
	words := wordsOf(strings.ReplaceAll(sentence, "*", " "))
	return len(sentence) <= longest && (strings.HasPrefix(sentence, "Can ") || slices.ContainsFunc(words, isCaveatWord))
}

func isCaveatWord(word string) bool {
	switch word {
	case "optional", "required", "requires", "only", "deprecated", "immutable", "beta", "preview", "since":
		return true
	}
	return false
}

// A weight is how much a call depends on a sentence.
type weight uint8

const (
	explains weight = iota
	constrains
	givesFormat
)

func weigh(sentence string) weight {
	found := explains
	if strings.ContainsAny(sentence, "`\"0123456789") {
		found = constrains
	}
	for word := range strings.FieldsSeq(strings.ToLower(sentence)) {
		switch strings.Trim(word, ".,:;()_*") {
		case "format", "formatted", "separated", "comma-separated", "delimited", "encoded", "base64", "unit", "units",
			"seconds", "milliseconds", "minutes", "hours", "days", "bytes", "cents", "percent", "percentage", "utc",
			"iso", "rfc", "epoch", "unix", "valid", "allowed", "possible", "accepted":
			return givesFormat
		case "must", "only", "required", "requires", "cannot", "either", "unless", "default", "defaults", "values",
			"example", "e.g", "exclusive", "replace", "replaces", "deprecated", "empty", "null",
			"never", "always", "don't", "avoid", "omit", "ignored":
			found = constrains
		}
	}
	return found
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
