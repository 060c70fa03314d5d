// Package graphql turns a GraphQL schema into operations, and a tool's inputs
// into a request.
//
// Programs fill in [Settings], and call integration.Generate. [RequestBody] and
// [Failure] serve those that send a tool's calls themselves.
package graphql

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const defaultDepth = 2

// Settings is the graphql block of a definition.
type Settings struct {
	// URL is the endpoint that calls go to. It is introspected when neither document nor files is given.
	URL string `json:"url,omitempty"`
	// Document is the schema itself, as SDL or as an introspection result.
	Document string `json:"document,omitempty" takes:"object"`
	// Files lists the schema's files, beside the definition, in place of document.
	Files []string `json:"files,omitempty"`
	// Operations holds named operations, which become the tools in place of the generated ones.
	Operations string `json:"operations,omitempty"`
	// Depth is how many levels of objects a default selection reaches, from 1 to 5. The default is 2.
	Depth int `json:"depth,omitzero"`
	// Scalars gives the JSON Schema of custom scalars, by name.
	Scalars map[string]json.RawMessage `json:"scalars,omitempty"`
	// Revision is any text. A change to it forces a new read.
	Revision string `json:"revision,omitempty"`
	// Headers go on every call, and on introspection.
	Headers map[string]string `json:"headers,omitempty"`
	// Auth says how calls are authorised.
	Auth *toolspec.Auth `json:"auth,omitzero"`
	// Tools says which operations become tools, and which of them wait.
	Tools toolspec.Rules `json:"tools,omitzero"`
}

// A loader is what all operations of one schema share.
type loader struct {
	*model
	url      string
	depth    int
	nesting  int  // the limit on how deep a document may nest
	sketch   bool // whether answers are wanted
	inputs   *inputs
	selector *selector
	places   *sourceMap
}

// load lists a schema's operations.
func load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	places := &sourceMap{}
	name, doc, err := readSchema(ctx, s, r, places)
	if err != nil {
		return nil, err
	}
	m, err := newModel(doc)
	if err != nil {
		return nil, placed(name, 0, err)
	}
	m.findGroups()
	m.findConnections()
	l := &loader{
		model:    m,
		url:      s.URL,
		depth:    cmp.Or(s.Depth, defaultDepth),
		nesting:  r.Limits.Depth,
		sketch:   r.Answers,
		inputs:   newInputs(m),
		selector: newSelector(m),
		places:   places,
	}
	catalog := &source.Catalog{}
	catalog.Warnings, err = l.inputs.readScalars(ctx, s.Scalars, r)
	if err != nil {
		return nil, err
	}
	if s.Operations != "" {
		catalog.Operations, err = l.listWritten(r.Inline("graphql.operations", s.Operations), r.Limits)
		return catalog, err
	}
	catalog.Types = m.printTypes
	return catalog, placed(name, 0, l.listFields(catalog))
}
