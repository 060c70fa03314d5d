package graphql

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxGrouped bounds the mutations in groups, which can double with each level of a small schema.
	maxGrouped = 100_000
	// maxGroupNesting bounds the groups round one mutation.
	maxGroupNesting = 16
	// ownProse is how much of a field's description leaves room for what is added to it.
	ownProse = 750
)

// A path leads from a root, through any groups, to the field that a tool runs.
type path []*ast.FieldDefinition

func (p path) last() *ast.FieldDefinition { return p[len(p)-1] }

func (p path) String() string {
	names := make([]string, len(p))
	for i, f := range p {
		names[i] = f.Name
	}
	return strings.Join(names, ".")
}

// A lister adds one root's fields to a catalog.
type lister struct {
	*loader
	catalog *source.Catalog
	kind    ast.Operation
	grouped int
}

// listFields adds an operation for each field of the roots.
func (l *loader) listFields(catalog *source.Catalog) error {
	kinds := [...]ast.Operation{ast.Query, ast.Mutation, ast.Subscription}
	for i, root := range [...]*ast.Definition{l.Query, l.Mutation, l.Subscription} {
		if root == nil {
			continue
		}
		fields := &lister{loader: l, catalog: catalog, kind: kinds[i]}
		if err := fields.list(root, nil); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) list(parent *ast.Definition, above path) error {
	if len(above) > 0 {
		l.grouped += len(parent.Fields) + len(l.unusable[parent])
		if l.grouped > maxGrouped || len(above) > maxGroupNesting {
			return fmt.Errorf("%w: groups of mutations may nest %d deep and hold %d fields in all",
				document.ErrLimit, maxGroupNesting, maxGrouped)
		}
	}
	for _, f := range parent.Fields {
		p := append(slices.Clip(above), f)
		result := l.of(f.Type)
		// A mutation that returns a group that it is in is there to be chained.
		chained := slices.ContainsFunc(above, func(outer *ast.FieldDefinition) bool { return l.of(outer.Type) == result })
		switch {
		case l.kind == ast.Query && (f.Name == "_service" || f.Name == "_entities"):
			l.catalog.LeftOut++
		case l.kind == ast.Mutation && l.groups[result] && !chained:
			if err := l.list(result, p); err != nil {
				return err
			}
		default:
			l.add(parent, p, func() (*source.Draft, error) { return l.draft(l.kind, p), nil })
		}
	}
	for _, f := range l.unusable[parent] {
		p := append(slices.Clip(above), &ast.FieldDefinition{Name: f.name, Position: f.position})
		l.add(parent, p, func() (*source.Draft, error) { return nil, f.why })
	}
	return nil
}

func (l *lister) add(parent *ast.Definition, p path, build func() (*source.Draft, error)) {
	locate := func() source.Location {
		return l.places.locate(parent.Name+"."+p.last().Name, p.last().Position)
	}
	l.catalog.Operations = append(l.catalog.Operations, operation(l.kind, p.String(), locate, build))
}

// operation lists a field or a written operation. Only its kind says whether it reads.
func operation(
	kind ast.Operation, name string, locate func() source.Location, build func() (*source.Draft, error),
) source.Operation {
	op := source.Operation{
		Subject: naming.Subject{ID: name, Method: string(kind)},
		Reads:   kind == ast.Query,
		Locate:  locate,
		Build:   build,
	}
	if kind == ast.Subscription {
		message := "subscription " + name + " is passed over: a call has one answer, and a subscription is a stream"
		op.Unsupported = &toolspec.Warning{Code: toolspec.Subscription, Message: message}
	}
	return op
}

// draft makes the tool of one field.
func (l *loader) draft(kind ast.Operation, p path) *source.Draft {
	f := p.last()
	draft := &source.Draft{Description: l.describe(kind, p), Corrector: corrector{}}
	for _, step := range p {
		_, deprecated := deprecation(step.Directives)
		draft.Deprecated = draft.Deprecated || deprecated
	}
	binding := toolspec.GraphQL{Type: string(kind), Field: p.String(), URL: l.url}
	head := l.declare(kind, p, draft)
	if len(p) == 1 {
		binding.Page = l.page(kind, f)
		showPageSize(binding.Page, draft.Inputs)
	}
	source.NameInputs(draft.Inputs)

	tail := strings.Repeat(" }", len(p))
	var chosen *selection
	if result := l.of(f.Type); result.IsCompositeType() {
		want := want{def: result, depth: uint8(l.depth), mutation: kind == ast.Mutation}
		if want.mutation {
			want.made = l.productOf(p)
		}
		chosen = l.selector.fitting(want, maxDocument-len(head)-len(tail)-1)
		if !l.barred(result) {
			binding.Result = strings.Clone(result.Name)
			draft.Inputs = append(draft.Inputs, selectInput(draft.Inputs, result, l.selector.example(want)))
			if len(chosen.picks) == 1 && chosen.picks[0].name == typename().name {
				draft.Description += " None of its fields comes by default, so select those that you need."
			}
		}
	}
	binding.Document = chosen.between(head, tail)
	binding.Field = strings.Clone(binding.Field)
	if l.sketch {
		for _, step := range slices.Backward(p) {
			chosen = &selection{picks: []pick{{name: step.Name, typ: step.Type, inner: chosen}}}
		}
		draft.Answer = l.sketchAnswer(chosen)
	}
	draft.Bind = bind(binding)
	return draft
}

func bind(binding toolspec.GraphQL) func(*toolspec.Tool, map[string]toolspec.Place) {
	return func(tool *toolspec.Tool, places map[string]toolspec.Place) {
		binding.Inputs = places
		tool.GraphQL = &binding
	}
}

// declare adds an input for each argument along the path, and returns the
// document up to the selection. A variable that a call leaves out leaves its
// argument out, so one document serves every call.
func (l *loader) declare(kind ast.Operation, p path, draft *source.Draft) []byte {
	var name, variables, fields []byte
	taken := map[string]bool{}
	for _, f := range p {
		name = append(name, capitalised(f.Name)...)
		fields = appendAll(fields, " { ", f.Name)
		passed := map[string]bool{}
		for _, a := range f.Arguments {
			if passed[a.Name] {
				continue
			}
			variable := a.Name
			if taken[variable] { // A group's argument has the name.
				variable = f.Name + "_" + a.Name
			}
			variable = strings.Clone(naming.Unique(variable, taken))
			t := *a.Type
			t.NonNull = required(a.Type, a.DefaultValue) // The server applies its own default.
			variables = appendListed(variables, len(taken)-1)
			variables = appendType(appendAll(variables, "$", variable, ": "), &t)
			fields = appendListed(fields, len(passed))
			fields = appendAll(fields, a.Name, ": $", variable)
			passed[a.Name] = true
			value := l.inputs.value(a.Type, a.Description, a.DefaultValue, a.Directives)
			draft.Inputs = append(draft.Inputs, variableInput(variable, t.NonNull, value))
		}
		if len(passed) > 0 {
			fields = append(fields, ')')
		}
	}
	if len(taken) > 0 {
		variables = append(variables, ')')
	}
	return slices.Concat([]byte(kind+" "), name, variables, fields)
}

func appendAll(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(dst, text...)
	}
	return dst
}

// appendListed starts item i of a list in parentheses.
func appendListed(dst []byte, i int) []byte {
	if i == 0 {
		return append(dst, '(')
	}
	return append(dst, ", "...)
}

func variableInput(variable string, required bool, s *schema.Schema) source.Input {
	place := toolspec.Place{In: toolspec.InVariable, Name: variable}
	return source.Input{Name: variable, Schema: s, Required: required, Place: place}
}

func selectInput(others []source.Input, result *ast.Definition, example string) source.Input {
	taken := map[string]bool{}
	for _, in := range others {
		taken[in.Name] = true
	}
	name := "select"
	if taken[name] {
		name = naming.Unique("select_fields", taken)
	}
	return source.Input{Name: name, Place: toolspec.Place{In: toolspec.InSelection}, Schema: &schema.Schema{
		Types: schema.String,
		Description: "The fields of " + result.Name + " to return in place of the default ones, " +
			"as a GraphQL selection set such as `" + example + "`. An unknown field is answered with the valid ones.",
	}}
}

func (l *loader) describe(kind ast.Operation, p path) string {
	f := p.last()
	text := cmp.Or(prose(f.Description), "Runs the "+string(kind)+" "+p.String()+".")
	if reason, _ := deprecation(f.Directives); reason != "" {
		text = schema.Sentences(schema.Clip(reason, ownProse/4), text)
	}
	result := f.Type.Name()
	if f.Type.Elem != nil {
		result = "a list of " + result
	} else if node := l.nodeOf(l.of(f.Type)); node != nil {
		result += ", a page of " + node.Name
	}
	return schema.Sentences(schema.Clip(text, ownProse), "Returns "+result+".")
}

// showPageSize tells the caller of the page size that is sent for it.
func showPageSize(page *toolspec.GraphQLPage, inputs []source.Input) {
	for _, in := range inputs {
		if page != nil && in.Name == page.Variable {
			note := "When no page size is given, " + strconv.Itoa(page.Size) + " is sent."
			in.Schema.Description = schema.Sentences(in.Schema.Description, note)
		}
	}
}
