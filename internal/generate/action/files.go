package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const bytesType = "application/octet-stream"

// Layout says where a request's body could hold a file, and how the request labels that body.
type Layout struct {
	// Whole names the input that is the whole body, if one is.
	Whole string
	// Fields names the inputs that are a field of the body, or an item of one, once for each use.
	Fields []string
	// IsObject and IsList say that the template itself is written as one.
	IsObject, IsList bool
	// Header is the Content-Type header's name as it is written, and ContentType is its template.
	Header, ContentType string
}

// LayoutOf looks at a request's template. A part of it that cannot be read counts as absent.
func LayoutOf(r *toolspec.Request) Layout {
	body, _ := wire.Parse("the action", r.Body)
	layout := Layout{
		Whole:    onlyInput(body),
		IsObject: body.Kind() == document.Object,
		IsList:   body.Kind() == document.Array,
	}
	for _, member := range body.Members() {
		for item := range wire.ItemsOrSelf(member) {
			if input := onlyInput(item); input != "" {
				layout.Fields = append(layout.Fields, input)
			}
		}
	}
	for name, value := range r.Headers {
		if strings.EqualFold(name, "Content-Type") {
			layout.Header = name
			layout.ContentType = value
		}
	}
	return layout
}

// IsMultipart reports whether a Content-Type header asks for parts.
func IsMultipart(contentType string) bool {
	return strings.HasPrefix(wire.Essence(contentType), "multipart/")
}

// onlyInput returns the input's name if a template's value is exactly one expression, and "" if it is not.
func onlyInput(n document.Node) string {
	t, _ := Parse(n.Text()) // Text that does not parse is not one expression.
	if input, only := t.Only(); only {
		return input
	}
	return ""
}

// typeOf returns the media type that the call gives a file, or else the one that its name implies.
func typeOf(file wire.Part) string { return cmp.Or(file.TypeAmong([]string{"*/*"}), bytesType) }

func (f *filler) isFile(template document.Node) bool {
	return f.files != nil && slices.Contains(f.files, onlyInput(template))
}

func (f *filler) hasFileField(template document.Node) bool {
	for _, member := range template.Members() {
		for item := range wire.ItemsOrSelf(member) {
			if f.isFile(item) {
				return true
			}
		}
	}
	return false
}

// bodyWithFiles sets a body that is a file or is multipart, and reports whether the template is either.
func (f *filler) bodyWithFiles(req *wire.Request, template document.Node) bool {
	contentType := req.Header.Get("Content-Type")
	whole := f.inputs.Get(onlyInput(template))
	switch {
	case f.isFile(template):
		if whole.Given() {
			file, err := wire.File(onlyInput(template), whole)
			f.fail(err)
			req.SetFile(typeOf(file), file)
		}
	case template.Kind() == document.Object && (IsMultipart(contentType) || f.hasFileField(template)):
		f.fail(req.SetParts(cmp.Or(contentType, "multipart/form-data"), f.parts(template)))
	case whole.Kind() == document.Object && IsMultipart(contentType):
		var parts []wire.Part
		for name, value := range whole.Members() {
			parts = f.appendParts(parts, name, value, "")
		}
		f.fail(req.SetParts(contentType, parts))
	default:
		return false
	}
	return true
}

// parts fills in the fields of a multipart body, in the template's order.
func (f *filler) parts(template document.Node) (parts []wire.Part) {
	for name, member := range template.Members() {
		for item := range wire.ItemsOrSelf(member) {
			var fileInput string
			if f.isFile(item) {
				fileInput = onlyInput(item)
			}
			parts = f.appendParts(parts, name, f.tree(item.AppendJSON(nil)), fileInput)
		}
	}
	return parts
}

// appendParts appends a part for a value, or for each of its items. An object goes as JSON, and null is left out.
// fileInput names the input that the value comes from, if that takes files.
func (f *filler) appendParts(parts []wire.Part, name string, value document.Node, fileInput string) []wire.Part {
	for item := range wire.ItemsOrSelf(value) {
		part := wire.Part{Name: name}
		switch {
		case !item.Given():
			continue
		case fileInput != "":
			file, err := wire.File(fileInput, item)
			f.fail(err)
			part.Filename = file.Filename
			part.ContentType = typeOf(file)
			part.Data = file.Data
		case item.Kind() >= document.Array:
			part.ContentType = "application/json"
			part.Data = wire.Plain(item.AppendJSON(nil))
		default:
			part.Data = wire.Plain(document.BytesOf(item.Spelled()))
		}
		if !f.budget.Spend(part.Size()) {
			break
		}
		parts = append(parts, part)
	}
	return parts
}
