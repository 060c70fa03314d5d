package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// otherFields is the key in a body's Fields that stands for each field which has no entry.
const otherFields = "*"

// bodyInputs adds the body's inputs to the parameters'.
func (d *description) bodyInputs(op *operation, inputs []source.Input) (*toolspec.Body, []source.Input) {
	c := d.chooseMedia(op)
	if op.body.queryFiles != nil {
		c.kind = toolspec.MultipartBody
		c.schema = d.withQueryFiles(op.body, c)
	}
	body := &toolspec.Body{
		Kind:          c.kind,
		MediaType:     strings.Clone(c.mediaType),
		WithFiles:     strings.Clone(c.withFiles),
		Required:      op.body.Required,
		OnlyWithFiles: c.onlyWithFiles,
	}
	object := c.schema.Resolved()
	description := cmp.Or(op.body.Description, object.Description)
	whole := c.schema.Described(op.body.Description)
	if note := patchNote(c.mediaType); note != "" {
		whole = c.schema.Described(schema.Sentences(note, description))
	}
	var taken document.Set[string]
	taken.Grow(len(inputs))
	for i := range inputs {
		taken.Add(inputs[i].Name)
	}

	switch c.kind {
	case toolspec.FileBody:
		whole = schema.File(description)
		if kindOf(c.mediaType) == toolspec.JSONBody {
			whole = whole.Or(&schema.Schema{
				Types:       schema.String,
				Description: schema.Sentences(description, "A file of JSON, or its text."),
			})
		}
		body.Accepts = d.fileTypes(op.body, c)
	case toolspec.TextBody:
		if object.Types&^schema.Null != schema.String {
			note := d.textNote(c)
			whole = &schema.Schema{Types: schema.String, Description: schema.Sentences(description, note)}
			whole = whole.Verbatim(note)
		} else if example := schema.ExampleText(d.exampleOf(c.node)); example != "" {
			whole = whole.Described(schema.Sentences(description, example)).Verbatim(example)
		}
	default:
		if c.kind == toolspec.FormBody || c.hasParts() {
			body.Fields = fieldEncodings(c)
		}
		properties, plain := object.Spread()
		clashes := func(p schema.Property) bool { return taken.Has(p.Name) }
		spreads := plain && !d.isBase(c.media.schema) && !slices.ContainsFunc(properties, clashes)
		if op.method == http.MethodPut {
			body.ReadOnly = d.readOnly.Within("", c.schema)
			if spreads && !object.Closed { // A tool's inputs are closed, whatever the body is.
				body.ReadOnly = append(d.schemas.ReadOnly(c.media.schema), body.ReadOnly...)
			}
		}
		if spreads {
			all := spread(op, body, object, properties, inputs)
			tellOfBody(op, c, all[len(inputs):])
			return body, all
		}
		if len(object.Fields()) == 0 {
			whole = whole.WithExample(d.exampleOf(c.node))
		}
		if slices.ContainsFunc(object.Properties, func(p schema.Property) bool { return overridesMethod(op, p.Name) }) {
			refusing := object.Refusing(func(name string) bool { return overridesMethod(op, name) })
			whole = refusing.Described(op.body.Description)
		}
	}
	name := "body"
	if taken.Has(name) {
		name = "request_body"
	}
	place := toolspec.Place{In: toolspec.InWholeBody, Encoding: toolspec.Encoding{File: c.kind == toolspec.FileBody}}
	return body, append(inputs, source.Input{Name: name, Schema: whole, Required: body.Required, Place: place})
}

// fileTypes lists the media types under which a body that is a file keeps its own.
func (d *description) fileTypes(body *requestBody, c choice) []string {
	if len(body.content) == 1 && body.content[0].mediaType == c.mediaType {
		return nil
	}
	var types []string
	for _, m := range body.content {
		kind := kindOf(m.mediaType)
		isForm := kind == toolspec.FormBody || kind == toolspec.MultipartBody
		if kind == toolspec.FileBody || !isForm && d.fileSchemas.Read(m.schema).Resolved().IsFile() {
			types = append(types, strings.Clone(m.mediaType))
		}
	}
	return types
}

// spread makes each property of a plain object an input.
func spread(
	op *operation, body *toolspec.Body, object *schema.Schema, properties []schema.Property, inputs []source.Input,
) []source.Input {
	inputs = slices.Grow(inputs, len(properties))
	var needed []string
	listed := document.SetOf(object.Required)
	for _, p := range properties {
		if overridesMethod(op, p.Name) {
			continue
		}
		in := source.Input{Schema: p.Schema, Place: toolspec.Place{In: toolspec.InBody, Name: strings.Clone(p.Name)}}
		in.Name = in.Place.Name
		in.Place.File = body.Fields[p.Name].File
		required := listed.Has(p.Name)
		if required && body.Required {
			in.Required = true
		} else if required {
			needed = append(needed, p.Name)
			in.Schema = p.Schema.Described(schema.Sentences(p.Schema.Resolved().Description, schema.NeededWithBody))
		}
		inputs = append(inputs, in)
	}
	body.Rule = object.Rest(needed)
	return inputs
}

// formSchema joins Swagger 2's form fields into the object that OpenAPI 3 would have.
func (d *description) formSchema(fields []*parameter) *schema.Schema {
	object := &schema.Schema{Types: schema.Object}
	for _, p := range fields {
		field := d.fileSchemas.Read(p.schema).Described(p.Description)
		object.Properties = append(object.Properties, schema.Property{Name: p.Name, Schema: field})
		if p.Required {
			object.Required = append(object.Required, p.Name)
		}
	}
	return object
}

func fieldEncodings(c choice) map[string]toolspec.Encoding {
	fields := map[string]toolspec.Encoding{}
	for name, e := range c.encoding {
		field := toolspec.Encoding{ContentType: strings.Clone(e.ContentType), AllowReserved: e.AllowReserved}
		if e.Style != "" || e.Explode != nil { // The specification has these override contentType.
			field.Style = cmp.Or(e.Style, wire.StyleForm)
			field.ContentType = ""
			_, usual := withDefaults(inQuery, e.Style, nil)
			if e.Explode != nil && *e.Explode != usual {
				field.Explode = e.Explode
			}
		}
		if field != (toolspec.Encoding{}) {
			fields[strings.Clone(name)] = field
		}
	}
	if c.hasParts() {
		others := c.schema.Resolved().Additional
		if others != nil && others.TakesFile() {
			fields[otherFields] = toolspec.Encoding{File: true}
		}
		for _, p := range c.schema.Fields() {
			file := p.Schema.TakesFile()
			if file || fields[otherFields].File {
				field := fields[p.Name]
				field.File = field.File || file
				fields[strings.Clone(p.Name)] = field
			}
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return fields
}

// baseFinder returns a test for a schema that has a discriminator and subtypes.
// Such a body stands for alternatives: its own properties alone would leave no
// way to send a subtype's.
func (d *description) baseFinder() func(document.Node) bool {
	extended := sync.OnceValue(func() map[document.Node]bool {
		bases := map[document.Node]bool{}
		for _, all := range [...]document.Node{d.root.Get("components").Get("schemas"), d.root.Get("definitions")} {
			for _, n := range all.Members() {
				for part := range n.Get("allOf").Items() {
					base, _ := d.answers.Refs.Follow(part) // One that cannot be followed is no body's schema.
					bases[base] = true
				}
			}
		}
		return bases
	})
	return func(n document.Node) bool {
		n, _ = d.refs.Follow(n)
		return n.Get("discriminator").Given() && extended()[n]
	}
}
