// Package schema builds each tool's input schema: self-contained JSON Schema
// 2020-12, within a budget of bytes.
//
// A Reader turns a description's schemas into Schema values, or a loader makes
// them itself. Write then lays out one tool's schema and cuts it to size.
package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Types is a set of JSON types. The empty set allows any.
type Types uint8

// The JSON types.
const (
	String Types = 1 << iota
	Integer
	Number
	Boolean
	Object
	Array
	Null
)

var typeNames = [...]string{"string", "integer", "number", "boolean", "object", "array", "null"}

// Schema is one schema. Values are shared between tools, so none changes once
// it is built; copy it instead.
type Schema struct {
	// Ref stands for a shared schema. Only Description, Examples, Nullable and
	// Keywords that assert nothing count beside it.
	Ref *Def

	Description string
	// note ends Description, and says what the keywords cannot. It outlives a change of description.
	note string
	// verbatim is where the part of Description starts that is never cleaned. See [Schema.Verbatim].
	verbatim string
	Types    Types
	Nullable bool // null is allowed, whatever the rest says
	Never    bool // no value is allowed
	Closed   bool // no properties but those listed
	Open     bool // other properties are expected, not merely tolerated
	Const    bool // Enum's one value was written as const
	file     bool

	Enum     []string  // as JSON
	Keywords []Keyword // those that hold no schema and survive a cut
	Examples string    // a JSON array, which is cut as descriptions are

	Properties []Property
	Required   []string
	Additional *Schema
	Items      *Schema
	AnyOf      []*Schema

	extra *extras
}

// extras holds the keywords that few schemas have, so that a Schema stays small.
type extras struct {
	rules    []Keyword  // not, if and their kin: kept whole or not at all
	patterns []Property // patternProperties
	prefix   []*Schema
	allOf    []*Schema // only what could not be merged
	broken   []Broken  // the references here that could not be followed
	readOnly []string  // the properties that only answers have, if the object is closed
}

// noExtras is what a schema without extras reads. Nothing writes to it.
var noExtras extras

// extras returns the schema's extras, to read.
func (s *Schema) extras() *extras {
	if s.extra == nil {
		return &noExtras
	}
	return s.extra
}

// editExtras returns the extras of a schema that is being built, to change.
func (s *Schema) editExtras() *extras {
	if s.extra == nil {
		s.extra = &extras{}
	}
	return s.extra
}

// addAllOf makes a schema that is being built ask for another one too.
func (s *Schema) addAllOf(other *Schema) {
	extra := s.editExtras()
	extra.allOf = append(extra.allOf, other)
}

// Keyword is a keyword with its value as JSON.
type Keyword struct{ Name, JSON string }

// Property is a named schema.
type Property struct {
	Name   string
	Schema *Schema
}

// Broken is a reference that could not be followed.
type Broken struct {
	At      string
	Message string
	// Node is the reference itself. It is missing if the fault is in no one place.
	Node document.Node
}

// Described returns s with another description, unless that is empty.
func (s *Schema) Described(description string) *Schema {
	if description == "" {
		return s
	}
	described := *s
	described.describe(description)
	return &described
}

func (s *Schema) describe(description string) {
	s.Description = description
	if !strings.Contains(description, s.note) {
		s.Description = Sentences(description, s.note)
	}
}

// Resolved returns what s stands for, with the things said beside a reference applied.
func (s *Schema) Resolved() *Schema {
	if s.Ref == nil {
		return s
	}
	body := s.Ref.Body()
	if s.Description == "" && s.Examples == "" && !s.Nullable && s.Keywords == nil {
		return body
	}
	merged := *body
	if s.Description != "" {
		merged.describe(s.Description)
		merged.verbatim = s.verbatim
	}
	merged.Examples = cmp.Or(s.Examples, body.Examples)
	merged.Nullable = merged.Nullable || s.Nullable
	merged.Keywords = append(slices.Clip(body.Keywords), s.Keywords...)
	return &merged
}

// Def is a schema that others refer to. It is built once, when a tool first
// reaches it, so that what no selected tool uses costs nothing.
type Def struct {
	name  string
	built func() *Schema
	body  func() *Schema
	// loopFree is set once it is known that no loop lies beyond it, so that a chain is walked once.
	loopFree atomic.Bool
}

// NewDef returns a shared schema. build must not return a bare reference, and
// must not call Body on any Def: that is what lets schemas be recursive.
func NewDef(name string, build func() *Schema) *Def {
	d := &Def{name: name, built: sync.OnceValue(build)}
	d.body = sync.OnceValue(func() *Schema {
		s := d.built()
		if (s.AnyOf != nil || s.extras().allOf != nil) && d.loops() {
			// A validator would go round for ever on one value.
			cut := *s
			cut.AnyOf = nil
			cut.extra = new(*s.extras())
			cut.extra.allOf = nil
			return &cut
		}
		return s
	})
	return d
}

// Body returns the schema itself.
func (d *Def) Body() *Schema { return d.body() }

// loops reports whether d leads back to itself without entering a property or an item.
func (d *Def) loops() bool {
	search := loopSearch{start: d, seen: map[*Def]bool{}}
	search.isLoopFree(d.built())
	return search.found
}

// A loopSearch follows alternatives and references from one shared schema.
type loopSearch struct {
	start *Def
	seen  map[*Def]bool
	found bool // a reference leads back to start
}

// isLoopFree reports whether every way on from s is known to end.
func (l *loopSearch) isLoopFree(s *Schema) bool {
	next := s.Ref
	if next != nil {
		l.found = l.found || next == l.start
		if l.found || l.seen[next] || next.loopFree.Load() {
			return next.loopFree.Load()
		}
		l.seen[next] = true
		s = next.built()
	}
	all := true
	for _, list := range [...][]*Schema{s.AnyOf, s.extras().allOf} {
		for _, branch := range list {
			all = l.isLoopFree(branch) && all
		}
	}
	if all && next != nil {
		next.loopFree.Store(true)
	}
	return all
}
