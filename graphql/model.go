package graphql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// A model is a schema that is whole: every type that it names is in Types.
type model struct {
	*ast.Schema
	// order lists the types as the source does, after the built-in ones.
	order []*ast.Definition
	// unusable holds the fields that were taken out of each type, since no valid document could select them.
	unusable map[*ast.Definition][]unusableField
	// groups holds the types that only group mutations.
	groups map[*ast.Definition]bool
	// items holds the field that lists each connection's items.
	items map[*ast.Definition]*ast.FieldDefinition
}

type unusableField struct {
	name     string
	position *ast.Position
	why      error
}

// newModel joins definitions into a schema. Servers print schemas that the
// specification refuses, so it repairs where gqlparser's own loader would stop:
// an extension needs no base, a type or field that is restated adds to the first,
// and a type that is never defined is a scalar.
func newModel(doc *ast.SchemaDocument) (*model, error) {
	m := &model{unusable: map[*ast.Definition][]unusableField{}, Schema: &ast.Schema{
		Types:         make(map[string]*ast.Definition, len(doc.Definitions)+16),
		Directives:    map[string]*ast.DirectiveDefinition{},
		PossibleTypes: map[string][]*ast.Definition{},
		Implements:    map[string][]*ast.Definition{},
	}}
	if len(doc.Definitions)+len(doc.Extensions) == 0 {
		return nil, errors.New("not a GraphQL schema: it defines no type")
	}
	prelude := validator.PreludeDocument()
	for _, def := range slices.Concat(prelude.Definitions, doc.Definitions, doc.Extensions) {
		m.define(def)
	}
	if err := m.findRoots(doc); err != nil {
		return nil, err
	}
	for _, directive := range slices.Concat(prelude.Directives, doc.Directives) {
		// An answer in parts is not one that a call can read.
		if m.Directives[directive.Name] == nil && directive.Name != "defer" && directive.Name != "stream" {
			m.Directives[directive.Name] = directive
			for _, a := range directive.Arguments {
				m.resolve(a.Type)
			}
		}
	}
	holder := map[string]*ast.Definition{}
	for _, def := range m.order {
		m.repair(def, holder)
		m.relate(def)
	}
	return m, nil
}

func (m *model) define(def *ast.Definition) {
	first := m.Types[def.Name]
	switch {
	case first == nil:
		m.Types[def.Name] = def
		m.order = append(m.order, def)
	case !first.BuiltIn && first.Kind == def.Kind:
		first.Directives = append(first.Directives, def.Directives...)
		first.Interfaces = append(first.Interfaces, def.Interfaces...)
		first.Fields = append(first.Fields, def.Fields...)
		first.Types = append(first.Types, def.Types...)
		first.EnumValues = append(first.EnumValues, def.EnumValues...)
	}
}

func (m *model) findRoots(doc *ast.SchemaDocument) error {
	roots := map[ast.Operation]**ast.Definition{
		ast.Query:        &m.Query,
		ast.Mutation:     &m.Mutation,
		ast.Subscription: &m.Subscription,
	}
	if !slices.ContainsFunc(doc.Schema, func(s *ast.SchemaDefinition) bool { return len(s.OperationTypes) > 0 }) {
		for operation, root := range roots {
			def := m.Types[capitalised(string(operation))]
			if def != nil && def.Kind == ast.Object {
				*root = def
			}
		}
	}
	for _, s := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, named := range s.OperationTypes {
			def := m.Types[named.Type]
			if def == nil || def.Kind != ast.Object {
				return fmt.Errorf("the %s root is %q, but no object type has that name; is part of the schema missing?",
					named.Operation, named.Type)
			}
			*roots[named.Operation] = def
		}
	}
	if m.Query == m.Mutation { // Nothing tells which of its fields only read.
		m.Query = nil
	}
	return nil
}

// resolve returns a type's definition, which it makes if there is none.
func (m *model) resolve(t *ast.Type) *ast.Definition {
	def := m.of(t)
	if def == nil {
		def = &ast.Definition{Kind: ast.Scalar, Name: t.Name()}
		m.define(def)
	}
	return def
}

// repair drops a type's repeated and unusable members. holder says which type last had each name.
func (m *model) repair(def *ast.Definition, holder map[string]*ast.Definition) {
	repeated := func(name string) bool {
		was := holder[name]
		holder[name] = def
		return was == def
	}
	def.EnumValues = slices.DeleteFunc(def.EnumValues, func(v *ast.EnumValueDefinition) bool { return repeated(v.Name) })
	def.Fields = slices.DeleteFunc(def.Fields, func(f *ast.FieldDefinition) bool {
		if repeated(f.Name) || strings.HasPrefix(f.Name, "__") {
			return true
		}
		why := m.checkField(def, f)
		if why != nil {
			m.unusable[def] = append(m.unusable[def], unusableField{name: f.Name, position: f.Position, why: why})
		}
		return why != nil
	})
}

func (m *model) checkField(parent *ast.Definition, f *ast.FieldDefinition) error {
	if f.Type == nil {
		return errors.New("its name or its type cannot be read")
	}
	result := m.resolve(f.Type)
	if !result.IsLeafType() && (result.Kind == ast.InputObject) != (parent.Kind == ast.InputObject) {
		return fmt.Errorf("its result, %s, is an input type", result.Name)
	}
	for _, a := range f.Arguments {
		if a.Type == nil {
			return fmt.Errorf("the name or the type of its argument %q cannot be read", a.Name)
		}
		if !m.resolve(a.Type).IsInputType() {
			return fmt.Errorf("its argument %q takes %s, which is not an input type", a.Name, a.Type.Name())
		}
	}
	return nil
}

// relate notes which types can stand for which.
func (m *model) relate(def *ast.Definition) {
	def.Interfaces = m.distinct(def.Interfaces, ast.Interface)
	for _, name := range def.Interfaces {
		m.AddImplements(def.Name, m.Types[name])
		if def.Kind == ast.Object {
			m.AddPossibleType(name, def)
		}
	}
	def.Types = m.distinct(def.Types, ast.Object)
	for _, name := range def.Types {
		m.AddPossibleType(def.Name, m.Types[name])
		m.AddImplements(name, def)
	}
	if def.Kind == ast.Object {
		m.AddPossibleType(def.Name, def)
	}
}

// distinct keeps the first of each name that is a type of that kind.
func (m *model) distinct(names []string, kind ast.DefinitionKind) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again || m.Types[name] == nil || m.Types[name].Kind != kind
	})
}

// of returns the type inside any lists.
func (m *model) of(t *ast.Type) *ast.Definition { return m.Types[t.Name()] }

// barred reports whether a type's fields are operations in their own right. No
// selection enters one, since that would pass by the filters and the approvals.
func (m *model) barred(def *ast.Definition) bool {
	return def == m.Query || def == m.Mutation || def == m.Subscription || m.groups[def]
}

// reach marks the types that the fields of from lead to, at any remove, and from
// itself. It enters only those that enter allows.
func (m *model) reach(enter func(*ast.Definition) bool, from ...*ast.Definition) map[*ast.Definition]bool {
	reached := map[*ast.Definition]bool{}
	var queue []*ast.Definition
	add := func(def *ast.Definition) {
		if def != nil && !reached[def] && enter(def) {
			reached[def] = true
			queue = append(queue, def)
		}
	}
	for _, def := range from {
		add(def)
	}
	for i := 0; i < len(queue); i++ {
		for _, f := range queue[i].Fields {
			add(m.of(f.Type))
			for _, a := range f.Arguments {
				add(m.of(a.Type))
			}
		}
		for _, member := range m.PossibleTypes[queue[i].Name] {
			add(member)
		}
	}
	return reached
}

// deprecation returns whether the directives deprecate their holder, and the reason that they give.
func deprecation(directives ast.DirectiveList) (reason string, deprecated bool) {
	directive := directives.ForName("deprecated")
	if directive == nil {
		return "", false
	}
	a := directive.Arguments.ForName("reason")
	if a != nil && a.Value.Kind != ast.NullValue && a.Value.Raw != "No longer supported" {
		reason = prose(a.Value.Raw)
	}
	return reason, true
}

// prose returns a description without the space around it, and with plain line ends.
func prose(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n") }

func capitalised(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
