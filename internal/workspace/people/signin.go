package people

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// repeatWindow is how long the same attempt at signing in gets the same token.
const repeatWindow = time.Minute

// SignIn trades a link for a token.
//
// A second click on a button makes a browser drop the answer to the first, which has spent the link. So the token of
// an attempt is derived from that attempt, and any server can give it again without anyone having stored its value.
func (s *Service) SignIn(ctx context.Context, asked api.SignIn) (*api.SignedIn, error) {
	kind := api.SessionToken
	if asked.API {
		kind = api.APIToken
	}
	if asked.Attempt == "" {
		return s.spendLink(ctx, asked.Code, api.Token{Kind: kind})
	}
	keyed, err := s.Gate.Vault.Fingerprint(fmt.Sprintf("sign-in %q %q", asked.Code, asked.Attempt))
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(keyed))
	value := api.TokenValue(kind, sum[:])
	signedIn, refusal := s.spendLink(ctx, asked.Code, api.Token{Kind: kind, Value: value})
	if api.CodeOf(refusal) != api.Unauthorized {
		return signedIn, refusal
	}
	given, err := findBearer(ctx, s.Store, value, s.Now())
	if err != nil || s.Now().Sub(given.CreatedAt) > repeatWindow {
		return nil, refusal
	}
	given.Value = value
	return &api.SignedIn{Token: given.Token}, nil
}

// spendLink trades a link for the next token. Whoever makes a link for someone else may be the one who uses it, so
// such a link first takes the person's identity from all who hold it. That way an administrator cannot
// act as a person without signing them out, and loses the identity when the person next signs in.
func (s *Service) spendLink(ctx context.Context, code string, next api.Token) (*api.SignedIn, error) {
	invalid := api.Errorf(api.Unauthorized,
		"the sign-in link is wrong, or was used already, or has expired; ask for a new one")
	// A wrong code, which anyone can send, never takes the writers' turn.
	link, err := findBearer(ctx, s.Store, code, s.Now())
	if errors.Is(err, store.ErrNotFound) || err == nil && link.Kind != api.LinkToken {
		return nil, invalid
	}
	if err != nil {
		return nil, err
	}
	next.Team = link.Team
	next.Person = link.Person
	next.Scopes = link.Scopes
	next.MadeWith = link.MadeWith
	if next.Kind == api.SessionToken {
		next.ExpiresAt = s.Now().Add(sessionLife)
	}
	madeByAnother := strings.HasPrefix(link.Name, madeBy)

	signedIn := &api.SignedIn{}
	err = s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if madeByAnother {
			if err := tx.LockTeamsOf(ctx, link.Person); err != nil {
				return err
			}
		}
		removed, err := tx.RevokeToken(ctx, link.ID, s.Now())
		if err != nil {
			return err
		}
		if len(removed) == 0 {
			return invalid
		}
		others, err := tx.TokensOf(ctx, link.Person, s.Now())
		if err != nil {
			return err
		}
		if madeByAnother {
			signedIn.Ended = len(others)
			err = s.takeOver(ctx, tx, link, len(others))
		} else {
			signedIn.Kept = len(others)
			err = s.recordOwnSignIn(ctx, tx, link, len(others))
		}
		if err != nil {
			return err
		}
		token, err := mint(ctx, tx, s.Now(), next)
		signedIn.Token = *token
		return err
	})
	if err != nil {
		return nil, err
	}
	if madeByAnother {
		signedIn.Unrevoked = s.Accounts.RevokeDropped(ctx, store.Account{Holder: link.Person})
	}
	return signedIn, nil
}

// takeOver ends the tokens of a link's person, and drops their own accounts with the calls that wait to use
// them. live counts those tokens.
func (s *Service) takeOver(ctx context.Context, tx *store.Store, link *store.Bearer, live int) error {
	if err := tx.RetireTokensOf(ctx, link.Person, s.Now()); err != nil {
		return err
	}
	if live > 0 {
		note := fmt.Sprintf("with a link %s; other tokens ended: %d", link.Name, live)
		if err := s.recordSignIn(ctx, tx, link, note); err != nil {
			return err
		}
	}
	why := link.Person + " signed in with a link that someone else made while it waited"
	if err := s.Gate.VoidCallsWithAccountOf(ctx, tx, link.Person, why); err != nil {
		return err
	}
	dropped, err := tx.DropConnectionsOf(ctx, link.Person, s.Now())
	if err != nil {
		return err
	}
	for _, a := range dropped {
		by := api.Caller{Team: a.Team, Person: a.Holder}
		note := "their own, on signing in with a link " + link.Name
		if err := s.record(ctx, tx, by, api.Removed, "connection", a.Integration, note); err != nil {
			return err
		}
	}
	return nil
}

// recordOwnSignIn leaves a trace of a link that a person's own token made. An administrator who holds
// that token could pass such a link off as an invitation, and the workspace cannot tell who uses it.
// No one else can come to hold the owner's token in that way.
func (s *Service) recordOwnSignIn(ctx context.Context, tx *store.Store, link *store.Bearer, live int) error {
	if link.Person == api.Owner {
		return nil
	}
	note := fmt.Sprintf("with a link that their token %s made; other tokens that still work: %d", link.MadeWith, live)
	return s.recordSignIn(ctx, tx, link, note)
}

func (s *Service) recordSignIn(ctx context.Context, tx *store.Store, link *store.Bearer, note string) error {
	by := api.Caller{Team: link.Holder.Team, Person: link.Person}
	return s.record(ctx, tx, by, api.SignInAction, "person", link.Person, note)
}

// SignOut revokes the token that is shown. The token that made its link, and the person's others, stay.
func (s *Service) SignOut(ctx context.Context, by api.Caller) error {
	if by.Token == "" {
		return nil
	}
	return s.revoke(ctx, by, by.Token, by.Person)
}
