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
	// What a cut took from one schema did not go away, so only its top level is compared.
	d := inputDiff{report: r, deep: !old.Cut && !now.Cut, visited: map[nodePair]bool{}}
	d.visited[nodePair{a, b}] = true
	reported := len(r.changes)
	d.fields("", Input{schemas: []document.Node{a}}, Input{schemas: []document.Node{b}})
	if len(r.changes) == reported && !(sameness{}).schemas(a, b) {
		r.add(Change{Kind: InputChanged, Impact: Minor, Field: "inputSchema", Message: "changed"})
	}
	return nil
}

type nodePair [2]document.Node

type inputDiff struct {
	*report
	deep bool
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
			d.input(prefix+in.Name, was, in)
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

func (d *inputDiff) input(name string, old, now Input) {
	if now.Required && !old.Required {
		d.add(Change{Kind: InputRequired, Impact: Breaking, Input: name, Message: "became required"})
	} else if old.Required && !now.Required {
		d.add(Change{Kind: InputChanged, Impact: Minor, Input: name, Message: "became optional"})
	}
	if slices.EqualFunc(old.schemas, now.schemas, sameness{}.schemas) {
		return
	}
	reported := len(d.changes)
	tell := func(breaks bool, message, was, is string) {
		c := Change{Kind: InputChanged, Impact: Minor, Input: name, Message: message, Old: was, New: is}
		if breaks {
			c.Impact = Breaking
		}
		d.differ(c)
	}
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
	for _, keyword := range []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "maximum", "exclusiveMaximum", "maxLength", "maxItems", "multipleOf", "pattern", "format"} {
		was, is := old.keyword(keyword).Text(), now.keyword(keyword).Text()
		tell(tightens(keyword, was, is), "has another "+keyword, was, is)
	}
	tell(false, "has another default", string(old.Default), string(now.Default))
	d.description(name, old.Description, now.Description)

	if pair := (nodePair{old.object(), now.object()}); d.deep && pair[0].Given() && pair[1].Given() && !d.visited[pair] {
		d.visited[pair] = true
		d.fields(name+".", old, now)
	}
	if len(d.changes) == reported {
		d.add(Change{Kind: InputChanged, Impact: Minor, Input: name, Message: "has another schema"})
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

func tightens(keyword, was, is string) bool {
	if is == "" || keyword == "format" { // which is not asserted
		return false
	}
	old, errA := strconv.ParseFloat(was, 64)
	now, errB := strconv.ParseFloat(is, 64)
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

// sameness compares schemas by what they say: neither the order of keys nor what
// is kept under $defs counts. It holds the pairs that it has begun, to end loops,
// and so must not be used again after it finds a difference.
type sameness map[nodePair]bool

func (s sameness) schemas(a, b document.Node) bool {
	if a.Kind() != document.Object || b.Kind() != document.Object {
		return sameValue(a, b)
	}
	if s[nodePair{a, b}] {
		return true
	}
	s[nodePair{a, b}] = true
	old, now := keywordsOf(a), keywordsOf(b)
	for keyword, x := range old {
		y, same := now[keyword], false
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas":
			same = sameMembers(x, y, s.schemas)
		case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else":
			same = s.schemas(x, y)
		case "anyOf", "allOf", "prefixItems":
			same = slices.EqualFunc(slices.Collect(x.Items()), slices.Collect(y.Items()), s.schemas)
		case "description":
			same = slices.Equal(strings.Fields(x.Text()), strings.Fields(y.Text()))
		case "required", "enum", "type":
			same = slices.Equal(sortedItems(x), sortedItems(y))
		default:
			same = sameValue(x, y)
		}
		if !same {
			return false
		}
	}
	return len(old) == len(now)
}

// keywordsOf returns a schema's keywords, and those of what it refers to.
func keywordsOf(schema document.Node) map[string]document.Node {
	keywords := map[string]document.Node{}
	for seen := map[document.Node]bool{}; schema.Given() && !seen[schema]; schema = referent(schema) {
		seen[schema] = true
		for keyword, value := range schema.Members() {
			if _, set := keywords[keyword]; !set && keyword != "$defs" && keyword != "$ref" {
				keywords[keyword] = value
			}
		}
	}
	return keywords
}

func sortedItems(list document.Node) (items []string) {
	if list.Kind() == document.String {
		return []string{string(list.AppendJSON(nil))}
	}
	for item := range list.Items() {
		items = append(items, string(item.AppendJSON(nil)))
	}
	slices.Sort(items)
	return items
}

func sameMembers(a, b document.Node, same func(x, y document.Node) bool) bool {
	for key, value := range a.Members() {
		if !same(value, b.Get(key)) {
			return false
		}
	}
	return a.Len() == b.Len()
}

func sameValue(a, b document.Node) bool {
	return a.Kind() == b.Kind() && a.Text() == b.Text() && sameMembers(a, b, sameValue) &&
		slices.EqualFunc(slices.Collect(a.Items()), slices.Collect(b.Items()), sameValue)
}
