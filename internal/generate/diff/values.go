package diff

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// compareValues compares all but an input's fields.
func (c *comparison) compareValues() {
	old := c.old
	now := c.now
	narrowed := narrows(old.Types, now.Types) ||
		slices.Contains(old.Types, "array") && narrows(old.ItemTypes, now.ItemTypes)
	if narrowed || narrows(now.Types, old.Types) || narrows(now.ItemTypes, old.ItemTypes) {
		c.addIfDifferent(narrowed, "takes another type", describeTypes(old), describeTypes(now))
	}
	switch {
	case len(now.Enum) == 0:
		c.addIfDifferent(false, "is no longer limited to some values", without(old.Enum, nil), "")
	case len(old.Enum) == 0:
		c.addIfDifferent(true, "now takes only", "", without(now.Enum, nil))
	default:
		c.addIfDifferent(true, "no longer takes", without(old.Enum, now.Enum), "")
		c.addIfDifferent(false, "also takes", "", without(now.Enum, old.Enum))
	}
	c.compareRules("", old.Value, now.Value)
	oldItems, hadItems := old.Items()
	newItems, hasItems := now.Items()
	if hadItems && hasItems {
		c.compareRules(" for its items", oldItems, newItems)
	}
	c.addIfDifferent(false, "has another default", string(old.Default), string(now.Default))
	if change, differs := c.rewording(c.name, old.Keyword("description"), now.Keyword("description")); differs {
		c.record(change)
	}
}

func describeTypes(field toolschema.Field) string {
	return toolschema.DescribeTypes(field.Types, field.ItemTypes, false)
}

// compareRules compares the keywords that limit a value. of ends each message, to say whose they are.
func (c *comparison) compareRules(of string, old, now toolschema.Value) {
	before := old.Keywords()
	after := now.Keywords()
	for _, keyword := range [...]string{
		"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains",
		"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains",
		"multipleOf", "pattern", "format", "uniqueItems", "additionalProperties", "propertyNames", "patternProperties",
		"dependentRequired", "dependentSchemas", "prefixItems", "contains",
		"allOf", "oneOf", "not", "if", "then", "else",
	} {
		was := before[keyword]
		is := after[keyword]
		if !c.sameInAll().keyword(keyword, was, is) {
			c.addRuleChange(keyword, of, was, is)
		}
	}
	was := before["anyOf"]
	is := after["anyOf"]
	if narrowsChoice(was, is, now) {
		c.addIfDifferent(true, "has another choice of alternatives"+of, was.Spelled(), is.Spelled())
	}
}

// addRuleChange reports a keyword whose two values differ.
func (c *comparison) addRuleChange(keyword, of string, was, is document.Node) {
	message := "has another " + keyword + of
	switch {
	case keyword == "additionalProperties" && was.Kind() == document.Object && is.Kind() == document.Object:
		c.compareMembers(was, is)
	case c.sameButForWording().keyword(keyword, was, is):
		// otherRewordings reports it.
	case keyword == "format" && was.Text() == "password" && !c.masked:
		c.add(InputChanged, Sensitive, noLongerMasked)
	case c.unasked && !c.cut && admitsFields(keyword, was, is):
		c.record(Change{
			Kind: InputChanged, Impact: Sensitive, Message: message, Old: was.Spelled(), New: is.Spelled(), Replaces: true,
		})
	default:
		breaks := tightens(keyword, was, is) && !c.sameInRules().keyword(keyword, was, is)
		c.addIfDifferent(breaks, message, was.Spelled(), is.Spelled())
	}
}

// admitsFields reports whether a keyword's new value may let in fields that the old one did not.
func admitsFields(keyword string, was, is document.Node) bool {
	switch keyword {
	case "additionalProperties":
		return was.Text() == "false"
	case "patternProperties", "allOf", "oneOf", "prefixItems", "dependentSchemas", "then", "else":
		known := toolschema.KeywordPart(keyword, was).FieldNames()
		for name := range toolschema.KeywordPart(keyword, is).FieldNames() {
			if !known[name] {
				return true
			}
		}
	}
	return false
}

// narrowsChoice reports whether an input's anyOf lost an alternative. Beside a type it
// is a rule, mostly of which fields are required, so one that is new narrows too.
func narrowsChoice(was, is document.Node, now toolschema.Value) bool {
	demands := func(choice document.Node) string { return strings.Join(sortedItems(choice.Get("required")), ",") }
	offered := map[string]bool{}
	for choice := range is.Items() {
		offered[demands(choice)] = true
	}
	lost := slices.ContainsFunc(slices.Collect(was.Items()), func(choice document.Node) bool {
		return !offered[demands(choice)]
	})
	return is.Given() && is.Len() < was.Len() || now.HasChoiceBesideType() && (!was.Given() || lost)
}

// compareMembers compares what two maps hold, as an input named "*".
func (c *comparison) compareMembers(was, is document.Node) {
	// The pair is reversed, to tell it from the same one as objects with fields.
	if !c.enter(nodePair{old: is, now: was}) {
		return
	}
	member := c.field("*", toolschema.ValueOf(was).Resolve(), toolschema.ValueOf(is).Resolve())
	member.top = false
	c.queue = append(c.queue, member)
}

// narrows reports whether some type that was taken no longer is. An empty list takes any.
func narrows(old, now []string) bool {
	if len(now) == 0 {
		return false
	}
	isRefused := func(name string) bool {
		takenAsNumber := name == "integer" && slices.Contains(now, "number")
		return !slices.Contains(now, name) && !takenAsNumber
	}
	return len(old) == 0 || slices.ContainsFunc(old, isRefused)
}

// tightens reports whether a keyword's new value may refuse what the old one took.
func tightens(keyword string, was, is document.Node) bool {
	switch {
	case !is.Given(), keyword == "format": // A format is not asserted.
		return false
	case keyword == "uniqueItems":
		return is.True()
	case keyword == "additionalProperties":
		return !is.True() && was.Text() != "false"
	}
	old, oldErr := strconv.ParseFloat(was.Text(), 64)
	now, newErr := strconv.ParseFloat(is.Text(), 64)
	keyword = strings.ToLower(keyword)
	switch {
	case oldErr != nil || newErr != nil:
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
