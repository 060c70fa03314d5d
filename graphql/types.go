package graphql

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// printTypes returns, as SDL without prose or spare space, the types that the
// tools' own selections can reach. Roots and groups of mutations are not among
// them, and nor is any field that leads to one.
func (m *model) printTypes(tools []toolspec.Tool) string {
	var results []*ast.Definition
	for i := range tools {
		b := tools[i].GraphQL
		if b != nil && b.Result != "" {
			results = append(results, m.Types[b.Result])
		}
	}
	reached := m.reach(func(def *ast.Definition) bool { return !m.barred(def) }, results...)
	// A fragment may name an interface or a union that no field returns. Its other members stay out.
	for _, def := range slices.Collect(maps.Keys(reached)) {
		for _, condition := range m.Implements[def.Name] {
			reached[condition] = !m.barred(condition)
		}
	}
	var out strings.Builder
	var line []byte
	out.Grow(256 * len(reached))
	for _, def := range m.order {
		if reached[def] && !def.BuiltIn {
			line = append(m.appendDefinition(line[:0], def, reached), '\n')
			out.Write(line)
		}
	}
	return out.String()
}

func (m *model) appendDefinition(dst []byte, def *ast.Definition, reached map[*ast.Definition]bool) []byte {
	keyword := strings.ToLower(string(def.Kind))
	switch def.Kind {
	case ast.Object:
		keyword = "type"
	case ast.InputObject:
		keyword = "input"
	}
	dst = appendAll(dst, keyword, " ", def.Name)
	missing := func(name string) bool { return !reached[m.Types[name]] }
	appendName := func(dst []byte, name string) []byte { return append(dst, name...) }
	dst = appendList(dst, " implements ", "&", "", slices.DeleteFunc(slices.Clone(def.Interfaces), missing), appendName)
	dst = appendList(dst, "=", "|", "", slices.DeleteFunc(slices.Clone(def.Types), missing), appendName)
	if def.Directives.ForName("oneOf") != nil {
		dst = append(dst, "@oneOf"...)
	}
	dst = appendList(dst, "{", " ", "}", def.EnumValues, appendEnumValue)
	unreached := func(f *ast.FieldDefinition) bool { return missing(f.Type.Name()) }
	return appendList(dst, "{", " ", "}", slices.DeleteFunc(slices.Clone(def.Fields), unreached), appendField)
}

func appendEnumValue(dst []byte, v *ast.EnumValueDefinition) []byte { return append(dst, v.Name...) }

func appendField(dst []byte, f *ast.FieldDefinition) []byte {
	dst = append(dst, f.Name...)
	dst = appendList(dst, "(", " ", ")", f.Arguments, appendArgument)
	return appendTyped(dst, f.Type, f.DefaultValue)
}

func appendArgument(dst []byte, a *ast.ArgumentDefinition) []byte {
	return appendTyped(append(dst, a.Name...), a.Type, a.DefaultValue)
}

func appendTyped(dst []byte, t *ast.Type, byDefault *ast.Value) []byte {
	dst = appendType(append(dst, ':'), t)
	if byDefault != nil && t.NonNull { // Elsewhere a default changes nothing that is checked.
		dst = append(append(dst, '='), byDefault.String()...)
	}
	return dst
}

func appendType(dst []byte, t *ast.Type) []byte {
	dst = append(dst, t.NamedType...)
	if t.Elem != nil {
		dst = append(appendType(append(dst, '['), t.Elem), ']')
	}
	if t.NonNull {
		dst = append(dst, '!')
	}
	return dst
}

// appendList appends items with text before, between and after them, or nothing if there are none.
func appendList[List ~[]Item, Item any](
	dst []byte, before, between, after string, items List, appendItem func([]byte, Item) []byte,
) []byte {
	if len(items) == 0 {
		return dst
	}
	for _, item := range items {
		dst = appendItem(append(dst, before...), item)
		before = between
	}
	return append(dst, after...)
}
