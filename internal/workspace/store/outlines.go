package store

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Outlines returns an integration's tools by name, with only what listing and searching need.
func (s *Store) Outlines(ctx context.Context, team, integration string) ([]toolspec.Tool, error) {
	const query = `SELECT outline FROM tools WHERE team = $1 AND integration = $2`
	rows, err := queryAll(ctx, s, oneColumn[[]byte], query, team, integration)
	if err != nil {
		return nil, err
	}
	return s.decodeOutlines(rows)
}

// SomeOutlines is [Store.Outlines] for the tools with those names.
func (s *Store) SomeOutlines(ctx context.Context, team, integration string, names []string) ([]toolspec.Tool, error) {
	const query = `SELECT outline FROM tools WHERE team = $1 AND integration = $2 AND name IN (%[1]s)`
	rows, err := queryIn(ctx, s, oneColumn[[]byte], query, names, team, integration)
	if err != nil {
		return nil, err
	}
	return s.decodeOutlines(rows)
}

// OutlinesKnownAs is [Store.SomeOutlines], with each tool that a pattern may know by another name than its own.
func (s *Store) OutlinesKnownAs(
	ctx context.Context, team, integration string, names []string,
) ([]toolspec.Tool, error) {
	const query = `SELECT name FROM tools WHERE team = $1 AND integration = $2 AND renamed = TRUE`
	renamed, err := s.queryStrings(ctx, query, team, integration)
	if err != nil {
		return nil, err
	}
	return s.SomeOutlines(ctx, team, integration, append(renamed, names...))
}

// ToolsNamed returns the IDs of the tools that have a name, in any integration.
func (s *Store) ToolsNamed(ctx context.Context, team, name string) ([]string, error) {
	return s.queryStrings(ctx, `
		SELECT integration || '.' || name FROM tools
		WHERE team = $1 AND name = $2 AND integration IN (SELECT id FROM integrations WHERE team = $1)`, team, name)
}

// ConnectedOutlines is [Store.Outlines] for the tools that are called with an OAuth token.
func (s *Store) ConnectedOutlines(ctx context.Context, team, integration string) ([]toolspec.Tool, error) {
	tools, err := s.tools(ctx, `SELECT body FROM tools WHERE team = $1 AND integration = $2`, team, integration)
	tools = slices.DeleteFunc(tools, func(t toolspec.Tool) bool { return !t.Auth.UsesConnection() })
	for i := range tools {
		tools[i] = tools[i].Outline()
	}
	return tools, err
}
