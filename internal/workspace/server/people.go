package server

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) people(ctx context.Context, r request) ([]api.Person, error) {
	return s.Store.People(ctx, r.Team)
}

// findPerson returns the one whom the path names: the caller, or someone in the team.
func findPerson(ctx context.Context, db *store.Store, r request) (*api.Person, error) {
	person, err := db.Person(ctx, r.PathValue("name"))
	if errors.Is(err, store.ErrNotFound) || err == nil && person.Team != r.Team && person.Name != r.Person {
		return nil, api.Errorf(api.NotFound, "the team %s has no person named %q", r.Team, r.PathValue("name"))
	}
	return person, err
}

// changeable refuses a change to the owner, or to a person who has more than the caller.
func changeable(r request, person *api.Person) error {
	if person.Name == api.Owner {
		return api.Errorf(api.Conflict, "the owner cannot be changed or removed")
	}
	return covers(r.Caller, person.Scopes)
}

func (s *server) putPerson(ctx context.Context, r request, person api.Person) (_ *api.Person, err error) {
	person.Name, person.Team = r.PathValue("name"), r.Team
	if valid, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_.@+-]{0,127}$`, person.Name); !valid {
		return nil, api.Errorf(api.BadRequest, "a person's name is a word or an email address, in lowercase, not %q", person.Name)
	}
	if person.Scopes, err = grantable(r.Caller, person.Scopes); err != nil {
		return nil, err
	}
	return &person, s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch old, err := tx.Person(ctx, person.Name); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case old.Team != r.Team || r.URL.Query().Has("new"):
			return api.Errorf(api.Exists, "the team %s has a person named %s already", old.Team, old.Name)
		default:
			if err := changeable(r, old); err != nil || slices.Equal(old.Scopes, person.Scopes) {
				return err
			}
		}
		if err := tx.PutPerson(ctx, &person); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Set, "person", person.Name, "scopes: "+api.JoinScopes(person.Scopes, ", "))
	})
}

func (s *server) removePerson(ctx context.Context, r request) (*api.RemovedPerson, error) {
	removed := &api.RemovedPerson{Removed: r.PathValue("name")}
	err := s.Store.Atomically(ctx, func(tx *store.Store) error {
		person, err := findPerson(ctx, tx, r)
		if err != nil {
			return err
		}
		if err := changeable(r, person); err != nil {
			return err
		}
		revoked, err := tx.RevokeTokensOf(ctx, person.Name, s.Now())
		if err != nil {
			return err
		}
		removed.SignedOut, err = s.recordSignedOut(ctx, tx, r, revoked, person.Name)
		if err != nil {
			return err
		}
		why := person.Name + " was removed while it waited"
		if err := s.gate.VoidCallsWithAccountOf(ctx, tx, person.Name, why); err != nil {
			return err
		}
		if _, err := tx.DropConnectionsOf(ctx, person.Name, s.Now()); err != nil {
			return err
		}
		if err := tx.RemovePerson(ctx, person.Name); err != nil {
			return err
		}
		return s.record(ctx, tx, api.Caller{Team: person.Team, Person: r.Person}, api.Removed, "person", person.Name, "")
	})
	if err != nil {
		return nil, err
	}
	removed.Unrevoked = s.gate.Accounts.RevokeDropped(ctx, store.Account{Holder: removed.Removed})
	return removed, nil
}

// madeBy starts the name of a link that was made for someone else.
const madeBy = "made by "

// link makes a code that is worth no more than the token that asked for it.
func (s *server) link(ctx context.Context, r request) (*api.Token, error) {
	switch {
	case !r.manages(r.PathValue("name")):
		return nil, api.Errorf(api.Forbidden, "a link for another person needs the scopes admin and configure")
	case r.PathValue("name") == api.Owner && r.Person != api.Owner: // what it gave would outlast that person's removal
		return nil, api.Errorf(api.Forbidden, "only the owner can make a link for the owner; the server's account can run spotlight serve link")
	case !r.ExpiresAt.IsZero():
		return nil, api.Errorf(api.Forbidden, "a token that expires cannot make a link, which could outlive it")
	}
	person, err := findPerson(ctx, s.Store, r)
	if err != nil {
		return nil, err
	}
	var name string
	if person.Name != r.Person {
		name = madeBy + r.Person
	}
	return s.mintFor(ctx, s.Store, r, api.Token{
		Kind:      api.LinkToken,
		Name:      name,
		Team:      r.Team,
		Person:    person.Name,
		Scopes:    shared(person.Scopes, r.Caller),
		ExpiresAt: s.Now().Add(linkLife),
	})
}
