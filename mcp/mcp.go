// Package mcp reads the tools of a remote MCP server, and calls them. It speaks
// streamable HTTP, in the 2025 revisions and in 2026-07-28.
//
// Programs fill in [Settings], and call integration.Generate.
package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Settings is the mcp block of a definition.
type Settings struct {
	// URL is the server's streamable HTTP endpoint.
	URL string `json:"url,omitempty"`
	// File is a saved result of tools/list: a path beside the definition, or a URL. When it is given, the server is not asked.
	File string `json:"file,omitempty"`
	// Document is the saved result itself, in place of file.
	Document string `json:"document,omitempty" takes:"object"`
	// Revision is any text. A change to it forces a new read.
	Revision string `json:"revision,omitempty"`
	// Headers go on every request.
	Headers map[string]string `json:"headers,omitempty"`
	// Auth says how requests are authorised.
	Auth *toolspec.Auth `json:"auth,omitzero"`
	// Tools says which of the server's tools are offered, and which of them wait.
	Tools toolspec.Rules `json:"tools,omitzero"`
}

// ErrTransport marks a server that is a local command, or that offers only the
// older HTTP+SSE transport.
var ErrTransport = errors.New("an integration reaches an MCP server only over streamable HTTP; " +
	"to give an agent any other kind, add it to a harness profile, which has the harness run or reach it directly")

// SignInError says that a server answered 401: it wants an account to be connected.
type SignInError struct {
	// Challenges holds the server's WWW-Authenticate headers, which say where to sign in.
	Challenges []string
}

func (e *SignInError) Error() string {
	return e.Unwrap().Error() + `; connect an account (connection.oauth2), or send a token with auth.secrets`
}

// Unwrap returns the refusal, with its status.
func (e *SignInError) Unwrap() error { return &egress.StatusError{Status: http.StatusUnauthorized} }

// Load lists a server's tools. It serves integration.Generate alone.
func Load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	read := readSaved
	if s.File == "" && s.Document == "" {
		read = readServer
	}
	list, err := read(ctx, s, r)
	if err != nil {
		return nil, err
	}
	catalog := &source.Catalog{Warnings: list.warnings}
	b := builder{url: s.URL, reader: r}
	type entry struct {
		node   document.Node
		index  int
		warned bool
	}
	first := map[string]*entry{}
	for _, n := range list.tools {
		op := b.operation(ctx, n)
		if list.saved {
			op.At = func() string { return "#" + n.Pointer() }
		}
		e := first[n.Get("name").Text()]
		if e == nil {
			if op.Unsupported == nil {
				first[op.ID] = &entry{node: n, index: len(catalog.Operations)}
			}
			catalog.Operations = append(catalog.Operations, op)
			continue
		}
		// The server has one tool of this name, and either entry may be the true one.
		catalog.Operations[e.index].Reads = catalog.Operations[e.index].Reads && op.Reads
		if !e.warned && !bytes.Equal(n.AppendJSON(nil), e.node.AppendJSON(nil)) {
			e.warned, catalog.Warnings = true, append(catalog.Warnings, toolspec.Warning{Code: toolspec.RepeatedTool, Message: fmt.Sprintf(
				"the list describes %q again, differently. The first entry is used, and runs without asking only if each is marked as reading", op.ID)})
		}
	}
	return catalog, nil
}
