package store

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// secretsVersion is an expression for the version of the secrets that the team $1 can use: its own, and the shared.
const secretsVersion = `COALESCE((SELECT secrets_stamp FROM teams WHERE id = $1), '') || ' ' ||
	(SELECT secrets_stamp FROM teams WHERE id = '` + api.AllTeams + `')`

// SecretsVersion returns a text that is new whenever [Store.Secrets] would give anything new.
func (s *Store) SecretsVersion(ctx context.Context, team string) (*string, error) {
	return queryOne(ctx, s, oneColumn[string], `SELECT `+secretsVersion, team)
}

// changeSecrets runs a statement that writes a team's secrets. If that changes a row, it renews their version.
func (s *Store) changeSecrets(ctx context.Context, team, query string, args ...any) (changed bool, err error) {
	err = s.Atomically(ctx, func(tx *Store) error {
		changed, err = tx.changed(ctx, query, args...)
		if !changed {
			return err
		}
		return tx.exec(ctx, `UPDATE teams SET secrets_stamp = $2 WHERE id = $1`, team, rand.Text())
	})
	return changed && err == nil, err
}

// ToolsVersion returns a text that is new whenever a team's tools change, or an integration comes, goes or is renamed.
func (s *Store) ToolsVersion(ctx context.Context, team string) (string, error) {
	versions, err := s.queryStrings(ctx, `SELECT tools_stamp FROM teams WHERE id = $1`, team)
	return strings.Join(versions, ""), err
}

// renewToolsVersion changes [Store.ToolsVersion]. It belongs in the transaction that changes the tools.
func (s *Store) renewToolsVersion(ctx context.Context, team string) error {
	return s.exec(ctx, `UPDATE teams SET tools_stamp = $2 WHERE id = $1`, team, rand.Text())
}
