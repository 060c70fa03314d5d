package openapi

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// fillBody sends a body when an input gives one or the description requires one.
func (b *builder) fillBody() error {
	if err := b.joinWholeBody(); err != nil {
		return err
	}
	body := b.tool.HTTP.Body
	whole := b.whole.node
	fromFields := whole.Kind() == document.Missing
	if body == nil || fromFields && b.fields == nil && !body.Required {
		return nil
	}
	if fromFields && body.Rule != nil {
		if err := b.check(body.Rule, b.fieldsAsJSON()); err != nil {
			return err
		}
	}
	if body.Kind != toolspec.JSONBody || body.WithFiles != "" {
		for name, n := range whole.Members() {
			place := toolspec.Place{In: toolspec.InBody, Name: name}
			b.fields = append(b.fields, value{Place: place, input: b.whole.input, node: n})
		}
	}
	return b.encodeBody(body, whole)
}

// needsParts reports whether the call gives a file, or another field that the JSON body lacks.
func (b *builder) needsParts(body *toolspec.Body) bool {
	for _, f := range b.fields {
		if slices.Contains(body.OnlyWithFiles, f.Name) {
			return true
		}
		if !fieldEncoding(body, f.Name).File {
			continue
		}
		for item := range wire.ItemsOrSelf(f.node) {
			if wire.IsFile(item) {
				return true
			}
		}
	}
	return false
}

// checkNoListIsCleared refuses a patch that would seem to succeed. An empty
// list has no parts, and a field that a patch leaves out stays as it is.
func (b *builder) checkNoListIsCleared() error {
	for _, f := range b.fields {
		if b.Method == http.MethodPatch && f.node.Kind() == document.Array && f.node.Len() == 0 {
			return wire.InvalidInput(f.input, "an empty list cannot be sent beside a file; clear %s in a call of its own",
				validate.ClipName(f.Name))
		}
	}
	return nil
}

func fieldEncoding(body *toolspec.Body, name string) toolspec.Encoding {
	if e, named := body.Fields[name]; named {
		return e
	}
	return body.Fields[otherFields]
}

func (b *builder) fieldsAsJSON() []byte {
	size := len("{}")
	for _, f := range b.fields {
		size += len(`"":,`) + len(f.Name) + f.node.Size()
	}
	object := append(make([]byte, 0, size), '{')
	for _, f := range b.fields {
		object = f.node.AppendJSON(document.AppendKey(object, f.Name))
	}
	return append(object, '}')
}

// encodeBody writes the body in its media type. whole is missing if the inputs give its fields one by one.
func (b *builder) encodeBody(body *toolspec.Body, whole document.Node) error {
	isObject := whole.Kind() == document.Missing || whole.Kind() == document.Object
	switch {
	case body.WithFiles != "" && b.needsParts(body):
		return cmp.Or(b.checkNoListIsCleared(), b.fillParts(body, body.WithFiles))
	case body.Kind == toolspec.JSONBody && whole.Kind() == document.Missing:
		members := make([]wire.Member, len(b.fields))
		for i, f := range b.fields {
			members[i] = wire.Member{Name: f.Name, Value: f.node}
		}
		b.SetJSONObject(body.MediaType, members)
	case body.Kind == toolspec.JSONBody:
		b.SetJSON(body.MediaType, whole)
	case body.Kind == toolspec.JSONLinesBody:
		lines := make([]byte, 0, whole.Size())
		for item := range whole.Items() {
			lines = append(item.AppendJSON(lines), '\n')
		}
		b.SetBody(body.MediaType, document.View(lines))
	case body.Kind == toolspec.FileBody && kindOf(body.MediaType) == toolspec.MultipartBody:
		// Bare bytes have no boundary. The description names no field, so the usual name is taken.
		part, err := newPart("file", whole, toolspec.Encoding{File: true})
		return cmp.Or(err, b.SetParts(body.MediaType, []wire.Part{part}))
	case body.Kind == toolspec.FileBody && whole.Kind() != document.String:
		file, err := wire.File(b.whole.input, whole)
		b.SetFile(cmp.Or(file.TypeAmong(body.Accepts), body.MediaType), file)
		return err
	case body.Kind == toolspec.FormBody && isObject:
		return b.fillForm(body)
	case body.Kind == toolspec.MultipartBody && isObject:
		return b.fillParts(body, body.MediaType)
	case body.Kind == toolspec.MultipartBody:
		return wire.InvalidInput(b.whole.input, "a multipart body needs an object, with a member for each field")
	default:
		b.SetBody(body.MediaType, whole.Spelled())
	}
	return nil
}

// styled returns a field's style, and whether it has one. A field without one
// is written by its content type.
func (b *builder) styled(e toolspec.Encoding, escape wire.Escaper) (wire.Style, bool) {
	name, explode := withDefaults(inQuery, e.Style, e.Explode)
	style := wire.Style{Name: name, Explode: explode, Escape: escape, InBody: true, Budget: b.budget}
	return style, e.Style != "" || e.Explode != nil
}

func (b *builder) fillForm(body *toolspec.Body) error {
	var all []wire.Pair
	for _, f := range b.fields {
		e := body.Fields[f.Name]
		escape := wire.Escaper(url.QueryEscape)
		if e.AllowReserved {
			escape = wire.Keeping(queryReserved)
		}
		var pairs []wire.Pair
		style, hasStyle := b.styled(e, escape)
		switch {
		case !f.node.Given():
			pairs = style.AppendPair(nil, f.Name, "") // This is a form's only way to say null.
		case hasStyle:
			pairs = style.Pairs(f.Name, f.node)
		default:
			for item := range wire.ItemsOrSelf(f.node) {
				pairs = style.AppendPair(pairs, f.Name, asContent(e.ContentType, item))
			}
		}
		if err := cmp.Or(b.budget.Err(f.input), b.checkNames(f, pairs)); err != nil {
			return err
		}
		all = append(all, pairs...)
	}
	b.SetBody(body.MediaType, wire.Form(all))
	return nil
}

func (b *builder) fillParts(body *toolspec.Body, mediaType string) error {
	var parts []wire.Part
	for _, f := range b.fields {
		e := fieldEncoding(body, f.Name)
		var err error
		style, hasStyle := b.styled(e, wire.Verbatim)
		if hasStyle && !e.File {
			parts, err = b.appendStyledParts(parts, f, style)
		} else {
			parts, err = b.appendParts(parts, f, e)
		}
		if err != nil {
			return err
		}
	}
	return b.SetParts(mediaType, parts)
}

// appendStyledParts appends a part for each pair that the field's style gives.
func (b *builder) appendStyledParts(parts []wire.Part, field value, style wire.Style) ([]wire.Part, error) {
	pairs := style.Pairs(field.Name, field.node)
	if err := b.checkNames(field, pairs); err != nil {
		return nil, err
	}
	for _, p := range pairs {
		if b.budget.Spend(wire.Part{}.Size()) { // Its name and its value are paid for.
			parts = append(parts, wire.Part{Name: p.Name, Data: wire.Plain(document.BytesOf(p.Value))})
		}
	}
	return parts, b.budget.Err(field.input)
}

// appendParts appends a part for the field's value, or for each of its items.
func (b *builder) appendParts(parts []wire.Part, field value, e toolspec.Encoding) ([]wire.Part, error) {
	for item := range wire.ItemsOrSelf(field.node) {
		if e.File && !item.Given() {
			continue
		}
		part, err := newPart(field.Name, item, e)
		if err != nil {
			return nil, err
		}
		if !b.budget.Spend(part.Size()) {
			return nil, b.budget.Err(field.input)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func newPart(name string, n document.Node, e toolspec.Encoding) (wire.Part, error) {
	declared, _, _ := strings.Cut(e.ContentType, ",")
	declared = strings.TrimSpace(declared)
	if strings.Contains(declared, "*") {
		declared = ""
	}
	if e.File && wire.IsFile(n) {
		file, err := wire.File(name, n)
		accepted := strings.Split(cmp.Or(e.ContentType, "*/*"), ",")
		file.ContentType = cmp.Or(file.TypeAmong(accepted), declared, file.ContentType, bytesType)
		return file, err
	}
	if n.Kind() >= document.Array {
		declared = cmp.Or(declared, jsonType)
	}
	text := document.BytesOf(asContent(declared, n))
	return wire.Part{Name: name, ContentType: declared, Data: wire.Plain(text)}, nil
}
