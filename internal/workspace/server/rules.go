package server

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) rules(ctx context.Context, r request) ([]api.Rule, error) {
	integrations, err := s.integrationsNamed(ctx, r.Team, r.URL.Query().Get("integration"))
	if err != nil {
		return nil, err
	}
	var listed []api.Rule
	for _, i := range integrations {
		if !i.Connection.Personal() {
			continue
		}
		set, err := s.Store.WholeSet(ctx, r.Team, &i)
		if err != nil {
			return nil, err
		}
		rules, err := s.Store.Rules(ctx, r.Team, r.Person, i.ID)
		if err != nil {
			return nil, err
		}
		for _, t := range set.Tools {
			if gate.ConnectionOf(&store.Tool{Tool: &t, Head: i.Head}, r.Person) != "" {
				listed = append(listed, api.Rule{Tool: t.ID, Rule: gate.Judge(&t, true, rules).Rule(), TeamWaits: t.Approval != nil})
			}
		}
	}
	return listed, nil
}

func (s *server) setRule(ctx context.Context, r request, rule api.Rule) (*api.Rule, error) {
	return s.gate.SetRule(ctx, r.Caller, r.PathValue("id"), rule.Rule)
}
