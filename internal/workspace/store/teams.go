package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Workspace returns the workspace's identity.
func (s *Store) Workspace(ctx context.Context) (*api.Workspace, error) {
	return queryOne(ctx, s, func(w *api.Workspace) []any { return []any{&w.ID} }, `SELECT id FROM workspace`)
}

// Teams lists the teams, by key.
func (s *Store) Teams(ctx context.Context) ([]api.Team, error) {
	fields := func(t *api.Team) []any { return []any{&t.Key, &t.Name} }
	found, err := queryAll(ctx, s, fields, `SELECT id, name FROM teams WHERE listed`)
	slices.SortFunc(found, func(a, b api.Team) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

// HasTeam reports whether there is a team with that key.
func (s *Store) HasTeam(ctx context.Context, key string) (bool, error) {
	return s.exists(ctx, `SELECT id FROM teams WHERE id = $1 AND listed`, key)
}

// OwnersTeam returns where the owner of an embedded workspace acts: in the one team
// that has integrations, or else in the default one.
func (s *Store) OwnersTeam(ctx context.Context) (string, error) {
	found, err := s.queryStrings(ctx, `SELECT DISTINCT team FROM integrations LIMIT 2`)
	if len(found) == 1 {
		return found[0], err
	}
	return api.DefaultTeam, err
}

// PutTeam stores a team.
func (s *Store) PutTeam(ctx context.Context, team api.Team) error {
	return s.exec(ctx, `
		INSERT INTO teams (id, name) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, listed = TRUE`, team.Key, team.Name)
}

// Holdings names a team's integrations, hooks, lines, people, profiles and secrets.
func (s *Store) Holdings(ctx context.Context, team string) ([]string, error) {
	return s.queryStrings(ctx, `
		SELECT 'the integration ' || id FROM integrations WHERE team = $1
		UNION SELECT 'the hook ' || id FROM hooks WHERE team = $1
		UNION SELECT 'the line ' || id FROM lines WHERE team = $1
		UNION SELECT 'the person ' || name FROM people WHERE team = $1
		UNION SELECT 'the profile ' || id FROM profiles WHERE team = $1
		UNION SELECT 'the secret ' || name FROM secrets WHERE team = $1 ORDER BY 1`, team)
}

// RemoveTeam removes a team, and ends the tokens that act in it. Its records stay.
func (s *Store) RemoveTeam(ctx context.Context, key string, now time.Time) error {
	return s.Atomically(ctx, api.AllTeams, func(tx *Store) error {
		if err := tx.retire(ctx, `team = $1`, key, now); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM oauth_clients WHERE team = $1`, key); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE teams SET listed = FALSE WHERE id = $1`, key)
	})
}

// HasRemovedTeam reports whether a key, or the ID of an archive, names the records of a team that was removed.
func (s *Store) HasRemovedTeam(ctx context.Context, id string) (bool, error) {
	return s.exists(ctx, `SELECT id FROM teams WHERE id = $1 AND id <> $2 AND NOT listed`, id, api.AllTeams)
}

// ArchiveTeam moves all that is left of a removed team to an ID that no team can have, so that its key
// can be used again. It returns that ID, or "" if no removed team has the key.
func (s *Store) ArchiveTeam(ctx context.Context, key string) (string, error) {
	var archive string
	err := s.Atomically(ctx, api.AllTeams, func(tx *Store) error {
		removed, err := tx.HasRemovedTeam(ctx, key)
		if !removed {
			return err
		}
		archive, err = tx.addArchive(ctx, key)
		if err != nil {
			return err
		}
		// These are the tables whose rows outlast a team. The rest must be empty before it can be removed.
		for _, table := range []string{"calls", "changes", "runs", "rules", "tokens", "revocations"} {
			if err := tx.exec(ctx, `UPDATE `+table+` SET team = $2 WHERE team = $1`, key, archive); err != nil {
				return err
			}
		}
		return nil
	})
	return archive, err
}

// addArchive copies a team's own row to the first archive ID that is free, and returns that ID.
func (s *Store) addArchive(ctx context.Context, key string) (string, error) {
	for number := 1; ; number++ {
		archive := api.ArchiveID(key, number)
		added, err := s.changed(ctx, `INSERT INTO teams (id, name, listed)
			SELECT $2, name, FALSE FROM teams WHERE id = $1 ON CONFLICT (id) DO NOTHING`, key, archive)
		if added || err != nil {
			return archive, err
		}
	}
}
