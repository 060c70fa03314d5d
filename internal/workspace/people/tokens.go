package people

import (
	"cmp"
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

// mint gives a token its ID and, if it has none, its value, and stores the value's hash.
func mint(ctx context.Context, db *store.Store, now time.Time, t api.Token) (*api.Token, error) {
	t.ID = store.NewID()
	t.Value = cmp.Or(t.Value, api.TokenPrefix+string(t.Kind)+"_"+rand.Text())
	t.CreatedAt = now.UTC().Truncate(time.Microsecond)
	t.ExpiresAt = t.ExpiresAt.UTC().Truncate(time.Microsecond)
	return &t, db.AddToken(ctx, &t, hashToken(t.Value))
}

// Welcome returns the code of the owner's sign-in link once in the life of a database, and otherwise "".
func Welcome(ctx context.Context, db *store.Store, now time.Time) (code string, err error) {
	err = db.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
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

// StillSignedIn refuses a caller whose token has ended since the request was admitted. A transaction that
// makes something in a token's name asks first, or what it makes would escape that token's revocation.
func (s *Service) StillSignedIn(ctx context.Context, tx *store.Store, by api.Caller) error {
	if by.Token == "" {
		return nil
	}
	live, err := tx.TokenIsLive(ctx, by.Token, s.Now())
	if err == nil && !live {
		return api.Errorf(api.Unauthorized, "the token was revoked, or has ended")
	}
	return err
}

// MintFor makes a token that descends from the caller's.
func (s *Service) MintFor(ctx context.Context, db *store.Store, by api.Caller, t api.Token) (*api.Token, error) {
	t.MadeWith = by.Token
	var made *api.Token
	err := db.Atomically(ctx, by.Team, func(tx *store.Store) (err error) {
		if err := s.StillSignedIn(ctx, tx, by); err != nil {
			return err
		}
		made, err = mint(ctx, tx, s.Now(), t)
		return err
	})
	return made, err
}

// CreateToken makes an API token with no more than the caller has.
func (s *Service) CreateToken(ctx context.Context, by api.Caller, asked api.NewToken) (*api.Token, error) {
	scopes, err := grantable(by, asked.Scopes)
	if err != nil {
		return nil, err
	}
	if !asked.ExpiresAt.IsZero() && !asked.ExpiresAt.After(s.Now()) {
		return nil, api.Errorf(api.BadRequest, "the token would have expired already")
	}
	return s.MintFor(ctx, s.Store, by, api.Token{
		Kind:      api.APIToken,
		Name:      asked.Name,
		Team:      by.Team,
		Person:    by.Person,
		Scopes:    scopes,
		ExpiresAt: NoLaterThanOwn(by, asked.ExpiresAt),
	})
}

// NoLaterThanOwn keeps what a token makes from outliving it. The zero time is never.
func NoLaterThanOwn(by api.Caller, end time.Time) time.Time {
	if !by.ExpiresAt.IsZero() && (end.IsZero() || end.After(by.ExpiresAt)) {
		return by.ExpiresAt
	}
	return end
}

// Tokens lists the caller's tokens or, for an administrator, the team's.
func (s *Service) Tokens(ctx context.Context, by api.Caller) ([]api.Token, error) {
	tokens, err := s.Store.Tokens(ctx, by.Team, s.Now())
	if err != nil || by.Can(api.ScopeAdmin) {
		return tokens, err
	}
	return slices.DeleteFunc(tokens, func(t api.Token) bool { return t.Person != by.Person }), nil
}

// RevokeToken ends a token that has no more than the caller has, with all that came from it.
func (s *Service) RevokeToken(ctx context.Context, by api.Caller, id string) error {
	tokens, err := s.Tokens(ctx, by)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tokens, func(t api.Token) bool { return t.ID == id })
	if i < 0 {
		// What was given is not quoted, since it may be a token's value.
		return api.Errorf(api.NotFound, "no token has that id")
	}
	token := tokens[i]
	if !manages(by, token.Person) {
		return api.Errorf(api.Forbidden,
			"revoking another person's token needs the scopes admin and configure")
	}
	if err := checkHasScopes(by, token.Scopes); err != nil {
		return err
	}
	return s.revoke(ctx, by, token.ID, token.Person)
}

// revoke ends a person's token, and all that came from it.
func (s *Service) revoke(ctx context.Context, by api.Caller, id, person string) error {
	return s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		revoked, err := tx.RevokeToken(ctx, id, s.Now())
		if err != nil {
			return err
		}
		_, err = s.recordSignedOut(ctx, tx, by, revoked, person)
		return err
	})
}

// recordSignedOut tells other people why they lost tokens along with one person's, and returns their names.
func (s *Service) recordSignedOut(
	ctx context.Context, tx *store.Store, by api.Caller, revoked []api.Token, person string,
) ([]string, error) {
	var names []string
	for _, t := range revoked {
		if t.Person == person || t.Kind == api.LinkToken || slices.Contains(names, t.Person) {
			continue
		}
		names = append(names, t.Person)
		inTheirTeam := api.Caller{Team: t.Team, Person: by.Person}
		note := "those that came from a revoked token of " + person + "'s"
		if err := s.record(ctx, tx, inTheirTeam, api.Revoked, "token", t.Person, note); err != nil {
			return nil, err
		}
	}
	return names, nil
}
