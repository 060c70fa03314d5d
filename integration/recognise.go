package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// opened is a file that a person pointed at, before it is known what the file is.
type opened struct {
	file *source.File
	// location is empty when the file cannot be read again.
	location string
	// asked is the kind that the person named, if any.
	asked Kind
	// checkID is [Options.CheckID].
	checkID func(string) error
}

// recognize tells whether the file is a description, a definition or a saved tool set.
func (o opened) recognize(ctx context.Context, r *source.Reader) (*Source, error) {
	file := o.file
	asked := kindNamed(o.asked)
	if o.asked != "" && asked == nil {
		err := fmt.Errorf("the kind must be %s or empty, not %q", listKinds(anyKind), o.asked)
		return nil, &document.Error{File: file.Name, Err: err}
	}
	if err := document.CheckNotMarkup(file.Name, file.Text); err != nil {
		return nil, err
	}
	for _, kind := range sourceKinds {
		if (asked == nil || asked == kind) && kind.RecognizesText(file.Text) {
			return o.bare(kind, ""), nil
		}
	}
	doc, err := r.Parse(ctx, file)
	if err != nil || doc.Root().Kind() != document.Object {
		for _, kind := range sourceKinds {
			if kind.RecognizesFile(file, asked == kind) {
				return o.bare(kind, ""), nil // Its loader says what is wrong, in the kind's own terms.
			}
		}
	}
	if err != nil {
		return nil, err
	}
	file.Keep(doc)
	return o.recognizeTree(doc, asked)
}

func (o opened) recognizeTree(doc *document.Document, asked *sourceKind) (*Source, error) {
	root := doc.Root()
	found := kindOfDescription(root)
	switch {
	case root.Get("formatVersion").Given():
		set, err := toolspec.ParseSet(root.AppendJSON(make([]byte, 0, len(o.file.Text))))
		if err != nil {
			return nil, &document.Error{File: o.file.Name, Err: err}
		}
		return &Source{Set: set}, nil
	case found == nil && looksLikeDefinition(root):
		def, err := decodeDefinition(doc, o.checkID)
		if err != nil {
			return nil, err
		}
		return &Source{Definition: def}, nil
	case found == nil && asked == nil:
		return nil, &document.Error{File: o.file.Name, Err: unrecognized(root)}
	}
	title := root.Get("info").Get("title").Text()
	return o.bare(cmp.Or(asked, found), title), nil
}

// kindOfDescription returns nil for what is not a bare description.
func kindOfDescription(root document.Node) *sourceKind {
	if root.Get("integration").Given() {
		return nil
	}
	for _, kind := range sourceKinds {
		if kind.Recognizes(root) {
			return kind
		}
	}
	return nil
}

// looksLikeDefinition ignores letter case, so that a definition with that mistake is told of it.
func looksLikeDefinition(root document.Node) bool {
	for key, value := range root.Members() {
		key = strings.ToLower(key)
		if key == "integration" || value.Kind() == document.Object && kindNamed(Kind(key)) != nil {
			return true
		}
	}
	return false
}

func unrecognized(root document.Node) error {
	var format string
	switch {
	case root.Get("overlay").Given():
		return errors.New("this is an overlay; give the description that it changes, and name this among its overlays")
	case root.Get("swaggerVersion").Given():
		format = "Swagger 1"
	case root.Get("asyncapi").Given():
		format = "AsyncAPI"
	case root.Get("info").Get("_postman_id").Given():
		format = "a Postman collection"
	case root.Get("discoveryVersion").Given():
		format = "a Google Discovery document"
	default:
		return errors.New(`not a description or a definition: ` +
			`it has no "openapi", "swagger", "__schema", "tools" or "integration" at its top`)
	}
	return fmt.Errorf("this is %s, which Spotlight does not read; convert it to OpenAPI", format)
}
