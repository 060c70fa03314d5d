package server

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	linkLife    = 24 * time.Hour
	sessionLife = 14 * 24 * time.Hour
)

// mint gives a token its ID and its value, and stores the value's hash.
func mint(ctx context.Context, db *store.Store, now time.Time, t api.Token) (*api.Token, error) {
	t.ID, t.CreatedAt = store.NewID(), now.UTC().Truncate(time.Microsecond)
	t.Value, t.ExpiresAt = api.TokenPrefix+string(t.Kind)+"_"+rand.Text(), t.ExpiresAt.UTC().Truncate(time.Microsecond)
	return &t, db.AddToken(ctx, &t, hashToken(t.Value))
}

// Welcome returns the code of the owner's sign-in link once in the life of a database, and otherwise "".
func Welcome(ctx context.Context, db *store.Store, now time.Time) (code string, err error) {
	err = db.Atomically(ctx, func(tx *store.Store) error {
		if first, err := tx.Welcome(ctx); !first {
			return err
		}
		team, err := tx.OwnersTeam(ctx)
		if err != nil {
			return err
		}
		link, err := mint(ctx, tx, now, api.Token{Kind: api.LinkToken, Team: team, Person: api.Owner, Scopes: api.Scopes(), ExpiresAt: now.Add(linkLife)})
		code = link.Value
		return err
	})
	return code, err
}

func (s *server) signIn(ctx context.Context, _ request, asked api.SignIn) (token *api.Token, err error) {
	spent := api.Errorf(api.Unauthorized, "the sign-in link is wrong, or was used already, or has expired; ask for a new one")
	// A wrong code, which anyone can send, never takes the writers' turn.
	link, err := bearer(ctx, s.Store, asked.Code, s.Now())
	if errors.Is(err, store.ErrNotFound) || err == nil && link.Kind != api.LinkToken {
		return nil, spent
	} else if err != nil {
		return nil, err
	}
	next := api.Token{Kind: api.APIToken, Team: link.Team, Person: link.Person, Scopes: link.Scopes, MadeWith: link.MadeWith}
	if !asked.API {
		next.Kind, next.ExpiresAt = api.SessionToken, s.Now().Add(sessionLife)
	}
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		if removed, err := tx.RemoveToken(ctx, link.ID); err != nil {
			return err
		} else if !removed {
			return spent
		}
		if err := s.disconnectIfLent(ctx, tx, &link.Token); err != nil {
			return err
		}
		token, err = mint(ctx, tx, s.Now(), next)
		return err
	})
	return token, err
}

// disconnectIfLent keeps whoever made a link for someone else, and may be the one who uses it, from that person's own accounts.
func (s *server) disconnectIfLent(ctx context.Context, tx *store.Store, link *api.Token) error {
	if !strings.HasPrefix(link.Name, madeBy) {
		return nil
	}
	removed, err := tx.RemoveConnectionsOf(ctx, link.Person)
	for i := 0; i < len(removed) && err == nil; i++ {
		a := removed[i]
		err = s.record(ctx, tx, api.Caller{Team: a.Team, Person: a.Holder}, api.Removed, "connection", a.Integration, "their own, on signing in with a link "+link.Name)
	}
	return err
}

func (s *server) signOut(ctx context.Context, r request) (none struct{}, err error) {
	if r.Token != "" {
		_, err = s.Store.RemoveToken(ctx, r.Token)
	}
	return none, err
}

func (s *server) createToken(ctx context.Context, r request, asked api.NewToken) (*api.Token, error) {
	scopes, err := grantable(r.Caller, asked.Scopes)
	if err != nil {
		return nil, err
	}
	if !asked.ExpiresAt.IsZero() && !asked.ExpiresAt.After(s.Now()) {
		return nil, api.Errorf(api.BadRequest, "the token would have expired already")
	}
	return mint(ctx, s.Store, s.Now(), api.Token{
		Kind: api.APIToken, Name: asked.Name, Team: r.Team, Person: r.Person, Scopes: scopes, MadeWith: r.Token, ExpiresAt: r.noLaterThanOwn(asked.ExpiresAt),
	})
}

// noLaterThanOwn keeps what a token makes from outliving it. The zero time is never.
func (r request) noLaterThanOwn(end time.Time) time.Time {
	if !r.ExpiresAt.IsZero() && (end.IsZero() || end.After(r.ExpiresAt)) {
		return r.ExpiresAt
	}
	return end
}

// manages reports whether the caller may act for a person.
func (r request) manages(person string) bool {
	return person == r.Person || r.Can(api.ScopeAdmin) && r.Can(api.ScopeConfigure)
}

func (s *server) tokens(ctx context.Context, r request) ([]api.Token, error) {
	tokens, err := s.Store.Tokens(ctx, r.Team, s.Now())
	return slices.DeleteFunc(tokens, func(t api.Token) bool { return t.Person != r.Person && !r.Can(api.ScopeAdmin) }), err
}

func (s *server) revokeToken(ctx context.Context, r request) (none struct{}, err error) {
	tokens, err := s.tokens(ctx, r)
	if err != nil {
		return none, err
	}
	i := slices.IndexFunc(tokens, func(t api.Token) bool { return t.ID == r.PathValue("id") })
	switch {
	case i < 0: // what was given is not quoted, since it may be a token's value
		return none, api.Errorf(api.NotFound, "no token has that id")
	case !r.manages(tokens[i].Person):
		return none, api.Errorf(api.Forbidden, "revoking another person's token needs the scopes admin and configure")
	}
	if err = covers(r.Caller, tokens[i].Scopes); err == nil {
		_, err = s.Store.RemoveToken(ctx, tokens[i].ID)
	}
	return none, err
}
