package naming

import (
	"slices"
	"strings"
)

// Pattern picks operations: a name with "*", or "tag:", "method:" or "path:"
// and a pattern, or a route such as "DELETE /drafts/{id}". Letter case is ignored,
// except in a route's path, which is taken exactly as it is written.
type Pattern struct {
	// Text is the pattern as it was written.
	Text string

	field  string   // empty for a name
	pieces []string // lowercase, between the stars
	plain  string   // what a name spelled as an operationId stands for

	method, path string // of a route
}

// Candidate is what a Pattern looks at.
type Candidate struct {
	Subject
	Name
	Tags []string
}

// ParsePattern reads a pattern. Any text is one.
func ParsePattern(text string) Pattern {
	p := Pattern{Text: text}
	method, path, _ := strings.Cut(strings.TrimSpace(text), " ")
	path = strings.TrimSpace(path)
	if strings.HasPrefix(path, "/") && !strings.ContainsAny(method, ":*") {
		p.method = method
		p.path = path
		p.pieces = []string{strings.ToLower(strings.TrimSpace(text))}
		return p
	}
	glob := strings.ToLower(strings.TrimSpace(text))
	field, rest, ok := strings.Cut(glob, ":")
	if ok && (field == "tag" || field == "method" || field == "path") {
		p.field = field
		glob = strings.TrimSpace(rest)
	}
	p.pieces = strings.Split(glob, "*")
	if p.Exact() && Usable(text) {
		p.plain = Kebab(text)
	}
	return p
}

// Exact reports whether the pattern is one name or one route.
func (p Pattern) Exact() bool { return p.field == "" && len(p.pieces) == 1 }

// IsRoute reports whether the pattern is a method and a path.
func (p Pattern) IsRoute() bool { return p.path != "" }

// Route returns the pattern that picks a subject by its method and path. It is empty for one without a path.
func (s Subject) Route() string {
	if s.Path == "" {
		return ""
	}
	return s.Method + " /" + strings.TrimPrefix(s.Path, "/")
}

func (p Pattern) match(c *Candidate) bool {
	if p.IsRoute() {
		samePath := c.Path == p.path || c.Path != "" && c.Path == p.path[1:]
		// Some descriptions spell their ids as routes.
		return samePath && strings.EqualFold(c.Method, p.method) || strings.EqualFold(c.ID, p.pieces[0])
	}
	switch p.field {
	case "tag":
		return slices.ContainsFunc(c.Tags, p.matchFolded)
	case "method":
		return p.matchFolded(c.Method)
	case "path":
		return p.matchFolded(c.Path)
	}
	return p.matchName(c.Final) || slices.ContainsFunc(c.Earlier, p.matchName) ||
		p.Exact() && c.ID != "" && strings.EqualFold(c.ID, p.pieces[0])
}

func (p Pattern) matchName(name string) bool { return name == p.plain || p.glob(name) }

func (p Pattern) matchFolded(text string) bool { return text != "" && p.glob(strings.ToLower(text)) }

func (p Pattern) glob(text string) bool {
	last := len(p.pieces) - 1
	if last == 0 {
		return text == p.pieces[0]
	}
	text, ok := strings.CutPrefix(text, p.pieces[0])
	for i := 1; ok && i < last; i++ {
		_, text, ok = strings.Cut(text, p.pieces[i])
	}
	return ok && strings.HasSuffix(text, p.pieces[last])
}
