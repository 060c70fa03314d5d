package route

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
)

// This file tells apart the routes that have the same shapes: by their variables' patterns, or by a final slash.

// A slot is the values of one variable of a route.
type slot struct {
	// routed is what a server takes there, and sent is what the route's tool lets through.
	routed, sent *language
}

// slotsOf returns a route's variables in order. Few routes are asked for theirs, so they are read late.
func (t *Table) slotsOf(i int) []slot {
	if slots, known := t.slots[i]; known {
		return slots
	}
	declared := map[string]string{}
	if t.Patterns != nil {
		for inner, pattern := range t.Patterns(i) {
			declared[ReadVariable(inner).Name] = pattern
		}
	}
	var slots []slot
	for _, s := range t.templates[i].segments {
		for _, inner := range s.variables() {
			name := ReadVariable(inner).Name
			slots = append(slots, newSlot(inlinePattern(inner), declared[name], s.spans))
		}
	}
	if t.slots == nil {
		t.slots = map[int][]slot{}
	}
	t.slots[i] = slots
	return slots
}

func newSlot(inline, declared string, spans bool) slot {
	spans = spans || SpanningPattern(declared) != ""
	routed := cmp.Or(inline, declared)
	s := slot{routed: newLanguage(routed, spans)}
	isAnchored := strings.HasPrefix(declared, "^") && strings.HasSuffix(declared, "$")
	switch {
	case !isAnchored: // A schema's pattern is then content with a part of the value.
		s.sent = newLanguage("", spans)
	case declared == routed:
		s.sent = s.routed
	default:
		s.sent = newLanguage(declared, spans)
	}
	return s
}

// variables returns what stands between the braces of each of the segment's variables.
func (s segment) variables() []string {
	var all []string
	rest := s.written
	if v, after, found := CutFrameworkVariable(rest); found {
		all = append(all, v.Name)
		rest = after
	}
	for strings.Contains(rest, "{") {
		inner, after, closed := CutVariable(rest[strings.IndexByte(rest, '{'):])
		if !closed {
			break
		}
		rest = after
		if !strings.HasPrefix(inner, "?") && !strings.HasPrefix(inner, "&") {
			all = append(all, inner)
		}
	}
	return all
}

// inlinePattern returns the pattern that a variable has between its braces, or "".
func inlinePattern(inner string) string {
	if pattern := ReadVariable(inner).Pattern; pattern != "" {
		return pattern
	}
	name, rule, _ := strings.Cut(inner, ":")
	rule = strings.TrimSpace(rule)
	switch {
	case rule == "int" || rule == "long":
		return "^-?[0-9]+$"
	case rule == "uuid" || rule == "guid":
		return "^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$"
	case strings.Contains(name, "=") || !strings.ContainsAny(rule, `[\|`): // It may be a router's own word.
		return ""
	}
	return rule
}

// considerAlike keeps a route that has the own one's shapes, if it takes only some of the own one's requests.
func (s *search) considerAlike(i int) {
	other := s.templates[i]
	if s.emptied || !other.sameShapes(s.own) || !maps.Equal(other.query, s.own.query) || !other.hasVariable() {
		return
	}
	own := s.slotsOf(s.route)
	slots := s.slotsOf(i)
	if len(own) != len(slots) {
		return
	}
	bySlash := s.own.segments[len(s.own.segments)-1].spans && other.finalSlash && !s.own.finalSlash
	exceeds := false
	for at, theirs := range slots {
		sent := own[at].sent.compare(theirs.routed)
		reaches := sent.meets || sent.leads && s.routes[i].Guarded || bySlash
		if !s.spend(sent.steps) || !reaches {
			return
		}
		routed := own[at].routed.compare(theirs.routed)
		s.spend(routed.steps)
		exceeds = exceeds || routed.exceeds
	}
	if !exceeds && !bySlash {
		return
	}
	m := Match{Route: i, Path: other.from(s.base), Pattern: other.pattern(s.base, slots)}
	if !exceeds {
		m.Pattern += "/"
		m.Path = strings.TrimSuffix(m.Path, other.suffix) + "/" + other.suffix
	}
	s.keep(m)
}

func (t template) hasVariable() bool {
	for _, s := range t.segments {
		if !s.fixed() {
			return true
		}
	}
	return false
}

// pattern writes a regular expression for the template's path from segment i on, which no variable precedes.
func (t template) pattern(i int, slots []slot) string {
	var b strings.Builder
	for _, s := range t.segments[min(i, len(t.segments)):] {
		b.WriteByte('/')
		for at, text := range strings.Split(s.shape, hole) {
			if at > 0 && len(slots) > 0 {
				b.WriteString("(?:" + slots[0].routed.text + ")")
				slots = slots[1:]
			}
			b.WriteString(regexp.QuoteMeta(text))
		}
	}
	return b.String()
}

// HasFinalSlash reports whether a template's path ends in a slash.
func HasFinalSlash(path string) bool {
	return segmentCache(nil).parse(path).finalSlash
}
