package overlay

import (
	"strconv"
	"strings"

	"github.com/theory/jsonpath/spec"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// filters holds what a selector works out once for the filters of one query.
type filters struct {
	tests    map[spec.BasicExpr]*test
	absolute map[*spec.PathQuery]bool
	plain    map[value]plainValue
	patterns map[string]*pattern
	// current is the value that @ stands for, while the library runs a test.
	current value
}

func (f *filters) resetFilters() {
	*f = filters{
		tests:    map[spec.BasicExpr]*test{},
		absolute: map[*spec.PathQuery]bool{},
		plain:    map[value]plainValue{},
		patterns: map[string]*pattern{},
	}
}

func (s *selector) anyHolds(alternatives spec.LogicalOr, current value) bool {
	for _, all := range alternatives {
		if s.allHold(all, current) {
			return true
		}
	}
	return false
}

func (s *selector) allHold(all spec.LogicalAnd, current value) bool {
	for _, expr := range all {
		if !s.meter.spend(1) || !s.holds(expr, current) {
			return false
		}
	}
	return true
}

func (s *selector) holds(expr spec.BasicExpr, current value) bool {
	switch expr := expr.(type) {
	case *spec.ParenExpr:
		return s.anyHolds(expr.LogicalOr, current)
	case *spec.NotParenExpr:
		return !s.anyHolds(expr.LogicalOr, current)
	case *spec.ExistExpr:
		return s.exists(expr.PathQuery, current)
	case *spec.NonExistExpr:
		return !s.exists(expr.PathQuery, current)
	}
	return s.passes(expr, current)
}

func (s *selector) exists(query *spec.PathQuery, current value) (exists bool) {
	s.walkQuery(query, current, func(value) bool {
		exists = true
		return false
	})
	return exists
}

// walkQuery is walk for a query within a filter, which starts at $ or at @.
func (s *selector) walkQuery(query *spec.PathQuery, current value, found func(value) bool) {
	absolute, known := s.absolute[query]
	if !known {
		text := query.String()
		s.meter.spend(len(text))
		absolute = strings.HasPrefix(text, "$")
		s.absolute[query] = absolute
	}
	if absolute {
		current = s.root.value
	}
	s.walk(query.Segments(), current, found)
}

// A test is a comparison or a function's call, which the library runs on Go values.
type test struct {
	filter *spec.FilterSelector
	// current and root are what it reads of @ and of $.
	current, root reach
	queries       int
	// steps is the cost of one run, apart from the values that it reads.
	steps int
}

// A reach is the part of a value that a test reads: all of it, or parts of some of its members.
type reach struct {
	whole   bool
	members map[string]*reach
}

// passes runs a test. The library is given only the parts of the description that the test reads.
func (s *selector) passes(expr spec.BasicExpr, current value) bool {
	t := s.tests[expr]
	if t == nil {
		t = newTest(expr)
		s.tests[expr] = t
	}
	at := s.partOf(current, &t.current)
	root := s.partOf(s.root.value, &t.root)
	steps := t.steps + at.textSteps + root.textSteps
	if t.queries > 1 {
		steps += at.nodes + root.nodes // Two lists or objects are compared all the way down.
	}
	if !s.meter.spend(steps) {
		return false
	}
	outer := s.current
	s.current = current
	passed := t.filter.Eval(at.value, root.value)
	s.current = outer
	return passed
}

// newTest finds what an expression reads. The library shows its operands only as text, in
// which each query is @ or $ and then ["name"] or [1] for each step, with Go's quoting.
func newTest(expr spec.BasicExpr) *test {
	text := expr.String()
	t := &test{filter: spec.Filter(spec.And(expr)), steps: 4 + len(text)/4}
	for text != "" {
		literal, err := strconv.QuotedPrefix(text)
		switch {
		case err == nil:
			text = text[len(literal):]
		case text[0] == '@':
			text = t.current.add(text[1:])
			t.queries++
		case text[0] == '$':
			text = t.root.add(text[1:])
			t.queries++
		default:
			text = text[1:]
		}
	}
	return t
}

// add takes in the names with which a query's text starts, and returns the text after them.
func (r *reach) add(text string) string {
	inside, bracketed := strings.CutPrefix(text, "[")
	quoted, err := strconv.QuotedPrefix(inside)
	if !bracketed || err != nil {
		r.whole = true
		return text
	}
	name, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it.
	if r.members == nil {
		r.members = map[string]*reach{}
	}
	if r.members[name] == nil {
		r.members[name] = &reach{}
	}
	return r.members[name].add(strings.TrimPrefix(inside[len(quoted):], "]"))
}

// A plainValue is a value as encoding/json would decode it, with the cost of reading it.
type plainValue struct {
	value any
	// textSteps is the cost of the strings that a test reads directly, and nodes that of all the rest.
	textSteps, nodes int
}

// partOf returns as much of a value as a test reaches.
func (s *selector) partOf(v value, r *reach) plainValue {
	if r.whole {
		return s.plainOf(v)
	}
	var part plainValue
	var object map[string]any
	for name, inner := range r.members {
		c, ok := v.member(name)
		if !ok {
			continue
		}
		if object == nil {
			object = make(map[string]any, len(r.members))
		}
		member := s.partOf(c.value, inner)
		object[name] = member.value
		part.textSteps += member.textSteps
		part.nodes += member.nodes
	}
	part.value = object
	return part
}

// stepsToKeep is the cost of making and keeping a Go value, which bounds the memory that they take.
const stepsToKeep = 16

// plainOf returns the whole of a value. Each list and object is converted once for a query.
func (s *selector) plainOf(v value) plainValue {
	if v.kind() < document.Array {
		return plainValue{value: primitive(v.written), textSteps: len(v.written.Text()) / bytesPerStep}
	}
	if known, ok := s.plain[v]; ok {
		return known
	}
	var whole plainValue
	items := []any{}
	var members map[string]any
	if v.kind() == document.Object {
		members = map[string]any{}
	}
	for c := range v.children() {
		if !s.meter.spend(stepsToKeep) {
			break
		}
		inner := s.plainOf(c.value)
		whole.nodes += 1 + inner.nodes + inner.textSteps
		if members != nil {
			members[c.name()] = inner.value
		} else {
			items = append(items, inner.value)
		}
	}
	whole.value = items
	if members != nil {
		whole.value = members
	}
	s.plain[v] = whole
	return whole
}

func primitive(n document.Node) any {
	switch n.Kind() {
	case document.String:
		return n.Text()
	case document.Bool:
		return n.True()
	case document.Number:
		spelled, _ := document.JSONNumber(n.Text())
		number, _ := strconv.ParseFloat(spelled, 64) // One that is out of range compares as infinite.
		return number
	}
	return nil
}
