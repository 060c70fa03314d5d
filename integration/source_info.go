package integration

import (
	"bytes"
	"errors"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kinds lists the kinds of source. Each is also the key of its block in a definition.
func Kinds() []Kind { return []Kind{OpenAPI, GraphQL, MCP} }

// URLKeys lists the keys of the kind's block that hold a URL, or a list of them.
func (k Kind) URLKeys() []string {
	return map[Kind][]string{OpenAPI: {"url", "baseUrl"}, GraphQL: {"url", "files"}, MCP: {"url", "file"}}[k]
}

// SourceInfo is what a program needs to know of a definition's source, whatever its kind.
type SourceInfo struct {
	// Kind is empty when every tool is hand-written.
	Kind Kind
	// URL is the block's url: where the description is, or the endpoint.
	URL string
	// Document is the description, if the definition holds it.
	Document string
	// Live says that the tools come from asking the endpoint at URL, and not from a description.
	Live bool
	// Relists says that the source is live, and may change its tools at any time, so that a host should
	// list them again. Its listing is one fixed exchange with URL, which a definition cannot aim elsewhere.
	Relists bool
	// Discovers says that the server at URL publishes where people sign in.
	Discovers bool
	Headers   map[string]string
	Auth      *toolspec.Auth
}

// SourceInfo describes the definition's source. d may be nil.
func (d *Definition) SourceInfo() SourceInfo {
	if d == nil {
		return SourceInfo{}
	}
	for _, b := range d.blocks() {
		info := SourceInfo{Kind: b.kind, URL: b.url, Headers: b.headers, Auth: b.auth}
		switch b.kind {
		case OpenAPI:
			info.Document = d.OpenAPI.Document
		case GraphQL:
			info.Document = d.GraphQL.Document
			info.Live = info.Document == "" && len(b.files) == 0
		case MCP:
			info.Document = d.MCP.Document
			info.Live = info.Document == "" && d.MCP.File == ""
			info.Relists = info.Live
			info.Discovers = true
		}
		return info
	}
	return SourceInfo{}
}

// SetEndpoint changes where the source's calls go. For a live source, that is also where the
// tools are asked for. It reports false if the definition has no source.
func (d *Definition) SetEndpoint(endpoint string) bool {
	switch {
	case d.OpenAPI != nil:
		d.OpenAPI.BaseURL = endpoint
	case d.GraphQL != nil:
		d.GraphQL.URL = endpoint
	case d.MCP != nil:
		d.MCP.URL = endpoint
	default:
		return false
	}
	return true
}

// WithoutDescription returns a copy of the definition without its description, or the place and
// revision of that. What remains are the rules by which any description becomes tools.
func (d *Definition) WithoutDescription() *Definition {
	def := *d
	if def.OpenAPI != nil {
		s := *def.OpenAPI
		s.URL, s.Document, s.Revision, def.OpenAPI = "", "", "", &s
	}
	if def.GraphQL != nil {
		s := *def.GraphQL
		s.Document, s.Files, s.Revision, def.GraphQL = "", nil, "", &s
	}
	if def.MCP != nil {
		s := *def.MCP
		s.Document, def.MCP = "", &s
	}
	return &def
}

// ReadsLike reports whether two definitions agree in every setting that can shape a request for their source.
func (d *Definition) ReadsLike(other *Definition) bool {
	a, errA := d.readSettings()
	b, errB := other.readSettings()
	return errors.Join(errA, errB) == nil && bytes.Equal(a, b)
}

func (d *Definition) readSettings() ([]byte, error) {
	var source Definition
	if d.OpenAPI != nil {
		s := *d.OpenAPI
		s.Revision, s.Tools, source.OpenAPI = "", toolspec.Rules{}, &s
	}
	if d.GraphQL != nil {
		s := *d.GraphQL
		s.Revision, s.Tools, s.Operations, s.Depth, s.Scalars, source.GraphQL = "", toolspec.Rules{}, "", 0, nil, &s
	}
	if d.MCP != nil {
		s := *d.MCP
		s.Revision, s.Tools, source.MCP = "", toolspec.Rules{}, &s
	}
	data, _, err := source.Export()
	return data, err
}

// CheckID returns a [*DefinitionError] if id cannot be an integration's ID, by
// the rules of a definition or by opts.CheckID.
func CheckID(id string, opts Options) error {
	c := &checker{def: &Definition{}}
	c.checkID(id)
	return refusal(c.problems)
}
