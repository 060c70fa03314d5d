package server

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (s *server) applyIntegration(ctx context.Context, r request, asked api.Apply) (*api.Applied, error) {
	return s.catalog.Apply(ctx, r.Caller, asked)
}

func (s *server) listIntegrations(ctx context.Context, r request) ([]api.Integration, error) {
	return s.catalog.Integrations(ctx, r.Team)
}

func (s *server) getIntegration(ctx context.Context, r request) (api.Integration, error) {
	return s.catalog.Integration(ctx, r.Team, r.PathValue("id"))
}

func (s *server) removeIntegration(ctx context.Context, r request) (*api.Applied, error) {
	return s.catalog.Remove(ctx, r.Caller, r.PathValue("id"))
}

func (s *server) getSummary(ctx context.Context, r request) (*api.Summary, error) {
	return s.catalog.Summary(ctx, r.Team, r.PathValue("id"))
}

func (s *server) getDefinition(ctx context.Context, r request) (json.RawMessage, error) {
	return s.catalog.Definition(ctx, r.Team, r.PathValue("id"))
}

func (s *server) plan(ctx context.Context, r request, proposal api.Proposal) (*api.Plan, error) {
	return s.catalog.Plan(ctx, r.Caller, proposal)
}

func (s *server) applyPlan(ctx context.Context, r request, proposal api.Proposal) (*api.Plan, error) {
	return s.catalog.ApplyPlan(ctx, r.Caller, proposal)
}

func (s *server) listTools(ctx context.Context, r request) ([]*toolspec.Set, error) {
	query := r.URL.Query()
	return s.catalog.Outlines(ctx, r.Caller, query.Get("integration"), query.Get("name"))
}

func (s *server) searchTools(ctx context.Context, r request) (*api.Found, error) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "0"))
	if err != nil || limit < 0 {
		return nil, api.Errorf(api.BadRequest, "the limit must be a whole number, or 0 for all")
	}
	return s.catalog.Search(ctx, r.Caller, query.Get("integration"), query.Get("query"), limit)
}

func (s *server) getTool(ctx context.Context, r request) (*api.Tool, error) {
	tool, err := s.catalog.Tool(ctx, r.Caller, r.PathValue("id"))
	if err == nil && r.URL.Query().Get("uncut") == "true" {
		err = s.catalog.Uncut(ctx, r.Team, &tool.Tool)
	}
	return tool, err
}
