package toolspec

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// values compares all but an input's fields.
func (c *comparison) values() {
	old, now := c.old, c.now
	narrowed := narrows(old.Types, now.Types) ||
		slices.Contains(old.Types, "array") && narrows(old.ItemTypes, now.ItemTypes)
	if narrowed || narrows(now.Types, old.Types) || narrows(now.ItemTypes, old.ItemTypes) {
		c.tell(narrowed, "takes another type", old.Type(), now.Type())
	}
	switch {
	case len(now.Enum) == 0:
		c.tell(false, "is no longer limited to some values", without(old.Enum, nil), "")
	case len(old.Enum) == 0:
		c.tell(true, "now takes only", "", without(now.Enum, nil))
	default:
		c.tell(true, "no longer takes", without(old.Enum, now.Enum), "")
		c.tell(false, "also takes", "", without(now.Enum, old.Enum))
	}
	c.rules("", old, now)
	oldItems := itemSchemas(alternatives(old.schemas))
	newItems := itemSchemas(alternatives(now.schemas))
	if oldItems != nil && newItems != nil {
		c.rules(" for its items", Input{schemas: oldItems}, Input{schemas: newItems})
	}
	c.tell(false, "has another default", string(old.Default), string(now.Default))
	if change, differs := c.rewording(c.name, old.keyword("description"), now.keyword("description")); differs {
		c.record(change)
	}
}

// rules compares the keywords that limit a value. of says whose they are.
func (c *comparison) rules(of string, old, now Input) {
	before, after := old.keywords(), now.keywords()
	for _, keyword := range [...]string{
		"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains",
		"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains",
		"multipleOf", "pattern", "format", "uniqueItems", "additionalProperties", "propertyNames", "patternProperties",
		"dependentRequired", "dependentSchemas", "prefixItems", "contains",
		"allOf", "oneOf", "not", "if", "then", "else",
	} {
		was, is := before[keyword], after[keyword]
		if !c.sameInAll().keyword(keyword, was, is) {
			c.rule(keyword, of, was, is)
		}
	}
	if was, is := before["anyOf"], after["anyOf"]; narrowsChoice(was, is, now) {
		c.tell(true, "has another choice of alternatives"+of, was.Spelled(), is.Spelled())
	}
}

// rule reports a keyword whose two values differ.
func (c *comparison) rule(keyword, of string, was, is document.Node) {
	message := "has another " + keyword + of
	switch {
	case keyword == "additionalProperties" && was.Kind() == document.Object && is.Kind() == document.Object:
		c.members(was, is)
	case c.sameButForWording().keyword(keyword, was, is): // which otherRewordings tells
	case keyword == "format" && was.Text() == "password" && !c.masked:
		c.add(InputChanged, Sensitive, noLongerMasked)
	case c.unasked && !c.cut && admitsFields(keyword, was, is):
		c.record(Change{Kind: InputChanged, Impact: Sensitive, Message: message, Old: was.Spelled(), New: is.Spelled()})
	default:
		breaks := tightens(keyword, was, is) && !c.sameInRules().keyword(keyword, was, is)
		c.tell(breaks, message, was.Spelled(), is.Spelled())
	}
}

// admitsFields reports whether a keyword's new value may let in fields that the old one did not.
func admitsFields(keyword string, was, is document.Node) bool {
	switch keyword {
	case "additionalProperties":
		return was.Text() == "false"
	case "patternProperties", "allOf", "oneOf", "prefixItems", "dependentSchemas", "then", "else":
		known := namedFields(part{node: was, role: roleOf(keyword)})
		for name := range namedFields(part{node: is, role: roleOf(keyword)}) {
			if !known[name] {
				return true
			}
		}
	}
	return false
}

// namedFields returns the names and patterns of the properties anywhere within a part.
func namedFields(start part) map[string]bool {
	names := map[string]bool{}
	for p := range start.reach() {
		if p.role == subschemaMap {
			for name := range p.node.Members() {
				names[name] = true
			}
		}
	}
	return names
}

// keywords returns the outermost value of each keyword.
func (in Input) keywords() map[string]document.Node {
	found := map[string]document.Node{}
	walk(in.schemas, func(schema document.Node, _ bool) {
		for keyword, value := range schema.Members() {
			found[keyword] = cmp.Or(found[keyword], value)
		}
	})
	return found
}

// narrowsChoice reports whether an input's anyOf lost a way out. Beside a type it
// is a rule, mostly of which fields are required, so one that is new narrows too.
func narrowsChoice(was, is document.Node, now Input) bool {
	besideType := slices.ContainsFunc(alternatives(now.schemas), func(leaf document.Node) bool {
		return leaf.Get("anyOf").Given()
	})
	demands := func(choice document.Node) string { return strings.Join(sortedItems(choice.Get("required")), ",") }
	offered := map[string]bool{}
	for choice := range is.Items() {
		offered[demands(choice)] = true
	}
	lost := slices.ContainsFunc(slices.Collect(was.Items()), func(choice document.Node) bool {
		return !offered[demands(choice)]
	})
	return is.Given() && is.Len() < was.Len() || besideType && (!was.Given() || lost)
}

// members compares what two maps hold, as an input named "*".
func (c *comparison) members(was, is document.Node) {
	// The pair is reversed, to tell it from the same one as objects with fields.
	if !c.enter(nodePair{is, was}) {
		return
	}
	old := Input{schemas: []document.Node{was}}
	now := Input{schemas: []document.Node{is}}
	old.resolve()
	now.resolve()
	member := c.field("*", old, now)
	member.top = false
	c.queue = append(c.queue, member)
}

// object returns the first schema that gives the input fields.
func (in Input) object() document.Node {
	if objects := in.objects(); len(objects) > 0 {
		return objects[0]
	}
	return document.Node{}
}

// narrows reports whether some type that was taken no longer is. An empty list takes any.
func narrows(old, now []string) bool {
	return len(now) > 0 && (len(old) == 0 || slices.ContainsFunc(old, func(name string) bool {
		return !slices.Contains(now, name) && (name != "integer" || !slices.Contains(now, "number"))
	}))
}

// tightens reports whether a keyword's new value may refuse what the old one took.
func tightens(keyword string, was, is document.Node) bool {
	switch {
	case !is.Given(), keyword == "format": // which is not asserted
		return false
	case keyword == "uniqueItems":
		return is.True()
	case keyword == "additionalProperties":
		return !is.True() && was.Text() != "false"
	}
	old, errA := strconv.ParseFloat(was.Text(), 64)
	now, errB := strconv.ParseFloat(is.Text(), 64)
	switch keyword = strings.ToLower(keyword); {
	case errA != nil || errB != nil:
		return true
	case strings.Contains(keyword, "min"):
		return now > old
	case strings.Contains(keyword, "max"):
		return now < old
	}
	return true
}

// without joins the values that are not among others.
func without(values, others []json.RawMessage) string {
	skipped := map[string]bool{}
	for _, value := range others {
		skipped[string(value)] = true
	}
	var left []string
	for _, value := range values {
		if !skipped[string(value)] {
			left = append(left, string(value))
		}
	}
	return strings.Join(left, ", ")
}
