package store

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func personFields(p *api.Person) []any { return []any{&p.Name, &p.Team, scopeWords{&p.Scopes}} }

// People lists a team's people, by name.
func (s *Store) People(ctx context.Context, team string) ([]api.Person, error) {
	found, err := queryAll(ctx, s, personFields, `SELECT name, team, scopes FROM people WHERE team = $1`, team)
	slices.SortFunc(found, func(a, b api.Person) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

// Person returns the person of that name, in whichever team.
func (s *Store) Person(ctx context.Context, name string) (*api.Person, error) {
	return queryOne(ctx, s, personFields, `SELECT name, team, scopes FROM people WHERE name = $1`, name)
}

// PutPerson stores a person. One who exists stays in their team.
func (s *Store) PutPerson(ctx context.Context, p *api.Person) error {
	return s.exec(ctx, `
		INSERT INTO people (name, team, scopes) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET scopes = excluded.scopes`, personFields(p)...)
}

// RemovePerson removes a person. Their tokens must have been revoked, and their connections dropped.
func (s *Store) RemovePerson(ctx context.Context, name string) error {
	return s.exec(ctx, `DELETE FROM people WHERE name = $1`, name)
}

// LockTeamsOf is [Store.Lock] for a person's own team, and each in which they have connected an account or a call
// waits for one. A transaction that ends their tokens, drops those accounts and voids those calls does this first,
// since the teams' own transactions lock tokens last.
func (s *Store) LockTeamsOf(ctx context.Context, person string) error {
	return s.lockEach(ctx, `
		SELECT team FROM people WHERE name = $1
		UNION SELECT team FROM connections WHERE person = $1
		UNION SELECT team FROM calls WHERE state = 'waiting' AND connection = $1 AND connection <> ''`, person)
}

// Welcome reports true once in the life of a database.
func (s *Store) Welcome(ctx context.Context) (bool, error) {
	return s.changed(ctx, `UPDATE workspace SET welcomed = TRUE WHERE NOT welcomed`)
}
