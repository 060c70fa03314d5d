package schema

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// This file looks through combinators, for consumers that cannot take them.

// Lifted is an object's schema taken apart, so that what a model is shown has no
// combinator at its root.
type Lifted struct {
	// Properties holds the object's own, then those that only its alternatives
	// and conditions name.
	Properties []Property
	// Required names the properties that every alternative needs.
	Required []string
	// Choices holds what each alternative needs beyond Required. It is nil if one needs nothing more.
	Choices [][]string
	// Others is the schema of an object that holds the members which Properties
	// does not name. It is nil when none are expected.
	Others *Schema
	// Rule is what the whole object must fit besides, as JSON. It is nil when there is nothing.
	Rule []byte
}

// Lift takes apart the schema at n, and reports whether an object can fit it.
func (r *Reader) Lift(n document.Node) (Lifted, bool) {
	root := r.Read(n).Resolved()
	if !root.takesObject() {
		return Lifted{}, false
	}
	l := lifter{Reader: r, seen: map[document.Node]bool{}, at: map[string]int{}, needed: map[*Schema][]string{}}
	l.visit(n, 0)
	lifted := Lifted{Required: l.needs(root), Others: l.others(root), Rule: r.rootRule(n, root)}
	for _, f := range l.fields {
		lifted.Properties = append(lifted.Properties, Property{Name: f.name, Schema: f.schema()})
	}
	for _, branch := range root.AnyOf {
		if !branch.Resolved().takesObject() {
			continue
		}
		more := without(l.needs(branch), lifted.Required)
		if len(more) == 0 {
			lifted.Choices = nil
			break
		}
		lifted.Choices = append(lifted.Choices, more)
	}
	return lifted, true
}

func (s *Schema) takesObject() bool { return !s.Never && (s.Types == 0 || s.Types&Object != 0) }

// A lifter collects the properties of an object, wherever they are declared.
type lifter struct {
	*Reader
	seen     map[document.Node]bool
	needed   map[*Schema][]string
	fields   []field
	at       map[string]int // in fields
	declares bool           // some part lists properties, even if none
	open     bool           // some alternative expects others
}

type field struct {
	name    string
	own     *Schema   // as the object itself declares it
	options []*Schema // as its alternatives do
}

func (l *lifter) field(name string) *field {
	if _, ok := l.at[name]; !ok {
		l.at[name] = len(l.fields)
		l.fields = append(l.fields, field{name: name})
	}
	return &l.fields[l.at[name]]
}

// visit walks the nodes, since a Schema keeps its conditions only as text.
func (l *lifter) visit(n document.Node, depth int) {
	if n.Kind() != document.Object || depth > maxChain {
		return
	}
	parts := slices.DeleteFunc(l.gather(true, []document.Node{n}).parts, func(p part) bool { return l.seen[p.node] })
	s := l.Read(n).Resolved()
	if !s.takesObject() {
		return
	}
	l.declares = l.declares || s.Closed
	l.open = l.open || depth > 0 && (s.Open || s.extras().patterns != nil)
	for _, p := range s.Properties {
		f := l.field(p.Name)
		if depth == 0 {
			f.own = p.Schema
		} else {
			f.options = append(f.options, p.Schema)
		}
	}
	for _, name := range s.Required {
		l.field(name)
	}
	for _, p := range parts {
		l.seen[p.node] = true
	}
	for _, p := range parts {
		l.visitBranches(p.node, depth+1)
	}
}

func (l *lifter) visitBranches(n document.Node, depth int) {
	for key, value := range n.Members() {
		switch key {
		case "properties":
			l.declares = l.declares || value.Kind() == document.Object
		case "anyOf", "oneOf":
			for branch := range value.Items() {
				l.visit(branch, depth)
			}
		case "if": // It tests values, and does not limit them.
			for name := range value.Get("properties").Members() {
				f := l.field(name)
				f.options = append(f.options, &Schema{})
			}
		case "then", "else":
			l.visit(value, depth)
		case "dependentRequired", "dependentSchemas", "dependencies":
			for name, needs := range value.Members() {
				l.field(name)
				for _, needed := range namesIn(needs) {
					l.field(needed)
				}
				l.visit(needs, depth)
			}
		}
	}
}

// schema returns the property's schema as the object declares it, or else as any of its alternatives does.
func (f *field) schema() *Schema {
	if f.own != nil {
		return f.own
	}
	var distinct []*Schema
	written := map[string]bool{}
	for _, option := range f.options {
		if option.Resolved().Never {
			continue
		}
		if len(f.options) == 1 {
			return option
		}
		text := string(Write(option, 1<<16).JSON)
		if !written[text] {
			written[text] = true
			distinct = append(distinct, option)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return &Schema{AnyOf: distinct}
}

// needs returns the properties without which no object fits s.
func (l *lifter) needs(s *Schema) []string {
	if s.Ref != nil {
		s = s.Ref.Body()
	}
	if names, ok := l.needed[s]; ok {
		return names
	}
	var common []string
	first := true
	for _, branch := range s.AnyOf {
		switch {
		case !branch.Resolved().takesObject():
		case first:
			common = l.needs(branch)
			first = false
		default:
			common = without(common, without(common, l.needs(branch)))
		}
	}
	var all document.Set[string]
	lists := [][]string{s.Required, common}
	for _, part := range s.extras().allOf {
		lists = append(lists, l.needs(part))
	}
	for _, name := range slices.Concat(lists...) {
		all.Add(name)
	}
	l.needed[s] = all.List()
	return l.needed[s]
}

func without(names, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, name := range others {
		drop[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return drop[name] })
}

func (l *lifter) others(root *Schema) *Schema {
	extra := root.extras()
	switch {
	case root.Open, extra.patterns != nil:
		kept := &extras{patterns: extra.patterns, broken: extra.broken}
		return &Schema{Types: Object, Closed: root.Closed, Additional: root.Additional, extra: kept}
	case !root.Closed && (l.open || !l.declares && root.keyword("maxProperties") != "0"):
		return &Schema{Types: Object}
	}
	return nil
}

// rootRule writes what root asks beyond its properties' own schemas.
func (r *Reader) rootRule(n document.Node, root *Schema) []byte {
	kept := &extras{rules: root.extras().rules, allOf: root.extras().allOf}
	rule := Schema{Enum: root.Enum, AnyOf: root.AnyOf, extra: kept}
	for _, k := range root.Keywords {
		if strings.HasSuffix(k.Name, "Properties") {
			rule.Keywords = append(rule.Keywords, k)
		}
	}
	for _, p := range r.gather(true, []document.Node{n}).parts {
		if only := r.exactlyOne(p.node.Get("oneOf")); only != "" {
			// Where none fits, AnyOf says so better.
			atMostOne := &Schema{Keywords: []Keyword{
				{Name: "if", JSON: `{"anyOf":` + only + "}"},
				{Name: "then", JSON: `{"oneOf":` + only + "}"},
			}}
			rule.extra.allOf = append(slices.Clip(rule.extra.allOf), atMostOne)
		}
	}
	if text := Whole(&rule); string(text) != "{}" {
		return text
	}
	return nil
}

// exactlyOne returns a oneOf's alternatives as JSON, where it is safe to hold
// callers to just one of them: nothing in them is lost, none rests on a format,
// which is not checked, and each needs a property that each other does not.
func (r *Reader) exactlyOne(list document.Node) string {
	c := &conversion{Reader: r, exact: &exactness{}}
	var required [][]string
	text := []byte("[")
	for n := range list.Items() {
		branch := c.read(nil, n)
		if c.exact.lost || slices.ContainsFunc(required, func(other []string) bool {
			return len(without(other, branch.Required)) == 0 || len(without(branch.Required, other)) == 0
		}) {
			return ""
		}
		required = append(required, branch.Required)
		text = append(document.AppendComma(text), Whole(branch)...)
	}
	if len(required) < 2 || bytes.Contains(text, []byte(`"format":"`)) {
		return ""
	}
	return string(text) + "]"
}

// Joins reports whether s says what a value holds beside its alternatives, so
// that they are not whole descriptions of it.
func (s *Schema) Joins() bool {
	return s.Properties != nil || s.Items != nil && s.Items.constrains() || s.extras().prefix != nil ||
		slices.ContainsFunc(s.extras().allOf, func(part *Schema) bool { return len(part.Fields()) > 0 })
}

func (s *Schema) constrains() bool {
	return s.Ref != nil || s.Types != 0 || s.Enum != nil || s.AnyOf != nil || s.hasStructure()
}

// Elements returns the schemas, one of which each item of an array fits.
func (s *Schema) Elements() []*Schema {
	prefix := s.extras().prefix
	most, err := strconv.Atoi(s.keyword("maxItems"))
	if err == nil && prefix != nil && most <= len(prefix) {
		return prefix
	}
	if s.Items == nil {
		return append(slices.Clip(prefix), &Schema{})
	}
	return append(slices.Clip(prefix), s.Items)
}

// TakesOthers reports whether an object, or one of its alternatives, expects
// properties that Fields does not return.
func (s *Schema) TakesOthers() bool {
	seen := map[*Def]bool{}
	var takes func(s *Schema) bool
	takes = func(s *Schema) bool {
		if s.Ref != nil {
			if seen[s.Ref] {
				return false
			}
			seen[s.Ref] = true
			s = s.Ref.Body()
		}
		extra := s.extras()
		return s.Open || extra.patterns != nil || !s.Closed && (slices.ContainsFunc(extra.rules, declares) ||
			slices.ContainsFunc(s.AnyOf, takes) || slices.ContainsFunc(extra.allOf, takes))
	}
	return takes(s)
}

// declares reports whether a rule may give an object more properties.
func declares(rule Keyword) bool {
	conditional := rule.Name == "then" || rule.Name == "else" || rule.Name == "dependentSchemas"
	return conditional && strings.Contains(rule.JSON, `"properties":`)
}
