package graphql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// introspected returns the __schema of an introspection result, with or without "data" round it.
func introspected(root document.Node) document.Node {
	if schema := root.Get("__schema"); schema.Given() {
		return schema
	}
	return root.Get("data").Get("__schema")
}

// readIntrospection gives an introspection result the form that parsed SDL has.
// Names go into documents as they are, so one that GraphQL forbids is never kept.
func readIntrospection(root document.Node, nesting int) (*ast.SchemaDocument, error) {
	schema := introspected(root)
	if schema.Get("types").Kind() != document.Array {
		if said := messages(root.Get("errors")); said != "" {
			return nil, fmt.Errorf("this is a server's refusal, not a schema: %s", said)
		}
		return nil, errors.New(`not a GraphQL schema: an introspection result has "__schema" with a list of "types"`)
	}
	roots := &ast.SchemaDefinition{}
	for _, operation := range [...]ast.Operation{ast.Query, ast.Mutation, ast.Subscription} {
		if name := schema.Get(string(operation) + "Type").Get("name").Text(); name != "" {
			named := &ast.OperationTypeDefinition{Operation: operation, Type: name}
			roots.OperationTypes = append(roots.OperationTypes, named)
		}
	}
	types := slices.AppendSeq(make([]document.Node, 0, schema.Get("types").Len()), schema.Get("types").Items())
	r := &introspection{nesting: nesting, named: make(map[string]*[2]ast.Type, len(types))}
	for _, n := range types {
		name := n.Get("name").Text()
		r.named[name] = &[2]ast.Type{{NamedType: name}, {NamedType: name, NonNull: true}}
	}
	doc := &ast.SchemaDocument{Schema: ast.SchemaDefinitionList{roots}}
	doc.Definitions = make(ast.DefinitionList, len(types))
	parallel.Each(len(types), func(i int) { doc.Definitions[i] = r.definition(types[i]) })
	doc.Definitions = slices.DeleteFunc(doc.Definitions, func(d *ast.Definition) bool { return !isName(d.Name) })
	for n := range schema.Get("directives").Items() {
		directive := &ast.DirectiveDefinition{Name: n.Get("name").Text(), IsRepeatable: n.Get("isRepeatable").True()}
		for location := range n.Get("locations").Items() {
			directive.Locations = append(directive.Locations, ast.DirectiveLocation(location.Text()))
		}
		f := r.field(n)
		if !slices.ContainsFunc(f.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type == nil }) {
			directive.Arguments = f.Arguments
			doc.Directives = append(doc.Directives, directive)
		}
	}
	if r.tooDeep.Load() {
		return nil, tooDeep(nesting)
	}
	return doc, nil
}

type introspection struct {
	nesting int
	tooDeep atomic.Bool
	// Thousands of fields have the same few types and defaults, which they share.
	named    map[string]*[2]ast.Type // nullable, and not
	defaults sync.Map                // *ast.Value, by its text
}

func (r *introspection) definition(n document.Node) *ast.Definition {
	def := &ast.Definition{
		Kind:        ast.DefinitionKind(strings.ToUpper(n.Get("kind").Text())),
		Name:        n.Get("name").Text(),
		Description: n.Get("description").Text(),
		Interfaces:  namesIn(n.Get("interfaces")),
	}
	fields := n.Get("fields")
	switch def.Kind {
	case ast.Object, ast.Interface:
	case ast.Union:
		def.Types = namesIn(n.Get("possibleTypes"))
	case ast.Enum:
		for _, name := range namesIn(n.Get("enumValues")) {
			def.EnumValues = append(def.EnumValues, &ast.EnumValueDefinition{Name: name})
		}
	case ast.InputObject:
		fields = n.Get("inputFields")
		if n.Get("isOneOf").True() {
			def.Directives = ast.DirectiveList{{Name: "oneOf"}}
		}
	default:
		def.Kind = ast.Scalar
	}
	def.Fields = make(ast.FieldList, 0, fields.Len())
	for item := range fields.Items() {
		def.Fields = append(def.Fields, new(r.field(item)))
	}
	return def
}

// field reads a field, an input field or an argument. Its Type is nil if it cannot be used.
func (r *introspection) field(n document.Node) ast.FieldDefinition {
	var f ast.FieldDefinition
	var deprecated bool
	var reason string
	for key, value := range n.Written() {
		switch key {
		case "name":
			f.Name = value.Text()
		case "description":
			f.Description = value.Text()
		case "type":
			f.Type = r.typeRef(value, false)
		case "defaultValue":
			f.DefaultValue = r.defaultValue(value)
		case "isDeprecated":
			deprecated = value.True()
		case "deprecationReason":
			reason = value.Text()
		case "args":
			f.Arguments = make(ast.ArgumentDefinitionList, 0, value.Len())
			for item := range value.Items() {
				a := r.field(item)
				f.Arguments = append(f.Arguments, &ast.ArgumentDefinition{
					Name:         a.Name,
					Description:  a.Description,
					Type:         a.Type,
					DefaultValue: a.DefaultValue,
					Directives:   a.Directives,
				})
			}
		}
	}
	if deprecated {
		argument := &ast.Argument{Name: "reason", Value: &ast.Value{Kind: ast.StringValue, Raw: reason}}
		f.Directives = ast.DirectiveList{{Name: "deprecated", Arguments: ast.ArgumentList{argument}}}
	}
	if !isName(f.Name) {
		f.Type = nil
	}
	return f
}

// typeRef returns nil for a type that the introspection query did not follow to its end.
func (r *introspection) typeRef(n document.Node, nonNull bool) *ast.Type {
	kind := n.Get("kind").Text()
	name := n.Get("name").Text()
	switch {
	case strings.EqualFold(kind, "NON_NULL"):
		return r.typeRef(n.Get("ofType"), true)
	case strings.EqualFold(kind, "LIST"):
		if elem := r.typeRef(n.Get("ofType"), false); elem != nil {
			return &ast.Type{Elem: elem, NonNull: nonNull}
		}
	case !isName(name):
	case r.named[name] == nil:
		return &ast.Type{NamedType: name, NonNull: nonNull}
	case nonNull:
		return &r.named[name][1]
	default:
		return &r.named[name][0]
	}
	return nil
}

// defaultValue parses a default, which introspection gives as GraphQL text. One
// that a server misprints becomes null: the input stays optional, and shows no default.
func (r *introspection) defaultValue(n document.Node) *ast.Value {
	if !n.Given() {
		return nil
	}
	text := cmp.Or(n.Text(), `""`)
	if known, ok := r.defaults.Load(text); ok {
		return known.(*ast.Value)
	}
	doc, err := parsePiece(&ast.Source{Input: "input I{f:T=" + text + "\n}"}, r.nesting)
	if err == nil {
		value := doc.Definitions[0].Fields[0].DefaultValue
		r.defaults.Store(text, value)
		return value
	}
	if errors.Is(syntaxError("", 0, r.nesting, err), document.ErrLimit) {
		r.tooDeep.Store(true)
	}
	return &ast.Value{Kind: ast.NullValue, Raw: "null"}
}

func namesIn(list document.Node) []string {
	names := make([]string, 0, list.Len())
	for item := range list.Items() {
		if name := item.Get("name").Text(); isName(name) {
			names = append(names, name)
		}
	}
	return names
}

// isName reports whether s is a Name of the GraphQL grammar.
func isName(s string) bool {
	for i := range len(s) {
		c := s[i]
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		digit := '0' <= c && c <= '9'
		if !letter && (!digit || i == 0) {
			return false
		}
	}
	return s != ""
}
