// Package route compares the paths of HTTP operations as a server's router may. It
// finds the routes whose requests another route can spell, and tells whether a
// request is one of them.
package route

import (
	"net/url"
	"slices"
	"strings"
)

// hole stands for a variable in a segment's shape.
const hole = "\x00"

// A segment is what stands between two slashes of a template.
type segment struct {
	// written is the segment as the template has it.
	written string
	// shape is its text, decoded and in lowercase, with a hole for each variable.
	shape string
	// spans says that a variable in it may hold slashes.
	spans bool
}

// A template is a path with {variables}, and the query that it fixes.
type template struct {
	segments []segment
	// suffix is the query and the fragment, as they are written.
	suffix string
	// query holds the fixed parameters in lowercase. An empty value stands for any.
	query map[string]string
	// finalSlash says that the path ends in one.
	finalSlash bool
}

// A segmentCache remembers segments by their text, since a description's paths repeat most of theirs.
// The nil cache remembers nothing.
type segmentCache map[string]segment

// parse reads any text as a template. Empty segments are dropped, since many
// servers ignore a doubled or a final slash.
func (c segmentCache) parse(path string) template {
	t := template{segments: make([]segment, 0, strings.Count(path, "/")+1)}
	start := 0
	depth := 0 // of braces
	for i := 0; i <= len(path); i++ {
		switch {
		case i == len(path), depth == 0 && (path[i] == '?' || path[i] == '#'):
			t.segments = c.add(t.segments, path[start:i])
			t.finalSlash = i > 0 && start == i
			t.suffix = path[i:]
			t.query = parseQuery(t.suffix)
			return t
		case path[i] == '{':
			depth++
		case path[i] == '}':
			depth = max(depth-1, 0)
		case path[i] == '/' && depth == 0:
			t.segments = c.add(t.segments, path[start:i])
			start = i + 1
		}
	}
	return t
}

func (c segmentCache) add(segments []segment, written string) []segment {
	if written == "" {
		return segments
	}
	s, known := c[written]
	if !known {
		s = parseSegment(written)
	}
	if !known && c != nil {
		c[written] = s
	}
	if s.shape == "" {
		return segments
	}
	return append(segments, s)
}

// countSegments counts those of a fixed path.
func countSegments(path string) int {
	count := 0
	for text := range strings.SplitSeq(path, "/") {
		if text != "" {
			count++
		}
	}
	return count
}

func parseSegment(written string) segment {
	s := segment{written: written}
	rest := withBraces(written)
	for strings.Contains(rest, "{") {
		start := strings.IndexByte(rest, '{')
		inner, after, closed := CutVariable(rest[start:])
		if !closed {
			break
		}
		s.shape += fold(rest[:start])
		rest = after
		if strings.HasPrefix(inner, "?") || strings.HasPrefix(inner, "&") {
			continue // RFC 6570's list of query parameters
		}
		s.shape += hole
		s.spans = s.spans || ReadVariable(inner).Spans
	}
	s.shape += fold(rest)
	return s
}

// withBraces respells a segment that starts with a web framework's variable.
func withBraces(written string) string {
	v, rest, found := CutFrameworkVariable(written)
	switch {
	case !found:
		return written
	case v.Spans:
		return "{+}" + rest
	}
	return "{}" + rest
}

// parseQuery reads the parameters after "?". Those after "#" count too, since descriptions
// put there what tells apart the operations of one path: /#Action=DeleteQueue.
func parseQuery(suffix string) map[string]string {
	var query map[string]string
	for pair := range strings.FieldsFuncSeq(suffix, func(r rune) bool { return r == '?' || r == '#' || r == '&' }) {
		if strings.Contains(pair, "{") {
			continue
		}
		if query == nil {
			query = map[string]string{}
		}
		name, value, _ := strings.Cut(pair, "=")
		query[fold(name)] = fold(value)
	}
	return query
}

// fold returns text as the most lenient server compares it.
func fold(text string) string {
	return strings.ToLower(unescape(text))
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (s segment) fixed() bool { return !strings.Contains(s.shape, hole) }

// ends returns the text before the segment's first variable, and after its last.
func (s segment) ends() (prefix, suffix string) {
	prefix, _, _ = strings.Cut(s.shape, hole)
	return prefix, s.shape[strings.LastIndex(s.shape, hole)+1:]
}

// takes reports whether text fits the segment.
func (s segment) takes(text string) bool {
	prefix, shape, variable := strings.Cut(s.shape, hole)
	if !variable {
		return text == prefix
	}
	text, ok := strings.CutPrefix(text, prefix)
	for ok {
		var piece string
		piece, shape, variable = strings.Cut(shape, hole)
		if !variable {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}

// meets reports whether some text fits both segments.
func (s segment) meets(other segment) bool {
	if s.fixed() {
		return other.takes(s.shape)
	}
	if other.fixed() {
		return s.takes(other.shape)
	}
	a, _ := s.ends()
	b, _ := other.ends()
	return (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) && s.mayEndLike(other)
}

// mayEndLike reports whether two texts, one for each segment, can end alike.
func (s segment) mayEndLike(other segment) bool {
	_, a := s.ends()
	_, b := other.ends()
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func (t template) spans() bool {
	return slices.ContainsFunc(t.segments, func(s segment) bool { return s.spans })
}

// takes reports whether a path fits the template.
func (t template) takes(path []string) bool { return t.reach(path)[len(path)] }

// reach reports, for each i, whether the template takes path[:i].
func (t template) reach(path []string) []bool {
	size := len(path) + 1
	both := make([]bool, 2*size)
	reached := both[:size]
	next := both[size:]
	reached[0] = true
	for _, s := range t.segments {
		prefix, suffix := s.ends()
		begun := false
		clear(next)
		for i, text := range path {
			next[i+1] = reached[i] && s.takes(text) || begun && strings.HasSuffix(text, suffix)
			begun = begun || s.spans && reached[i] && strings.HasPrefix(text, prefix)
		}
		reached, next = next, reached
	}
	return reached
}

// shapes returns the template as a path in which only another variable takes a variable.
func (t template) shapes() []string {
	shapes := make([]string, len(t.segments))
	for i, s := range t.segments {
		shapes[i] = s.shape
	}
	return shapes
}

// sameShapes reports whether two templates differ only in their variables' names, and in their queries.
func (t template) sameShapes(other template) bool {
	return slices.EqualFunc(t.segments, other.segments, func(a, b segment) bool { return a.shape == b.shape })
}

// spanning returns the template with slashes allowed in the variable of segment i, if it has one.
func (t template) spanning(i int) template {
	if i >= len(t.segments) || t.segments[i].fixed() || t.segments[i].spans {
		return t
	}
	t.segments = slices.Clone(t.segments)
	t.segments[i] = parseSegment(strings.Replace(withBraces(t.segments[i].written), "{", "{+", 1))
	return t
}

// from writes the template from segment i on.
func (t template) from(i int) string {
	var b strings.Builder
	for _, s := range t.segments[min(i, len(t.segments)):] {
		b.WriteByte('/')
		b.WriteString(s.written)
	}
	if b.Len() == 0 {
		b.WriteByte('/')
	}
	return b.String() + t.suffix
}
