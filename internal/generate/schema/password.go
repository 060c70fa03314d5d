package schema

import (
	"slices"
	"sync"
)

// passwordDepth is how many levels of objects and lists are searched for a password.
const passwordDepth = 6

// Passwords finds the schemas that take a value with "format: password". It
// remembers its answers for shared schemas, and is safe for concurrent use.
type Passwords struct {
	// Skip reports whether a property needs no finding, since its name gives it away.
	Skip func(name string) bool

	known sync.Map // from passwordSearch to bool
}

type passwordSearch struct {
	def   *Def
	depth int
}

// In reports whether s is a password or holds one.
func (p *Passwords) In(s *Schema) bool { return p.search(s, passwordDepth) }

func (p *Passwords) search(s *Schema, depth int) bool {
	if s == nil || depth < 0 {
		return false
	}
	if s.keyword("format") == `"password"` {
		return true
	}
	if s.Ref != nil {
		return p.searchShared(s.Ref, depth)
	}
	alongside := func(other *Schema) bool { return p.search(other, depth) }
	below := func(inner *Schema) bool { return p.search(inner, depth-1) }
	inProperty := func(property Property) bool { return below(property.Schema) && !p.Skip(property.Name) }
	return below(s.Items) || below(s.Additional) || slices.ContainsFunc(s.extras().prefix, below) ||
		slices.ContainsFunc(s.AnyOf, alongside) || slices.ContainsFunc(s.extras().allOf, alongside) ||
		slices.ContainsFunc(s.Properties, inProperty) || slices.ContainsFunc(s.extras().patterns, inProperty)
}

func (p *Passwords) searchShared(def *Def, depth int) bool {
	key := passwordSearch{def: def, depth: depth}
	if found, ok := p.known.Load(key); ok {
		return found.(bool)
	}
	found := p.search(def.Body(), depth)
	p.known.Store(key, found)
	return found
}
