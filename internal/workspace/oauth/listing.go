package oauth

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
)

// Listing is the token that lists an MCP server whose people each have their own account. It is that
// of the longest connected one that works, so that a plan, an apply and a relisting see the same
// tools, and a newcomer who is offered less takes none from the others.
type Listing struct {
	// Access is given each holder in turn.
	Access *Access

	refused []string
}

// Token is [integration.Options.Token].
func (l *Listing) Token(ctx context.Context) (string, error) {
	a := l.Access
	holders, err := a.Keeper.Store.Holders(ctx, a.Team, a.Integration)
	if err != nil {
		return "", err
	}
	for _, holder := range holders {
		a.Holder = holder
		if slices.Contains(l.refused, holder) {
			continue
		}
		token, err := a.Token(ctx)
		if !errors.Is(err, integration.ErrNoSecret) {
			return token, err
		}
	}
	return "", integration.ErrNoSecret
}

// Refused is [integration.Options.TokenRefused]. A token that cannot be renewed gives way to the next person's.
func (l *Listing) Refused(ctx context.Context, r integration.Refusal) (renewed bool, err error) {
	renewed, err = l.Access.Refused(ctx, r)
	if r.Status != http.StatusUnauthorized || !errors.Is(err, integration.ErrNoSecret) {
		return renewed, err
	}
	l.refused = append(l.refused, l.Access.Holder)
	if _, nextErr := l.Token(ctx); nextErr != nil {
		return false, err
	}
	return true, nil
}
