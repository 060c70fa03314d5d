package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/route"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// draft maps an operation to a tool's inputs and binding.
func (d *description) draft(op *operation) *source.Draft {
	prose := op.Description
	inputs := d.pathInputs(op)
	for _, p := range op.parameters {
		switch {
		case p.In == inPath, d.withheld(op, p):
		case op.fixedValue(p) != "":
			d.dropFixed(op, p)
		case p.In == inHeader && !httpguts.ValidHeaderFieldName(p.Name):
			d.drop(op, p, "is a header whose name HTTP cannot carry")
		default:
			inputs = append(inputs, d.parameterInput(p))
		}
	}
	binding := &toolspec.HTTP{Method: op.method, Path: strings.Clone(op.path), BaseURL: d.servers.of(op.Servers)}
	if op.body != nil {
		binding.Body, inputs = d.bodyInputs(op, inputs)
	}
	binding.Accept = d.accept(op, binding.Body)
	tellOfNames(inputs)
	source.NameInputs(inputs)
	return &source.Draft{
		Summary: op.Summary, Description: op.Description, Deprecated: op.Deprecated,
		Answer: d.answer(op), Inputs: inputs, Warnings: op.warnings, Locate: d.locator,
		Corrector: &corrector{description: d, op: op, binding: binding, prose: prose},
		Bind: func(tool *toolspec.Tool, places map[string]toolspec.Place) {
			binding.Inputs = places
			tool.HTTP = binding
			tool.AnswerHeaders = d.answerHeaders(op)
			tool.Links = d.links(op)
		},
	}
}

// drop warns that a parameter is not an input.
func (d *description) drop(op *operation, p *parameter, why string) {
	op.warnings = append(op.warnings, d.locate(d.refs.At(p.node), p.node).Mark(droppedParameter(p, why)))
}

func droppedParameter(p *parameter, why string) toolspec.Warning {
	return toolspec.Warning{
		Code:    toolspec.DroppedParameter,
		Message: fmt.Sprintf("the parameter %q %s, so it is not an input", p.Name, why),
	}
}

// pathInputs gives one input for each variable of the path. A declared
// parameter that the path does not hold has nowhere to go.
func (d *description) pathInputs(op *operation) []source.Input {
	inputs := make([]source.Input, 0, len(op.parameters)+1)
	var spanning []string // the variables that a framework's spelling lets hold slashes
	key := route.Braced(op.path, func(v route.Variable) bool {
		if v.Spans {
			spanning = append(spanning, v.Name)
		}
		return op.parameter(inPath, v.Name) != nil
	})
	for piece := range pathPieces(key) {
		name := piece.text
		if !piece.variable || slices.ContainsFunc(inputs, func(in source.Input) bool { return in.Place.Name == name }) {
			continue
		}
		v := route.ReadVariable(name)
		v.Spans = v.Spans || slices.Contains(spanning, name)
		p := cmp.Or(op.parameter(inPath, name), op.parameter(inPath, v.Name))
		var in source.Input
		switch {
		case p != nil:
			in = d.parameterInput(p)
			in.Place.AllowEmpty = p.AllowEmptyValue
		case piece.inQuery && op.parameter(inQuery, name) != nil:
			continue
		default:
			in.Name = strings.Clone(cmp.Or(v.Name, name))
			in.Schema = &schema.Schema{Types: schema.String}
			in.Place.In = toolspec.InPath
		}
		if v.Name == "" && v.Spans {
			in.Name = "path"
		}
		in.Required = true
		in.Place.Name = strings.Clone(name)
		allowSlashes(&in, v)
		inputs = append(inputs, in)
	}
	return inputs
}

// allowSlashes lets a path's input keep its slashes, if its variable or its pattern calls for them.
func allowSlashes(in *source.Input, v route.Variable) {
	own := in.Schema.Resolved().Pattern()
	pattern := cmp.Or(route.SpanningPattern(own), v.Pattern)
	if pattern != "" && pattern != own {
		in.Schema = in.Schema.Matching(pattern)
	}
	in.Place.AllowReserved = in.Place.AllowReserved || strings.HasPrefix(in.Place.Name, "+")
	in.Place.Slashes = (v.Spans || pattern != "") && !in.Place.AllowReserved
}

// parameter returns the parameter with this location and name, or nil.
func (op *operation) parameter(in, name string) *parameter {
	for _, p := range op.parameters {
		if p.In == in && p.Name == name {
			return p
		}
	}
	return nil
}

// fixedValue returns the value that the path's key gives to a query parameter, or "". Such
// a parameter is no input, since a second value could choose another operation.
func (op *operation) fixedValue(p *parameter) string {
	if p.In != inQuery {
		return ""
	}
	for name, values := range fixedQuery(op.path) {
		if strings.EqualFold(name, p.Name) && values[0] != "" && !strings.Contains(values[0], "{") {
			return values[0]
		}
	}
	return ""
}

// dropFixed warns of a parameter that the path's key fixes, unless it lists that value itself, as Azure's do.
func (d *description) dropFixed(op *operation, p *parameter) {
	fixed := op.fixedValue(p)
	isFixed := func(value string) bool { return strings.Trim(value, `"`) == fixed }
	if !slices.ContainsFunc(d.parameterInput(p).Schema.Resolved().Enum, isFixed) {
		// Other operations may share the parameter, so the warning is left to point at this one.
		op.warnings = append(op.warnings, droppedParameter(p, "has its value in the path's key"))
	}
}

// withheld reports whether a parameter is one that a model must never set.
func (d *description) withheld(op *operation, p *parameter) bool {
	if p.In == inHeader && (egress.OwnedHeader(p.Name) || egress.CredentialHeader(p.Name) ||
		strings.EqualFold(p.Name, "Accept") || strings.EqualFold(p.Name, "Content-Type")) {
		return true
	}
	same := func(c credential) bool { return c.In == p.In && strings.EqualFold(c.Name, p.Name) && op.accepts(c) }
	return overridesMethod(op, p.Name) || slices.ContainsFunc(d.credentials, same)
}

// accepts reports whether a security scheme applies. Where nothing says which do, all do.
func (op *operation) accepts(c credential) bool {
	for requirement := range op.security.Items() {
		if requirement.Get(c.scheme).Kind() != document.Missing {
			return true
		}
	}
	return op.security.Kind() != document.Array
}

// overridesMethod reports whether an input could turn a read into a write.
func overridesMethod(op *operation, name string) bool {
	return approvaldefaults.MethodReads(op.method) && egress.MethodOverride(name)
}

func (d *description) parameterInput(p *parameter) source.Input {
	p.once.Do(func() { p.input = d.newInput(p) })
	return p.input
}

func (d *description) newInput(p *parameter) source.Input {
	description := p.Description
	if p.Deprecated {
		description = schema.Sentences("Deprecated.", description)
	}
	place := toolspec.Place{In: toolspec.Location(strings.Clone(p.In)), Name: p.Name}
	place.ContentType = strings.Clone(p.mediaType)
	place.AllowReserved = p.AllowReserved
	if p.mediaType == "" && p.In != inQueryString {
		place.Style, place.Explode = nonDefaultStyle(p)
	}
	return source.Input{
		Name:     cmp.Or(place.Name, "query"),
		Schema:   d.schemas.Read(p.schema).WithExample(d.exampleOf(p.examples)).Described(description),
		Required: p.Required,
		Place:    place,
	}
}

// nonDefaultStyle returns a parameter's style and explode, less what only spells out the default.
func nonDefaultStyle(p *parameter) (style string, explode *bool) {
	usualStyle, _ := withDefaults(p.In, "", nil)
	if p.Style != usualStyle {
		style = p.Style
	}
	_, usualExplode := withDefaults(p.In, p.Style, nil)
	if p.Explode != nil && *p.Explode != usualExplode {
		explode = p.Explode
	}
	return style, explode
}

// answer sketches the first successful response that has a schema.
func (d *description) answer(op *operation) string {
	if !d.sketch {
		return ""
	}
	responses, _ := d.answers.Refs.Follow(op.responses) // What cannot be followed is not sketched.
	for status, response := range responses.Members() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		response, _ = d.answers.Refs.Follow(response)
		n := response.Get("schema")
		for mediaType, m := range response.Get("content").Members() {
			if n.Kind() == document.Missing && kindOf(mediaType) == toolspec.JSONBody {
				n = m.Get("schema")
			}
		}
		if n.Given() {
			return d.answers.Shape(n)
		}
	}
	return ""
}
