package openapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
)

// A patch is a list of steps (RFC 6902), or an object to merge (RFC 7396). A description often
// gives one schema for both, and a server refuses a body whose label is the other's.
const (
	stepsType = "application/json-patch+json"
	mergeType = "application/merge-patch+json"
	// strategicType merges lists too, so a patch of one container keeps the others. It is kubectl's default.
	// Kubernetes lists it only for the resources that take it.
	strategicType = "application/strategic-merge-patch+json"
)

// isMergePatch is also true of a vendor's kind of merge patch, such as Kubernetes' strategic one.
func isMergePatch(mediaType string) bool {
	return strings.HasSuffix(wire.Essence(mediaType), "merge-patch+json")
}

func isStepsPatch(mediaType string) bool { return wire.Essence(mediaType) == stepsType }

// rankPatch ranks a patch's media type by whether its schema fits it.
// ranked is false where the type is no better or worse than any other kind of JSON.
func (d *description) rankPatch(op *operation, m media) (rank int, ranked bool) {
	steps := isStepsPatch(m.mediaType)
	if !steps && !isMergePatch(m.mediaType) {
		return 0, false
	}
	s := d.schemas.Read(m.schema).Resolved()
	isList := s.Types&schema.Array != 0 || s.Items != nil
	switch {
	case steps && isList:
		// ASP.NET lists this type first for every body, so it wins only over the same schema of steps.
		sameSchema := !slices.ContainsFunc(op.body.content, func(other media) bool {
			return other.schema.JSON() != m.schema.JSON()
		})
		return rankFittingPatch, sameSchema && s.Items != nil && isStep(s.Items)
	case steps && standsForSteps(m, s):
		return rankFittingPatch, true
	case steps, s.Types == schema.Array:
		return rankUnfittingPatch, true
	case wire.Essence(m.mediaType) == strategicType:
		return rankStrategicPatch, true
	case op.method != http.MethodPatch || wire.Essence(m.mediaType) != mergeType:
		return 0, false
	case m.schema.Given():
		return rankFittingPatch, len(s.Fields()) > 0 || !d.listsFields(op.body)
	}
	return rankPatchWithoutSchema, true
}

// listsFields reports whether any of a body's schemas has properties.
func (d *description) listsFields(body *requestBody) bool {
	return slices.ContainsFunc(body.content, func(m media) bool { return len(d.schemas.Read(m.schema).Fields()) > 0 })
}

func isStep(s *schema.Schema) bool {
	fields := byName(s.Fields())
	return fields["op"] != nil && fields["path"] != nil
}

// standsForSteps reports whether an object is the class in which a framework keeps a list of steps.
func standsForSteps(m media, s *schema.Schema) bool {
	ref := m.schema.Get("$ref").Text()
	name := strings.ToLower(ref[strings.LastIndex(ref, "/")+1:])
	return s.Types == schema.Object && strings.Contains(name, "jsonpatch")
}

// patchSchema returns what a JSON body takes, given what its media type says of it.
func (d *description) patchSchema(op *operation, c choice) *schema.Schema {
	s := c.schema.Resolved()
	switch {
	case isMergePatch(c.mediaType):
		return d.schemas.MergePatch(c.schema)
	case !isStepsPatch(c.mediaType) || s.Types != schema.Object:
		return c.schema
	case isStep(s):
		return &schema.Schema{Types: schema.Array, Items: c.schema}
	case standsForSteps(c.media, s), op.method == http.MethodPatch && len(s.Fields()) == 0:
		return stepsSchema()
	}
	return c.schema
}

func stepsSchema() *schema.Schema {
	operations := []string{`"add"`, `"remove"`, `"replace"`, `"move"`, `"copy"`, `"test"`}
	step := &schema.Schema{
		Types:    schema.Object,
		Required: []string{"op", "path"},
		Properties: []schema.Property{
			{Name: "op", Schema: &schema.Schema{Types: schema.String, Enum: operations}},
			{Name: "path", Schema: &schema.Schema{Types: schema.String, Description: "A JSON Pointer, such as /name."}},
			{Name: "value", Schema: &schema.Schema{}},
			{Name: "from", Schema: &schema.Schema{Types: schema.String}},
		},
	}
	return &schema.Schema{Types: schema.Array, Items: step, Description: "The steps of a JSON Patch."}
}

// patchNote tells a model what a merge patch does, since a list that it gives in part loses the rest.
func patchNote(mediaType string) string {
	switch wire.Essence(mediaType) {
	case mergeType:
		return "A JSON merge patch: give only what changes. Null removes a field, and a list replaces the whole list."
	case strategicType:
		return "A strategic merge patch, as for kubectl patch: give only what changes. Null removes a field."
	}
	return ""
}
