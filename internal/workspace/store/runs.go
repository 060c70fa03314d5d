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

// Runs lists a team's latest runs, or one person's, the newest first.
func (s *Store) Runs(ctx context.Context, team, person string, now time.Time) ([]api.Run, error) {
	fields := func(r *api.Run) []any {
		return []any{&r.ID, &r.Person, &r.Line, &r.Station, micros{&r.StartedAt}, micros{&r.EndedAt}}
	}
	return queryAll(ctx, s, fields, `
		SELECT id, person, line, station, started_at,
			CASE WHEN ends_at <= $3 THEN ends_at WHEN id IN (SELECT id FROM tokens) THEN 0 ELSE $3 END
		FROM runs WHERE team = $1 AND $2 IN ('', person)
		ORDER BY started_at DESC, id DESC LIMIT 200`, team, person, micros{&now})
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
