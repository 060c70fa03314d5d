package server

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	linkLife    = 24 * time.Hour
	sessionLife = 14 * 24 * time.Hour
)

// mint gives a token its ID and its value, and stores the value's hash.
func mint(ctx context.Context, db *store.Store, now time.Time, t api.Token) (*api.Token, error) {
	t.ID = store.NewID()
	t.Value = api.TokenPrefix + string(t.Kind) + "_" + rand.Text()
	t.CreatedAt = now.UTC().Truncate(time.Microsecond)
	t.ExpiresAt = t.ExpiresAt.UTC().Truncate(time.Microsecond)
	return &t, db.AddToken(ctx, &t, hashToken(t.Value))
}

// Welcome returns the code of the owner's sign-in link once in the life of a database, and otherwise "".
func Welcome(ctx context.Context, db *store.Store, now time.Time) (code string, err error) {
	err = db.Atomically(ctx, func(tx *store.Store) error {
		first, err := tx.Welcome(ctx)
		if !first {
			return err
		}
		team, err := tx.OwnersTeam(ctx)
		if err != nil {
			return err
		}
		link, err := mint(ctx, tx, now, api.Token{
			Kind:      api.LinkToken,
			Team:      team,
			Person:    api.Owner,
			Scopes:    api.Scopes(),
			ExpiresAt: now.Add(linkLife),
		})
		code = link.Value
		return err
	})
	return code, err
}

// stillSignedIn refuses a caller whose token has ended since the request was admitted. A transaction that
// makes something in a token's name asks first, or what it makes would escape that token's revocation.
func (s *server) stillSignedIn(ctx context.Context, tx *store.Store, r request) error {
	if r.Token == "" {
		return nil
	}
	live, err := tx.TokenIsLive(ctx, r.Token, s.Now())
	if err == nil && !live {
		return api.Errorf(api.Unauthorized, "the token was revoked, or has ended")
	}
	return err
}

// mintFor makes a token that descends from the caller's.
func (s *server) mintFor(ctx context.Context, db *store.Store, r request, t api.Token) (*api.Token, error) {
	t.MadeWith = r.Token
	var made *api.Token
	err := db.Atomically(ctx, func(tx *store.Store) (err error) {
		if err := s.stillSignedIn(ctx, tx, r); err != nil {
			return err
		}
		made, err = mint(ctx, tx, s.Now(), t)
		return err
	})
	return made, err
}

func (s *server) createToken(ctx context.Context, r request, asked api.NewToken) (*api.Token, error) {
	scopes, err := grantable(r.Caller, asked.Scopes)
	if err != nil {
		return nil, err
	}
	if !asked.ExpiresAt.IsZero() && !asked.ExpiresAt.After(s.Now()) {
		return nil, api.Errorf(api.BadRequest, "the token would have expired already")
	}
	return s.mintFor(ctx, s.Store, r, api.Token{
		Kind:      api.APIToken,
		Name:      asked.Name,
		Team:      r.Team,
		Person:    r.Person,
		Scopes:    scopes,
		ExpiresAt: r.noLaterThanOwn(asked.ExpiresAt),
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

func (s *server) listTokens(ctx context.Context, r request) ([]api.Token, error) {
	tokens, err := s.Store.Tokens(ctx, r.Team, s.Now())
	if err != nil || r.Can(api.ScopeAdmin) {
		return tokens, err
	}
	return slices.DeleteFunc(tokens, func(t api.Token) bool { return t.Person != r.Person }), nil
}

func (s *server) revokeToken(ctx context.Context, r request) (empty, error) {
	tokens, err := s.listTokens(ctx, r)
	if err != nil {
		return empty{}, err
	}
	i := slices.IndexFunc(tokens, func(t api.Token) bool { return t.ID == r.PathValue("id") })
	if i < 0 {
		// What was given is not quoted, since it may be a token's value.
		return empty{}, api.Errorf(api.NotFound, "no token has that id")
	}
	token := tokens[i]
	if !r.manages(token.Person) {
		return empty{}, api.Errorf(api.Forbidden,
			"revoking another person's token needs the scopes admin and configure")
	}
	if err := checkHasScopes(r.Caller, token.Scopes); err != nil {
		return empty{}, err
	}
	return empty{}, s.revoke(ctx, r, token.ID, token.Person)
}

// revoke ends a person's token, and all that came from it.
func (s *server) revoke(ctx context.Context, r request, id, person string) error {
	return s.Store.Atomically(ctx, func(tx *store.Store) error {
		revoked, err := tx.RevokeToken(ctx, id, s.Now())
		if err != nil {
			return err
		}
		_, err = s.recordSignedOut(ctx, tx, r, revoked, person)
		return err
	})
}

// recordSignedOut tells other people why they lost tokens along with one person's, and returns their names.
func (s *server) recordSignedOut(
	ctx context.Context, tx *store.Store, r request, revoked []api.Token, person string,
) ([]string, error) {
	var names []string
	for _, t := range revoked {
		if t.Person == person || t.Kind == api.LinkToken || slices.Contains(names, t.Person) {
			continue
		}
		names = append(names, t.Person)
		by := api.Caller{Team: t.Team, Person: r.Person}
		note := "those that came from a revoked token of " + person + "'s"
		if err := s.record(ctx, tx, by, api.Revoked, "token", t.Person, note); err != nil {
			return nil, err
		}
	}
	return names, nil
}
