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
		Bind: func(tool *toolspec.Tool, places map[string]toolspec.Place) {
			binding.Inputs, tool.HTTP = places, binding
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
	declared := func(in, name string) *parameter {
		if i := slices.IndexFunc(op.parameters, func(p *parameter) bool { return p.In == in && p.Name == name }); i >= 0 {
			return op.parameters[i]
		}
		return nil
	}
	for piece := range pathPieces(braced(op.path, func(name string) bool { return declared(openapi3.ParameterInPath, name) != nil })) {
		name, inQuery := piece.text, piece.inQuery
		if !piece.variable {
			continue
		}
		// Other tools' templates leak into descriptions: {+name}, {proxy+}, {name=projects/*}, {id:[0-9]+}.
		bare := strings.Trim(name[:strings.IndexAny(name+"=", "=:")], "+* ")
		p := cmp.Or(declared(openapi3.ParameterInPath, name), declared(openapi3.ParameterInPath, bare))
		if p == nil && inQuery && declared(openapi3.ParameterInQuery, name) != nil ||
			slices.ContainsFunc(inputs, func(in source.Input) bool { return in.Place.Name == name }) {
			continue
		}
		var in source.Input
		if p != nil {
			in = d.parameterInput(p)
		} else {
			in = source.Input{Name: strings.Clone(cmp.Or(bare, name)), Schema: &schema.Schema{Types: schema.String}, Place: toolspec.Place{In: toolspec.InPath}}
		}
		in.Required, in.Place.Name = true, strings.Clone(name)
		in.Place.AllowReserved = in.Place.AllowReserved || strings.ContainsAny(name, "=") && strings.ContainsAny(name, "/*") ||
			strings.HasPrefix(name, "+") || strings.HasSuffix(name, "+") && !strings.Contains(name, ":")
		inputs = append(inputs, in)
	}
	return inputs
}

// withheld reports whether a parameter is one that a model must never set.
func (d *description) withheld(op *operation, p *parameter) bool {
	if p.In == openapi3.ParameterInHeader && (egress.OwnedHeader(p.Name) || egress.CredentialHeader(p.Name) ||
		strings.EqualFold(p.Name, "Accept") || strings.EqualFold(p.Name, "Content-Type")) {
		return true
	}
	return overridesMethod(op, p.Name) ||
		slices.ContainsFunc(d.credentials, func(c credential) bool { return c.In == p.In && strings.EqualFold(c.Name, p.Name) })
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
	place.ContentType, place.AllowReserved = strings.Clone(p.mediaType), p.AllowReserved
	if p.mediaType == "" && p.In != inQueryString {
		place.Style, place.Explode = unusual(&p.Parameter)
	}
	return source.Input{Name: cmp.Or(place.Name, "query"), Schema: d.schemas.Read(p.schema).Described(description), Required: p.Required, Place: place}
}

// unusual returns a parameter's style and explode, less what only spells out the default.
func unusual(p *openapi3.Parameter) (style string, explode *bool) {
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
	responses, _ := d.answers.Refs.Follow(op.responses) // what cannot be followed is not sketched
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
