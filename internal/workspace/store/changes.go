package store

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const changeColumns = `made_at, made_by, kind, subject, action, details`

func changeFields(c *api.Change) []any {
	return []any{micros{&c.At}, &c.By, &c.Kind, prose{&c.Key}, (*string)(&c.Action), inJSON(&c.Details)}
}

// AddChange gives a change the next ID. Transactions take turns, so IDs are in the order of commits.
func (s *Store) AddChange(ctx context.Context, team string, c *api.Change) error {
	return s.exec(ctx, `
		INSERT INTO changes (`+changeColumns+`, team, id) VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT COALESCE(MAX(id), 0) + 1 FROM changes))`,
		append(changeFields(c), team)...)
}

// Changes lists those before an ID, the newest first. They include changes to the secrets that every team shares.
func (s *Store) Changes(ctx context.Context, team string, before int64, limit int) ([]api.Change, error) {
	return all(ctx, s, func(c *api.Change) []any { return append(changeFields(c), &c.ID) },
		`SELECT `+changeColumns+`, id FROM changes WHERE team IN ($1, $2) AND id < $3 ORDER BY id DESC LIMIT $4`, team, api.AllTeams, before, limit)
}
