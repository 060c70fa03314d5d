package toolspec

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
)

func (r *report) inputs(old, now *Tool) error {
	if bytes.Equal(old.InputSchema, now.InputSchema) {
		return nil
	}
	a, errA := old.schemaRoot()
	b, errB := now.schemaRoot()
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	d := inputDiff{report: r, cut: old.Cut || now.Cut, visited: map[nodePair]bool{{a, b}: true}}
	reported, was, is := len(r.changes), Input{schemas: []document.Node{a}}, Input{schemas: []document.Node{b}}
	d.rules("", "", was, is)
	d.fields("", was, is)
	if len(r.changes) == reported && !(sameness{}).schemas(a, b) {
		r.add(Change{Kind: InputChanged, Impact: Minor, Field: "inputSchema", Message: "changed"})
	}
	return nil
}

type nodePair [2]document.Node

type inputDiff struct {
	*report
	// cut says that a schema lost its deep parts, which did not go away for that.
	cut bool
	// visited holds the objects whose fields were compared, so that a shared or recursive one is told once.
	visited map[nodePair]bool
}

func (d *inputDiff) fields(prefix string, old, now Input) {
	before, kept := old.Fields(), map[string]bool{}
	byName := map[string]Input{}
	for _, in := range before {
		byName[in.Name] = in
	}
	for _, in := range now.Fields() {
		was, existed := byName[in.Name]
		switch kept[in.Name] = true; {
		case existed:
			d.input(prefix+in.Name, prefix == "", was, in)
		case in.Required:
			d.add(Change{Kind: InputRequired, Impact: Breaking, Input: prefix + in.Name, Message: "is new, and required"})
		default:
			d.add(Change{Kind: InputAdded, Impact: Minor, Input: prefix + in.Name, Message: "is new"})
		}
	}
	for _, in := range before {
		if !kept[in.Name] {
			d.add(Change{Kind: InputRemoved, Impact: Breaking, Input: prefix + in.Name, Message: "went away"})
		}
	}
}

func (d *inputDiff) input(name string, top bool, old, now Input) {
	switch {
	case now.Required && !old.Required:
		d.add(Change{Kind: InputRequired, Impact: Breaking, Input: name, Message: "became required"})
	case old.Required && !now.Required:
		d.add(Change{Kind: InputChanged, Impact: Minor, Input: name, Message: "became optional"})
	case now.requiredBy > old.requiredBy && len(now.schemas) == len(old.schemas):
		d.add(Change{Kind: InputRequired, Impact: Breaking, Input: name, Message: "became required in one of the alternatives"})
	}
	if slices.EqualFunc(old.schemas, now.schemas, sameness{}.schemas) {
		return
	}
	reported := len(d.changes)
	if !d.cut || top {
		d.values(name, old, now)
	}
	pair := nodePair{old.object(), now.object()}
	whole := !d.cut || pair[0].Get("properties").Given() && pair[1].Get("properties").Given()
	if whole && pair[0].Given() && pair[1].Given() && !d.visited[pair] {
		d.visited[pair] = true
		d.fields(name+".", old, now)
	}
	if len(d.changes) == reported && (!d.cut || top) {
		d.add(Change{Kind: InputChanged, Impact: Minor, Input: name, Message: "has another schema"})
	}
}

// teller returns what reports a change to an input, if was and is differ.
func (d *inputDiff) teller(name string) func(breaks bool, message, was, is string) {
	return func(breaks bool, message, was, is string) {
		c := Change{Kind: InputChanged, Impact: Minor, Input: name, Message: message, Old: was, New: is}
		if name == "" {
			c.Field = "inputSchema"
		}
		if breaks {
			c.Impact = Breaking
		}
		d.differ(c)
	}
}

// values compares all but an input's fields.
func (d *inputDiff) values(name string, old, now Input) {
	tell := d.teller(name)
	narrowed := narrows(old.Types, now.Types) || slices.Contains(old.Types, "array") && narrows(old.ItemTypes, now.ItemTypes)
	if narrowed || narrows(now.Types, old.Types) || narrows(now.ItemTypes, old.ItemTypes) {
		tell(narrowed, "takes another type", old.Type(), now.Type())
	}
	switch {
	case len(now.Enum) == 0:
		tell(false, "is no longer limited to some values", without(old.Enum, nil), "")
	case len(old.Enum) == 0:
		tell(true, "now takes only", "", without(now.Enum, nil))
	default:
		tell(true, "no longer takes", without(old.Enum, now.Enum), "")
		tell(false, "also takes", "", without(now.Enum, old.Enum))
	}
	d.rules(name, "", old, now)
	if was, is := itemSchemas(alternatives(old.schemas)), itemSchemas(alternatives(now.schemas)); was != nil && is != nil {
		d.rules(name, " for its items", Input{schemas: was}, Input{schemas: is})
	}
	tell(false, "has another default", string(old.Default), string(now.Default))
	d.description(name, old.Description, now.Description)
}

// rules compares the keywords that limit a value. of says whose they are.
func (d *inputDiff) rules(name, of string, old, now Input) {
	tell := d.teller(name)
	for _, keyword := range [...]string{
		"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains",
		"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains",
		"multipleOf", "pattern", "format", "uniqueItems", "additionalProperties", "propertyNames", "patternProperties",
		"dependentRequired", "dependentSchemas", "prefixItems", "contains", "allOf", "not", "if", "then", "else",
	} {
		switch was, is := old.keyword(keyword), now.keyword(keyword); {
		case (sameness{}).keyword(keyword, was, is):
		case keyword == "additionalProperties" && was.Kind() == document.Object && is.Kind() == document.Object:
			d.members(name, was, is)
		default:
			tell(tightens(keyword, was, is), "has another "+keyword+of, was.Spelled(), is.Spelled())
		}
	}
	if was, is := old.keyword("anyOf"), now.keyword("anyOf"); narrowsChoice(was, is, now) {
		tell(true, "has another choice of alternatives"+of, was.Spelled(), is.Spelled())
	}
}

// narrowsChoice reports whether an input's anyOf lost a way out. Beside a type it
// is a rule, mostly of which fields are required, so one that is new narrows too.
func narrowsChoice(was, is document.Node, now Input) bool {
	besideType := slices.ContainsFunc(alternatives(now.schemas), func(leaf document.Node) bool { return leaf.Get("anyOf").Given() })
	demands := func(choice document.Node) string { return strings.Join(sortedItems(choice.Get("required")), ",") }
	offered := map[string]bool{}
	for choice := range is.Items() {
		offered[demands(choice)] = true
	}
	lost := slices.ContainsFunc(slices.Collect(was.Items()), func(choice document.Node) bool { return !offered[demands(choice)] })
	return is.Given() && is.Len() < was.Len() || besideType && (!was.Given() || lost)
}

// members compares what two maps hold, as an input named "*".
func (d *inputDiff) members(name string, was, is document.Node) {
	// The pair is reversed, to tell it from the same one as objects with fields.
	if pair := (nodePair{is, was}); !d.visited[pair] {
		d.visited[pair] = true
		old, now := Input{schemas: []document.Node{was}}, Input{schemas: []document.Node{is}}
		old.resolve()
		now.resolve()
		d.input(strings.TrimPrefix(name+".*", "."), false, old, now)
	}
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
