// Package mcp reads the tools of a remote MCP server.
//
// Programs fill in [Settings], and call integration.Generate.
package mcp

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Settings is the mcp block of a definition.
type Settings struct {
	// URL is the server's streamable HTTP endpoint.
	URL string `json:"url,omitempty"`
	// Document is a saved result of tools/list. When it is given, the server is not asked.
	Document string `json:"document,omitempty" takes:"object"`
	// Headers go on every request.
	Headers map[string]string `json:"headers,omitempty"`
	// Auth says how requests are authorised.
	Auth *toolspec.Auth `json:"auth,omitzero"`
	// Tools says which of the server's tools are offered, and which of them wait.
	Tools toolspec.Rules `json:"tools,omitzero"`
}

// Load lists a server's tools. It is the generator's way in.
func Load(context.Context, *Settings, *source.Reader) (*source.Catalog, error) {
	return nil, errors.ErrUnsupported
}
