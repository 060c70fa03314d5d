package naming

import (
	"slices"
	"strings"
)

// Pattern picks operations: a name with "*", or "tag:", "method:" or "path:"
// and a pattern. Letter case is ignored.
type Pattern struct {
	// Text is the pattern as it was written.
	Text string

	field  string   // empty for a name
	pieces []string // lowercase, between the stars
	plain  string   // what a name spelled as an operationId stands for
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
	glob := strings.ToLower(strings.TrimSpace(text))
	if field, rest, ok := strings.Cut(glob, ":"); ok && (field == "tag" || field == "method" || field == "path") {
		p.field, glob = field, strings.TrimSpace(rest)
	}
	if p.pieces = strings.Split(glob, "*"); p.Exact() && Usable(text) {
		p.plain = Kebab(text)
	}
	return p
}

// Exact reports whether the pattern is one name.
func (p Pattern) Exact() bool { return p.field == "" && len(p.pieces) == 1 }

// Match reports whether the pattern picks c.
func (p Pattern) Match(c *Candidate) bool {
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

// Select reports which candidates the include and exclude patterns keep, and
// the patterns that pick none. No include pattern keeps all, and exclude wins.
func Select(candidates []Candidate, include, exclude []string) (kept []bool, unmatched []Pattern) {
	kept = slices.Repeat([]bool{len(include) == 0}, len(candidates))
	for n, text := range slices.Concat(include, exclude) {
		p, matched := ParsePattern(text), false
		for i := range candidates {
			if p.Match(&candidates[i]) {
				kept[i], matched = n < len(include), true
			}
		}
		if !matched {
			unmatched = append(unmatched, p)
		}
	}
	return kept, unmatched
}

// Unmatched says that the pattern picks none of the candidates, and what was perhaps meant.
func (p Pattern) Unmatched(candidates []Candidate) string {
	var known []string
	for i := range candidates {
		switch c := &candidates[i]; {
		case p.Exact():
			known = append(known, c.Final)
		case p.field == "tag":
			for _, tag := range c.Tags {
				known = append(known, "tag:"+tag)
			}
		}
	}
	slices.Sort(known)
	meant := p.Text
	if p.plain != "" {
		meant = p.plain
	}
	return `"` + p.Text + `" matches no operation` + Suggest(meant, slices.Compact(known))
}
