package naming

import (
	"slices"
	"strings"
	"sync"
)

// Index finds the candidates that patterns pick. A definition may have a rule for
// each of thousands of operations, so names are looked up rather than sought.
// It is not safe for concurrent use.
type Index struct {
	Candidates []Candidate

	scans, misses int
	byKey         map[key][]int
	stemmed       sync.Once
	byStem        map[string][]int
}

// A key is a pattern without a star, in one letter case.
type key struct{ field, text string }

func keyOf(field, text string) key {
	return key{field: field, text: strings.ToLower(strings.ToUpper(text))}
}

const (
	// scansPerIndex is about how many scans cost as much as building the index.
	scansPerIndex = 16
	// mostHints bounds the searches for a near name, each of which reads every name.
	mostHints = 50
)

// Find returns the positions of the candidates that p picks, in order.
func (x *Index) Find(p Pattern) (found []int) {
	x.scans++
	if len(p.pieces) > 1 || p.IsRoute() || x.scans <= scansPerIndex {
		for i := range x.Candidates {
			if p.match(&x.Candidates[i]) {
				found = append(found, i)
			}
		}
		return found
	}
	if x.byKey == nil {
		x.build()
	}
	found = slices.Concat(x.byKey[keyOf(p.field, p.pieces[0])], x.byKey[keyOf(p.field, p.plain)])
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool { return !p.match(&x.Candidates[i]) })
}

func (x *Index) build() {
	x.byKey = make(map[key][]int, 3*len(x.Candidates))
	for i := range x.Candidates {
		add := func(field string, texts ...string) {
			for _, text := range texts {
				if text != "" {
					k := keyOf(field, text)
					x.byKey[k] = append(x.byKey[k], i)
				}
			}
		}
		c := &x.Candidates[i]
		add("", c.Final, c.ID)
		add("", c.Earlier...)
		add("tag", c.Tags...)
		add("method", c.Method)
		add("path", c.Path)
	}
}

// Select reports which candidates the include and exclude patterns keep, and
// the patterns that pick none. No include pattern keeps all, and exclude wins.
func (x *Index) Select(include, exclude []string) (kept []bool, unmatched []Pattern) {
	kept = slices.Repeat([]bool{len(include) == 0}, len(x.Candidates))
	for n, text := range slices.Concat(include, exclude) {
		p := ParsePattern(text)
		found := x.Find(p)
		for _, i := range found {
			kept[i] = n < len(include)
		}
		if len(found) == 0 {
			unmatched = append(unmatched, p)
		}
	}
	return kept, unmatched
}

// Unmatched says that p picks no candidate and, for the first patterns that it
// is asked about, what was perhaps meant.
func (x *Index) Unmatched(p Pattern) string {
	var known []string
	x.misses++
	for i := 0; i < len(x.Candidates) && x.misses <= mostHints; i++ {
		c := &x.Candidates[i]
		switch {
		case p.IsRoute():
			known = append(known, c.Route())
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
	hint := Suggest(meant, slices.Compact(known))
	holdsMeant := func(name string) bool { return strings.Contains(name, meant) }
	if hint == "" && p.Exact() && slices.ContainsFunc(known, holdsMeant) {
		hint = `; did you mean "*` + meant + `*"?`
	}
	return `"` + p.Text + `" matches no operation` + hint
}
