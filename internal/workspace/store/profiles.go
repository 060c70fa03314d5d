package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Profile returns one, with its key.
func (s *Store) Profile(ctx context.Context, team, key string) (*harness.Profile, error) {
	return one(ctx, s, profileFields, `SELECT body FROM profiles WHERE team = $1 AND id = $2`, team, key)
}

func profileFields(p *harness.Profile) []any { return []any{inJSON(p)} }

// Profiles lists a team's profiles, by key.
func (s *Store) Profiles(ctx context.Context, team string) ([]harness.Profile, error) {
	found, err := all(ctx, s, profileFields, `SELECT body FROM profiles WHERE team = $1`, team)
	slices.SortFunc(found, func(a, b harness.Profile) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

// PutProfile stores a profile, in place of any with its key.
func (s *Store) PutProfile(ctx context.Context, team string, p *harness.Profile) error {
	return s.Atomically(ctx, func(tx *Store) error {
		err := tx.RemoveProfile(ctx, team, p.Key)
		if err == nil {
			err = tx.exec(ctx, `INSERT INTO profiles (team, id, body) VALUES ($1, $2, $3)`, team, p.Key, inJSON(p))
		}
		for _, secret := range p.Secrets() {
			if err == nil {
				err = tx.exec(ctx, `INSERT INTO profile_secrets (team, profile, secret) VALUES ($1, $2, $3)`, team, p.Key, secret)
			}
		}
		return err
	})
}

// RemoveProfile removes one, if it is there.
func (s *Store) RemoveProfile(ctx context.Context, team, key string) error {
	return s.exec(ctx, `DELETE FROM profiles WHERE team = $1 AND id = $2`, team, key)
}

// ProfileStations lists the stations that name a profile, each as LINE/KEY.
func (s *Store) ProfileStations(ctx context.Context, team, key string) ([]string, error) {
	return all(ctx, s, itself[string], `SELECT line || '/' || id FROM stations WHERE team = $1 AND profile = $2 ORDER BY 1`, team, key)
}

// StationProfile returns the key of the profile that a station names, which may be empty.
func (s *Store) StationProfile(ctx context.Context, team, line, station string) (*string, error) {
	return one(ctx, s, itself[string], `SELECT profile FROM stations WHERE team = $1 AND line = $2 AND id = $3`, team, line, station)
}

// SecretProfiles lists the keys of a team's profiles that reference a secret. For [api.AllTeams]
// it lists, as TEAM/KEY, those of each team that has no secret of its own by that name.
func (s *Store) SecretProfiles(ctx context.Context, team, name string) ([]string, error) {
	if team != api.AllTeams {
		return all(ctx, s, itself[string], `SELECT profile FROM profile_secrets WHERE team = $1 AND secret = $2 ORDER BY 1`, team, name)
	}
	return all(ctx, s, itself[string], `
		SELECT team || '/' || profile FROM profile_secrets
		WHERE secret = $1 AND team NOT IN (SELECT team FROM secrets WHERE name = $1) ORDER BY 1`, name)
}

// RunProfile returns the profile that a run started with. One that has none, or has ended, is not found.
func (s *Store) RunProfile(ctx context.Context, team, run string) (*harness.Profile, error) {
	return one(ctx, s, profileFields, `SELECT profile FROM runs WHERE team = $1 AND id = $2 AND profile IS NOT NULL`, team, run)
}

// PutRunProfile gives a run the profile that it keeps until it ends.
func (s *Store) PutRunProfile(ctx context.Context, team, run string, p *harness.Profile) error {
	return s.exec(ctx, `UPDATE runs SET profile = $3 WHERE team = $1 AND id = $2`, team, run, inJSON(p))
}

// RenewAsk extends the lease of a harness's request that still waits.
func (s *Store) RenewAsk(ctx context.Context, c *Call, until time.Time) error {
	return s.exec(ctx, `UPDATE calls SET lease_until = $1 WHERE `+ofTeam+` = $2 AND id = $3 AND state || '' = 'waiting'`, micros{&until}, c.Team, c.ID)
}

// Abandoned lists the harnesses' requests that wait though their lease or their run has ended.
func (s *Store) Abandoned(ctx context.Context, team string, now time.Time) ([]Call, error) {
	return s.calls(ctx, `team = $1 AND state = 'waiting' AND lease_until > 0
		AND (lease_until < $2 OR NOT EXISTS (SELECT 1 FROM tokens WHERE tokens.id = calls.run))`, team, micros{&now})
}
