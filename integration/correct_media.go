package integration

import (
	"net/http"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// applyMediaType makes a draft again in the media type that the entries choose, if they choose one.
func (a *adjuster) applyMediaType(operation int, tool string, draft *source.Draft) {
	var mediaType setting
	for _, e := range a.matched[operation] {
		a.settle(&mediaType, tool, e.MediaType, under(e.path, "mediaType"))
	}
	if mediaType.value == "" {
		return
	}
	if draft.Corrector == nil {
		a.fail(mediaType.path, "a source of this kind has no choice of media type")
		return
	}
	again, err := draft.Corrector.InMediaType(mediaType.value)
	if err != nil {
		a.fail(mediaType.path, "does not suit the tool %s: %v", tool, err)
		return
	}
	*draft = *again
}

// checkMediaTypeIsUsed refuses a media type that was chosen for one tool by name, if it has no body to write.
// A pattern is expected to match reads too.
func (a *adjuster) checkMediaTypeIsUsed(operation int, tool string, inputs []source.Input) {
	hasBody := func(in source.Input) bool { return isAt(in, toolspec.InBody) }
	for _, e := range a.matched[operation] {
		if e.MediaType != "" && e.pattern.Exact() && !slices.ContainsFunc(inputs, hasBody) {
			a.fail(under(e.path, "mediaType"),
				"the tool %s has no input in its body; add one under inputs, with in: body or in: whole-body", tool)
		}
	}
}

// checkContentType refuses a fixed header that would give a body a false label. own is the entries' header, if any.
func (a *adjuster) checkContentType(tool *toolspec.Tool, draft *source.Draft, own setting) {
	contentType, fixed := tool.Headers["Content-Type"]
	if !fixed || contentType == "" || draft.Corrector == nil {
		return
	}
	err := draft.Corrector.CheckContentType(contentType)
	if err == nil {
		return
	}
	path := own.path
	for name := range a.block.headers {
		if path == nil && http.CanonicalHeaderKey(name) == "Content-Type" {
			path = []string{string(a.block.kind), "headers", name}
		}
	}
	a.fail(path, "does not suit the tool %s: %v", tool.Name, err)
}
