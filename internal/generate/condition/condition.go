// Package condition reads the unless of an approval: JSON Schemas, by input, that a call must
// fit to run unasked.
//
// Plain JSON Schema passes whatever a keyword does not apply to, so that text meets a maximum and
// an absent property meets anything. A condition is therefore rewritten as a stricter schema, in
// which each keyword implies its type and all that is named is required. Only keywords that can be
// made strict are taken.
package condition

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Condition is an unless that has been read. It shares the memory of the text that it was read from.
type Condition struct {
	// root is the rule for the object of a call's inputs.
	root *rule
}

// A rule is one schema of a condition.
type rule struct {
	// types holds the kinds of value that can fit.
	types kinds
	// integer says that a number must be whole.
	integer bool
	// values holds the keywords that take no schema, by name.
	values map[string]document.Node

	// properties is sorted by name. It has those that are only required too.
	properties      []property
	closed          bool
	items, contains *rule
	not             *rule
	anyOf, allOf    []*rule
}

type property struct {
	name string
	rule *rule
}

// kinds is a set of the kinds of JSON value.
type kinds uint8

const (
	null    kinds = 1 << document.Null
	boolean kinds = 1 << document.Bool
	number  kinds = 1 << document.Number
	text    kinds = 1 << document.String
	list    kinds = 1 << document.Array
	object  kinds = 1 << document.Object
	given         = boolean | number | text | list | object
)

func kindOf(n document.Node) kinds { return 1 << n.Kind() }

// kindNamed takes a type of JSON Schema, and returns the empty set for any other word.
func kindNamed(name string) kinds {
	if name == "integer" {
		return number
	}
	for kind := document.Null; kind <= document.Object; kind++ {
		if kind.TypeName() == name {
			return 1 << kind
		}
	}
	return 0
}

func (k kinds) each() []document.Kind {
	var all []document.Kind
	for kind := document.Null; kind <= document.Object; kind++ {
		if k&(1<<kind) != 0 {
			all = append(all, kind)
		}
	}
	return all
}

// String names the kinds for people.
func (k kinds) String() string {
	var names []string
	for _, kind := range k.each() {
		names = append(names, kind.String())
	}
	return strings.Join(names, " or ")
}

// Parse reads a condition from JSON, which must not change afterwards. See [Read].
func Parse(data []byte) (*Condition, []diagnostic.Diagnostic) {
	unless, err := document.ParseValue("unless", data)
	if err != nil {
		return nil, []diagnostic.Diagnostic{{Code: diagnostic.Syntax, Message: err.Error()}}
	}
	return Read(unless)
}

// Read returns a condition, or else its problems. Their paths start at an input.
func Read(unless document.Node) (*Condition, []diagnostic.Diagnostic) {
	var r reader
	root := &rule{types: object}
	root.properties = r.properties(unless, nil, "input")
	if r.problems != nil {
		return nil, r.problems
	}
	return &Condition{root: root}, nil
}

// Names reports whether the condition names an input.
func (c *Condition) Names(input string) bool { return c.root.names(input) }

func (r *rule) names(name string) bool {
	return slices.ContainsFunc(r.properties, func(p property) bool { return p.name == name })
}

// choices returns the values that const and enum list.
func (r *rule) choices() []document.Node {
	if only, has := r.values["const"]; has {
		return []document.Node{only}
	}
	return slices.Collect(r.values["enum"].Items())
}
