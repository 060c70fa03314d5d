package server

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (s *server) rules(ctx context.Context, r request) ([]api.Rule, error) {
	integrations, err := s.integrationsNamed(ctx, r.Team, r.URL.Query().Get("integration"))
	if err != nil {
		return nil, err
	}
	stamp, err := s.Store.ToolsVersion(ctx, r.Team)
	if err != nil {
		return nil, err
	}
	var listed []api.Rule
	for _, i := range integrations {
		if !i.Connection.Personal() {
			continue
		}
		tools, err := s.ruled.Get(r.Team+"/"+i.ID, stamp, func() ([]toolspec.Tool, int, error) {
			tools, err := s.Store.ConnectedOutlines(ctx, r.Team, i.ID)
			return tools, len(tools), err
		})
		if err != nil {
			return nil, err
		}
		rules, err := s.Store.Rules(ctx, r.Team, r.Person, i.ID)
		if err != nil {
			return nil, err
		}
		for _, t := range tools {
			listed = append(listed, api.Rule{Tool: t.ID, Rule: gate.Judge(&t, rules).Rule(), TeamWaits: t.Approval != nil})
		}
	}
	return listed, nil
}

func (s *server) setRule(ctx context.Context, r request, rule api.Rule) (*api.Rule, error) {
	return s.gate.SetRule(ctx, r.Caller, r.PathValue("id"), rule.Rule)
}
