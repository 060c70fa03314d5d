package store

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Each token names the one that made it, so tokens form trees. A token can stop working in two ways.
// Revoking deletes it with its whole tree. Retiring leaves its row behind as an expired token, so that
// what it made goes on working and is still reached when one of its ancestors is revoked.

// TokenIsLive reports whether a token has neither expired nor been ended.
func (s *Store) TokenIsLive(ctx context.Context, id string, now time.Time) (bool, error) {
	found, err := all(ctx, s, itself[string],
		`SELECT id FROM tokens WHERE id = $1 AND expires_at NOT BETWEEN 1 AND $2`, id, micros{&now})
	return len(found) > 0, err
}

// TokensOf lists a person's live tokens of every kind, in every team.
func (s *Store) TokensOf(ctx context.Context, person string, now time.Time) ([]api.Token, error) {
	return all(ctx, s, tokenFields, `SELECT `+tokenColumns+` FROM tokens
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
	err := s.Atomically(ctx, func(tx *Store) (err error) {
		live, err = all(ctx, tx, tokenFields, `SELECT `+tokenColumns+` FROM tokens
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
	return s.Atomically(ctx, func(tx *Store) error {
		if err := tx.deleteTokens(ctx, leaves, arg, now); err != nil {
			return err
		}
		// The earliest time there is has passed on every server's clock.
		return tx.exec(ctx, `UPDATE tokens SET expires_at = 1 WHERE `+which, arg)
	})
}

// deleteTokens deletes those that meet a condition on $1, and ends their runs. s is a transaction.
func (s *Store) deleteTokens(ctx context.Context, which, arg string, now time.Time) error {
	err := s.exec(ctx, `UPDATE runs SET ends_at = $2, tools = NULL, profile = NULL
		WHERE ends_at > $2 AND id IN (SELECT id FROM tokens WHERE `+which+`)`, arg, micros{&now})
	if err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM tokens WHERE `+which, arg)
}
