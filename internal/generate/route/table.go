package route

import (
	"net/http"
	"slices"
	"strings"
)

const (
	// maxSteps bounds the work of a table's searches together, since each route of a
	// description can overlap every other.
	maxSteps = 5_000_000
	// matchSteps is what keeping a match counts as, so that their size is bounded too.
	matchSteps = 20
	// fewRoutes is how many routes below a variable are matched one by one.
	fewRoutes = 8
	// fewChildren is how many children of a node are searched without a map.
	fewChildren = 8
	// maxEmpty is how many variables of a route are tried empty, in each combination.
	maxEmpty = 6
)

// Route is where an operation's requests go.
type Route struct {
	Method, Host string
	// Base is a fixed path, and Path the template that follows it.
	Base, Path string
	// Guarded says that no other route may spell this one's requests.
	Guarded bool
	// MayBeEmpty lists the variables, as Path spells them, that a request can leave empty.
	MayBeEmpty []string
}

// Match is a route whose request another can spell.
type Match struct {
	// Route is its position in the table.
	Route int
	// Path is its template, from the other route's base on.
	Path string
	// Below, if set, makes the match stand for many routes, of which Route is one: all that go on
	// from Path with one of these segments. Only an encoded slash reaches them.
	Below []string
	// Pattern, if set, is a regular expression for the paths that reach the route, where Path does not tell.
	Pattern string
}

// Table holds routes in a tree for each host and method. It is not safe for concurrent use.
type Table struct {
	// Patterns, if set, returns the patterns that a route's parameters declare, by their variables.
	Patterns func(route int) map[string]string

	slots     map[int][]slot
	routes    []Route
	templates []template
	roots     map[root]*node
	steps     int
}

type root struct{ method, host string }

// A node stands for the routes that start with the same shapes.
type node struct {
	segment  segment
	children []*node
	// byShape finds a child by its shape. It is nil while there are few.
	byShape map[string]*node
	// variable lists the children that have a variable.
	variable []*node
	// ending lists the routes that end here, and spanning those whose next variable takes slashes.
	ending, spanning []int
	// size counts the routes here and below. guarded is the first of them that is guarded, or -1.
	size, guarded int
}

// NewTable arranges routes for [Table.Spelled].
func NewTable(routes []Route) *Table {
	t := &Table{routes: routes, templates: make([]template, len(routes)), roots: map[root]*node{}}
	known := segmentCache{}
	for i, r := range routes {
		t.templates[i] = known.parse(r.Base + "/" + r.Path)
		key := root{method: r.Method, host: r.Host}
		if t.roots[key] == nil {
			t.roots[key] = &node{guarded: -1}
		}
		t.insert(t.roots[key], i)
	}
	return t
}

func (t *Table) insert(n *node, route int) {
	for rest := t.templates[route].segments; ; rest = rest[1:] {
		n.size++
		if n.guarded < 0 && t.routes[route].Guarded {
			n.guarded = route
		}
		switch {
		case len(rest) == 0:
			n.ending = append(n.ending, route)
			return
		case rest[0].spans:
			n.spanning = append(n.spanning, route)
			return
		}
		n = n.child(rest[0])
	}
}

// find returns the child with this shape, or nil.
func (n *node) find(shape string) *node {
	if n.byShape != nil {
		return n.byShape[shape]
	}
	for _, child := range n.children {
		if child.segment.shape == shape {
			return child
		}
	}
	return nil
}

// child returns the child for a segment, which it adds if there is none.
func (n *node) child(s segment) *node {
	if child := n.find(s.shape); child != nil {
		return child
	}
	child := &node{segment: s, guarded: -1}
	n.children = append(n.children, child)
	if !s.fixed() {
		n.variable = append(n.variable, child)
	}
	switch {
	case n.byShape != nil:
		n.byShape[s.shape] = child
	case len(n.children) > fewChildren:
		n.byShape = map[string]*node{}
		for _, each := range n.children {
			n.byShape[each.segment.shape] = each
		}
	}
	return child
}

// Spelled returns the routes that fix something which route i leaves to its inputs, and
// whose request it can therefore spell. It reports false if the table has too many
// overlaps to tell.
func (t *Table) Spelled(i int) ([]Match, bool) {
	r := t.routes[i]
	if len(r.MayBeEmpty) > maxEmpty {
		return nil, false
	}
	s := search{Table: t, route: i, own: t.templates[i], base: countSegments(r.Base)}
	s.walkMethods()
	s.emptied = true
	for subset := 1; subset < 1<<len(r.MayBeEmpty); subset++ {
		path := r.Path
		for bit, variable := range r.MayBeEmpty {
			if subset&(1<<bit) != 0 {
				path = strings.ReplaceAll(path, variable, "")
			}
		}
		s.own = segmentCache(nil).parse(r.Base + "/" + path)
		s.shapes = nil
		s.walkMethods()
	}
	return s.matches, !s.cut
}

func (s *search) walkMethods() {
	r := s.routes[s.route]
	s.walk(s.roots[root{method: r.Method, host: r.Host}], 0)
	if r.Method == http.MethodHead { // Most servers answer it by running the GET.
		s.walk(s.roots[root{method: http.MethodGet, host: r.Host}], 0)
	}
}

// A search finds the routes that one route can spell.
type search struct {
	*Table
	route   int
	own     template
	shapes  []string // of own, once they are needed
	base    int      // how many of its segments are its base
	matches []Match
	spent   int
	cut     bool
	// emptied says that own lacks some of the route's variables.
	emptied bool
}

// spend reports whether the table has steps left. A search that is cheap is always allowed,
// so that the crowded routes do not cost the others.
func (s *search) spend(steps int) bool {
	const cheap = 200
	s.steps += steps
	s.spent += steps
	s.cut = s.cut || s.steps > maxSteps && s.spent > cheap
	return !s.cut
}

func (s *search) walk(n *node, depth int) {
	if n == nil || !s.spend(1) {
		return
	}
	if depth == len(s.own.segments) {
		s.consider(n.ending, -1)
		return
	}
	own := s.own.segments[depth]
	if own.spans {
		s.considerAll(n, depth)
		return
	}
	s.consider(n.spanning, -1)
	candidates := n.children
	if own.fixed() {
		s.walk(n.find(own.shape), depth+1)
		candidates = n.variable
	}
	for _, child := range candidates {
		if !s.spend(1) || !own.meets(child.segment) {
			continue
		}
		s.walk(child, depth+1)
		if !own.fixed() {
			s.walkBelowVariable(child, depth+1)
		}
	}
}

// walkBelowVariable finds the routes below a variable, which a value with an encoded slash can reach.
func (s *search) walkBelowVariable(n *node, depth int) {
	last := depth >= len(s.own.segments)
	if n.size <= fewRoutes && (last || n.guarded >= 0) {
		s.consider(n.spanning, -1)
		for _, child := range n.children {
			s.considerAll(child, -1)
		}
		return
	}
	if n.guarded < 0 {
		return
	}
	var below []string
	for _, child := range n.children {
		if !s.spend(1) || child.guarded < 0 {
			continue
		}
		onOwnPath := !last && s.own.segments[depth].meets(child.segment)
		switch {
		case onOwnPath:
		case child.segment.fixed():
			below = append(below, child.segment.shape)
		case last:
			s.walkBelowVariable(child, depth+1)
		}
	}
	if len(below) > 0 && s.spend(len(below)) {
		slices.Sort(below)
		start := template{segments: s.templates[n.guarded].segments[:depth]}
		s.keep(Match{Route: n.guarded, Path: start.from(s.base), Below: below})
	}
}

func (s *search) considerAll(n *node, spanAt int) {
	s.consider(n.ending, spanAt)
	s.consider(n.spanning, spanAt)
	for _, child := range n.children {
		if s.spend(1) {
			s.considerAll(child, spanAt)
		}
	}
}

// consider keeps those of the routes that are more specific. spanAt is the position of a variable of
// the own route that takes slashes, or -1. The other route's variable there is taken to do so too.
func (s *search) consider(routes []int, spanAt int) {
	for _, i := range routes {
		if !s.spend(1) {
			return
		}
		if i == s.route {
			continue
		}
		other := s.templates[i]
		if spanAt >= 0 {
			other = other.spanning(spanAt)
		}
		if s.narrower(other) {
			s.keep(Match{Route: i, Path: other.from(s.base)})
		} else {
			s.considerAlike(i)
		}
	}
}

func (s *search) keep(m Match) {
	if s.spend(matchSteps) {
		s.matches = append(s.matches, m)
	}
}

// narrower reports whether another route fixes something that the own one leaves open.
func (s *search) narrower(other template) bool {
	addsQuery := false
	for name, value := range other.query {
		own, fixed := s.own.query[name]
		if fixed && own != "" && value != "" && own != value {
			return false
		}
		addsQuery = addsQuery || !fixed || own == "" && value != ""
	}
	if s.emptied && len(other.segments) < len(s.templates[s.route].segments) && !other.spans() {
		return true // Only a request that has lost a segment fits it.
	}
	if other.sameShapes(s.own) {
		return addsQuery
	}
	if len(other.segments) > 0 && len(s.own.segments) > 0 &&
		!other.segments[len(other.segments)-1].mayEndLike(s.own.segments[len(s.own.segments)-1]) {
		return false
	}
	if s.shapes == nil {
		s.shapes = s.own.shapes()
	}
	return !other.takes(s.shapes)
}
