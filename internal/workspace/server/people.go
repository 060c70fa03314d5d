package server

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) listPeople(ctx context.Context, r request) ([]api.Person, error) {
	return s.Store.People(ctx, r.Team)
}

// findPerson returns the person whom the path names, who must be the caller or someone in the team.
func findPerson(ctx context.Context, db *store.Store, r request) (*api.Person, error) {
	name := r.PathValue("name")
	person, err := db.Person(ctx, name)
	outsider := err == nil && person.Team != r.Team && person.Name != r.Person
	if errors.Is(err, store.ErrNotFound) || outsider {
		return nil, api.Errorf(api.NotFound, "the team %s has no person named %q", r.Team, name)
	}
	return person, err
}

// checkChangeable refuses a change to the owner, or to a person who has more than the caller.
func checkChangeable(r request, person *api.Person) error {
	if person.Name == api.Owner {
		return api.Errorf(api.Conflict, "the owner cannot be changed or removed")
	}
	return checkHasScopes(r.Caller, person.Scopes)
}

func (s *server) setPerson(ctx context.Context, r request, person api.Person) (*api.Person, error) {
	person.Name = r.PathValue("name")
	person.Team = r.Team
	valid, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_.@+-]{0,127}$`, person.Name) // The pattern is well formed.
	if !valid {
		return nil, api.Errorf(api.BadRequest,
			"a person's name is a word or an email address, in lowercase, not %q", person.Name)
	}
	scopes, err := grantable(r.Caller, person.Scopes)
	if err != nil {
		return nil, err
	}
	person.Scopes = scopes
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		old, err := tx.Person(ctx, person.Name)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case old.Team != r.Team || r.mustBeNew():
			return api.Errorf(api.Exists, "the team %s has a person named %s already", old.Team, old.Name)
		default:
			if err := checkChangeable(r, old); err != nil {
				return err
			}
			if slices.Equal(old.Scopes, scopes) {
				return nil
			}
		}
		if err := tx.PutPerson(ctx, &person); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Set, "person", person.Name, "scopes: "+api.JoinScopes(scopes, ", "))
	})
	return &person, err
}

func (s *server) removePerson(ctx context.Context, r request) (*api.RemovedPerson, error) {
	removed := &api.RemovedPerson{Removed: r.PathValue("name")}
	err := s.Store.Atomically(ctx, func(tx *store.Store) error {
		person, err := findPerson(ctx, tx, r)
		if err != nil {
			return err
		}
		if err := checkChangeable(r, person); err != nil {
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
	removed.Unrevoked = s.accounts.RevokeDropped(ctx, store.Account{Holder: removed.Removed})
	return removed, nil
}

// madeBy starts the name of a link that was made for someone else.
const madeBy = "made by "

// createLink makes the code of a sign-in link, which is worth no more than the token that asked for it.
func (s *server) createLink(ctx context.Context, r request) (*api.Token, error) {
	name := r.PathValue("name")
	switch {
	case !r.manages(name):
		return nil, api.Errorf(api.Forbidden, "a link for another person needs the scopes admin and configure")
	case name == api.Owner && r.Person != api.Owner:
		// The token that such a link gave would outlast its maker's removal.
		return nil, api.Errorf(api.Forbidden,
			"only the owner can make a link for the owner; the server's account can run spotlight serve link")
	case !r.ExpiresAt.IsZero():
		return nil, api.Errorf(api.Forbidden, "a token that expires cannot make a link, which could outlive it")
	}
	person, err := findPerson(ctx, s.Store, r)
	if err != nil {
		return nil, err
	}
	link := api.Token{
		Kind:      api.LinkToken,
		Team:      r.Team,
		Person:    person.Name,
		Scopes:    scopesHeldBy(r.Caller, person.Scopes),
		ExpiresAt: s.Now().Add(linkLife),
	}
	if person.Name != r.Person {
		link.Name = madeBy + r.Person
	}
	return s.mintFor(ctx, s.Store, r, link)
}
