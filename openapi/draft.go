package openapi

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// draft maps an operation to a tool's inputs and binding.
func (d *description) draft(op *operation) *source.Draft {
	inputs := d.pathInputs(op)
	for _, p := range op.parameters {
		switch {
		case p.In == openapi3.ParameterInPath, d.withheld(op, p):
		case p.In == openapi3.ParameterInHeader && !httpguts.ValidHeaderFieldName(p.Name):
			d.drop(op, p, "is a header whose name HTTP cannot carry")
		default:
			inputs = append(inputs, d.parameterInput(p))
		}
	}
	binding := &toolspec.HTTP{Method: op.method, Path: strings.Clone(op.path), BaseURL: d.servers.of(op.Servers)}
	if op.body != nil {
		binding.Body, inputs = d.bodyInputs(op, inputs)
	}
	source.NameInputs(inputs)
	return &source.Draft{
		Summary: op.Summary, Description: op.Description, Deprecated: op.Deprecated,
		Answer: d.answer(op), Inputs: inputs, Warnings: op.warnings, Locate: d.locator,
		Corrector: &corrector{description: d, op: op, binding: binding},
		Bind: func(tool *toolspec.Tool, places map[string]toolspec.Place) {
			binding.Inputs = places
			tool.HTTP = binding
			tool.AnswerHeaders = d.answerHeaders(op)
		},
	}
}

// drop warns that a parameter is not an input.
func (d *description) drop(op *operation, p *parameter, why string) {
	warning := toolspec.Warning{
		Code:    toolspec.DroppedParameter,
		Message: fmt.Sprintf("the parameter %q %s, so it is not an input", p.Name, why),
	}
	op.warnings = append(op.warnings, d.locate(d.refs.At(p.node), p.node).Mark(warning))
}

var variable = regexp.MustCompile(`\{[^{}]+\}`)

// pathInputs gives one input for each variable of the path. A declared
// parameter that the path does not hold has nowhere to go.
func (d *description) pathInputs(op *operation) []source.Input {
	inputs := make([]source.Input, 0, len(op.parameters)+1)
	declared := func(name string) bool { return op.parameter(openapi3.ParameterInPath, name) != nil }
	for piece := range pathPieces(braced(op.path, declared)) {
		name := piece.text
		if !piece.variable || slices.ContainsFunc(inputs, func(in source.Input) bool { return in.Place.Name == name }) {
			continue
		}
		// Other tools' templates leak into descriptions: {+name}, {proxy+}, {name=projects/*}, {id:[0-9]+}.
		bare := strings.Trim(name[:strings.IndexAny(name+"=", "=:")], "+* ")
		p := cmp.Or(op.parameter(openapi3.ParameterInPath, name), op.parameter(openapi3.ParameterInPath, bare))
		var in source.Input
		switch {
		case p != nil:
			in = d.parameterInput(p)
		case piece.inQuery && op.parameter(openapi3.ParameterInQuery, name) != nil:
			continue
		default:
			in.Name = strings.Clone(cmp.Or(bare, name))
			in.Schema = &schema.Schema{Types: schema.String}
			in.Place.In = toolspec.InPath
		}
		in.Required = true
		in.Place.Name = strings.Clone(name)
		in.Place.AllowReserved = in.Place.AllowReserved || spansSegments(name)
		inputs = append(inputs, in)
	}
	return inputs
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

// spansSegments reports whether a path's variable is spelled as one whose value may hold slashes.
func spansSegments(variable string) bool {
	if strings.Contains(variable, "=") && strings.ContainsAny(variable, "/*") {
		return true
	}
	return strings.HasPrefix(variable, "+") || strings.HasSuffix(variable, "+") && !strings.Contains(variable, ":")
}

// withheld reports whether a parameter is one that a model must never set.
func (d *description) withheld(op *operation, p *parameter) bool {
	if p.In == openapi3.ParameterInHeader && (egress.OwnedHeader(p.Name) || egress.CredentialHeader(p.Name) ||
		strings.EqualFold(p.Name, "Accept") || strings.EqualFold(p.Name, "Content-Type")) {
		return true
	}
	same := func(c credential) bool { return c.In == p.In && strings.EqualFold(c.Name, p.Name) }
	return overridesMethod(op, p.Name) || slices.ContainsFunc(d.credentials, same)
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
		place.Style, place.Explode = nonDefaultStyle(&p.Parameter)
	}
	return source.Input{
		Name:     cmp.Or(place.Name, "query"),
		Schema:   d.schemas.Read(p.schema).Described(description),
		Required: p.Required,
		Place:    place,
	}
}

// nonDefaultStyle returns a parameter's style and explode, less what only spells out the default.
func nonDefaultStyle(p *openapi3.Parameter) (style string, explode *bool) {
	if p.Style == "" && p.Explode == nil {
		return "", nil
	}
	// These fail only for querystring, which has no style.
	usual, _ := (&openapi3.Parameter{In: p.In}).SerializationMethod()
	ofStyle, _ := (&openapi3.Parameter{In: p.In, Style: p.Style}).SerializationMethod()
	if p.Style != usual.Style {
		style = p.Style
	}
	if p.Explode != nil && *p.Explode != ofStyle.Explode {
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
