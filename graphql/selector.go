package graphql

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
)

const (
	// maxDocument is the most that a generated document takes.
	maxDocument = 16 << 10
	// usualSelection is what a selection aims to stay within, for each level of depth.
	usualSelection = 1280
	// few is how many leaves a related object can have and still give them all.
	few = 6
	// maxExample is the longest selection that a description quotes.
	maxExample = 160
)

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
	depth    uint8
	role     role
	mutation bool
	width    width

	// made is what a mutation makes or rotates. Only the result has it.
	made product
	// record is the field of a payload that holds what was made.
	record *ast.FieldDefinition
	// reveals says which of the type's credentials are shown: none, everything, or the one that these words name.
	reveals string
}

// as returns the want for the fields of w's type that play this role.
func (w want) as(role role, depth uint8) want {
	w.role = role
	w.depth = depth
	w.made = product{}
	if role >= related {
		w.reveals = ""
	}
	return w
}

// A selector makes default selections, and remembers them, since most types are
// reached by many tools. It is safe for concurrent use.
type selector struct {
	*model
	mu       sync.Mutex
	outlines map[*ast.Definition]*outline
	traits   map[*ast.Definition]traits
	words    map[string][]string
	made     map[want]*selection
}

func newSelector(m *model) *selector {
	return &selector{
		model: m, outlines: map[*ast.Definition]*outline{}, traits: map[*ast.Definition]traits{},
		words: map[string][]string{}, made: map[want]*selection{},
	}
}

// fitting returns the fullest selection that stays small, in at most room bytes.
func (s *selector) fitting(w want, room int) *selection {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w.width = range widths(w.depth) {
		chosen := s.choose(w)
		if chosen == nil {
			break
		}
		if chosen.size <= min(room, int(w.width.bytes)) {
			return chosen
		}
	}
	return newSelection(typename())
}

// example returns a short selection, without its braces, that shows a caller the form.
func (s *selector) example(w want) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.depth = 1
	w.width = width{leaves: 2, briefLeaves: 1, members: 1, errors: 1, bytes: maxExample}
	chosen := s.choose(w)
	if chosen == nil || chosen.size > maxExample {
		return typename().name
	}
	return strings.TrimSuffix(strings.TrimPrefix(chosen.between(nil, ""), " { "), " }")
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

// abstract selects an interface's own fields, and a fragment for each member.
func (s *selector) abstract(w want) *selection {
	picks := append([]pick{typename()}, s.fields(w)...)
	most := w.width.members
	if w.role >= related {
		most = w.width.briefMembers
		if w.role == related && len(s.outlineOf(w.def).leaves) >= 4 { // The interface says enough.
			most = 0
		}
	}
	w.made = s.amongMembers(w.made, s.PossibleTypes[w.def.Name])
	merger := newMerger(picks)
	size := 0
	for _, member := range s.PossibleTypes[w.def.Name] {
		if most == 0 || size > int(w.width.bytes) { // It is too large already, so a narrower one will be taken.
			break
		}
		w.def = member
		if inner := merger.fragment(member.Name, s.choose(w)); inner != nil {
			picks = append(picks, pick{name: member.Name, inner: inner})
			size += len(member.Name) + inner.size
			most--
		}
	}
	return newSelection(picks...)
}

// fields selects from an object or an interface. Wrappers use up no depth.
func (s *selector) fields(w want) []pick {
	o := s.outlineOf(w.def)
	if w.role == result {
		w.reveals = s.revealedBy(w.made, w.def)
	}
	items := s.items[w.def]
	if items != nil && w.role == result {
		return s.connection(w, o, items)
	}
	node := s.traitsOf(w.def).node
	if node != nil && w.role <= edge {
		return s.unwrap(s.take(nil, w, o.leaves, w.width.briefLeaves), w.as(subject, w.depth), node)
	}
	if w.role == result && w.mutation && s.isPayload(w.def) {
		return s.payload(w, o)
	}
	if s.traitsOf(w.def).money {
		return s.take(nil, w.as(related, 1), o.relations, 2)
	}
	leaves, relations := w.quota(o)
	if w.depth <= 1 {
		return s.withErrors(s.take(nil, w, o.leaves, leaves), w, o)
	}
	picks := make([]pick, 0, min(int(leaves), len(o.leaves))+min(int(relations), len(o.relations)))
	picks = s.take(picks, w, o.leaves, leaves)
	if len(picks) == 0 {
		relations = max(relations, 1)
	}
	picks = s.take(picks, w.as(related, w.depth-1), o.relations, relations)
	return s.withErrors(picks, w, o)
}

// isPayload reports whether a mutation's result only wraps records, and is not one itself.
func (s *selector) isPayload(def *ast.Definition) bool {
	return def.Fields.ForName("id") == nil && !s.traitsOf(def).labelled || strings.HasSuffix(def.Name, "Payload")
}

// quota returns how many leaves and relations are taken from a type in w's role.
func (w want) quota(o *outline) (leaves, relations uint8) {
	brief := w.width.briefLeaves
	switch {
	case w.role == problem:
		return w.width.errors, 0
	case w.role == related && len(o.leaves) <= few && brief > 2:
		return few, w.width.briefRelations
	case w.role == related:
		return max(min(brief, 2), countLabels(o.leaves, brief)), w.width.briefRelations
	}
	return w.width.leaves, w.width.relations
}

func countLabels(leaves []candidate, most uint8) (count uint8) {
	for count < most && int(count) < len(leaves) && leaves[count].rank >= rankLabel {
		count++
	}
	return count
}

func (s *selector) connection(w want, o *outline, items *ast.FieldDefinition) []pick {
	picks := s.unwrap(s.take(nil, w, o.leaves, min(5*w.width.relations, 10)), w.as(edge, w.depth), items)
	for _, c := range o.relations {
		if isPageInfo(c.FieldDefinition) || c.Name == "meta" {
			picks = s.unwrap(picks, want{role: subject, depth: 1, width: widths(1)[0]}, c.FieldDefinition)
		}
	}
	return s.withErrors(picks, w, o)
}

// payload selects from what a mutation wraps its result in.
func (s *selector) payload(w want, o *outline) []pick {
	name := strings.ToLower(w.def.Name)
	namesake := func(c candidate) bool { return strings.Contains(name, strings.ToLower(c.Name)) }
	named := slices.ContainsFunc(o.relations, namesake)
	returned := map[*ast.Definition]bool{}
	for _, c := range o.relations {
		returned[c.def] = true
	}
	var namesakes, records, context []candidate
	for _, c := range o.relations {
		node := s.traitsOf(c.def).node
		switch {
		case node != nil && returned[s.of(node.Type)]:
			// An edge beside the record that it wraps would say everything twice.
		case namesake(c):
			namesakes = append(namesakes, c)
		case named && len(c.def.Fields) > 2*few: // the shop, beside ProductCreatePayload's product
			context = append(context, c)
		default:
			records = append(records, c)
		}
	}
	slices.Reverse(namesakes)
	if w.made.effect != noEffect {
		w.reveals = everything // A payload's own fields belong to what was made.
	}
	picks := s.take(nil, w, o.leaves, max(w.width.leaves, 2))
	inner := w.as(edge, w.depth)
	inner.record, inner.reveals = s.madeRecord(w.made, o)
	picks = s.take(picks, inner, append(namesakes, records...), max(w.width.relations, 3))
	return s.withErrors(s.take(picks, w.as(related, 1), context, w.width.relations), w, o)
}

// withErrors makes sure that a mutation's result says why it failed, whatever the depth and width.
func (s *selector) withErrors(picks []pick, w want, o *outline) []pick {
	if w.role != result || !w.mutation {
		return picks
	}
	errors := s.take(nil, w.as(problem, 1), o.errors, few)
	return append(slices.DeleteFunc(picks, func(p pick) bool {
		return slices.ContainsFunc(errors, func(e pick) bool { return e.name == p.name })
	}), errors...)
}

// take appends up to most of the candidates, the best ones: labels first, then in the schema's order.
// w gives the role and depth of those that are objects.
func (s *selector) take(dst []pick, w want, candidates []candidate, most uint8) []pick {
	dst = slices.Grow(dst, min(int(most), len(candidates)))
	picks := dst[len(dst):]
	for _, c := range candidates {
		// Clutter is taken only from a small type, or when there is nothing else.
		selective := len(candidates) > 2*few || w.role == related && c.def.IsLeafType()
		if len(picks) == int(most) || c.rank == rankClutter && len(picks) > 0 && selective {
			break
		}
		if c.credential && !s.reveals(w, c) {
			continue
		}
		if p, ok := s.pick(w, c.FieldDefinition); ok {
			p.order = c.position
			if c.rank >= rankLabel {
				p.order = math.MinInt + len(picks)
			}
			picks = append(picks, p)
		}
	}
	slices.SortFunc(picks, func(a, b pick) int { return cmp.Compare(a.order, b.order) })
	return dst[:len(dst)+len(picks)]
}

// pick reports false for an object with nothing to select.
func (s *selector) pick(w want, f *ast.FieldDefinition) (pick, bool) {
	p := pick{name: f.Name, typ: f.Type}
	w.def = s.of(f.Type)
	if w.def.IsLeafType() {
		return p, true
	}
	if w.record != nil && w.record != f {
		w.reveals = ""
	}
	w.record = nil
	p.inner = s.choose(w)
	return p, p.inner != nil
}

// unwrap appends the field that a wrapper is there for, with at least its type's name.
func (s *selector) unwrap(picks []pick, w want, f *ast.FieldDefinition) []pick {
	p, ok := s.pick(w, f)
	if !ok {
		p.inner = newSelection(typename())
	}
	return append(picks, p)
}
