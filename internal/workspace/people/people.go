package people

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// findPerson returns the person of that name, who must be the caller or someone in the team.
func findPerson(ctx context.Context, db *store.Store, by api.Caller, name string) (*api.Person, error) {
	person, err := db.Person(ctx, name)
	outsider := err == nil && person.Team != by.Team && person.Name != by.Person
	if errors.Is(err, store.ErrNotFound) || outsider {
		return nil, api.Errorf(api.NotFound, "the team %s has no person named %q", by.Team, name)
	}
	return person, err
}

// checkChangeable refuses a change to the owner, or to a person who has more than the caller.
func checkChangeable(by api.Caller, person *api.Person) error {
	if person.Name == api.Owner {
		return api.Errorf(api.Conflict, "the owner cannot be changed or removed")
	}
	return checkHasScopes(by, person.Scopes)
}

// SetPerson stores a person in the caller's team.
func (s *Service) SetPerson(
	ctx context.Context, by api.Caller, person api.Person, mustBeNew bool,
) (*api.Person, error) {
	person.Team = by.Team
	valid, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_.@+-]{0,127}$`, person.Name) // The pattern is well formed.
	if !valid {
		return nil, api.Errorf(api.BadRequest,
			"a person's name is a word or an email address, in lowercase, not %q", person.Name)
	}
	scopes, err := grantable(by, person.Scopes)
	if err != nil {
		return nil, err
	}
	person.Scopes = scopes
	err = s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if err := tx.Lock(ctx, by.Team); err != nil {
			return err
		}
		old, err := tx.Person(ctx, person.Name)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case old.Team != by.Team:
			return api.Errorf(api.Exists, "the team %s has a person named %s already, and a name serves in only one team",
				old.Team, old.Name)
		case mustBeNew:
			return api.Errorf(api.Exists, "the team %s has a person named %s already", old.Team, old.Name)
		default:
			if err := checkChangeable(by, old); err != nil {
				return err
			}
			if slices.Equal(old.Scopes, scopes) {
				return nil
			}
		}
		if err := tx.PutPerson(ctx, &person); err != nil {
			return err
		}
		return s.record(ctx, tx, by, api.Set, "person", person.Name, "scopes: "+api.JoinScopes(scopes, ", "))
	})
	return &person, err
}

// RemovePerson removes a person, with their tokens, their own accounts and the calls that wait to use those.
func (s *Service) RemovePerson(ctx context.Context, by api.Caller, name string) (*api.RemovedPerson, error) {
	removed := &api.RemovedPerson{Removed: name}
	err := s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if err := tx.LockTeamsOf(ctx, name); err != nil {
			return err
		}
		person, err := findPerson(ctx, tx, by, name)
		if err != nil {
			return err
		}
		if err := checkChangeable(by, person); err != nil {
			return err
		}
		revoked, err := tx.RevokeTokensOf(ctx, person.Name, s.Now())
		if err != nil {
			return err
		}
		removed.SignedOut, err = s.recordSignedOut(ctx, tx, by, revoked, person.Name)
		if err != nil {
			return err
		}
		why := person.Name + " was removed while it waited"
		if err := s.Gate.VoidCallsWithAccountOf(ctx, tx, person.Name, why); err != nil {
			return err
		}
		if _, err := tx.DropConnectionsOf(ctx, person.Name, s.Now()); err != nil {
			return err
		}
		if err := tx.RemovePerson(ctx, person.Name); err != nil {
			return err
		}
		inTheirTeam := api.Caller{Team: person.Team, Person: by.Person}
		return s.record(ctx, tx, inTheirTeam, api.Removed, "person", person.Name, "")
	})
	if err != nil {
		return nil, err
	}
	removed.Unrevoked = s.Accounts.RevokeDropped(ctx, store.Account{Holder: removed.Removed})
	return removed, nil
}

// madeBy starts the name of a link that was made for someone else.
const madeBy = "made by "

// CreateLink makes the code of a sign-in link, which is worth no more than the token that asked for it.
func (s *Service) CreateLink(ctx context.Context, by api.Caller, name string) (*api.Token, error) {
	switch {
	case !manages(by, name):
		return nil, api.Errorf(api.Forbidden, "a link for another person needs the scopes admin and configure")
	case name == api.Owner && by.Person != api.Owner:
		// The token that such a link gave would outlast its maker's removal.
		return nil, api.Errorf(api.Forbidden,
			"only the owner can make a link for the owner; the server's account can run spotlight serve link")
	case !by.ExpiresAt.IsZero():
		return nil, api.Errorf(api.Forbidden, "a token that expires cannot make a link, which could outlive it")
	}
	person, err := findPerson(ctx, s.Store, by, name)
	if err != nil {
		return nil, err
	}
	link := api.Token{
		Kind:      api.LinkToken,
		Team:      by.Team,
		Person:    person.Name,
		Scopes:    scopesHeldBy(by, person.Scopes),
		ExpiresAt: s.Now().Add(linkLife),
	}
	if person.Name != by.Person {
		link.Name = madeBy + by.Person
	}
	return s.MintFor(ctx, s.Store, by, link)
}
