package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// A nodePair is a part of an old schema, and its counterpart in the new one.
type nodePair struct{ old, now document.Node }

// A schemaPair is an old schema and a new one, with three ways to ask whether their
// parts are the same. Each is worked out when it is first needed.
type schemaPair struct {
	roots nodePair
	// cut says that a schema lost its deep parts, which did not go away for that.
	cut bool

	sameInAll, sameButForWording, sameInRules func() *equality
	// reportedWording holds the descriptions whose change has been reported.
	reportedWording map[nodePair]bool
}

func newSchemaPair(old, now document.Node, cut bool) *schemaPair {
	roots := nodePair{old: old, now: now}
	ignoring := func(ignores func(keyword string) bool) func() *equality {
		return sync.OnceValue(func() *equality { return newEquality(ignores, roots) })
	}
	return &schemaPair{
		roots:             roots,
		cut:               cut,
		sameInAll:         ignoring(func(string) bool { return false }),
		sameButForWording: ignoring(func(keyword string) bool { return keyword == "description" }),
		sameInRules:       ignoring(toolschema.IsAnnotation),
		reportedWording:   map[nodePair]bool{},
	}
}

// maxRevisits is how many pairs a walk enters although it has met both their halves in other
// pairs. Real changes need a few, where an input moves from one shared type to another.
const maxRevisits = 64

// visits keeps a walk over two recursive schemas in proportion to the sum of their
// sizes, where all their pairs would be the product.
type visits struct {
	pairs    map[nodePair]bool
	nodes    map[document.Node]bool
	revisits int
}

func newVisits() *visits {
	return &visits{pairs: map[nodePair]bool{}, nodes: map[document.Node]bool{}}
}

// enter reports whether the walk is to look inside a pair, and if so notes it.
func (v *visits) enter(pair nodePair) bool {
	if v.pairs[pair] {
		return false
	}
	if v.nodes[pair.old] && v.nodes[pair.now] {
		if v.revisits == maxRevisits {
			return false
		}
		v.revisits++
	}
	v.pairs[pair] = true
	v.nodes[pair.old] = true
	v.nodes[pair.now] = true
	return true
}

// rewording returns the change between two descriptions of an input, if there is one to report.
func (s *schemaPair) rewording(input string, was, is document.Node) (Change, bool) {
	s.reportedWording[nodePair{old: was, now: is}] = true
	return rewording(input, was.Text(), is.Text())
}

// rewording returns the change between two descriptions. Where their lines break does not count.
func rewording(input, old, now string) (change Change, differs bool) {
	change = Change{
		Kind:     DescriptionChanged,
		Impact:   Minor,
		Input:    input,
		Message:  "has another description",
		Old:      old,
		New:      now,
		Replaces: true,
	}
	return change, old != now && !slices.Equal(strings.Fields(old), strings.Fields(now))
}

// otherRewordings finds the descriptions that changed and are not yet reported, wherever
// they are: a model reads those of items, alternatives and rules like any other. Each is
// reported under the nearest input, or else under the field.
func (s *schemaPair) otherRewordings(field string) (changes []Change) {
	type place struct {
		input    string
		old, now toolschema.Part
		// named says that the parts are the properties of an object.
		named bool
	}
	queue := []place{{old: toolschema.SchemaPart(s.roots.old), now: toolschema.SchemaPart(s.roots.now)}}
	visited := newVisits()
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		if !at.old.HoldsSchemas() || !at.now.HoldsSchemas() || s.sameInAll().parts(at.old, at.now) {
			continue
		}
		if !visited.enter(nodePair{old: at.old.Node, now: at.now.Node}) {
			continue
		}
		if c, found := s.unreportedRewording(at.input, at.old, at.now); found {
			if at.input == "" {
				c.Field = field
			}
			changes = append(changes, c)
		}
		for _, pair := range s.pairLinks(at.old, at.now) {
			next := place{input: at.input, old: pair.old.To, now: pair.now.To}
			next.named = at.old.LeadsToProperties(pair.old)
			if at.named {
				next.input = fieldName(at.input, pair.old.Key)
			}
			queue = append(queue, next)
		}
	}
	return changes
}

func (s *schemaPair) unreportedRewording(input string, old, now toolschema.Part) (Change, bool) {
	if old.Role != toolschema.Schema {
		return Change{}, false
	}
	was := toolschema.ValueOf(old.Node).Keyword("description")
	is := toolschema.ValueOf(now.Node).Keyword("description")
	// A cut drops deep descriptions, so one that is missing may not have changed.
	dropped := s.cut && (!was.Given() || !is.Given())
	if dropped || s.reportedWording[nodePair{old: was, now: is}] {
		return Change{}, false
	}
	return s.rewording(input, was, is)
}

// A linkPair is a link of an old part, and its counterpart in the new one.
type linkPair struct{ old, now toolschema.Link }

// pairLinks matches what two parts hold, by key. The items of a list have only their
// position to go by, so those of lists of two lengths are not matched.
func (s *schemaPair) pairLinks(old, now toolschema.Part) (pairs []linkPair) {
	before := old.Links()
	after := now.Links()
	if old.Role == toolschema.SchemaList {
		gone := s.withoutCommon(before, after)
		come := s.withoutCommon(after, before)
		if len(gone) != len(come) {
			return nil
		}
		for i := range gone {
			pairs = append(pairs, linkPair{old: gone[i], now: come[i]})
		}
		return pairs
	}
	for len(before) > 0 && len(after) > 0 {
		order := strings.Compare(before[0].Key, after[0].Key)
		if order == 0 {
			pairs = append(pairs, linkPair{old: before[0], now: after[0]})
		}
		if order <= 0 {
			before = before[1:]
		}
		if order >= 0 {
			after = after[1:]
		}
	}
	return pairs
}

// withoutCommon returns the items that the other list does not have, at any position.
func (s *schemaPair) withoutCommon(items, others []toolschema.Link) []toolschema.Link {
	same := s.sameInAll()
	classes := map[int]bool{}
	for _, other := range others {
		classes[same.class[same.index[other.To]]] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item toolschema.Link) bool {
		return classes[same.class[same.index[item.To]]]
	})
}

func fieldName(input, field string) string {
	if input == "" {
		return field
	}
	return input + "." + field
}
