package integration

import (
	"bytes"
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Definition says where an API is described, and which tools to make of it.
type Definition struct {
	// Schema points an editor at the definition's JSON Schema. Spotlight ignores it.
	Schema string `json:"$schema,omitempty"`
	// Integration is the first part of each tool's ID: lowercase letters and digits.
	Integration string `json:"integration"`
	// Name is what people call the integration. The default is its ID.
	Name string `json:"name,omitempty"`
	// Connection says whose account the calls use.
	Connection *toolspec.Connection `json:"connection,omitzero"`
	// TLS names the authorities to trust and the client certificate to offer, for this integration alone.
	TLS *toolspec.TLS `json:"tls,omitzero"`
	// OpenAPI makes tools from an OpenAPI or Swagger description.
	OpenAPI *openapi.Settings `json:"openapi,omitzero"`
	// GraphQL makes tools from a GraphQL schema.
	GraphQL *graphql.Settings `json:"graphql,omitzero"`
	// MCP offers the tools of a remote MCP server.
	MCP *mcp.Settings `json:"mcp,omitzero"`
	// Actions holds the requests that hand-written tools send, by name.
	Actions map[string]toolspec.Action `json:"actions,omitempty"`
	// Tools holds hand-written tools, by name. Each replaces a generated tool of that name.
	Tools map[string]Tool `json:"tools,omitempty"`

	base    *url.URL      // where it was read; its paths start beside this
	written document.Node // as it was read, for the lines of problems
	known   *source.File  // the description, if Open has read it already
}

// Kind is a kind of source.
type Kind string

// The kinds of source.
const (
	OpenAPI Kind = "openapi"
	GraphQL Kind = "graphql"
	MCP     Kind = "mcp"
)

// sourceKinds is the one list of the kinds of source, in the order in which they are asked to
// recognise a description. To add a kind, give Definition a field for it and register it here.
var sourceKinds = []*sourceKind{
	register(openapi.Kind(), func(d *Definition) **openapi.Settings { return &d.OpenAPI }),
	register(graphql.Kind(), func(d *Definition) **graphql.Settings { return &d.GraphQL }),
	register(mcp.Kind(), func(d *Definition) **mcp.Settings { return &d.MCP }),
}

// Parse reads and checks a definition, in JSON or YAML. The error is a
// [*DefinitionError] with every problem, or a [*SourceError] for bad syntax.
// [Open] and [Read] take a bare description too.
func Parse(data []byte) (*Definition, error) {
	const name = "definition"
	// The tree keeps the bytes that it is given, and data stays the caller's.
	text, err := document.Text(name, bytes.Clone(data))
	if err != nil {
		return nil, public(err)
	}
	doc, err := document.Parse(context.Background(), name, nil, text, Limits{}.orDefault().document())
	if err != nil {
		return nil, public(err)
	}
	kind := kindOfDescription(doc.Root())
	if kind != nil && !looksLikeDefinition(doc.Root()) {
		message := "this is a description; give it as the " + string(kind.name) + ".document of a definition"
		return nil, refusal([]Problem{{Code: diagnostic.Invalid, File: name, Message: message}})
	}
	return decodeDefinition(doc, nil)
}

// Rules returns the source's rules, to read or change, or nil if there is no source.
func (d *Definition) Rules() *toolspec.Rules {
	for _, b := range d.blocks() {
		return b.rules
	}
	return nil
}

// Named returns the hosts and local files that the definition names. A program
// whose user wrote the definition can grant these in [Options].
func (d *Definition) Named() (hosts, files []string) {
	for _, b := range d.blocks() {
		if b.url == "" && d.base != nil && !source.IsRemote(d.base) {
			files = append(files, d.base.Path) // An inline document's references start here.
		}
		for _, location := range append([]string{b.url, b.baseURL}, b.files...) {
			u := d.locate(location)
			switch {
			case u == nil:
			case source.IsRemote(u):
				hosts = append(hosts, u.Host)
			default:
				files = append(files, u.Path)
			}
		}
	}
	for _, location := range d.tlsFiles() {
		switch u := d.locate(location); {
		case u == nil:
		case source.IsRemote(u):
			hosts = append(hosts, u.Host)
		default:
			files = append(files, u.Path)
		}
	}
	if d.Connection != nil && d.Connection.OAuth2 != nil {
		for _, endpoint := range []string{d.Connection.OAuth2.Token, d.Connection.OAuth2.Registration} {
			u, err := url.Parse(endpoint)
			if err == nil && u.Host != "" {
				hosts = append(hosts, u.Host)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Actions)) {
		if origin, _, err := action.Origin(d.Actions[name].Request.URL); err == nil {
			hosts = append(hosts, origin.Host)
		}
	}
	return hosts, files
}

// locate resolves a location that the definition names. It returns nil for one that is empty or cannot be read.
func (d *Definition) locate(location string) *url.URL {
	if location == "" {
		return nil
	}
	u, err := source.Locate(d.base, location)
	if err != nil {
		return nil
	}
	return u
}
