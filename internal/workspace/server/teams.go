package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// actingTeam returns the team that a request is for.
func (s *server) actingTeam(r *http.Request, caller api.Caller) (string, error) {
	asked := cmp.Or(r.Header.Get(api.TeamHeader), caller.Team)
	_, route, _ := strings.Cut(r.Pattern, " /v1/")
	switch mayActInAny := caller.Can(api.ScopeAdmin); {
	case asked == caller.Team:
		return asked, nil
	case !mayActInAny && asked == api.AllTeams:
		return "", api.Errorf(api.Forbidden, "only an administrator can manage a secret that every team shares; name its team")
	case !mayActInAny:
		return "", api.Errorf(api.Forbidden, "the caller is in the team %s, and cannot act in %q", caller.Team, asked)
	case route == "plans", asked == api.AllTeams && strings.HasPrefix(route, "secrets"): // a plan may be about to make its team
		return asked, nil
	}
	exists, err := s.Store.HasTeam(r.Context(), asked)
	if err == nil && !exists && readsRecords(r.Method, route) {
		exists, err = s.Store.HasRemovedTeam(r.Context(), asked)
	}
	if err == nil && !exists {
		err = api.Errorf(api.NotFound, "no team has the key %q", asked)
	}
	return asked, err
}

// readsRecords reports whether a route only reads what a team leaves behind when it is removed.
func readsRecords(method, route string) bool {
	return method == http.MethodGet && slices.Contains([]string{"calls", "calls/{id}", "changes", "runs"}, route)
}

func (s *server) identity(ctx context.Context, _ request) (*api.Workspace, error) {
	return s.Store.Workspace(ctx)
}

func (s *server) teams(ctx context.Context, r request) ([]api.Team, error) {
	teams, err := s.Store.Teams(ctx)
	return slices.DeleteFunc(teams, func(t api.Team) bool { return !r.Can(api.ScopeAdmin) && t.Key != r.Team }), err
}

// teamKey returns the team that an administrator is changing.
func teamKey(r request) (string, error) {
	if err := api.CheckKey(r.PathValue("key")); err != nil {
		return "", api.Errorf(api.BadRequest, "a team's key %s", err)
	}
	return r.PathValue("key"), nil
}

func (s *server) putTeam(ctx context.Context, r request, team api.Team) (_ *api.Team, err error) {
	if team.Key, err = teamKey(r); err != nil {
		return nil, err
	}
	team.Name = cmp.Or(team.Name, team.Key)
	return &team, s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch teams, err := tx.Teams(ctx); {
		case err != nil:
			return err
		case r.URL.Query().Has("new") && slices.ContainsFunc(teams, func(t api.Team) bool { return t.Key == team.Key }):
			return api.Errorf(api.Exists, "the team %s exists already", team.Key)
		case slices.Contains(teams, team):
			return nil
		}
		archive, err := tx.ArchiveTeam(ctx, team.Key)
		if err != nil {
			return err
		}
		if err := tx.PutTeam(ctx, team); err != nil {
			return err
		}
		note := "named " + team.Name
		if archive != "" {
			note += "; an administrator can read the records of the last team with this key as the team " + archive
		}
		return s.record(ctx, tx, api.Caller{Team: team.Key, Person: r.Person}, api.Set, "team", team.Key, note)
	})
}

func (s *server) removeTeam(ctx context.Context, r request) (none struct{}, err error) {
	key, err := teamKey(r)
	if err != nil {
		return none, err
	}
	if key == api.DefaultTeam {
		return none, api.Errorf(api.Conflict, "the team %s cannot be removed", key)
	}
	return none, s.Store.Atomically(ctx, func(tx *store.Store) error {
		if exists, err := tx.HasTeam(ctx, key); !exists {
			return err
		}
		if held, err := tx.Holdings(ctx, key); err != nil {
			return err
		} else if len(held) > 0 {
			return api.Errorf(api.Conflict, "the team %s still has %s", key, strings.Join(held, ", "))
		}
		if err := tx.RemoveTeam(ctx, key, s.Now()); err != nil {
			return err
		}
		return s.record(ctx, tx, api.Caller{Team: key, Person: r.Person}, api.Removed, "team", key, "")
	})
}
