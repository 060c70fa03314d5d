package people

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Teams lists the teams that the caller can act in.
func (s *Service) Teams(ctx context.Context, by api.Caller) ([]api.Team, error) {
	teams, err := s.Store.Teams(ctx)
	return slices.DeleteFunc(teams, func(t api.Team) bool { return !by.Can(api.ScopeAdmin) && t.Key != by.Team }), err
}

func checkTeamKey(key string) error {
	if err := api.CheckKey(key); err != nil {
		return api.Errorf(api.BadRequest, "a team's key %s", err)
	}
	return nil
}

// SetTeam stores a team. The records of an earlier team with its key are kept under another.
func (s *Service) SetTeam(ctx context.Context, by api.Caller, team api.Team, mustBeNew bool) (*api.Team, error) {
	key := team.Key
	if err := checkTeamKey(key); err != nil {
		return nil, err
	}
	team.Name = cmp.Or(team.Name, key)
	err := s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if err := tx.Lock(ctx, key); err != nil {
			return err
		}
		teams, err := tx.Teams(ctx)
		if err != nil {
			return err
		}
		exists := slices.ContainsFunc(teams, func(t api.Team) bool { return t.Key == key })
		if exists && mustBeNew {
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
		return s.record(ctx, tx, api.Caller{Team: key, Person: by.Person}, api.Set, "team", key, note)
	})
	return &team, err
}

// RemoveTeam removes a team that holds only its journal.
func (s *Service) RemoveTeam(ctx context.Context, by api.Caller, key string) error {
	if err := checkTeamKey(key); err != nil {
		return err
	}
	if key == api.DefaultTeam {
		return api.Errorf(api.Conflict, "the team %s cannot be removed", key)
	}
	return s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if err := tx.Lock(ctx, key); err != nil {
			return err
		}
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
		return s.record(ctx, tx, api.Caller{Team: key, Person: by.Person}, api.Removed, "team", key, "")
	})
}
