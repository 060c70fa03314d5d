package graphql

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// A selection is a selection set. Selections are shared, so none changes once it is made.
type selection struct {
	picks []pick
	size  int // as text
}

// A pick is a field, or, when typ is nil, a fragment on the type called name.
type pick struct {
	alias, name string
	typ         *ast.Type
	inner       *selection
	order       int // among those that are taken with it
}

func typename() pick { return pick{name: "__typename", typ: ast.NonNullNamedType("String", nil)} }

// newSelection returns nil for no picks, since an empty selection is not valid.
func newSelection(picks ...pick) *selection {
	if len(picks) == 0 {
		return nil
	}
	s := &selection{picks: picks, size: len("{ }")}
	for _, p := range picks {
		if s.size += len(p.name) + len(" "); p.typ == nil {
			s.size += len("... on ")
		}
		if p.alias != "" {
			s.size += len(p.alias) + len(": ")
		}
		if p.inner != nil {
			s.size += p.inner.size + len(" ")
		}
	}
	return s
}

func (s *selection) appendTo(dst []byte) []byte {
	dst = append(dst, "{ "...)
	for _, p := range s.picks {
		if p.typ == nil {
			dst = append(dst, "... on "...)
		} else if p.alias != "" {
			dst = append(append(dst, p.alias...), ": "...)
		}
		if dst = append(append(dst, p.name...), ' '); p.inner != nil {
			dst = append(p.inner.appendTo(dst), ' ')
		}
	}
	return append(dst, '}')
}

// A merger keeps the fragments of one selection from clashing. GraphQL asks that
// all fields under one key have one shape, even on types that never meet.
type merger struct {
	keys   map[string]pick
	common map[string]bool // the fields that are selected outside the fragments
}

func newMerger(common []pick) *merger {
	m := &merger{keys: map[string]pick{}, common: map[string]bool{}}
	for _, p := range common {
		m.keys[p.name], m.common[p.name] = p, true
	}
	return m
}

// fragment returns what a member adds to the common fields, or nil.
func (m *merger) fragment(member string, s *selection) *selection {
	if s == nil {
		return nil
	}
	picks := slices.DeleteFunc(slices.Clone(s.picks), func(p pick) bool { return m.common[p.name] })
	for i := range picks {
		p := &picks[i]
		key := p.name
		for first, taken := m.keys[key]; taken && !alike(first, *p); first, taken = m.keys[key] {
			key += "_" + member
			p.alias = key
		}
		m.keys[key] = *p
	}
	return newSelection(picks...)
}

func alike(a, b pick) bool {
	return a.name == b.name && a.inner == b.inner && a.typ.IsCompatible(b.typ) && b.typ.IsCompatible(a.typ)
}
