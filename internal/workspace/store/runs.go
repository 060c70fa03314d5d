package store

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// AddRun stores a run that ends at a time. A run with no station has the tools that are given.
func (s *Store) AddRun(ctx context.Context, team string, r *api.Run, ends time.Time, tools []string) error {
	return s.exec(ctx, `
		INSERT INTO runs (id, team, person, line, station, started_at, ends_at, tools)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		r.ID, team, r.Person, r.Line, r.Station, micros{&r.StartedAt}, micros{&ends}, inJSON(&tools))
}

// RunPerson returns who started a run.
func (s *Store) RunPerson(ctx context.Context, team, id string) (*string, error) {
	return queryOne(ctx, s, oneColumn[string], `SELECT person FROM runs WHERE team = $1 AND id = $2`, team, id)
}

// runIsLive holds, at the time $2, for a run that has not ended. The few live tokens lead to their runs.
const runIsLive = `runs.id IN (SELECT id FROM tokens WHERE kind = 'run' AND expires_at > $2)`

// runs lists the selected runs, with the counts of their calls. The selection's second argument is the time.
func (s *Store) runs(ctx context.Context, q selection) ([]api.Run, error) {
	fields := func(r *api.Run) []any {
		return []any{
			&r.ID, &r.Person, &r.Line, &r.Station, &r.EndedBy, micros{&r.StartedAt}, micros{&r.EndedAt},
			&r.Calls, &r.Waiting,
		}
	}
	const ownCalls = ` FROM calls WHERE calls.team = runs.team AND calls.run = runs.id`
	// A token that went without ending its run leaves no time of its own, so the run's last call stands for that.
	return queryAll(ctx, s, fields, `
		SELECT id, person, line, station, ended_by, started_at,
			CASE WHEN ends_at <= $2 THEN ends_at WHEN `+runIsLive+` THEN 0
				ELSE COALESCE((SELECT MAX(created_at)`+ownCalls+` AND calls.run <> ''), started_at) END,
			(SELECT COUNT(*)`+ownCalls+` AND calls.run <> ''),
			(SELECT COUNT(*)`+ownCalls+` AND caller = runs.person AND state = 'waiting')
		FROM runs WHERE `+q.where, q.args...)
}

func runsOf(team string, now time.Time) selection {
	return selection{where: `team = $1`, args: []any{team, micros{&now}}}
}

// Runs lists the runs of a team, or of one person in it, that a filter picks.
func (s *Store) Runs(ctx context.Context, team, person string, f api.RunFilter, now time.Time) ([]api.Run, error) {
	q := runsOf(team, now).andGiven(`person = %s`, person)
	q = q.andGiven(`(started_at, id) < (SELECT started_at, id FROM runs WHERE id = %s)`, f.Before)
	switch f.State {
	case api.LiveRun:
		q.where += ` AND ` + runIsLive
	case api.EndedRun:
		q.where += ` AND NOT ` + runIsLive
	}
	return s.runs(ctx, q.with(` ORDER BY started_at DESC, id DESC LIMIT %s`, f.Limit))
}

// Run returns a team's run by its id.
func (s *Store) Run(ctx context.Context, team, id string, now time.Time) (*api.Run, error) {
	found, err := s.runs(ctx, runsOf(team, now).and(`id = %s`, id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return &found[0], nil
}

// EndRun ends a run, unless it has ended. by is empty if its command has finished.
func (s *Store) EndRun(ctx context.Context, id, by string, now time.Time) error {
	return s.Atomically(ctx, noTeam, func(tx *Store) error {
		live, err := tx.RevokeToken(ctx, id, now) // A run has the id of its token.
		if err != nil || len(live) == 0 || by == "" {
			return err
		}
		return tx.exec(ctx, `UPDATE runs SET ended_by = $2 WHERE id = $1`, id, by)
	})
}

// RenewRun moves the end of a run, and reports false if its token has been removed.
func (s *Store) RenewRun(ctx context.Context, id string, ends time.Time) (renewed bool, err error) {
	err = s.Atomically(ctx, noTeam, func(tx *Store) error {
		renewed, err = tx.changed(ctx, `UPDATE tokens SET expires_at = $2 WHERE id = $1`, id, micros{&ends})
		if !renewed {
			return err
		}
		return tx.exec(ctx, `UPDATE runs SET ends_at = $2 WHERE id = $1`, id, micros{&ends})
	})
	return renewed, err
}
