package server

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/shape"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func describe(i *store.Integration) api.Integration {
	return api.Integration{
		Integration: i.ID, Name: i.Name, Source: i.Source, Tools: i.Tools, Waiting: i.Waiting, Described: i.Described,
		Hosts: i.Hosts, Secrets: i.Secrets, Warnings: i.Warnings, AppliedBy: i.AppliedBy, AppliedAt: i.AppliedAt,
	}
}

func (s *server) integrations(ctx context.Context, r request) ([]api.Integration, error) {
	rows, err := s.Store.Integrations(ctx, r.Team)
	listed := make([]api.Integration, len(rows))
	for i := range rows {
		listed[i] = describe(&rows[i])
	}
	return listed, err
}

func findIntegration(ctx context.Context, db *store.Store, team, id string) (*store.Integration, error) {
	row, err := db.Integration(ctx, team, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no integration is named %q", id)
	}
	return row, err
}

func (s *server) integration(ctx context.Context, r request) (api.Integration, error) {
	row, err := findIntegration(ctx, s.Store, r.Team, r.PathValue("id"))
	if err != nil {
		return api.Integration{}, err
	}
	return describe(row), nil
}

func (s *server) removeIntegration(ctx context.Context, r request) (removed api.Applied, err error) {
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		row, err := findIntegration(ctx, tx, r.Team, r.PathValue("id"))
		if err != nil {
			return err
		}
		plan, err := tx.PlanTools(ctx, r.Team, row.ID, nil)
		if err != nil {
			return err
		}
		details, err := s.putTools(ctx, tx, r.Team, row.ID, plan)
		if err != nil {
			return err
		}
		removed = api.Applied{Integration: describe(row), Stored: true, Changes: api.Changes{Removed: row.Tools, Voided: details.Voided}}
		if err := tx.DropConnectionsTo(ctx, r.Team, row.ID, s.Now()); err != nil {
			return err
		}
		if err := tx.RemoveIntegration(ctx, r.Team, row.ID); err != nil {
			return err
		}
		return s.recordTools(ctx, tx, r.Caller, api.Removed, row, details)
	})
	if err != nil {
		return removed, err
	}
	s.revokeDropped(ctx, r.Team, &removed)
	return removed, nil
}

// integrationsNamed returns one integration, or all for "".
func (s *server) integrationsNamed(ctx context.Context, team, id string) ([]store.Integration, error) {
	if id == "" {
		return s.Store.Integrations(ctx, team)
	}
	row, err := findIntegration(ctx, s.Store, team, id)
	if err != nil {
		return nil, err
	}
	return []store.Integration{*row}, nil
}

func (s *server) tool(ctx context.Context, r request) (*api.Tool, error) {
	t, err := s.gate.Tool(ctx, r.Caller, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	verdict, err := gate.Verdict(ctx, s.Store, r.Team, t, r.Person)
	if err != nil {
		return nil, err
	}
	switch public := store.PublicEndpoint(t.Tool); {
	case t.HTTP != nil:
		t.HTTP.BaseURL = public
	case t.GraphQL != nil:
		t.GraphQL.URL = public
	case t.MCP != nil:
		t.MCP.URL = public
	case t.Action != nil:
		t.Action.Request.URL = public
	}
	if r.Run != "" {
		hideSettings(t.Tool)
	}
	return &api.Tool{Tool: *t.Tool, Learned: shape.Sketch(t.Learned), Rule: verdict.Rule()}, nil
}
