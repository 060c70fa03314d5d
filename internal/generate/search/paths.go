package search

import "strings"

// A segment is one step of a path: fixed text, or a variable.
type segment struct {
	// text is the fixed text, or the variable's name.
	text     string
	variable bool
}

// segmentsOf splits a path. A dot parts two steps too, as in /users.list and /users.json.
func segmentsOf(path string) (segments []segment) {
	path, _, _ = strings.Cut(path, "#")
	path, _, _ = strings.Cut(path, "?")
	for path != "" {
		fixed, rest, hasVariable := strings.Cut(path, "{")
		for text := range strings.FieldsFuncSeq(fixed, func(r rune) bool { return strings.ContainsRune("/.:()',", r) }) {
			segments = append(segments, segment{text: text})
		}
		var name string
		name, path, _ = strings.Cut(rest, "}")
		if hasVariable {
			segments = append(segments, segment{text: name, variable: true})
		}
	}
	return segments
}

// collectionKey is the same for /pets/search, and for the part of /pets/{id} before its variable.
func (v *vocabulary) collectionKey(segments []segment) string {
	var key strings.Builder
	for _, s := range segments {
		if s.variable {
			key.WriteString("/{}")
		} else if words := v.nounIn(s.text); len(words) > 0 {
			key.WriteString("/" + strings.Join(words, " "))
		}
	}
	return key.String()
}

// fixedWords returns the words of a path's fixed segments.
func (v *vocabulary) fixedWords(segments []segment) (words []string) {
	for _, s := range segments {
		if !s.variable {
			words = append(words, v.nounIn(s.text)...)
		}
	}
	return words
}

// lastNoun returns the noun of the last fixed segment that has one, and that segment's position or -1.
func (v *vocabulary) lastNoun(segments []segment) (noun, int) {
	for i := len(segments) - 1; i >= 0; i-- {
		if n := v.nounIn(segments[i].text); !segments[i].variable && len(n) > 0 {
			return n, i
		}
	}
	return nil, -1
}

// wordsOf returns the words of a tool's path, or else of its name.
func (v *vocabulary) wordsOf(t *Tool) []string {
	if t.TargetIsPath {
		return v.fixedWords(t.segments())
	}
	return v.nounIn(t.FullName)
}
