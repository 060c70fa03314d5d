package store

import (
	"context"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
)

// Each token names the one that made it, so tokens form trees. A token can stop working in two ways.
// Revoking deletes it with its whole tree. Retiring leaves its row behind as an expired token, so that
// what it made goes on working and is still reached when one of its ancestors is revoked.

// TokenIsLive reports whether a token has neither expired nor been ended. In a transaction,
// the token then cannot be ended until that commits.
func (s *Store) TokenIsLive(ctx context.Context, id string, now time.Time) (bool, error) {
	const query = `SELECT id FROM tokens WHERE id = $1 AND expires_at NOT BETWEEN 1 AND $2`
	return s.exists(ctx, query+s.onPostgres(`FOR SHARE`), id, micros{&now})
}

const tokenColumns = `id, kind, team, person, scopes, made_with, created_at, expires_at, name`

func tokenFields(t *api.Token) []any {
	return []any{
		&t.ID, (*string)(&t.Kind), &t.Team, &t.Person, scopeWords{&t.Scopes},
		&t.MadeWith, micros{&t.CreatedAt}, micros{&t.ExpiresAt}, validText{&t.Name},
	}
}

// keepExpiredTokens is how long an expired token's row stays, since a runner that was asleep may yet renew it.
const keepExpiredTokens = 7 * 24 * time.Hour

// AddToken stores a token under its hash, and clears away those that expired long ago.
// One that has descendants is kept, since they are found through it.
func (s *Store) AddToken(ctx context.Context, t *api.Token, hash string) error {
	return s.Atomically(ctx, noTeam, func(tx *Store) error {
		stale := t.CreatedAt.Add(-keepExpiredTokens)
		err := tx.exec(ctx, `DELETE FROM tokens WHERE id IN (
			SELECT id FROM tokens old WHERE expires_at BETWEEN 1 AND $1
			AND NOT EXISTS (SELECT 1 FROM tokens child WHERE child.made_with = old.id)`+
			tx.onPostgres(`FOR UPDATE SKIP LOCKED`)+`)`, micros{&stale})
		if err != nil {
			return err
		}
		return tx.exec(ctx, `
			INSERT INTO tokens (`+tokenColumns+`, hash) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			append(tokenFields(t), hash)...)
	})
}

// Tokens lists a team's tokens that have not expired, the oldest first, without those of runs.
func (s *Store) Tokens(ctx context.Context, team string, now time.Time) ([]api.Token, error) {
	return queryAll(ctx, s, tokenFields, `SELECT `+tokenColumns+` FROM tokens
		WHERE team = $1 AND kind <> 'run' AND expires_at NOT BETWEEN 1 AND $2
		ORDER BY created_at, id`, team, micros{&now})
}

// Bearer is a token with all that is needed to judge a request that shows it.
type Bearer struct {
	api.Token
	Holder api.Person
	// Station and Tools are set for a run's token. Tools is a JSON list of the tools that the run has now.
	Station string
	Tools   []byte
	// TeamVersion is that of the token's team. See [Store.ToolStateAt].
	TeamVersion string
}

func (b Bearer) weight() int { return len(b.Tools) / memo.BytesPerWeight }

func (b *Bearer) fields() []any {
	return append(tokenFields(&b.Token), &b.Holder.Team, scopeWords{&b.Holder.Scopes},
		&b.Station, &b.Tools, &b.TeamVersion)
}

// Bearer returns the token with that hash, unless it has expired.
func (s *Store) Bearer(ctx context.Context, hash string, now time.Time) (*Bearer, error) {
	b, err := lookUp(ctx, s, "token "+hash, func(ctx context.Context) (*Bearer, error) { return s.bearer(ctx, hash) })
	if err == nil && !b.ExpiresAt.IsZero() && !b.ExpiresAt.After(now) {
		return nil, ErrNotFound
	}
	return b, err
}

func (s *Store) bearer(ctx context.Context, hash string) (*Bearer, error) {
	return queryOne(ctx, s, (*Bearer).fields, `
		SELECT t.id, t.kind, t.team, t.person, t.scopes, t.made_with, t.created_at, t.expires_at, t.name,
			p.team, p.scopes, COALESCE(r.station, ''), COALESCE(s.tools, r.tools), `+teamVersion+`
		FROM tokens t JOIN people p ON p.name = t.person JOIN teams m ON m.id = t.team
		LEFT JOIN runs r ON r.id = t.id
		LEFT JOIN stations s ON s.team = r.team AND s.line = r.line AND s.id = r.station
		WHERE t.hash = $1`, hash)
}

// TokensOf lists a person's live tokens of every kind, in every team.
func (s *Store) TokensOf(ctx context.Context, person string, now time.Time) ([]api.Token, error) {
	return queryAll(ctx, s, tokenFields, `SELECT `+tokenColumns+` FROM tokens
		WHERE person = $1 AND expires_at NOT BETWEEN 1 AND $2`, person, micros{&now})
}

// RevokeToken removes a token and all that it made, at every depth. It returns those that were live.
func (s *Store) RevokeToken(ctx context.Context, id string, now time.Time) ([]api.Token, error) {
	return s.revokeTrees(ctx, `id = $1`, id, now)
}

// RevokeTokensOf is [Store.RevokeToken] for each of a person's tokens.
func (s *Store) RevokeTokensOf(ctx context.Context, person string, now time.Time) ([]api.Token, error) {
	return s.revokeTrees(ctx, `person = $1`, person, now)
}

// RetireTokensOf ends a person's tokens, with the runs that they started and the links that they made.
// Other people who have already signed in with such a link stay signed in.
func (s *Store) RetireTokensOf(ctx context.Context, person string, now time.Time) error {
	return s.retire(ctx, `person = $1`, person, now)
}

// revokeTrees removes the tokens that meet a condition on $1, and their descendants.
func (s *Store) revokeTrees(ctx context.Context, roots, arg string, now time.Time) ([]api.Token, error) {
	inTree := `id IN (
		WITH RECURSIVE tree (id) AS (
			SELECT id FROM tokens WHERE ` + roots + `
			UNION SELECT child.id FROM tokens child JOIN tree ON child.made_with = tree.id
		) SELECT id FROM tree)`
	var live []api.Token
	err := s.Atomically(ctx, noTeam, func(tx *Store) (err error) {
		if err := tx.lockTokens(ctx, inTree, arg); err != nil {
			return err
		}
		live, err = queryAll(ctx, tx, tokenFields, `SELECT `+tokenColumns+` FROM tokens
			WHERE `+inTree+` AND expires_at NOT BETWEEN 1 AND $2 ORDER BY created_at, id`, arg, micros{&now})
		if err != nil {
			return err
		}
		return tx.deleteTokens(ctx, inTree, arg, now)
	})
	return live, err
}

// retire ends the tokens that meet a condition on $1.
func (s *Store) retire(ctx context.Context, which, arg string, now time.Time) error {
	// Runs and links have no descendants, and an expired run could be renewed, so both are deleted.
	leaves := `kind IN ('run', 'link') AND (` + which + ` OR made_with IN (SELECT id FROM tokens WHERE ` + which + `))`
	return s.Atomically(ctx, noTeam, func(tx *Store) error {
		if err := tx.lockTokens(ctx, `(`+which+` OR `+leaves+`)`, arg); err != nil {
			return err
		}
		if err := tx.deleteTokens(ctx, leaves, arg, now); err != nil {
			return err
		}
		// The earliest time there is has passed on every server's clock.
		return tx.exec(ctx, `UPDATE tokens SET expires_at = 1 WHERE `+which, arg)
	})
}

// lockTokens keeps the tokens that meet a condition on $1 from making others, in any team. One that was being
// made meanwhile may meet the condition too, so it looks again until it finds no more. s is a transaction.
func (s *Store) lockTokens(ctx context.Context, which, arg string) error {
	if !s.postgres {
		return nil
	}
	for locked := []string(nil); ; {
		ids, err := s.queryStrings(ctx, `SELECT id FROM tokens WHERE `+which+` ORDER BY id FOR UPDATE`, arg)
		if err != nil || slices.Equal(ids, locked) {
			return err
		}
		locked = ids
	}
}

// deleteTokens deletes the tokens that meet a condition on $1, and ends their runs. s is a transaction.
func (s *Store) deleteTokens(ctx context.Context, which, arg string, now time.Time) error {
	err := s.exec(ctx, `UPDATE runs SET ends_at = $2, tools = NULL, profile = NULL
		WHERE ends_at > $2 AND id IN (SELECT id FROM tokens WHERE `+which+`)`, arg, micros{&now})
	if err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM tokens WHERE `+which, arg)
}
