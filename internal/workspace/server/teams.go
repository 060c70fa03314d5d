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
	isAdmin := caller.Can(api.ScopeAdmin)
	switch {
	case asked == caller.Team:
		return asked, nil
	case !isAdmin && asked == api.AllTeams:
		return "", api.Errorf(api.Forbidden,
			"only an administrator can manage a secret that every team shares; name its team")
	case !isAdmin:
		return "", api.Errorf(api.Forbidden, "the caller is in the team %s, and cannot act in %q", caller.Team, asked)
	case route == "plans":
		return asked, nil // A plan may be about to make its team.
	case asked == api.AllTeams && strings.HasPrefix(route, "secrets"):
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

func (s *server) listTeams(ctx context.Context, r request) ([]api.Team, error) {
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

func (s *server) setTeam(ctx context.Context, r request, team api.Team) (*api.Team, error) {
	key, err := teamKey(r)
	if err != nil {
		return nil, err
	}
	team.Key = key
	team.Name = cmp.Or(team.Name, key)
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		teams, err := tx.Teams(ctx)
		if err != nil {
			return err
		}
		exists := slices.ContainsFunc(teams, func(t api.Team) bool { return t.Key == key })
		if exists && r.mustBeNew() {
			return api.Errorf(api.Exists, "the team %s exists already", key)
		}
		if slices.Contains(teams, team) {
			return nil
		}
		archive, err := tx.ArchiveTeam(ctx, key)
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
		return s.record(ctx, tx, api.Caller{Team: key, Person: r.Person}, api.Set, "team", key, note)
	})
	return &team, err
}

func (s *server) removeTeam(ctx context.Context, r request) (empty, error) {
	key, err := teamKey(r)
	if err != nil {
		return empty{}, err
	}
	if key == api.DefaultTeam {
		return empty{}, api.Errorf(api.Conflict, "the team %s cannot be removed", key)
	}
	return empty{}, s.Store.Atomically(ctx, func(tx *store.Store) error {
		exists, err := tx.HasTeam(ctx, key)
		if !exists {
			return err
		}
		held, err := tx.Holdings(ctx, key)
		if err != nil {
			return err
		}
		if len(held) > 0 {
			return api.Errorf(api.Conflict, "the team %s still has %s", key, strings.Join(held, ", "))
		}
		if err := tx.RemoveTeam(ctx, key, s.Now()); err != nil {
			return err
		}
		return s.record(ctx, tx, api.Caller{Team: key, Person: r.Person}, api.Removed, "team", key, "")
	})
}
