package graphql

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
)

const (
	// maxDocument is the most that a generated document takes.
	maxDocument = 16 << 10
	// usualSelection is what a selection aims to stay within, for each level of depth.
	usualSelection = 1536
	// few is how many leaves a related object can have and still give them all.
	few = 6
	// maxExample is the longest selection that a description quotes.
	maxExample = 120
)

// A width says how many fields of each type a selection takes.
type width struct {
	leaves, relations             int // of the result itself
	briefLeaves, briefRelations   int // of the objects that it leads to
	members, briefMembers, errors int
}

// widths returns the widths to try, the widest first. The last of the usual ones
// is taken if it fits at all; those after it leave members of a union out.
func widths() (all [9]width, usual int) {
	const every = 1 << 20
	return [...]width{
		{30, 8, 4, 3, every, 12, 8},
		{20, 5, 3, 2, every, 8, 8},
		{14, 2, 3, 1, every, 6, 6},
		{8, 1, 2, 1, every, 4, 4},
		{3, 0, 2, 0, every, 2, 3},
		{2, 0, 1, 0, every, 1, 2},
		{1, 0, 1, 0, every, 1, 1},
		{1, 0, 1, 0, 128, 0, 1},
		{1, 0, 1, 0, 0, 0, 1},
	}, 5
}

// A role is the part that a type plays in a selection.
type role uint8

const (
	result  role = iota // what the field returns, which may be a wrapper
	edge                // an item of a wrapper, which may wrap a node in turn
	subject             // what the caller is after
	related             // what the subject leads to
	problem             // a mutation's error
)

// A want is a request for a selection.
type want struct {
	def *ast.Definition
	// depth counts the levels of objects that are left, this one included.
	depth    int
	role     role
	mutation bool
	width    width
}

// to returns the want for the type of a field.
func (w want) to(def *ast.Definition, role role, depth int) want {
	w.def, w.role, w.depth = def, role, depth
	return w
}

// A selector makes default selections, and remembers them, since most types are
// reached by many tools. It is safe for concurrent use.
type selector struct {
	*model
	mu       sync.Mutex
	outlines map[*ast.Definition]*outline
	made     map[want]*selection
}

func newSelector(m *model) *selector {
	return &selector{model: m, outlines: map[*ast.Definition]*outline{}, made: map[want]*selection{}}
}

// fitting returns the fullest selection that stays small, in at most room bytes.
func (s *selector) fitting(w want, room int) *selection {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, usual := widths()
	for i := range all {
		w.width = all[i]
		limit := room
		if i < usual-1 {
			limit = min(room, usualSelection*max(w.depth, defaultDepth)*(2+i)/2)
		}
		chosen := s.choose(w)
		if chosen == nil {
			break
		}
		if chosen.size <= limit {
			return chosen
		}
	}
	return newSelection(typename())
}

// example returns a short selection, without its braces, that shows a caller the form.
func (s *selector) example(w want) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.depth, w.width = 1, width{leaves: 2, briefLeaves: 1, members: 1, errors: 1}
	chosen := s.choose(w)
	if chosen == nil || chosen.size > maxExample {
		return typename().name
	}
	return string(chosen.appendTo(nil)[len("{ ") : chosen.size-len(" }")])
}

// choose returns nil if the type has nothing to select.
func (s *selector) choose(w want) *selection {
	chosen, ok := s.made[w]
	if ok || s.barred(w.def) {
		return chosen
	}
	if w.def.IsAbstractType() {
		chosen = s.abstract(w)
	} else {
		chosen = newSelection(s.fields(w)...)
	}
	s.made[w] = chosen
	return chosen
}

func (s *selector) outlineOf(def *ast.Definition) *outline {
	if s.outlines[def] == nil {
		s.outlines[def] = s.outline(def)
	}
	return s.outlines[def]
}

// abstract selects an interface's own fields, and a fragment for each member.
func (s *selector) abstract(w want) *selection {
	picks := append([]pick{typename()}, s.fields(w)...)
	most := w.width.members
	if w.role >= related {
		most = w.width.briefMembers
		if w.role == related && len(s.outlineOf(w.def).leaves) >= 4 { // the interface says enough
			most = 0
		}
	}
	merger := newMerger(picks)
	for _, member := range s.PossibleTypes[w.def.Name] {
		if most == 0 {
			break
		}
		if inner := merger.fragment(member.Name, s.choose(w.to(member, w.role, w.depth))); inner != nil {
			picks, most = append(picks, pick{name: member.Name, inner: inner}), most-1
		}
	}
	return newSelection(picks...)
}

// fields selects from an object or an interface. Wrappers use up no depth.
func (s *selector) fields(w want) []pick {
	o := s.outlineOf(w.def)
	if items := s.itemsOf(w.def); items != nil && w.role == result {
		return s.connection(w, o, items)
	}
	if node := s.nodeIn(w.def); node != nil && w.role <= edge {
		return s.appendField(s.take(w, o.leaves, w.width.briefLeaves), w, node, subject, w.depth)
	}
	if w.role == result && w.mutation && (w.def.Fields.ForName("id") == nil || hasAnySuffix(w.def.Name, "Payload")) {
		return s.payload(w, o)
	}
	leaves, relations := w.width.leaves, w.width.relations
	switch {
	case w.role == problem:
		leaves, relations = w.width.errors, 0
	case w.role == related && len(o.leaves) <= few && w.width.briefLeaves > 2:
		leaves, relations = few, w.width.briefRelations
	case w.role == related:
		leaves, relations = min(w.width.briefLeaves, max(2, countFrom(rankLabel, o.leaves))), w.width.briefRelations
	}
	picks := s.take(w, o.leaves, leaves)
	if len(picks) == 0 {
		relations = max(relations, 1)
	}
	if w.depth > 1 {
		picks = append(picks, s.take(w.to(w.def, related, w.depth-1), o.relations, relations)...)
	}
	return s.withErrors(picks, w, o)
}

func countFrom(rank int, candidates []candidate) int {
	if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.rank < rank }); i >= 0 {
		return i
	}
	return len(candidates)
}

func (s *selector) connection(w want, o *outline, items *ast.FieldDefinition) []pick {
	picks := s.appendField(s.take(w, o.leaves, min(w.width.leaves, 10)), w, items, edge, w.depth)
	for _, c := range o.relations {
		if isPageInfo(c.FieldDefinition) && w.width.relations+w.width.briefMembers > 0 {
			all, _ := widths()
			picks = s.appendField(picks, want{width: all[0]}, c.FieldDefinition, subject, 1)
		}
	}
	return s.withErrors(picks, w, o)
}

// payload selects from what a mutation wraps its result in.
func (s *selector) payload(w want, o *outline) []pick {
	// An edge beside the record that it wraps would say everything twice.
	records := slices.DeleteFunc(slices.Clone(o.relations), func(c candidate) bool {
		node := s.nodeIn(c.def)
		return node != nil && slices.ContainsFunc(o.relations, func(other candidate) bool { return other.def == s.of(node.Type) })
	})
	return s.withErrors(append(s.take(w, o.leaves, max(w.width.leaves, 2)), s.take(w.to(w.def, edge, w.depth), records, max(w.width.relations, 3))...), w, o)
}

// withErrors makes sure that a mutation's result says why it failed, whatever the depth and width.
func (s *selector) withErrors(picks []pick, w want, o *outline) []pick {
	if w.role != result || !w.mutation {
		return picks
	}
	errors := s.take(w.to(w.def, problem, 1), o.errors, few)
	return append(slices.DeleteFunc(picks, func(p pick) bool {
		return slices.ContainsFunc(errors, func(e pick) bool { return e.name == p.name })
	}), errors...)
}

// take picks up to most of the candidates, the best ones: labels first, then in the schema's order.
// w gives the role and depth of those that are objects.
func (s *selector) take(w want, candidates []candidate, most int) []pick {
	type placed struct {
		pick
		position int
	}
	var taken []placed
	for _, c := range candidates {
		if len(taken) == most || c.rank == rankClutter && len(candidates) > most && len(taken) > 0 {
			break
		}
		// What a mutation makes may be a credential, which is shown this once. A person has approved that call.
		if c.credential && (!w.mutation || w.role == related) {
			continue
		}
		for _, p := range s.appendField(nil, w, c.FieldDefinition, w.role, w.depth) {
			if c.rank >= rankLabel {
				c.position = math.MinInt + len(taken)
			}
			taken = append(taken, placed{p, c.position})
		}
	}
	slices.SortFunc(taken, func(a, b placed) int { return cmp.Compare(a.position, b.position) })
	picks := make([]pick, len(taken))
	for i, p := range taken {
		picks[i] = p.pick
	}
	return picks
}

// appendField appends a field, unless it is an object with nothing to select.
func (s *selector) appendField(picks []pick, w want, f *ast.FieldDefinition, role role, depth int) []pick {
	p := pick{name: f.Name, typ: f.Type}
	if def := s.of(f.Type); !def.IsLeafType() {
		if p.inner = s.choose(w.to(def, role, depth)); p.inner == nil {
			return picks
		}
	}
	return append(picks, p)
}
