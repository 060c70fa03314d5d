// Package graphql reads GraphQL schemas.
//
// Programs fill in [Settings], and call integration.Generate.
package graphql

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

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

// Load lists a schema's operations. It is the generator's way in.
func Load(context.Context, *Settings, *source.Reader) (*source.Catalog, error) {
	return nil, errors.ErrUnsupported
}
