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
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Settings is the mcp block of a definition.
type Settings struct {
	// URL is the server's streamable HTTP endpoint.
	URL string `json:"url,omitempty"`
	// File is a saved result of tools/list: a path beside the definition, or a URL.
	// When it is given, the server is not asked.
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

// isLive reports whether the server itself is asked for its tools.
func (s *Settings) isLive() bool { return s.File == "" && s.Document == "" }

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

// maxInstructions is how much is kept of what a server says of how to use its tools.
const maxInstructions = 4000

// load lists a server's tools.
func load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	read := readSaved
	if s.isLive() {
		read = readServer
	}
	list, err := read(ctx, s, r)
	if err != nil {
		return nil, err
	}
	catalog := &source.Catalog{
		Warnings:     list.warnings,
		Instructions: schema.Clip(strings.TrimSpace(list.instructions), maxInstructions),
	}
	b := builder{url: s.URL, reader: r}
	firstEntries := map[string]*firstEntry{}
	for _, n := range list.tools {
		op := b.operation(ctx, n)
		if list.fileName != "" {
			op.Locate = func() source.Location {
				return source.Location{At: "#" + n.Pointer(), File: list.fileName, Line: n.Line(), Column: n.Column()}
			}
		}
		if first := firstEntries[n.Get("name").Text()]; first != nil {
			first.mergeRepeat(catalog, n, op)
			continue
		}
		if op.Unsupported == nil {
			firstEntries[op.ID] = &firstEntry{node: n, index: len(catalog.Operations)}
		}
		catalog.Operations = append(catalog.Operations, op)
	}
	return catalog, nil
}

// A firstEntry is the first one in a list that has its name.
type firstEntry struct {
	node document.Node
	// index is its place among the catalog's operations.
	index  int
	warned bool
}

// mergeRepeat takes in a later entry of the same name. The server has one such tool, and either may be the true one.
func (e *firstEntry) mergeRepeat(catalog *source.Catalog, n document.Node, repeat source.Operation) {
	kept := &catalog.Operations[e.index]
	kept.Reads = kept.Reads && repeat.Reads
	if e.warned || bytes.Equal(n.AppendJSON(nil), e.node.AppendJSON(nil)) {
		return
	}
	e.warned = true
	message := fmt.Sprintf("the list describes %q again, differently. "+
		"The first entry is used, and runs without asking only if each is marked as reading", repeat.ID)
	catalog.Warnings = append(catalog.Warnings, toolspec.Warning{Code: toolspec.RepeatedTool, Message: message})
}
