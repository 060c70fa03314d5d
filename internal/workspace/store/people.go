package store

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// spaced keeps scopes as words.
type spaced struct{ scopes *[]api.Scope }

func (c spaced) Value() (driver.Value, error) {
	var text string
	for _, scope := range *c.scopes {
		text += " " + string(scope)
	}
	return strings.TrimSpace(text), nil
}

func (c spaced) Scan(src any) error {
	text, _ := src.(string)
	for word := range strings.FieldsSeq(text) {
		*c.scopes = append(*c.scopes, api.Scope(word))
	}
	return nil
}

func personFields(p *api.Person) []any { return []any{&p.Name, &p.Team, spaced{&p.Scopes}} }

// People lists a team's people, by name.
func (s *Store) People(ctx context.Context, team string) ([]api.Person, error) {
	found, err := all(ctx, s, personFields, `SELECT name, team, scopes FROM people WHERE team = $1`, team)
	slices.SortFunc(found, func(a, b api.Person) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

// Person returns the one of that name, in whichever team.
func (s *Store) Person(ctx context.Context, name string) (*api.Person, error) {
	return one(ctx, s, personFields, `SELECT name, team, scopes FROM people WHERE name = $1`, name)
}

// PutPerson stores a person. One who exists stays in their team.
func (s *Store) PutPerson(ctx context.Context, p *api.Person) error {
	return s.exec(ctx, `INSERT INTO people (name, team, scopes) VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET scopes = excluded.scopes`, personFields(p)...)
}

// RemovePerson removes one. Their tokens must have been revoked, and their connections dropped.
func (s *Store) RemovePerson(ctx context.Context, name string) error {
	return s.exec(ctx, `DELETE FROM people WHERE name = $1`, name)
}

// Welcome reports true once in the life of a database.
func (s *Store) Welcome(ctx context.Context) (bool, error) {
	return s.changed(ctx, `UPDATE workspace SET welcomed = TRUE WHERE NOT welcomed`)
}

const tokenColumns = `id, kind, team, person, scopes, made_with, created_at, expires_at, name`

func tokenFields(t *api.Token) []any {
	return []any{&t.ID, (*string)(&t.Kind), &t.Team, &t.Person, spaced{&t.Scopes}, &t.MadeWith, micros{&t.CreatedAt}, micros{&t.ExpiresAt}, prose{&t.Name}}
}

// AddToken stores a token under its hash, and clears away those that expired long ago.
// One that has descendants is kept, since they are found through it.
func (s *Store) AddToken(ctx context.Context, t *api.Token, hash string) error {
	return s.Atomically(ctx, func(tx *Store) error {
		stale := t.CreatedAt.Add(-7 * 24 * time.Hour) // a runner that was asleep may yet renew its lease
		err := tx.exec(ctx, `DELETE FROM tokens WHERE expires_at BETWEEN 1 AND $1
			AND NOT EXISTS (SELECT 1 FROM tokens child WHERE child.made_with = tokens.id)`, micros{&stale})
		if err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO tokens (`+tokenColumns+`, hash) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, append(tokenFields(t), hash)...)
	})
}

// Tokens lists a team's tokens that have not expired, the oldest first, without those of runs.
func (s *Store) Tokens(ctx context.Context, team string, now time.Time) ([]api.Token, error) {
	return all(ctx, s, tokenFields, `SELECT `+tokenColumns+` FROM tokens
		WHERE team = $1 AND kind <> 'run' AND expires_at NOT BETWEEN 1 AND $2 ORDER BY created_at, id`, team, micros{&now})
}

// Bearer is a token with all that is needed to judge a request that shows it.
type Bearer struct {
	api.Token
	Holder api.Person
	// Station and Tools are a run's. Tools is a JSON list, and a station's are those that it has now.
	Station string
	Tools   []byte
}

// Bearer returns the token with that hash, unless it has expired.
func (s *Store) Bearer(ctx context.Context, hash string, now time.Time) (*Bearer, error) {
	if s.postgres { // each request starts here, so none hangs on a database that has gone silent
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, longestSilence, errAway)
		defer cancel()
	}
	b, err := one(ctx, s, func(b *Bearer) []any {
		return append(tokenFields(&b.Token), &b.Holder.Team, spaced{&b.Holder.Scopes}, &b.Station, &b.Tools)
	}, `
		SELECT t.id, t.kind, t.team, t.person, t.scopes, t.made_with, t.created_at, t.expires_at, t.name,
			p.team, p.scopes, COALESCE(r.station, ''), COALESCE(s.tools, r.tools)
		FROM tokens t JOIN people p ON p.name = t.person
		LEFT JOIN runs r ON r.id = t.id
		LEFT JOIN stations s ON s.team = r.team AND s.line = r.line AND s.id = r.station
		WHERE t.hash = $1 AND t.expires_at NOT BETWEEN 1 AND $2`, hash, micros{&now})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return b, err
}
