package openapi

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// InMediaType drafts the operation again, as if its description listed no other media type.
func (r *corrector) InMediaType(mediaType string) (*source.Draft, error) {
	op := *r.op
	op.Description = r.prose
	if op.body != nil {
		if op.body.queryFiles != nil && kindOf(mediaType) != toolspec.MultipartBody {
			return nil, fmt.Errorf("it takes files, which %s cannot carry", mediaType)
		}
		chosen := r.describedFor(mediaType)
		chosen.mediaType = mediaType
		body := *op.body
		body.content = []media{chosen}
		body.inheritsTypes = false
		body.chosen = true
		op.body = &body
		if body.queryFiles == nil && kindOf(mediaType) == toolspec.MultipartBody {
			op.parameters = slices.Clone(op.parameters)
			r.takeQueryFiles(&op) // The described body had no room for them.
		}
	}
	draft := r.draft(&op)
	again := draft.Corrector.(*corrector)
	again.mediaType = mediaType
	if body := again.binding.Body; body != nil && body.Kind != toolspec.FileBody && !again.TakesFiles(toolspec.InBody) {
		isFile := func(in source.Input) bool { return in.Schema.TakesFile() || takesFiles(in.Schema) }
		if slices.ContainsFunc(draft.Inputs, isFile) {
			return nil, fmt.Errorf("it takes files, which %s cannot carry", mediaType)
		}
	}
	return draft, nil
}

// describedFor returns what the description says of the body in a media type. For a type that it does
// not list, that is what it says of a range which holds it, or else of the type that is sent by default.
func (r *corrector) describedFor(mediaType string) media {
	content := r.op.body.content
	name := wire.Essence(mediaType)
	i := slices.IndexFunc(content, func(m media) bool { return wire.Essence(m.mediaType) == name })
	if i < 0 {
		i = slices.IndexFunc(content, func(m media) bool {
			holds, _ := path.Match(wire.Essence(m.mediaType), name) // A malformed range holds nothing.
			return holds
		})
	}
	usual := r.chooseMedia(r.op).media
	switch {
	case i >= 0 && content[i].schema.Given():
		return content[i]
	case isStepsPatch(name) != isStepsPatch(usual.mediaType):
		return media{} // A list of steps and an object have no schema in common.
	}
	return usual
}

// CheckContentType allows any label on bytes that the caller gives, and only a fitting one on those that we write.
func (r *corrector) CheckContentType(contentType string) error {
	body := r.binding.Body
	if body == nil || wire.Essence(contentType) == wire.Essence(body.MediaType) {
		return nil
	}
	name := wire.Essence(contentType)
	kind := kindOf(name)
	fits := kind == body.Kind && kind != toolspec.MultipartBody
	switch body.Kind {
	case toolspec.JSONBody:
		isVendors := kind == toolspec.FileBody && mayBeJSON(name)
		fits = fits || isVendors || strings.HasSuffix(name, "yaml") // JSON is YAML.
	case toolspec.TextBody, toolspec.FileBody:
		fits = kind != toolspec.MultipartBody && kindOf(body.MediaType) != toolspec.MultipartBody
	default:
	}
	if !fits {
		return fmt.Errorf("its body is written as %s; a tool's mediaType, under adjust, has it written as %s",
			wire.Essence(body.MediaType), name)
	}
	return nil
}
