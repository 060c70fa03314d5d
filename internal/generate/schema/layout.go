package schema

import (
	"cmp"
	"math"
	"slices"
)

// A layout decides how much of a schema is written. Depth counts properties:
// the root is 0 and the inputs are 1.
type layout struct {
	depth     int              // objects above this depth keep their properties
	opened    map[*Schema]bool // and so do these, at this depth
	prose     int              // descriptions stay down to this depth
	longEnums bool             // long enums stay
	clip      int              // the most bytes of an input's own description
	bare      bool             // inputs keep only their type
	uses      map[*Def]use
}

type use struct {
	count  int
	depth  int  // of the shallowest
	shared bool // goes under $defs whatever its count
}

const (
	unlimited = math.MaxInt32
	// longEnum is the size from which an enum is shed before any structure is.
	longEnum = 1024
	// maxNesting keeps chains of schemas that are used once from nesting without end.
	maxNesting = 60
	refBytes   = len(`{"$ref":"#/$defs/"}`)
)

// A survey walks a schema breadth first and adds up what writing it would take,
// until that passes the target. It may count too little, but never too much.
type survey struct {
	layout
	target int
	size   int   // of the structure and the inputs' descriptions
	deep   []int // of the descriptions at each depth
	enums  int   // of the long enums
	next   []visit
	broken []Broken
}

// A visit is an object whose properties are still to be counted.
type visit struct {
	s       *Schema
	nesting int
}

// plan returns the fullest layout that should fit in target bytes, and false if
// not even the inputs do.
func plan(root *Schema, target, clip int) (*survey, bool) {
	v := &survey{layout: layout{depth: unlimited, prose: 1, clip: clip, uses: map[*Def]use{}}, target: target}
	v.count(root, 0, 0)
	for depth := 0; len(v.next) > 0; depth++ {
		if !v.openLevel(depth) {
			return v, depth > 0
		}
	}
	v.longEnums = v.size+v.enums <= target
	if v.longEnums {
		v.prose = v.deepestProse()
	}
	return v, true
}

// openLevel counts the objects at one depth. If not all of them fit, it ends
// the layout at this depth with those that do, and reports false.
func (v *survey) openLevel(depth int) bool {
	level := v.next
	v.next = nil
	// Small objects go first: more of them fit, and they are the ones that a caller fills in.
	slices.SortStableFunc(level, func(a, b visit) int {
		return cmp.Compare(len(a.s.Properties), len(b.s.Properties))
	})
	fitting := 0 // These fit with some room for what was counted too low.
	for i, object := range level {
		v.open(object, depth)
		if v.size <= v.target-v.target/32 {
			fitting = i + 1
		}
		if v.size > v.target {
			v.depth = depth
			v.opened = make(map[*Schema]bool, fitting)
			for _, fits := range level[:fitting] {
				v.opened[fits.s] = true
			}
			return false
		}
	}
	return true
}

// deepestProse returns the depth down to which descriptions fit beside everything else.
func (v *survey) deepestProse() int {
	size := v.size + v.enums
	for depth := 2; depth < len(v.deep); depth++ {
		size += v.deep[depth]
		if size > v.target {
			return depth - 1
		}
	}
	return unlimited
}

func (v *survey) open(object visit, depth int) {
	s := object.s
	for _, name := range s.Required {
		v.size += len(name) + len(`"",`)
	}
	for _, rule := range s.extras().rules {
		v.size += len(rule.Name) + len(rule.JSON)
	}
	if len(s.Required) > 0 {
		v.size += len(`"required":[]`)
	}
	if s.Closed {
		v.size += len(`"additionalProperties":false,`)
	}
	if len(s.Properties) > 0 {
		v.size += len(`"properties":{}`)
	}
	for _, list := range [...][]Property{s.Properties, s.extras().patterns} {
		for _, p := range list {
			v.size += len(p.Name) + len(`"":,`)
			v.count(p.Schema, depth+1, object.nesting+1)
		}
	}
	if s.Additional != nil {
		v.count(s.Additional, depth+1, object.nesting+1)
	}
}

// count adds a schema with all that is written at its own depth.
func (v *survey) count(s *Schema, depth, nesting int) {
	if v.size > v.target {
		return
	}
	description := s.Description
	if d := s.Ref; d != nil {
		u := v.uses[d]
		u.count++
		if u.count == 1 {
			u.depth = depth
			u.shared = nesting > maxNesting
		}
		v.uses[d] = u
		if u.shared {
			nesting = 0
		}
		s = d.Body()
		if u.count > 1 && !s.isSmall() {
			// The first use becomes a reference too.
			v.size += (refBytes + len(d.name)) * max(1, 4-u.count)
			v.countProse(description, "", depth)
			return
		}
		description = cmp.Or(description, s.Description)
	}
	v.countProse(description, s.Examples, depth)
	v.broken = append(v.broken, s.extras().broken...)
	v.size += len(`{}`)
	if s.Types != 0 {
		v.size += len(`"type":"string"`)
	}
	for _, k := range s.Keywords {
		v.size += len(k.Name) + len(k.JSON) + len(`"":,`)
	}
	if size := s.enumBytes(); size >= longEnum {
		v.enums += size
	} else {
		v.size += size
	}
	if s.Items != nil {
		v.size += len(`"items":`)
		v.count(s.Items, depth, nesting+1)
	}
	for _, list := range [...][]*Schema{s.extras().prefix, s.AnyOf, s.extras().allOf} {
		for _, inner := range list {
			v.count(inner, depth, nesting+1)
		}
	}
	if s.hasStructure() {
		v.next = append(v.next, visit{s: s, nesting: nesting})
	}
}

func (v *survey) countProse(description, examples string, depth int) {
	size := 0
	if description != "" {
		size = len(description) + len(`"description":"",`)
	}
	if examples != "" {
		size += len(examples) + len(`"examples":,`)
	}
	if depth <= 1 {
		v.size += min(size, v.clip)
		return
	}
	for len(v.deep) <= depth {
		v.deep = append(v.deep, 0)
	}
	v.deep[depth] += size
}

// hasStructure reports whether s has what an object loses when it is cut.
func (s *Schema) hasStructure() bool {
	extra := s.extras()
	listed := len(s.Properties) + len(extra.patterns) + len(s.Required) + len(extra.rules)
	return listed > 0 || s.Additional != nil || s.Closed
}

// isSmall reports whether s is cheaper to repeat than to refer to.
func (s *Schema) isSmall() bool {
	return !s.holdsSchemas() && len(s.Keywords) <= 2 && len(s.Enum) <= 8 && len(s.Description)+s.enumBytes() <= 64
}

// holdsSchemas reports whether s has structure, items or alternatives.
func (s *Schema) holdsSchemas() bool {
	extra := s.extras()
	return s.hasStructure() || s.Items != nil || len(extra.prefix)+len(s.AnyOf)+len(extra.allOf) > 0
}

func (s *Schema) enumBytes() int {
	size := 0
	for _, value := range s.Enum {
		size += len(value) + 1
	}
	return size
}
