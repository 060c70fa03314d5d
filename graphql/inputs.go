package graphql

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// inputs gives input types their JSON Schemas. It only reads once it is made, so
// operations can be built side by side.
type inputs struct {
	*model
	defs  map[*ast.Definition]*schema.Def // of enums and input objects
	given map[string]*schema.Schema       // of the scalars in the settings
}

func newInputs(m *model) *inputs {
	in := &inputs{model: m, defs: map[*ast.Definition]*schema.Def{}}
	for _, def := range m.order {
		switch def.Kind {
		case ast.Enum:
			in.defs[def] = schema.NewDef(def.Name, func() *schema.Schema { return enum(def) })
		case ast.InputObject:
			in.defs[def] = schema.NewDef(def.Name, func() *schema.Schema { return in.object(def) })
		}
	}
	return in
}

func required(t *ast.Type, byDefault *ast.Value) bool { return t.NonNull && byDefault == nil }

// value returns a new schema for an argument, an input field or a variable.
func (in *inputs) value(
	t *ast.Type, description string, byDefault *ast.Value, directives ast.DirectiveList,
) *schema.Schema {
	s := in.typed(t)
	description = prose(description)
	if reason, deprecated := deprecation(directives); deprecated {
		description = schema.Sentences(schema.Sentences("Deprecated.", reason), description)
	}
	s.Description = schema.Sentences(description, s.Description)
	if byDefault != nil && byDefault.Kind != ast.NullValue {
		isDefault := func(k schema.Keyword) bool { return k.Name == "default" }
		others := slices.DeleteFunc(slices.Clone(s.Keywords), isDefault)
		s.Keywords = append(others, schema.Keyword{Name: "default", JSON: string(in.appendValue(nil, byDefault, t))})
	}
	return s
}

// typed returns a new schema for a type.
func (in *inputs) typed(t *ast.Type) *schema.Schema {
	var s schema.Schema
	def := in.of(t)
	switch {
	case t.Elem != nil:
		s = schema.Schema{Types: schema.Array, Items: in.typed(t.Elem)}
	case def.Kind == ast.Scalar:
		s = in.scalar(def)
	default:
		s.Ref = in.defs[def]
	}
	s.Nullable = !t.NonNull
	return &s
}

func enum(def *ast.Definition) *schema.Schema {
	s := &schema.Schema{Types: schema.String, Description: prose(def.Description)}
	s.Enum = make([]string, len(def.EnumValues))
	for i, value := range def.EnumValues {
		s.Enum[i] = `"` + value.Name + `"`
	}
	return s
}

func (in *inputs) object(def *ast.Definition) *schema.Schema {
	s := &schema.Schema{Types: schema.Object, Description: prose(def.Description)}
	s.Properties = make([]schema.Property, len(def.Fields))
	// A field that could not be read may still be one that the API takes.
	s.Closed = len(in.unusable[def]) == 0
	oneOf := def.Directives.ForName("oneOf") != nil
	if oneOf {
		s.Keywords = []schema.Keyword{{Name: "minProperties", JSON: "1"}, {Name: "maxProperties", JSON: "1"}}
	}
	for i, f := range def.Fields {
		value := in.value(f.Type, f.Description, f.DefaultValue, f.Directives)
		s.Properties[i] = schema.Property{Name: f.Name, Schema: value}
		if oneOf {
			value.Nullable = false
		} else if required(f.Type, f.DefaultValue) {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

// appendValue appends a constant as JSON. t is nil inside a custom scalar.
func (in *inputs) appendValue(dst []byte, v *ast.Value, t *ast.Type) []byte {
	var elem *ast.Type
	if t != nil {
		elem = t.Elem
	}
	switch {
	case v.Kind == ast.ListValue:
		dst = append(dst, '[')
		for _, item := range v.Children {
			dst = in.appendValue(document.AppendComma(dst), item.Value, elem)
		}
		return append(dst, ']')
	case elem != nil && v.Kind != ast.NullValue: // GraphQL takes one item for a list of it.
		return append(in.appendValue(append(dst, '['), v, elem), ']')
	case v.Kind == ast.ObjectValue:
		dst = append(dst, '{')
		written := map[string]bool{}
		for _, member := range v.Children {
			var inner *ast.Type
			if t != nil {
				if f := in.of(t).Fields.ForName(member.Name); f != nil {
					inner = f.Type
				}
			}
			if !written[member.Name] {
				written[member.Name] = true
				dst = in.appendValue(document.AppendKey(dst, member.Name), member.Value, inner)
			}
		}
		return append(dst, '}')
	case v.Kind == ast.IntValue || v.Kind == ast.FloatValue:
		if _, finite := document.Finite(v.Raw); finite { // The check of inputs takes no other number.
			return append(dst, v.Raw...)
		}
	case v.Kind == ast.BooleanValue || v.Kind == ast.NullValue:
		return append(dst, v.Raw...)
	}
	return document.AppendString(dst, v.Raw)
}
