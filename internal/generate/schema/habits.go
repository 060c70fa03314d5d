package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// This file reads what frameworks mean by schemas that, taken at their word, refuse what the server takes.

// isBareObject reports whether s says only that it is an object.
func (s *Schema) isBareObject() bool { return s.Types&^Null == Object && !s.holdsSchemas() }

// widenBareObject lets a bare object take the type of its own example, default or enum. NestJS
// calls a property an object when it cannot tell its type, as with "string | null".
func (m *merger) widenBareObject() {
	s := m.s
	if !m.Habits || s.Types&^Null != Object || s.Properties != nil || s.Closed || m.additional != nil || m.choices != nil {
		return
	}
	others := takesOtherType(m.example) | takesOtherType(m.defaultValue)
	for _, list := range m.enums {
		for item := range list.Items() {
			others |= takesOtherType(item)
		}
	}
	formats := []string{`"date"`, `"date-time"`, `"email"`, `"uri"`, `"uuid"`}
	if slices.Contains(formats, s.keyword("format")) || s.keyword("maxLength")+s.keyword("pattern") != "" {
		others |= String
	}
	if others != 0 {
		s.Types |= others
		m.markLossy()
	}
}

// takesOtherType returns the type of a value that is no object, and is not the text of one.
func takesOtherType(value document.Node) Types {
	switch value.Kind() {
	case document.String:
		if strings.HasPrefix(strings.TrimSpace(value.Text()), "{") {
			return 0
		}
		return String
	case document.Number:
		return Number
	case document.Bool:
		return Boolean
	case document.Array:
		return Array
	default:
		return 0
	}
}

// leaveDefaultsToServer makes a required property optional if it has a default. A description that
// is made from a database calls each column that cannot be null required, though the server fills it in.
func (m *merger) leaveDefaultsToServer() {
	s := m.s
	if !m.Habits || m.exact != nil || len(s.Required) == 0 {
		return
	}
	var optional document.Set[string]
	// A discriminator's default names the subtype, which the server cannot know.
	discriminator := discriminatingProperty(m.discriminator)
	for _, p := range m.defaulted {
		if m.required.Has(p.name) && p.name != discriminator && m.hasFreeDefault(p.nodes) {
			optional.Add(p.name)
		}
	}
	if optional.List() != nil {
		s.Required = slices.DeleteFunc(slices.Clone(s.Required), optional.Has)
	}
}

// hasFreeDefault reports whether a property has a default and takes other values too.
// One with a single value tells the server what kind of object it is given.
func (r *Reader) hasFreeDefault(nodes []document.Node) bool {
	found := false
	for _, p := range r.gather(true, nodes).parts {
		if p.node.Get("const").Given() || p.node.Get("enum").Len() == 1 {
			return false
		}
		found = found || p.node.Get("default").Given()
	}
	return found
}

// isDateLayout reports whether a pattern is the layout of a date or a time, as Java,
// strftime or Go writes one. As a regular expression it would match only itself.
func isDateLayout(pattern string) bool {
	const longest = 100
	repeats := strings.Contains(pattern, "]+") || strings.Contains(pattern, ".+")
	if repeats || len(pattern) > longest || strings.ContainsAny(pattern, `\{(|*?`) {
		return false
	}
	// Only a word of a layout's own letters counts: "communities/1/addresses" has mm and dd too.
	lower := strings.ToLower(pattern)
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.Trim(word, "dfhmstuxyz") != "" {
			lower = strings.Replace(lower, word, " ", 1)
		}
	}
	has := func(part string) bool { return strings.Contains(lower, part) }
	switch {
	case has("yyyy"), has("uuuu"), has("hhmm"), has("hh:mm"), has("h:mm"), has("mm:ss"):
		return true
	case has("mm") && (has("dd") || has("yy")):
		return true
	}
	return has("%y") || has("%h:%m") || has("2006-01") || has("15:04")
}

func (m *merger) explainLayout() {
	if m.layout == "" {
		return
	}
	m.notes = append(m.notes, "Written as "+m.layout+".")
	if !strings.EqualFold(m.layout, "yyyy-mm-dd") || m.s.keyword("format") != `"date"` {
		// The format would ask for another layout.
		m.s.Keywords = slices.DeleteFunc(m.s.Keywords, func(k Keyword) bool { return k.Name == "format" })
	}
}

// Pattern returns the pattern that a string must match, or "".
func (s *Schema) Pattern() string {
	quoted := s.keyword("pattern")
	if quoted == "" {
		return ""
	}
	doc, err := document.ParseJSON("pattern", quoted)
	if err != nil {
		return ""
	}
	return doc.Root().Text()
}

// Matching returns s with another pattern, unless that is one which validators read in different ways.
func (s *Schema) Matching(pattern string) *Schema {
	if !portable(pattern) {
		return s
	}
	matching := *s.Resolved()
	others := slices.DeleteFunc(slices.Clone(matching.Keywords), func(k Keyword) bool { return k.Name == "pattern" })
	matching.Keywords = append(others, Keyword{Name: "pattern", JSON: quote(strictlySpelled(pattern))})
	return &matching
}
