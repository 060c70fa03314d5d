package graphql

import (
	"slices"
	"strings"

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

func (p pick) isFragment() bool { return p.typ == nil }

func typename() pick { return pick{name: "__typename", typ: ast.NonNullNamedType("String", nil)} }

// newSelection returns nil for no picks, since an empty selection is not valid.
func newSelection(picks ...pick) *selection {
	if len(picks) == 0 {
		return nil
	}
	s := &selection{picks: picks, size: len("{ }")}
	for _, p := range picks {
		s.size += len(p.name) + len(" ")
		if p.isFragment() {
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

// between returns the selection, which may be nil, as text with more round it.
func (s *selection) between(head []byte, tail string) string {
	if s == nil {
		return string(head) + tail
	}
	var b strings.Builder
	b.Grow(len(head) + len(" ") + s.size + len(tail))
	b.Write(head)
	s.write(&b)
	b.WriteString(tail)
	return b.String()
}

// write writes the selection, after a space.
func (s *selection) write(b *strings.Builder) {
	b.WriteString(" {")
	for _, p := range s.picks {
		b.WriteByte(' ')
		if p.isFragment() {
			b.WriteString("... on ")
		} else if p.alias != "" {
			b.WriteString(p.alias)
			b.WriteString(": ")
		}
		b.WriteString(p.name)
		if p.inner != nil {
			p.inner.write(b)
		}
	}
	b.WriteString(" }")
}

// A merger keeps the fragments of one selection from clashing. GraphQL asks that
// all fields under one key have one shape, even on types that never meet.
type merger struct {
	// keys holds the first field under each key. It is nil for those that are selected outside the fragments.
	keys map[string]*pick
}

// fragment returns what a member adds to the common fields, or nil.
func (m merger) fragment(member string, s *selection) *selection {
	if s == nil {
		return nil
	}
	picks := make([]pick, 0, 48)
	for i, p := range s.picks {
		key := p.name
		first, taken := m.keys[key]
		if taken && first == nil {
			continue
		}
		for taken && (first == nil || !alike(*first, p)) {
			key += "_" + member
			p.alias = key
			first, taken = m.keys[key]
		}
		m.keys[key] = &s.picks[i]
		picks = append(picks, p)
	}
	if slices.Equal(picks, s.picks) {
		return s
	}
	return newSelection(append([]pick(nil), picks...)...)
}

func newMerger(common []pick) merger {
	m := merger{keys: map[string]*pick{}}
	for _, p := range common {
		m.keys[p.name] = nil
	}
	return m
}

func alike(a, b pick) bool {
	return a.name == b.name && a.inner == b.inner && a.typ.IsCompatible(b.typ) && b.typ.IsCompatible(a.typ)
}
