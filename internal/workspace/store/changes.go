package store

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const changeColumns = `made_at, made_by, kind, subject, action, details`

func changeFields(c *api.Change) []any {
	return []any{micros{&c.At}, &c.By, &c.Kind, validText{&c.Key}, (*string)(&c.Action), inJSON(&c.Details)}
}

// RecordChange notes a change that a caller makes now to its team. It belongs in the transaction that makes
// the change. Anyone in the team can read it, so it must hold no secret.
func (s *Store) RecordChange(ctx context.Context, by api.Caller, now time.Time, c api.Change) error {
	c.By = by.Person
	c.At = now.UTC().Truncate(time.Second)
	return s.AddChange(ctx, by.Team, &c)
}

// AddChange stores a change under an ID above all that have been committed. It passes over an ID that another
// team's transaction has taken, since to insert that one would wait for the transaction to end.
func (s *Store) AddChange(ctx context.Context, team string, c *api.Change) error {
	untaken := s.onPostgres(`AND pg_try_advisory_xact_lock(hashtextextended(current_schema() || ' change ' || id, 0))`)
	for ahead := 1; ; ahead++ {
		added, err := s.changed(ctx, `
			INSERT INTO changes (`+changeColumns+`, team, id)
			SELECT $1, $2, $3, $4, $5, $6, $7, id FROM (SELECT COALESCE(MAX(id), 0) + $8 AS id FROM changes) candidate
			WHERE TRUE`+untaken+` ON CONFLICT (id) DO NOTHING`, append(changeFields(c), team, ahead)...)
		if added || err != nil {
			return err
		}
	}
}

// Changes lists a team's changes before an ID, the newest first. They include those to the secrets that all share.
func (s *Store) Changes(ctx context.Context, team string, before int64, limit int) ([]api.Change, error) {
	fields := func(c *api.Change) []any { return append(changeFields(c), &c.ID) }
	return queryAll(ctx, s, fields, `
		SELECT `+changeColumns+`, id FROM changes WHERE team IN ($1, $2) AND id < $3 ORDER BY id DESC LIMIT $4`,
		team, api.AllTeams, before, limit)
}
