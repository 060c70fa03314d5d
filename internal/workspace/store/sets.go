package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// WholeSet returns an integration's tool set, as it was generated.
func (s *Store) WholeSet(ctx context.Context, team string, i *Integration) (*toolspec.Set, error) {
	const query = `SELECT types FROM integrations WHERE team = $1 AND id = $2`
	types, err := queryOne(ctx, s, oneColumn[[]byte], query, team, i.ID)
	if err != nil {
		return nil, err
	}
	set := i.Set(i.ID)
	set.Types = string(*types)
	set.Warnings = i.Warnings
	if set.Uncut, err = s.Uncut(ctx, team, i.ID); err != nil {
		return nil, err
	}
	set.Tools, err = s.tools(ctx, `SELECT body FROM tools WHERE team = $1 AND integration = $2`, team, i.ID)
	return set, err
}

// tools decodes the tools that a query gives, and sorts them by name.
func (s *Store) tools(ctx context.Context, query string, args ...any) ([]toolspec.Tool, error) {
	rows, err := queryAll(ctx, s, oneColumn[[]byte], query, args...)
	if err != nil {
		return nil, err
	}
	return s.decodeTools(rows)
}

// decodeOutlines leaves out those that a lost key sealed, whose tools cannot be called.
func (s *Store) decodeOutlines(rows [][]byte) ([]toolspec.Tool, error) {
	tools, err := s.decodeTools(rows)
	if api.CodeOf(err) == api.Unusable {
		return slices.DeleteFunc(tools, func(t toolspec.Tool) bool { return t.Name == "" }), nil
	}
	return tools, err
}

func (s *Store) decodeTools(rows [][]byte) ([]toolspec.Tool, error) {
	tools := make([]toolspec.Tool, len(rows))
	errs := make([]error, len(rows))
	parallel.Each(len(rows), func(i int) { errs[i] = s.decodeTool(rows[i], &tools[i]) })
	slices.SortFunc(tools, func(a, b toolspec.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, errors.Join(errs...)
}

// ToolNames returns the names of an integration's tools.
func (s *Store) ToolNames(ctx context.Context, team, integration string) ([]string, error) {
	return s.queryStrings(ctx, `SELECT name FROM tools WHERE team = $1 AND integration = $2`, team, integration)
}

// Definition returns an integration's sealed definition. One that came from a saved set has none.
func (s *Store) Definition(ctx context.Context, team, id string) ([]byte, error) {
	const query = `SELECT definition FROM integrations WHERE team = $1 AND id = $2`
	sealed, err := queryOne(ctx, s, oneColumn[[]byte], query, team, id)
	if err != nil {
		return nil, err
	}
	return *sealed, nil
}
