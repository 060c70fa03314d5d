package server

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// unleasedLife is how long a run lasts if it has no lease, and no one ends it.
const unleasedLife = 24 * time.Hour

func (s *server) startRun(ctx context.Context, r request, asked api.NewRun) (*api.Run, error) {
	if (asked.Station == "") == (len(asked.Tools) == 0) {
		return nil, api.Errorf(api.BadRequest, "give a station or tools")
	}
	run := &api.Run{Person: r.Person}
	var tools []string
	var err error
	if asked.Station != "" {
		run.Line, run.Station, err = findStation(ctx, s.Store, r.Team, asked.Station)
	} else {
		tools, err = s.catalog.Match(ctx, r.Team, asked.Tools)
	}
	if err != nil {
		return nil, err
	}
	life := unleasedLife
	if asked.Leased {
		life = api.RunLease
	}
	err = s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		token, err := s.people.MintFor(ctx, tx, r.Caller, api.Token{
			Kind:      api.RunToken,
			Team:      r.Team,
			Person:    r.Person,
			ExpiresAt: people.NoLaterThanOwn(r.Caller, s.Now().Add(life)),
		})
		if err != nil {
			return err
		}
		run.ID = token.ID
		run.StartedAt = token.CreatedAt
		run.Token = token.Value
		if err := tx.AddRun(ctx, r.Team, run, token.ExpiresAt, tools); err != nil {
			return err
		}
		return giveProfile(ctx, tx, r.Team, run)
	})
	return run, err
}

func (s *server) listRuns(ctx context.Context, r request) ([]api.Run, error) {
	filter, err := api.ParseRunFilter(r.URL.Query())
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	if filter.Before != "" {
		if err := checkRun(ctx, s.Store, r.Team, filter.Before, r.readablePerson()); err != nil {
			return nil, err
		}
	}
	s.Store.Settle(ctx, r.Team)
	return s.Store.Runs(ctx, r.Team, r.readablePerson(), filter, s.Now())
}

func (s *server) getRun(ctx context.Context, r request) (*api.Run, error) {
	id, err := findRun(ctx, s.Store, r, r.readablePerson())
	if err != nil {
		return nil, err
	}
	s.Store.Settle(ctx, r.Team)
	run, err := s.Store.Run(ctx, r.Team, id, s.Now())
	if err != nil {
		return nil, err
	}
	allowances, err := s.Store.Allowances(ctx, r.Team, id, "", s.Now())
	for i := range allowances {
		run.Allowed = append(run.Allowed, allowances[i].Allowance)
	}
	return run, err
}

// readablePerson returns whose calls and runs the caller may read, or "" for everyone's.
func (r request) readablePerson() string { return gate.Readable(r.Caller, api.Filter{}).Caller }

// findRun returns the ID in the path, if that run is the person's. For "", anyone's will do.
func findRun(ctx context.Context, db *store.Store, r request, person string) (string, error) {
	id := r.PathValue("id")
	return id, checkRun(ctx, db, r.Team, id, person)
}

func checkRun(ctx context.Context, db *store.Store, team, id, person string) error {
	startedBy, err := db.RunPerson(ctx, team, id)
	anothers := err == nil && person != "" && person != *startedBy
	if errors.Is(err, store.ErrNotFound) || anothers {
		return api.Errorf(api.NotFound, "no run has the id %q", id)
	}
	return err
}

func (s *server) renewRun(ctx context.Context, r request) (empty, error) {
	id, err := findRun(ctx, s.Store, r, r.Person)
	if err != nil {
		return empty{}, err
	}
	renewed, err := s.Store.RenewRun(ctx, id, people.NoLaterThanOwn(r.Caller, s.Now().Add(api.RunLease)))
	if err == nil && !renewed {
		err = api.Errorf(api.Conflict, "the run %s has ended", id)
	}
	return empty{}, err
}

func (s *server) endRun(ctx context.Context, r request) (*api.Run, error) {
	id, err := findRun(ctx, s.Store, r, r.readablePerson())
	if err != nil {
		return nil, err
	}
	by := r.Person
	if r.URL.Query().Has("finished") && checkRun(ctx, s.Store, r.Team, id, r.Person) == nil {
		by = ""
	}
	if err := s.Store.EndRun(ctx, id, by, s.Now()); err != nil {
		return nil, err
	}
	s.Store.Settle(ctx, r.Team) // A read that still seemed to be under way would keep its session open.
	s.warn(ctx, "cannot close a run's MCP sessions", s.gate.CloseSessions(ctx, id))
	return s.Store.Run(ctx, r.Team, id, s.Now())
}
