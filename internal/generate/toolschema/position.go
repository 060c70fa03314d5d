package toolschema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// maxRememberedMembers bounds what a position keeps, since a map's keys may be data of any number.
const maxRememberedMembers = 1000

// A Position is a place in a call's inputs, with every schema that may apply there. It is nil where none does.
// The positions inside it are worked out when they are first reached, so it is not safe for concurrent use.
type Position struct {
	schemas    Group
	isPassword bool
	members    map[string]*Position
	items      *Position
	itemsKnown bool
}

// NewPosition returns the position of a value that the schemas describe.
func NewPosition(schemas ...document.Node) *Position {
	p := &Position{schemas: mayApply(schemas)}
	if len(p.schemas) == 0 {
		return nil
	}
	p.isPassword = slices.ContainsFunc(p.schemas, isPassword)
	return p
}

func isPassword(schema document.Node) bool { return schema.Get("format").Text() == "password" }

// IsPassword reports whether one of the schemas gives the value the format "password".
func (p *Position) IsPassword() bool { return p != nil && p.isPassword }

// Member returns the position of an object's member. It takes every pattern to match
// a name that no property has, so it may find schemas that do not apply.
func (p *Position) Member(name string) *Position {
	if p == nil {
		return nil
	}
	if inner, known := p.members[name]; known {
		return inner
	}
	var schemas []document.Node
	for _, schema := range p.schemas {
		if property := schema.Get("properties").Get(name); property.Given() {
			schemas = append(schemas, property)
			continue
		}
		schemas = append(schemas, schema.Get("additionalProperties"))
		for _, patterned := range schema.Get("patternProperties").Members() {
			schemas = append(schemas, patterned)
		}
	}
	inner := NewPosition(schemas...)
	if p.members == nil {
		p.members = map[string]*Position{}
	}
	if len(p.members) < maxRememberedMembers {
		p.members[name] = inner
	}
	return inner
}

// Item returns the position of any one of a list's items.
func (p *Position) Item() *Position {
	if p == nil {
		return nil
	}
	if !p.itemsKnown {
		schemas := p.schemas.each("items")
		for _, prefix := range p.schemas.each("prefixItems") {
			schemas = slices.AppendSeq(schemas, prefix.Items())
		}
		p.items = NewPosition(schemas...)
		p.itemsKnown = true
	}
	return p.items
}
