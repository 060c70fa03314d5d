package store

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Outlines returns an integration's tools by name, with only what listing and searching need.
func (s *Store) Outlines(ctx context.Context, team, integration string) ([]toolspec.Tool, error) {
	return s.tools(ctx, `SELECT outline FROM tools WHERE team = $1 AND integration = $2`, team, integration)
}

func outline(t toolspec.Tool) toolspec.Tool {
	t.InputSchema, t.Answer, t.Pinned, t.Headers, t.Auth = []byte("{}"), "", nil, nil, nil
	switch {
	case t.HTTP != nil:
		t.HTTP = &toolspec.HTTP{Method: t.HTTP.Method, Path: t.HTTP.Path, Inputs: t.HTTP.Inputs}
	case t.GraphQL != nil:
		t.GraphQL = &toolspec.GraphQL{Type: t.GraphQL.Type, Field: t.GraphQL.Field, Inputs: t.GraphQL.Inputs}
	case t.MCP != nil:
		t.MCP = &toolspec.MCP{Name: t.MCP.Name, Inputs: t.MCP.Inputs}
	case t.Action != nil:
		t.Action = &toolspec.Action{Request: toolspec.Request{Method: t.Action.Request.Method, URL: PublicEndpoint(&t)}}
	}
	return t
}

// SomeOutlines is [Store.Outlines] for the tools with those names.
func (s *Store) SomeOutlines(ctx context.Context, team, integration string, names []string) ([]toolspec.Tool, error) {
	rows, err := among(ctx, s, itself[[]byte], `SELECT outline FROM tools WHERE team = $1 AND integration = $2 AND name IN (%[1]s)`, names, team, integration)
	if err != nil {
		return nil, err
	}
	return s.decodeTools(rows)
}

// OutlinesKnownAs is [Store.SomeOutlines], with each tool that a pattern may know by another name than its own.
func (s *Store) OutlinesKnownAs(ctx context.Context, team, integration string, names []string) ([]toolspec.Tool, error) {
	renamed, err := all(ctx, s, itself[string], `SELECT name FROM tools WHERE team = $1 AND integration = $2 AND renamed = TRUE`, team, integration)
	if err != nil {
		return nil, err
	}
	return s.SomeOutlines(ctx, team, integration, append(renamed, names...))
}

// ToolsNamed returns the IDs of the tools that have a name, in any integration.
func (s *Store) ToolsNamed(ctx context.Context, team, name string) ([]string, error) {
	return all(ctx, s, itself[string], `
		SELECT integration || '.' || name FROM tools WHERE team = $1 AND name = $2 AND integration IN (SELECT id FROM integrations WHERE team = $1)`, team, name)
}

// ConnectedOutlines is [Store.Outlines] for the tools that are called with an OAuth token.
func (s *Store) ConnectedOutlines(ctx context.Context, team, integration string) ([]toolspec.Tool, error) {
	tools, err := s.tools(ctx, `SELECT body FROM tools WHERE team = $1 AND integration = $2`, team, integration)
	tools = slices.DeleteFunc(tools, func(t toolspec.Tool) bool { return t.Auth == nil || t.Auth.OAuth2 == nil })
	for i := range tools {
		tools[i] = outline(tools[i])
	}
	return tools, err
}
