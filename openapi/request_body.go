package openapi

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// fillBody sends a body when an input gives one or the description requires one.
func (b *builder) fillBody() error {
	body, whole := b.tool.HTTP.Body, b.whole.node
	if body == nil || whole.Kind() == document.Missing && b.fields == nil && !body.Required {
		return nil
	}
	if whole.Kind() == document.Missing {
		object := []byte("{")
		for _, f := range b.fields {
			object = f.node.AppendJSON(document.AppendKey(object, f.Name))
		}
		object = append(object, '}')
		if body.Rule != nil {
			if err := b.set.Check(body.Rule, object); err != nil {
				return err
			}
		}
		if body.Kind == toolspec.JSONBody {
			b.SetBody(body.MediaType, string(object))
			return nil
		}
	}
	for name, n := range whole.Members() {
		b.fields = append(b.fields, value{toolspec.Place{In: toolspec.InBody, Name: name}, b.whole.input, n})
	}

	switch isObject := whole.Kind() == document.Missing || whole.Kind() == document.Object; {
	case body.Kind == toolspec.JSONBody:
		b.SetBody(body.MediaType, string(whole.AppendJSON(nil)))
	case body.Kind == toolspec.JSONLinesBody:
		var lines []byte
		for item := range whole.Items() {
			lines = append(item.AppendJSON(lines), '\n')
		}
		b.SetBody(body.MediaType, string(lines))
	case body.Kind == toolspec.FileBody && kindOf(body.MediaType) == toolspec.MultipartBody:
		// Bare bytes have no boundary. The description names no field, so the usual name is taken.
		part, err := newPart("file", whole, toolspec.Encoding{File: true})
		return cmp.Or(err, b.SetParts(body.MediaType, []wire.Part{part}))
	case body.Kind == toolspec.FileBody:
		file, err := wire.File(b.whole.input, whole)
		b.SetFile(chooseType(file.ContentType, body.Accepts, body.MediaType), file)
		return err
	case body.Kind == toolspec.FormBody && isObject:
		return b.fillForm(body)
	case body.Kind == toolspec.MultipartBody && isObject:
		return b.fillParts(body)
	case body.Kind == toolspec.MultipartBody:
		return wire.Misfit(b.whole.input, "a multipart body needs an object, with a member for each field")
	default:
		b.SetBody(body.MediaType, whole.Spelled())
	}
	return nil
}

// chooseType keeps a file's own media type if the API takes it.
func chooseType(given string, accepted []string, otherwise string) string {
	if slices.ContainsFunc(accepted, func(pattern string) bool {
		matches, _ := path.Match(wire.Essence(pattern), wire.Essence(given))
		return matches
	}) {
		return given
	}
	return otherwise
}

// styled returns a field's style, and whether it has one. A field without one
// is written by its content type.
func styled(e toolspec.Encoding, escape wire.Escaper) (wire.Style, bool) {
	method := (&openapi3.Encoding{Style: e.Style, Explode: e.Explode}).SerializationMethod()
	return wire.Style{Name: method.Style, Explode: method.Explode, Escape: escape, InBody: true}, e.Style != "" || e.Explode != nil
}

// each returns a list's items, which are a field each, or else the value alone.
func each(n document.Node) []document.Node {
	if n.Kind() == document.Array {
		return slices.Collect(n.Items())
	}
	return []document.Node{n}
}

func (b *builder) fillForm(body *toolspec.Body) error {
	var all []wire.Pair
	for _, f := range b.fields {
		e, escape := body.Fields[f.Name], wire.Escaper(url.QueryEscape)
		if e.AllowReserved {
			escape = wire.Keeping(queryReserved)
		}
		var pairs []wire.Pair
		switch style, has := styled(e, escape); {
		case !f.node.Given():
			pairs = []wire.Pair{{Name: f.Name}} // a form's only way to say null
		case has:
			pairs = style.Pairs(f.Name, f.node)
		default:
			for _, item := range each(f.node) {
				pairs = append(pairs, wire.Pair{Name: f.Name, Value: escape(asContent(e.ContentType, item))})
			}
		}
		if err := b.checkNames(f, pairs); err != nil {
			return err
		}
		all = append(all, pairs...)
	}
	b.SetBody(body.MediaType, wire.Form(all))
	return nil
}

func (b *builder) fillParts(body *toolspec.Body) error {
	var parts []wire.Part
	for _, f := range b.fields {
		e, named := body.Fields[f.Name]
		if !named {
			e = body.Fields[otherFields]
		}
		if style, has := styled(e, wire.Verbatim); has && !e.File {
			pairs := style.Pairs(f.Name, f.node)
			if err := b.checkNames(f, pairs); err != nil {
				return err
			}
			for _, p := range pairs {
				parts = append(parts, wire.Part{Name: p.Name, Data: []byte(p.Value)})
			}
			continue
		}
		for _, item := range each(f.node) {
			if e.File && !item.Given() {
				continue
			}
			part, err := newPart(f.Name, item, e)
			if err != nil {
				return err
			}
			parts = append(parts, part)
		}
	}
	return b.SetParts(body.MediaType, parts)
}

func newPart(name string, n document.Node, e toolspec.Encoding) (wire.Part, error) {
	declared, _, _ := strings.Cut(e.ContentType, ",")
	if declared = strings.TrimSpace(declared); strings.Contains(declared, "*") {
		declared = ""
	}
	if e.File && wire.IsFile(n) {
		file, err := wire.File(name, n)
		accepted := strings.Split(cmp.Or(e.ContentType, "*/*"), ",")
		file.ContentType = chooseType(file.ContentType, accepted, cmp.Or(declared, file.ContentType, bytesType))
		return file, err
	}
	if n.Kind() >= document.Array {
		declared = cmp.Or(declared, jsonType)
	}
	return wire.Part{Name: name, ContentType: declared, Data: []byte(asContent(declared, n))}, nil
}
