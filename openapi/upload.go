package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file finds the files of a multipart body, wherever a framework describes them.

// partSchemas settles which parts can be files. One that has no type can: that is
// how OpenAPI 3.1 spells a file, and what an earlier version means by giving it a
// file's media type. A string inside an object cannot, since the object goes as JSON.
func (d *description) partSchemas(c choice) *schema.Schema {
	object := *c.schema.Resolved()
	object.Properties = slices.Clone(object.Properties)
	plain := d.schemas.Read(c.media.schema).Resolved()
	withoutFiles := plain.Properties
	switch {
	case object.Additional != nil && object.Additional.TakesFile():
	case object.Types != 0 && object.Types&schema.Object == 0,
		len(object.Fields()) == 0 && !object.Closed && object.Additional == nil:
		// Only an object can be sent, and the description does not say which fields it has.
		return &schema.Schema{Types: schema.Object, Open: true, Additional: new(schema.Schema).OrFile(),
			Description: schema.Sentences(object.Description, "A member for each field of the form.")}
	default:
		object.Additional = plain.Additional
	}
	for i, p := range object.Properties {
		if i < len(withoutFiles) && withoutFiles[i].Name == p.Name && !p.Schema.TakesFile() {
			object.Properties[i] = withoutFiles[i]
		}
		raw := d.schemas.Siblings
		e := c.encoding[p.Name]
		if e.ContentType != "" {
			first, _, _ := strings.Cut(e.ContentType, ",")
			raw = kindOf(first) == toolspec.FileBody
		}
		widened := p.Schema.OrFile()
		if raw && widened != nil {
			object.Properties[i].Schema = widened
		} else if d.mayBeStoredFile(c.media, p) {
			object.Properties[i].Schema = schema.File("A file to upload, or a URL if the API takes one.").Or(p.Schema)
		}
	}
	return &object
}

// mayBeStoredFile reports whether a part is described as it is answered: as the URL of a file that
// was uploaded. Django REST Framework has one schema for both, and gives a field for a link a length.
func (d *description) mayBeStoredFile(m media, p schema.Property) bool {
	if d.swagger || !p.Schema.Resolved().IsUnboundedURL() || !m.schema.Get("$ref").Given() {
		return false
	}
	name := strings.ToLower(p.Name)
	words := []string{"url", "uri", "link", "href", "site", "endpoint", "callback", "webhook"}
	return !slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) })
}

func takesFiles(s *schema.Schema) bool {
	return slices.ContainsFunc(s.Fields(), func(p schema.Property) bool { return p.Schema.TakesFile() })
}

// allowFiles lets a JSON body carry the files of a multipart body that has all of its properties.
// A form cannot say null or an empty list, so where it can, the body stays JSON until a call needs the form.
func (d *description) allowFiles(op *operation, json choice) choice {
	i := slices.IndexFunc(op.body.content, func(m media) bool {
		return kindOf(m.mediaType) == toolspec.MultipartBody && d.rankMedia(op, m) == rankUpload
	})
	if i < 0 {
		return json
	}
	form := d.choiceOf(op, op.body.content[i])
	object := json.schema.Resolved()
	inJSON := byName(object.Fields())
	inForm := byName(form.schema.Fields())
	if object.Types&^(schema.Object|schema.Null) != 0 || object.Open && !form.schema.Resolved().Open {
		return json
	}
	for name := range inJSON {
		if inForm[name] == nil {
			return json
		}
	}
	if len(inJSON) == 0 {
		return form
	}
	parts := form.schema.Resolved()
	form.schema = joinBodies(object, parts, inJSON)
	if requiresFile(form.schema) {
		form.schema.Required = parts.Required // Every call goes as the form.
		return form
	}
	for _, name := range slices.Sorted(maps.Keys(inForm)) {
		if inJSON[name] == nil && !inForm[name].TakesFile() {
			form.onlyWithFiles = append(form.onlyWithFiles, strings.Clone(name))
		}
	}
	form.withFiles = form.mediaType
	form.kind = toolspec.JSONBody
	form.mediaType = json.mediaType
	return form
}

func byName(properties []schema.Property) map[string]*schema.Schema {
	named := make(map[string]*schema.Schema, len(properties))
	for _, p := range properties {
		named[p.Name] = p.Schema
	}
	return named
}

// joinBodies returns the form's schema, changed to take what the JSON body takes.
func joinBodies(json, form *schema.Schema, inJSON map[string]*schema.Schema) *schema.Schema {
	joined := *form
	required := document.SetOf(json.Required)
	joined.Required = slices.DeleteFunc(slices.Clone(form.Required), func(name string) bool {
		return !required.Has(name)
	})
	joined.Properties = slices.Clone(form.Properties)
	for i, p := range form.Properties {
		value := inJSON[p.Name]
		switch {
		case value == nil, value.TakesBinary():
		case !p.Schema.TakesFile():
			joined.Properties[i].Schema = value
		case p.Schema.Resolved().AnyOf == nil:
			joined.Properties[i].Schema = p.Schema.Or(value) // JSON has a URL or base64 in the file's place.
		}
	}
	return &joined
}

func requiresFile(object *schema.Schema) bool {
	return slices.ContainsFunc(object.Properties, func(p schema.Property) bool {
		return p.Schema.Resolved().IsFile() && slices.Contains(object.Required, p.Name)
	})
}

// isMislabelledUpload reports whether a JSON body is only files. Springdoc describes an upload so
// when its route names no media type. A schema with a name is a model, whose bytes are JSON's text.
func (d *description) isMislabelledUpload(op *operation, c choice) bool {
	properties := c.schema.Properties
	isValue := func(p schema.Property) bool { return !p.Schema.TakesBinary() }
	return !d.swagger && len(op.body.content) == 1 && len(properties) > 0 && !slices.ContainsFunc(properties, isValue)
}

// takeQueryFiles moves the files that a description puts in the query to the form, where the server reads them.
func (d *description) takeQueryFiles(op *operation) {
	if approvaldefaults.MethodReads(op.method) || !slices.ContainsFunc(op.parameters, d.isQueryFile) {
		return
	}
	body := cmp.Or(op.body, &requestBody{content: []media{{mediaType: multipartType}}})
	i := slices.IndexFunc(body.content, func(m media) bool { return kindOf(m.mediaType) == toolspec.MultipartBody })
	if i < 0 {
		i = slices.IndexFunc(body.content, func(m media) bool { return kindOf(m.mediaType) == toolspec.FormBody })
	}
	if i < 0 && len(body.content) == 1 && d.chooseMedia(op).kind == toolspec.MultipartBody {
		i = 0 // It is an upload that is described as JSON.
	}
	if i < 0 {
		return // The body is something else, and a request has only one.
	}
	form := body.content[i]
	form.mediaType = multipartType
	body.content = []media{form}
	for _, p := range op.parameters {
		if d.isQueryFile(p) {
			body.queryFiles = append(body.queryFiles, p)
			body.Required = body.Required || p.Required
		}
	}
	op.parameters = slices.DeleteFunc(op.parameters, d.isQueryFile)
	op.body = body
}

// isQueryFile reports whether a query parameter is a file, a list of files, or an object with a file.
func (d *description) isQueryFile(p *parameter) bool {
	if p.In != inQuery || p.mediaType != "" {
		return false
	}
	s := d.parameterInput(p).Schema.Resolved()
	isFile := func(p schema.Property) bool { return p.Schema.TakesBinary() }
	return s.TakesBinary() || slices.ContainsFunc(s.Properties, isFile)
}

// withQueryFiles returns a form's schema with a field for each file that was described in the query.
func (d *description) withQueryFiles(body *requestBody, c choice) *schema.Schema {
	form := schema.Schema{Types: schema.Object}
	if c.media.schema.Given() || body.fields != nil {
		form = *c.schema.Resolved()
	}
	form.Properties = slices.Clone(form.Properties)
	form.Required = slices.Clone(form.Required)
	for _, p := range body.queryFiles {
		fields := d.formSchema([]*parameter{p})
		if only := fields.Properties[0].Schema; !only.TakesFile() {
			fields = only.Resolved() // It is an object, whose properties are the fields.
		}
		for _, field := range fields.Properties {
			isSame := func(other schema.Property) bool { return other.Name == field.Name }
			form.Properties = append(slices.DeleteFunc(form.Properties, isSame), field)
		}
		for _, name := range fields.Required {
			if !slices.Contains(form.Required, name) {
				form.Required = append(form.Required, name)
			}
		}
	}
	return &form
}
