package search

import "strings"

// A segment is one step of a path: fixed text, or a variable.
type segment struct {
	// text is the fixed text, or the variable's name.
	text     string
	variable bool
}

// maxWords bounds the segments of a path, and the words of a name, that are looked at for ids.
const maxWords = 32

// segmentsOf splits a path. A dot parts two steps too, as in /users.list and /users.json.
func segmentsOf(path string) (segments []segment) {
	path, _, _ = strings.Cut(path, "#")
	path, _, _ = strings.Cut(path, "?")
	segments = make([]segment, 0, strings.Count(path, "/"))
	for path != "" {
		fixed, rest, hasVariable := strings.Cut(path, "{")
		for text := range strings.FieldsFuncSeq(fixed, partsSegments) {
			segments = append(segments, segment{text: text})
		}
		var name string
		name, path, _ = strings.Cut(rest, "}")
		if hasVariable {
			segments = append(segments, segment{text: name, variable: true})
		}
	}
	return segments[:min(len(segments), maxWords)]
}

func partsSegments(r rune) bool {
	switch r {
	case '/', '.', ':', '(', ')', '\'', ',':
		return true
	}
	return false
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
		if segments[i].variable {
			continue
		}
		if n := v.nounIn(segments[i].text); len(n) > 0 {
			return n, i
		}
	}
	return nil, -1
}

// split fills in a tool's segments and words.
func (v *vocabulary) split(t *Tool) {
	if t.TargetIsPath {
		t.segments = segmentsOf(t.Target)
		t.words = v.fixedWords(t.segments)
	} else {
		t.words = v.nounIn(t.FullName)
	}
}

// listedUnder returns "user" and "team memberships" for /users/{id}/team_memberships.
func (v *vocabulary) listedUnder(segments []segment) (owner, listed noun) {
	last := len(segments) - 1
	if last < 2 || segments[last].variable || !segments[last-1].variable {
		return nil, nil
	}
	owner, _ = v.lastNoun(segments[:last])
	return owner, v.nounIn(segments[last].text)
}
