package store

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/api"
)

// name gives the workspace its identity, unless it has one.
func (s *Store) name(ctx context.Context) error {
	return s.exec(ctx, `INSERT INTO workspace (id) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM workspace)`, "ws"+strings.ToLower(rand.Text()[:14]))
}

// Workspace returns the workspace's identity.
func (s *Store) Workspace(ctx context.Context) (*api.Workspace, error) {
	return one(ctx, s, func(w *api.Workspace) []any { return []any{&w.ID} }, `SELECT id FROM workspace`)
}

// Teams lists the teams, by key.
func (s *Store) Teams(ctx context.Context) ([]api.Team, error) {
	found, err := all(ctx, s, func(t *api.Team) []any { return []any{&t.Key, &t.Name} }, `SELECT id, name FROM teams WHERE listed`)
	slices.SortFunc(found, func(a, b api.Team) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

// HasTeam reports whether there is a team with that key.
func (s *Store) HasTeam(ctx context.Context, key string) (bool, error) {
	found, err := all(ctx, s, itself[string], `SELECT id FROM teams WHERE id = $1 AND listed`, key)
	return len(found) > 0, err
}

// OwnersTeam returns where the owner of an embedded workspace acts: in the one team
// that has integrations, or else in the default one.
func (s *Store) OwnersTeam(ctx context.Context) (string, error) {
	found, err := all(ctx, s, itself[string], `SELECT DISTINCT team FROM integrations LIMIT 2`)
	if len(found) == 1 {
		return found[0], err
	}
	return api.DefaultTeam, err
}

// PutTeam stores a team.
func (s *Store) PutTeam(ctx context.Context, team api.Team) error {
	return s.exec(ctx, `INSERT INTO teams (id, name) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET name = excluded.name, listed = TRUE`,
		team.Key, prose{&team.Name})
}

// Holdings names a team's integrations, hooks, lines, people, profiles and secrets.
func (s *Store) Holdings(ctx context.Context, team string) ([]string, error) {
	return all(ctx, s, itself[string], `
		SELECT 'the integration ' || id FROM integrations WHERE team = $1
		UNION SELECT 'the hook ' || id FROM hooks WHERE team = $1
		UNION SELECT 'the line ' || id FROM lines WHERE team = $1
		UNION SELECT 'the person ' || name FROM people WHERE team = $1
		UNION SELECT 'the profile ' || id FROM profiles WHERE team = $1
		UNION SELECT 'the secret ' || name FROM secrets WHERE team = $1 ORDER BY 1`, team)
}

// RemoveTeam removes a team, and keeps its journal for a later one with the same key.
func (s *Store) RemoveTeam(ctx context.Context, key string) error {
	return s.Atomically(ctx, func(tx *Store) error {
		if err := tx.exec(ctx, `DELETE FROM tokens WHERE team = $1`, key); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM oauth_clients WHERE team = $1`, key); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE teams SET listed = FALSE WHERE id = $1`, key)
	})
}

// DropSecret removes a secret, even one that is in use, and reports whether it was there.
func (s *Store) DropSecret(ctx context.Context, team, name string) (bool, error) {
	return s.changeSecrets(ctx, team, `DELETE FROM secrets WHERE team = $1 AND name = $2`, team, name)
}
