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

// AddChange stores a change under the next ID. Transactions take turns, so IDs are in the order of commits.
func (s *Store) AddChange(ctx context.Context, team string, c *api.Change) error {
	return s.exec(ctx, `
		INSERT INTO changes (`+changeColumns+`, team, id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT COALESCE(MAX(id), 0) + 1 FROM changes))`,
		append(changeFields(c), team)...)
}

// Changes lists a team's changes before an ID, the newest first. They include those to the secrets that all share.
func (s *Store) Changes(ctx context.Context, team string, before int64, limit int) ([]api.Change, error) {
	fields := func(c *api.Change) []any { return append(changeFields(c), &c.ID) }
	return queryAll(ctx, s, fields, `
		SELECT `+changeColumns+`, id FROM changes WHERE team IN ($1, $2) AND id < $3 ORDER BY id DESC LIMIT $4`,
		team, api.AllTeams, before, limit)
}
