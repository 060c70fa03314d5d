package toolspec

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Input is one of a tool's inputs, or a field of one, with its references and
// alternatives resolved.
type Input struct {
	Name string `json:"name"`
	// Flag is Name in kebab-case, or as it is spelled where that would not tell
	// it from another input. A field has none.
	Flag string `json:"flag,omitempty"`
	// Types lists the JSON types that it takes. It is empty when it takes any.
	Types []string `json:"types,omitempty"`
	// ItemTypes is Types for the items of a list.
	ItemTypes []string `json:"itemTypes,omitempty"`
	// File says that it is, or lists, {filename, contentType, base64}.
	File        bool   `json:"file,omitzero"`
	Required    bool   `json:"required"`
	Description string `json:"description,omitempty"`
	// Enum lists the only values that it, or each of its items, takes.
	Enum    []json.RawMessage `json:"enum,omitempty"`
	Default json.RawMessage   `json:"default,omitempty"`

	schemas    []document.Node // it takes what any of these does, one for each alternative that offers it
	requiredBy int             // how many of those require it
}

// Inputs lists the tool's top-level inputs in the order of its schema. It fails
// only if InputSchema is not JSON.
func (t *Tool) Inputs() ([]Input, error) {
	root, err := t.schemaRoot()
	if err != nil {
		return nil, err
	}
	inputs := Input{schemas: []document.Node{root}}.Fields()
	claims := map[string]int{}
	for i := range inputs {
		in := &inputs[i]
		in.File, in.Flag = t.Places()[in.Name].File, naming.Kebab(in.Name)
		claims[in.Flag]++
	}
	for i := range inputs {
		if in := &inputs[i]; in.Flag == "" || claims[in.Flag] > 1 {
			in.Flag = in.Name
		}
	}
	return inputs, nil
}

// TakesIntent reports whether the tool has an input of its own named intent, which
// is then the API's and not the agent's sentence.
func (t *Tool) TakesIntent() bool {
	root, err := t.schemaRoot()
	return err == nil && root.Get("properties").Get(approvaldefaults.Intent).Given()
}

func (t *Tool) schemaRoot() (document.Node, error) {
	doc, err := document.Parse(context.Background(), "the input schema of "+t.Name+".json", nil, string(t.InputSchema), document.Limits{Bytes: document.MaxBytes, Depth: 10_000})
	if err != nil {
		return document.Node{}, err
	}
	return doc.Root(), nil
}

// Fields lists the properties of an object, or of a list's objects. Among
// alternatives, a field is required only if each of them requires it. Schemas
// can be recursive, so a caller that descends must bound its depth.
func (in Input) Fields() []Input {
	var fields []Input
	position, requiredBy, objects := map[string]int{}, map[string]int{}, in.objects()
	for _, choice := range objects {
		for name := range choice.Get("required").Items() {
			requiredBy[name.Text()]++
		}
		for name, schema := range choice.Get("properties").Members() {
			i, seen := position[name]
			if !seen {
				i, position[name], fields = len(fields), len(fields), append(fields, Input{Name: name})
			}
			fields[i].schemas = append(fields[i].schemas, schema)
		}
	}
	for i := range fields {
		fields[i].requiredBy = requiredBy[fields[i].Name]
		fields[i].Required = fields[i].requiredBy >= len(objects)
		fields[i].resolve()
	}
	return fields
}

func (in Input) objects() []document.Node {
	choices := alternatives(in.schemas)
	return slices.DeleteFunc(slices.Concat(choices, itemsOf(choices)), func(choice document.Node) bool {
		return !choice.Get("properties").Given() && !slices.Contains(typesOf(choice), "object")
	})
}

func (in *Input) resolve() {
	choices := alternatives(in.schemas)
	items := itemsOf(choices)
	in.Types, in.ItemTypes = unionOfTypes(choices), unionOfTypes(items)
	in.Description = in.keyword("description").Text()
	if value := in.keyword("default"); value.Kind() != document.Missing {
		in.Default = value.AppendJSON(nil)
	}
	seen := map[string]bool{}
	for _, choice := range slices.Concat(choices, items) {
		values := valuesOf(choice)
		if len(values) == 0 && !choice.Get("items").Given() && !slices.Equal(typesOf(choice), []string{"null"}) {
			in.Enum = nil
			return
		}
		for _, value := range values {
			if text := value.AppendJSON(nil); !seen[string(text)] {
				seen[string(text)], in.Enum = true, append(in.Enum, text)
			}
		}
	}
}

// keyword returns the outermost annotation of that name.
func (in Input) keyword(name string) (found document.Node) {
	walk(in.schemas, func(schema document.Node, _ bool) {
		found = cmp.Or(found, schema.Get(name))
	})
	return found
}

// Type says, for people, what the input takes: "string or null", "list of integer", "file".
func (in Input) Type() string {
	words := func(types []string) []string {
		types = slices.Clone(types)
		if i := slices.Index(types, "object"); i >= 0 && in.File {
			types[i] = "file"
		}
		return types
	}
	types := words(in.Types)
	if i := slices.Index(types, "array"); i >= 0 {
		if types[i] = "list"; len(in.ItemTypes) > 0 {
			types[i] += " of " + strings.Join(words(in.ItemTypes), "/")
		}
	}
	return cmp.Or(strings.Join(types, " or "), "any")
}

// walk visits schemas, and those that they lead to by $ref and anyOf, once each.
// A leaf is one that says itself what it takes.
func walk(schemas []document.Node, visit func(schema document.Node, leaf bool)) {
	seen := map[document.Node]bool{}
	var enter func(schema document.Node)
	enter = func(schema document.Node) {
		if seen[schema] {
			return
		}
		seen[schema] = true
		next := slices.Collect(schema.Get("anyOf").Items())
		if target := referent(schema); target.Given() {
			next = append(next, target)
		}
		// Beside a type, alternatives mostly add rules, such as which fields are required.
		typed := schema.Get("type").Given() || schema.Get("properties").Given()
		visit(schema, len(next) == 0 || typed)
		for _, n := range next {
			if !typed || n.Get("properties").Given() || n.Get("$ref").Given() {
				enter(n)
			}
		}
	}
	for _, schema := range schemas {
		enter(schema)
	}
}

// referent follows a schema's $ref, which in a tool's schema is always local.
func referent(schema document.Node) document.Node {
	pointer, local := strings.CutPrefix(schema.Get("$ref").Text(), "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil {
		return document.Node{}
	}
	target := schema.Document().Root()
	for token := range jsontext.Pointer(pointer).Tokens() {
		target = target.Get(token)
	}
	return target
}

func alternatives(schemas []document.Node) (leaves []document.Node) {
	walk(schemas, func(schema document.Node, leaf bool) {
		if leaf {
			leaves = append(leaves, schema)
		}
	})
	return leaves
}

func itemsOf(choices []document.Node) []document.Node { return alternatives(itemSchemas(choices)) }

func itemSchemas(choices []document.Node) (items []document.Node) {
	for _, choice := range choices {
		if item := choice.Get("items"); item.Given() {
			items = append(items, item)
		}
	}
	return items
}

func valuesOf(schema document.Node) []document.Node {
	if value := schema.Get("const"); value.Kind() != document.Missing {
		return []document.Node{value}
	}
	return slices.Collect(schema.Get("enum").Items())
}

// typesOf returns a schema's types, or else those of the values that it lists.
func typesOf(schema document.Node) (types []string) {
	declared := schema.Get("type")
	if declared.Kind() == document.String {
		return []string{declared.Text()}
	}
	for name := range declared.Items() {
		types = append(types, name.Text())
	}
	if len(types) > 0 {
		return types
	}
	for _, value := range valuesOf(schema) {
		types = append(types, [...]string{"", "null", "boolean", "number", "string", "array", "object"}[value.Kind()])
	}
	return types
}

func unionOfTypes(choices []document.Node) (union []string) {
	for _, choice := range choices {
		types := typesOf(choice)
		if len(types) == 0 {
			return nil
		}
		for _, name := range types {
			if !slices.Contains(union, name) {
				union = append(union, name)
			}
		}
	}
	return union
}
