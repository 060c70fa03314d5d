package mcp

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kind returns MCP as a kind of source, for package integration's list. Programs do not need it.
func Kind() source.Kind[Settings] { return sourceKind{} }

type sourceKind struct{ source.Defaults }

var _ source.SessionSender = sourceKind{}

func (sourceKind) Traits() source.Traits {
	return source.Traits{
		Name:             "mcp",
		URLKeys:          []string{"url", "file"},
		URLIsEndpoint:    true,
		Relists:          true,
		Discovers:        true,
		TokenPerEndpoint: true,
		Vouches:          true,
	}
}

func (sourceKind) Info(s *Settings) source.Info {
	return source.Info{
		URL:      s.URL,
		Files:    []string{s.File},
		Document: s.Document,
		Live:     s.isLive(),
		Headers:  s.Headers,
		Auth:     s.Auth,
		Rules:    &s.Tools,
	}
}

func (sourceKind) Check(s *Settings, _ document.Node) source.Problems {
	var problems source.Problems
	url := []string{"url"}
	switch {
	case s.URL == "" && s.isLive():
		problems.Add(diagnostic.Missing, url, "is required, unless file or document gives a saved list")
	case looksLikeCommand(s.URL):
		problems.Add(diagnostic.Invalid, url, "must be a whole http or https URL, not a command: %v", ErrTransport)
	default:
		problems.CheckURL(url, s.URL)
	}
	if s.File != "" && s.Document != "" {
		problems.Add(diagnostic.Conflict, []string{"document"}, "cannot stand beside file: give one saved list")
	}
	return problems
}

// looksLikeCommand reports whether text starts as a program's name or path does,
// and not as a URL or a host does.
func looksLikeCommand(text string) bool {
	words := strings.Fields(text)
	if len(words) == 0 || strings.HasPrefix(words[0], "http:") || strings.HasPrefix(words[0], "https:") {
		return false
	}
	isPath := strings.ContainsAny(text[:1], "./~")
	isBareName := !strings.ContainsAny(text, ".:/")
	return len(words) > 1 || strings.HasPrefix(text, "stdio:") || isPath || isBareName
}

func (sourceKind) ExplainKey(key string) string {
	if key == "command" || key == "args" {
		return fmt.Sprintf("is for a local server: %v", ErrTransport)
	}
	return ""
}

func (sourceKind) ExplainMissing(location string) *document.Error {
	if source.NamesFile(location) || !looksLikeCommand(location) {
		return nil
	}
	program := strings.Fields(location)[0] // Its arguments may hold a key.
	return &document.Error{File: program, Err: fmt.Errorf("no such file. If it is a command: %w", ErrTransport)}
}

// Recognizes takes a result of tools/list, the whole response, or only the tools.
func (sourceKind) Recognizes(root document.Node) bool {
	if root.Get("tools").Kind() == document.Array || root.Get("result").Get("tools").Kind() == document.Array {
		return true
	}
	for first := range root.Items() {
		return first.Get("inputSchema").Given()
	}
	return false
}

func (sourceKind) Bare(location, text string) *Settings {
	if text == "" {
		return &Settings{URL: location}
	}
	return &Settings{Document: text}
}

func (sourceKind) Load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	return load(ctx, s, r)
}

func (sourceKind) SetEndpoint(s *Settings, endpoint string) { s.URL = endpoint }

// ClearDescription keeps the revision. Workspaces have stored a digest of what
// remains, and stop listing a live server again once that no longer matches.
func (sourceKind) ClearDescription(s *Settings) {
	s.File = ""
	s.Document = ""
}

func (sourceKind) ClearToolSettings(s *Settings) {
	s.Revision = ""
	s.Tools = toolspec.Rules{}
}

func (sourceKind) Binds(tool *toolspec.Tool) bool { return tool.MCP != nil }

// NewRequest holds only the call. The protocol's envelope and headers depend on the server's version.
func (sourceKind) NewRequest(ctx context.Context, call source.Call) (*wire.Request, error) {
	request, err := call.NewPost()
	if err != nil {
		return nil, err
	}
	request.Body, err = buildArguments(ctx, call)
	if err != nil {
		return nil, err
	}
	arguments, err := document.ParseValue("arguments", request.Body)
	if err != nil {
		return nil, err
	}
	name := string(document.AppendString(nil, call.Tool.MCP.Name))
	request.Shown = `tools/call {"name":` + name + `,"arguments":` + wire.ShownJSON(arguments) + "}"
	request.Header.Del("Accept")
	return request, nil
}

func (sourceKind) Send(
	ctx context.Context, client *http.Client, call source.SessionCall,
) (*source.Result, bool, error) {
	return callTool(ctx, client, call)
}

func (sourceKind) OpenSession(ctx context.Context, client *http.Client, tool *toolspec.Tool) (*source.Session, error) {
	to, err := serverOf(tool, client)
	if err != nil {
		return nil, err
	}
	return to.open(ctx)
}

func (sourceKind) CloseSession(
	ctx context.Context, client *http.Client, tool *toolspec.Tool, session *source.Session,
) error {
	to, err := serverOf(tool, client)
	if err != nil {
		return err
	}
	return to.end(ctx, session)
}
