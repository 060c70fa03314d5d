package store

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Profile returns a team's profile by its key.
func (s *Store) Profile(ctx context.Context, team, key string) (*harness.Profile, error) {
	return queryOne(ctx, s, profileFields, `SELECT body FROM profiles WHERE team = $1 AND id = $2`, team, key)
}

func profileFields(p *harness.Profile) []any { return []any{inJSON(p)} }

// Profiles lists a team's profiles, by key.
func (s *Store) Profiles(ctx context.Context, team string) ([]harness.Profile, error) {
	found, err := queryAll(ctx, s, profileFields, `SELECT body FROM profiles WHERE team = $1`, team)
	slices.SortFunc(found, func(a, b harness.Profile) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

// PutProfile stores a profile, in place of any with its key.
func (s *Store) PutProfile(ctx context.Context, team string, p *harness.Profile) error {
	return s.Atomically(ctx, team, func(tx *Store) error {
		if err := tx.RemoveProfile(ctx, team, p.Key); err != nil {
			return err
		}
		err := tx.exec(ctx, `INSERT INTO profiles (team, id, body) VALUES ($1, $2, $3)`, team, p.Key, inJSON(p))
		if err != nil {
			return err
		}
		const addSecret = `INSERT INTO profile_secrets (team, profile, secret) VALUES ($1, $2, $3)`
		for _, secret := range p.Secrets() {
			if err := tx.exec(ctx, addSecret, team, p.Key, secret); err != nil {
				return err
			}
		}
		return nil
	})
}

// RemoveProfile removes a profile, if it is there.
func (s *Store) RemoveProfile(ctx context.Context, team, key string) error {
	return s.exec(ctx, `DELETE FROM profiles WHERE team = $1 AND id = $2`, team, key)
}

// ProfileStations lists the stations that name a profile, each as LINE/KEY.
func (s *Store) ProfileStations(ctx context.Context, team, key string) ([]string, error) {
	const query = `SELECT line || '/' || id FROM stations WHERE team = $1 AND profile = $2 ORDER BY 1`
	return s.queryStrings(ctx, query, team, key)
}

// StationProfile returns the key of the profile that a station names, which may be empty.
func (s *Store) StationProfile(ctx context.Context, team, line, station string) (*string, error) {
	const query = `SELECT profile FROM stations WHERE team = $1 AND line = $2 AND id = $3`
	return queryOne(ctx, s, oneColumn[string], query, team, line, station)
}

// SecretProfiles lists the keys of a team's profiles that reference a secret. For [api.AllTeams]
// it lists, as TEAM/KEY, those of each team that has no secret of its own by that name.
func (s *Store) SecretProfiles(ctx context.Context, team, name string) ([]string, error) {
	if team != api.AllTeams {
		const query = `SELECT profile FROM profile_secrets WHERE team = $1 AND secret = $2 ORDER BY 1`
		return s.queryStrings(ctx, query, team, name)
	}
	return s.queryStrings(ctx, `
		SELECT team || '/' || profile FROM profile_secrets
		WHERE secret = $1 AND team NOT IN (SELECT team FROM secrets WHERE name = $1) ORDER BY 1`, name)
}

// RunProfile returns the profile that a run started with. One that has none, or has ended, is not found.
func (s *Store) RunProfile(ctx context.Context, team, run string) (*harness.Profile, error) {
	const query = `SELECT profile FROM runs WHERE team = $1 AND id = $2 AND profile IS NOT NULL`
	return queryOne(ctx, s, profileFields, query, team, run)
}

// PutRunProfile gives a run the profile that it keeps until it ends.
func (s *Store) PutRunProfile(ctx context.Context, team, run string, p *harness.Profile) error {
	return s.exec(ctx, `UPDATE runs SET profile = $3 WHERE team = $1 AND id = $2`, team, run, inJSON(p))
}
