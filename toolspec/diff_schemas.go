package toolspec

import (
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A nodePair is a part of an old schema, and its counterpart in the new one.
type nodePair [2]document.Node

// A schemaPair is an old schema and a new one, with three ways to ask whether their
// parts are the same. Each is worked out when it is first needed.
type schemaPair struct {
	roots nodePair
	// cut says that a schema lost its deep parts, which did not go away for that.
	cut bool

	sameInAll, sameButForWording, sameInRules func() *sameness
	// toldWording holds the descriptions whose change has been reported.
	toldWording map[nodePair]bool
}

func newSchemaPair(old, now document.Node, cut bool) *schemaPair {
	roots := nodePair{old, now}
	ignoring := func(ignores func(keyword string) bool) func() *sameness {
		return sync.OnceValue(func() *sameness { return newSameness(ignores, roots) })
	}
	return &schemaPair{
		roots:             roots,
		cut:               cut,
		sameInAll:         ignoring(func(string) bool { return false }),
		sameButForWording: ignoring(func(keyword string) bool { return keyword == "description" }),
		sameInRules:       ignoring(isAnnotation),
		toldWording:       map[nodePair]bool{},
	}
}

// spareVisits is how many pairs a walk enters whose two halves it has both met in other
// pairs. Real changes need a few, where an input moves from one shared type to another.
const spareVisits = 64

// visits keeps a walk over two recursive schemas in proportion to the sum of their
// sizes, where all their pairs would be the product.
type visits struct {
	pairs map[nodePair]bool
	nodes map[document.Node]bool
	spent int
}

func newVisits() *visits {
	return &visits{pairs: map[nodePair]bool{}, nodes: map[document.Node]bool{}}
}

// enter reports whether the walk is to look inside a pair, and if so notes it.
func (v *visits) enter(pair nodePair) bool {
	if v.pairs[pair] {
		return false
	}
	if v.nodes[pair[0]] && v.nodes[pair[1]] {
		if v.spent == spareVisits {
			return false
		}
		v.spent++
	}
	v.pairs[pair] = true
	v.nodes[pair[0]] = true
	v.nodes[pair[1]] = true
	return true
}

// rewording returns the change between two descriptions of an input, if there is one to tell.
func (s *schemaPair) rewording(input string, was, is document.Node) (Change, bool) {
	s.toldWording[nodePair{was, is}] = true
	return rewording(input, was.Text(), is.Text())
}

// rewording takes no notice of where lines break.
func rewording(input, old, now string) (change Change, differs bool) {
	change = Change{
		Kind:    DescriptionChanged,
		Impact:  Minor,
		Input:   input,
		Message: "has another description",
		Old:     old,
		New:     now,
	}
	return change, old != now && !slices.Equal(strings.Fields(old), strings.Fields(now))
}

// otherRewordings finds the descriptions that changed and have not been told, wherever
// they are: a model reads those of items, alternatives and rules like any other. Each is
// told of the nearest input, or else of the field.
func (s *schemaPair) otherRewordings(field string) (changes []Change) {
	type place struct {
		input    string
		old, now part
		// named says that the parts are the properties of an object.
		named bool
	}
	queue := []place{{old: part{node: s.roots[0], role: subschema}, now: part{node: s.roots[1], role: subschema}}}
	visited := newVisits()
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		if !at.old.holdsSchemas() || !at.now.holdsSchemas() || s.sameInAll().parts(at.old, at.now) {
			continue
		}
		if !visited.enter(nodePair{at.old.node, at.now.node}) {
			continue
		}
		if at.old.role == subschema {
			if c, found := s.untoldRewording(at.input, at.old.node, at.now.node); found {
				if at.input == "" {
					c.Field = field
				}
				changes = append(changes, c)
			}
		}
		for _, pair := range s.pairLinks(at.old, at.now) {
			key := pair[0].key
			next := place{input: at.input, old: pair[0].to, now: pair[1].to}
			next.named = at.old.role == subschema && key == "properties"
			if at.named {
				next.input = fieldName(at.input, key)
			}
			queue = append(queue, next)
		}
	}
	return changes
}

func (s *schemaPair) untoldRewording(input string, old, now document.Node) (Change, bool) {
	was := Input{schemas: []document.Node{old}}.keyword("description")
	is := Input{schemas: []document.Node{now}}.keyword("description")
	// A cut drops deep descriptions, so one that is missing may not have changed.
	dropped := s.cut && (!was.Given() || !is.Given())
	if dropped || s.toldWording[nodePair{was, is}] {
		return Change{}, false
	}
	return s.rewording(input, was, is)
}

// pairLinks matches what two parts hold, by key. The items of a list have only their
// position to go by, so those of lists of two lengths are not matched.
func (s *schemaPair) pairLinks(old, now part) (pairs [][2]link) {
	before, after := old.links(), now.links()
	if old.role == subschemaList {
		before, after = s.withoutCommon(before, after), s.withoutCommon(after, before)
		if len(before) != len(after) {
			return nil
		}
		for i := range before {
			pairs = append(pairs, [2]link{before[i], after[i]})
		}
		return pairs
	}
	for len(before) > 0 && len(after) > 0 {
		order := strings.Compare(before[0].key, after[0].key)
		if order == 0 {
			pairs = append(pairs, [2]link{before[0], after[0]})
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
func (s *schemaPair) withoutCommon(items, others []link) []link {
	same := s.sameInAll()
	classes := map[int]bool{}
	for _, other := range others {
		classes[same.class[same.index[other.to]]] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item link) bool {
		return classes[same.class[same.index[item.to]]]
	})
}

func fieldName(input, field string) string {
	if input == "" {
		return field
	}
	return input + "." + field
}
