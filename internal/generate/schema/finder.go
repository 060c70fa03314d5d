package schema

import (
	"slices"
	"sync"
)

// searchDepth is how many levels of objects and lists a Finder searches.
const searchDepth = 6

// A Finder finds the schemas that hold one of a certain kind. It remembers
// its answers for shared schemas, and is safe for concurrent use.
type Finder struct {
	wanted func(*Schema) bool
	// skip, if set, reports whether a property needs no finding.
	skip func(name string) bool

	known sync.Map // from sharedSearch to bool
}

type sharedSearch struct {
	def   *Def
	depth int
}

// NewPasswordFinder returns a finder of the values with "format: password", less the properties that skip names.
func NewPasswordFinder(skip func(name string) bool) *Finder {
	return &Finder{wanted: func(s *Schema) bool { return s.keyword("format") == `"password"` }, skip: skip}
}

// In reports whether s is of the kind, or holds a schema that is.
func (f *Finder) In(s *Schema) bool { return f.search(s, searchDepth) }

func (f *Finder) search(s *Schema, depth int) bool {
	if s == nil || depth < 0 {
		return false
	}
	if f.wanted(s) {
		return true
	}
	if s.Ref != nil {
		return f.searchShared(s.Ref, depth)
	}
	alongside := func(other *Schema) bool { return f.search(other, depth) }
	below := func(inner *Schema) bool { return f.search(inner, depth-1) }
	inProperty := func(p Property) bool { return below(p.Schema) && (f.skip == nil || !f.skip(p.Name)) }
	return below(s.Items) || below(s.Additional) || slices.ContainsFunc(s.extras().prefix, below) ||
		slices.ContainsFunc(s.AnyOf, alongside) || slices.ContainsFunc(s.extras().allOf, alongside) ||
		slices.ContainsFunc(s.Properties, inProperty) || slices.ContainsFunc(s.extras().patterns, inProperty)
}

func (f *Finder) searchShared(def *Def, depth int) bool {
	key := sharedSearch{def: def, depth: depth}
	if found, ok := f.known.Load(key); ok {
		return found.(bool)
	}
	found := f.search(def.Body(), depth)
	f.known.Store(key, found)
	return found
}
