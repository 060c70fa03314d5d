package dialect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// The strict modes and Gemini each take only a part of JSON Schema. All are written
// from, and read back by, one plain model: a value is one of several forms, and
// each form has one type. What the model cannot say it leaves out, since the
// tool's own schema checks every call afterwards.

// A value is what may stand in one place.
type value struct {
	description string
	options     []option
	nullable    bool
	// anything says that some alternative has no type.
	anything bool
}

// An option is one of the forms of a value.
type option struct {
	*form
	description string
}

// A form is a schema narrowed to one type. Forms are shared, and may hold themselves.
type form struct {
	kind   schema.Types
	source *schema.Schema
	// enum holds the JSON of the allowed values that have this type.
	enum  []string
	model model

	// These are set by expand, so that what is never written costs nothing.
	expanded bool
	fields   []field
	// open says that it takes members which are not among its fields.
	open  bool
	items *value
}

type field struct {
	name     string
	value    *value
	required bool
}

// A model holds the forms of one tool.
type model map[formKey]*form

type formKey struct {
	source *schema.Schema
	kind   schema.Types
}

var limits = document.Limits{Bytes: document.MaxBytes, Depth: 2000}

// parse returns the form of a tool's arguments.
func parse(inputSchema []byte) (*form, error) {
	doc, err := document.Parse(context.Background(), "JSON", nil, string(inputSchema), limits)
	if err != nil {
		return nil, err
	}
	reader := &schema.Reader{Refs: &document.Resolver{Root: doc}, Siblings: true}
	root := reader.Read(doc.Root()).Resolved()
	if root.Types != schema.Object {
		return nil, errors.New(`its type is not "object"`)
	}
	return model{}.form(root, schema.Object, nil).expand(), nil
}

func (m model) form(s *schema.Schema, kind schema.Types, enum []string) *form {
	key := formKey{source: s, kind: kind}
	if m[key] == nil {
		m[key] = &form{kind: kind, source: s, enum: enum, model: m}
	}
	return m[key]
}

// value returns what fits any of the schemas.
func (m model) value(schemas ...*schema.Schema) *value {
	u := union{model: m, value: &value{}}
	for _, s := range schemas {
		u.description = cmp.Or(u.description, s.Description, body(s).Description)
		u.add(s, 0, "")
	}
	if len(u.options) == 1 {
		u.description = cmp.Or(u.description, u.options[0].description)
		u.options[0].description = ""
	}
	u.description = withNotes(u.description, u.notes)
	return u.value
}

// body returns the schema that s refers to, or else s.
func body(s *schema.Schema) *schema.Schema {
	if s.Ref != nil {
		return s.Ref.Body()
	}
	return s
}

// A union gathers a value's options from alternatives at any depth.
type union struct {
	model
	*value
	// notes holds the keywords of the schemas that only list alternatives.
	notes []schema.Keyword
	seen  map[formKey]bool
}

// add takes in s. An alternative with no type has that of the schema which lists it.
func (u *union) add(s *schema.Schema, inherited schema.Types, description string) {
	s = body(s)
	key := formKey{source: s, kind: inherited}
	if s.Never || u.seen[key] {
		return
	}
	if u.seen != nil {
		u.seen[key] = true
	}
	types := cmp.Or(s.Types, inherited)
	u.nullable = u.nullable || s.Nullable
	switch {
	case s.Enum != nil:
		u.addEnum(s, types, description)
		return
	case s.AnyOf != nil && !s.Joins():
		u.notes = append(u.notes, s.Keywords...)
		if u.seen == nil {
			u.seen = map[formKey]bool{key: true}
		}
		for _, branch := range s.AnyOf {
			u.add(branch, types, cmp.Or(branch.Description, body(branch).Description, description))
		}
		return
	case types == 0:
		types = impliedTypes(s)
	}
	u.anything = u.anything || types == 0
	u.nullable = u.nullable || allowsNull(types)
	if types&schema.Number != 0 {
		types &^= schema.Integer
	}
	for kind := schema.String; kind < schema.Null; kind <<= 1 {
		if types&kind != 0 {
			u.offer(option{form: u.form(s, kind, nil), description: description})
		}
	}
}

func allowsNull(types schema.Types) bool { return types == 0 || types&schema.Null != 0 }

// impliedTypes returns the types that a schema without one is meant for, or none if it may be any.
func impliedTypes(s *schema.Schema) schema.Types {
	var types schema.Types
	if len(s.Fields()) > 0 {
		types |= schema.Object
	}
	if s.Items != nil {
		types |= schema.Array
	}
	for _, branch := range s.AnyOf {
		if types != 0 {
			types |= body(branch).Types
		}
	}
	return types
}

func (u *union) addEnum(s *schema.Schema, types schema.Types, description string) {
	var byKind [schema.Null + 1][]string
	for _, json := range s.Enum {
		kind := kindOf(json)
		if kind == schema.Number && types&(schema.Integer|schema.Number) == schema.Integer {
			kind = schema.Integer
		}
		byKind[kind] = append(byKind[kind], json)
	}
	u.nullable = u.nullable || byKind[schema.Null] != nil && allowsNull(types)
	u.anything = u.anything || byKind[schema.Object] != nil || byKind[schema.Array] != nil
	for kind := schema.String; kind < schema.Object; kind <<= 1 {
		if byKind[kind] != nil {
			u.offer(option{form: u.form(s, kind, byKind[kind]), description: description})
		}
	}
}

// offer adds an option, unless it only repeats the last.
func (u *union) offer(o option) {
	if n := len(u.options); n == 0 || !o.repeats(u.options[n-1].form) {
		u.options = append(u.options, o)
	}
}

// repeats reports whether two forms are one, or are scalars that take the same values.
func (f *form) repeats(other *form) bool {
	if f == other {
		return true
	}
	sameScalar := f.kind == other.kind && f.kind < schema.Object
	return sameScalar && slices.Equal(f.enum, other.enum) && slices.Equal(f.source.Keywords, other.source.Keywords)
}

// kindOf returns the type of a JSON value. Every number is a Number.
func kindOf(json string) schema.Types {
	switch json[0] {
	case '"':
		return schema.String
	case 't', 'f':
		return schema.Boolean
	case 'n':
		return schema.Null
	case '{':
		return schema.Object
	case '[':
		return schema.Array
	}
	return schema.Number
}

// expand reads what an object or an array holds.
func (f *form) expand() *form {
	switch {
	case f.expanded:
	case f.kind == schema.Array:
		f.items = f.model.value(f.source.Elements()...)
	case f.kind == schema.Object:
		f.expandObject()
	}
	f.expanded = true
	return f
}

// expandObject offers the properties of the object's alternatives beside its own.
func (f *form) expandObject() {
	s := f.source
	names, declared := declaredFields(s)
	hasFields := len(names) > 0
	f.open = s.TakesOthers() || !hasFields && !s.Closed
	required := document.SetOf(s.Required)
	for _, name := range s.Required {
		if hasFields && declared[name] == nil {
			names = append(names, name)
			declared[name] = []*schema.Schema{{}}
		}
	}
	f.fields = make([]field, 0, len(names))
	for _, name := range names {
		v := f.model.value(declared[name]...)
		if v.nullable || v.anything || v.options != nil {
			f.fields = append(f.fields, field{name: name, value: v, required: required.Has(name)})
		}
	}
}

// declaredFields returns the names of an object's properties, and the schemas of each.
// The object's own schema for a property hides those that its alternatives give it.
func declaredFields(s *schema.Schema) (names []string, declared map[string][]*schema.Schema) {
	all := s.Fields() // The object's own come first.
	names = make([]string, 0, len(all))
	declared = make(map[string][]*schema.Schema, len(all))
	var own document.Set[string]
	for i, p := range all {
		if declared[p.Name] == nil {
			names = append(names, p.Name)
		}
		isOwn := i < len(s.Properties)
		if isOwn || !own.Has(p.Name) {
			declared[p.Name] = append(declared[p.Name], p.Schema)
		}
		if isOwn && len(all) > len(s.Properties) {
			own.Add(p.Name)
		}
	}
	return names, declared
}

// splitKeywords parts a form's keywords into those that a provider takes, and the rest.
func (f *form) splitKeywords(takes func(schema.Types, schema.Keyword) bool) (kept, rest []schema.Keyword) {
	for _, k := range f.source.Keywords {
		if takes(f.kind, k) {
			kept = append(kept, k)
		} else {
			rest = append(rest, k)
		}
	}
	if examples := f.source.Examples; examples != "" {
		rest = append(rest, schema.Keyword{Name: "example", JSON: examples[1 : len(examples)-1]})
	}
	return kept, rest
}

// isSharedLimit reports whether a keyword is one of the limits that both providers take on this type.
func isSharedLimit(kind schema.Types, name string) bool {
	switch name {
	case "pattern":
		return kind == schema.String
	case "minimum", "maximum":
		return kind&(schema.Integer|schema.Number) != 0
	case "minItems", "maxItems":
		return kind == schema.Array
	}
	return false
}

// withNotes adds to a description the keywords that the provider would refuse.
func withNotes(description string, keywords []schema.Keyword) string {
	if len(keywords) == 0 {
		return description
	}
	notes := make([]string, len(keywords))
	for i, k := range keywords {
		notes[i] = k.Name + ": " + k.JSON
	}
	return strings.TrimSpace(description + " (" + strings.Join(notes, ", ") + ")")
}

func appendKeywords(out []byte, keywords []schema.Keyword) []byte {
	for _, k := range keywords {
		out = append(document.AppendKey(out, k.Name), k.JSON...)
	}
	return out
}
