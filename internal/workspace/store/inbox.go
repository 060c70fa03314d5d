package store

import (
	"context"
	"errors"
)

// Load is a number of waiting calls, with the bytes of their inputs.
type Load struct {
	Calls int
	Bytes int64
}

func (l *Load) fields() []any { return []any{&l.Calls, &l.Bytes} }

const waitingLoad = `
	SELECT COUNT(*), CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM calls WHERE team = $1 AND state = 'waiting'`

// WaitingInTeam measures all the calls that wait in a team.
func (s *Store) WaitingInTeam(ctx context.Context, team string) (*Load, error) {
	return queryOne(ctx, s, (*Load).fields, waitingLoad, team)
}

// WaitingOfToken measures the waiting calls that are charged to a token.
func (s *Store) WaitingOfToken(ctx context.Context, team, token string) (*Load, error) {
	return queryOne(ctx, s, (*Load).fields, waitingLoad+` AND charged_to = $2`, team, token)
}

// WaitingOfRun measures those of a token's waiting calls that one run made or, for "", that no run did.
func (s *Store) WaitingOfRun(ctx context.Context, team, token, run string) (*Load, error) {
	return queryOne(ctx, s, (*Load).fields, waitingLoad+` AND charged_to = $2 AND run = $3`, team, token, run)
}

// ChargedToken returns the token that answers for a token's waiting calls. An agent can start runs and make
// tokens, so that is the earliest of its makers that cannot approve, or else the token itself.
func (s *Store) ChargedToken(ctx context.Context, token string) (string, error) {
	if token == "" {
		return "", nil
	}
	charged, err := queryOne(ctx, s, oneColumn[string], `
		WITH RECURSIVE makers (id, made_with, depth) AS (
			SELECT id, made_with, 0 FROM tokens WHERE id = $1
			UNION ALL SELECT t.id, t.made_with, m.depth + 1 FROM tokens t JOIN makers m ON t.id = m.made_with
			WHERE t.scopes NOT LIKE '%approve%')
		SELECT id FROM makers ORDER BY depth DESC LIMIT 1`, token)
	if errors.Is(err, ErrNotFound) { // It has just been revoked.
		return token, nil
	} else if err != nil {
		return "", err
	}
	return *charged, nil
}
