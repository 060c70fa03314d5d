package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// lease is how long one process has to renew a grant. It outlasts the request.
const lease = stepLimit + 10*time.Second

// Access is an account's token, for the length of one call or listing.
type Access struct {
	Keeper *Keeper
	store.Account
	// Head is the integration as the caller has it. A grant for any other target is not used.
	Head    *store.Head
	Secrets vault.Secrets
	// Seen, if set, is given the values to redact of each grant that is renewed or used.
	Seen func(values []string)

	last *store.Connection // whose token was given out
}

// missingError says that an account must be connected. It is an [integration.ErrNoSecret].
type missingError struct {
	store.Account
	// Lapsed says why a connection that there is can no longer be used.
	Lapsed string
	// Unrenewable says that the API refused a token that has no refresh token. The
	// connection is kept, since the refusal may be of one request alone.
	Unrenewable bool
}

func (e *missingError) Error() string {
	if e.Unrenewable {
		return "the token cannot be renewed; if it has been revoked, " + again(e.Account)
	} else if e.Lapsed != "" {
		return fmt.Sprintf("%s's connection to %s has lapsed: %s; %s", whose(e.Account), e.Integration, e.Lapsed, again(e.Account))
	}
	return fmt.Sprintf("%s has not connected %s; %s run: spotlight connect %[2]s", whose(e.Account), e.Integration, connector(e.Account))
}

// Is matches [integration.ErrNoSecret].
func (e *missingError) Is(target error) bool { return target == integration.ErrNoSecret }

func connector(a store.Account) string {
	if a.Holder == "" {
		return "a person must"
	}
	return a.Holder + " must"
}

func again(a store.Account) string {
	return fmt.Sprintf("%s connect again, with: spotlight connect %s", connector(a), a.Integration)
}

// Token is [integration.Options.Token]. It renews a token that is about to expire.
func (a *Access) Token(ctx context.Context) (string, error) {
	return a.token(ctx, nil)
}

// token returns a good token other than that of refused, which may be nil.
func (a *Access) token(ctx context.Context, refused *store.Connection) (string, error) {
	k, patience := a.Keeper, time.After(lease+time.Second)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		c, g, err := a.load(ctx)
		if err != nil {
			return "", err
		}
		spent := refused != nil && refused.ID == c.ID && refused.Renewals == c.Renewals
		switch {
		case spent && g.Refresh == "":
			return "", &missingError{Account: a.Account, Unrenewable: true}
		case !spent && (g.Refresh == "" || !g.due(k.Now())):
			return a.give(c, g), nil
		}
		if now := k.Now(); !c.RenewingUntil.After(now) {
			if claimed, err := k.Store.ClaimRenewal(ctx, c, now, now.Add(lease)); err != nil {
				return "", err
			} else if claimed {
				// After a failure that may pass, a token with some life left still serves.
				if err := a.renew(ctx, c, g); err != nil && (spent || c.Ended != "" || g.expired(k.Now())) {
					return "", err
				}
				return a.give(c, g), nil
			}
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-patience:
			return "", errors.New("another process is still renewing it; try again")
		case <-time.After(pause):
		}
	}
}

func (a *Access) load(ctx context.Context) (*store.Connection, *grant, error) {
	c, err := a.Keeper.Store.Connection(ctx, a.Account)
	if errors.Is(err, store.ErrNotFound) || err == nil && c.Target != a.Head.Target() {
		return nil, nil, &missingError{Account: a.Account}
	} else if err != nil {
		return nil, nil, err
	}
	g, whyNot := a.Keeper.usable(c)
	if whyNot != "" {
		return nil, nil, &missingError{Account: a.Account, Lapsed: whyNot}
	}
	return c, g, nil
}

func (a *Access) give(c *store.Connection, g *grant) string {
	if a.Seen != nil && (a.last == nil || a.last.ID != c.ID || a.last.Renewals != c.Renewals) {
		a.Seen(g.values())
	}
	a.last = c
	return g.Access
}

// renew is for the holder of the lease. It changes g only once the new tokens are stored.
func (a *Access) renew(ctx context.Context, c *store.Connection, g *grant) error {
	// A refresh token may work only once, so a caller that hangs up must not lose its successor.
	k, fresh := a.Keeper, *g
	ctx = context.WithoutCancel(ctx)
	err := k.redeem(ctx, &fresh, a.Secrets, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Refresh}})
	if err == nil {
		return a.storeRenewed(ctx, c, g, &fresh)
	}
	k.forgetClient(ctx, c.Team, g, err)
	// A configured client's secret can be put right, and the grant is then as good as before.
	if _, refused := errors.AsType[*refusal](err); refused && (!unknownClient(err) || g.Client.SecretName == "") {
		c.Ended = "its renewal was refused: " + err.Error()
		err = &missingError{Account: a.Account, Lapsed: c.Ended}
	} else {
		err = fmt.Errorf("it could not be renewed just now, and the connection is kept: %w", err)
	}
	return errors.Join(err, k.Store.NotRenewed(ctx, c))
}

// storeRenewed puts fresh in g's place, first in the store.
func (a *Access) storeRenewed(ctx context.Context, c *store.Connection, g, fresh *grant) (err error) {
	k := a.Keeper
	c.Sealed, err = seal(k.Vault, fresh, grantLabel(c)...)
	if err != nil {
		return err
	}
	stored, err := k.Store.Renewed(ctx, c)
	if err != nil {
		return err
	}
	if !stored {
		// Whoever dropped the connection revoked only the tokens from before this renewal.
		c.Ended = "it was removed while its token was being renewed"
		return errors.Join(&missingError{Account: a.Account, Lapsed: c.Ended}, k.discard(ctx, c))
	}
	*g = *fresh
	c.Renewals++
	return nil
}

// mostWanted bounds the scopes that a server can have remembered.
const mostWanted = 100

// Refused is [integration.Options.TokenRefused]. A 401 renews the token. A 403 that names
// the scopes that were lacking has them asked for when the account is next connected.
func (a *Access) Refused(ctx context.Context, r integration.Refusal) (renewed bool, err error) {
	if r.Status == http.StatusUnauthorized {
		_, err := a.token(ctx, a.last)
		return err == nil, err
	}
	challenge := bearerParams(r.Challenges)
	if challenge["error"] != "insufficient_scope" || challenge["scope"] == "" {
		return false, nil
	}
	g, err := a.Keeper.grantOf(a.last)
	if err != nil {
		return false, err
	}
	asked := string(integration.Redact([]byte(challenge["scope"]), g.values()...))
	lacks := fmt.Sprintf("the API wants the scopes %.300q", asked)
	if len(a.Head.Connection.OAuth2.Scopes) > 0 {
		return false, fmt.Errorf("%s; once connection.oauth2.scopes has them, %s", lacks, again(a.Account))
	}
	wants := slices.Concat(g.Scopes, strings.Fields(asked), strings.Fields(a.last.Wants)) // a challenge may name only what was lacking
	a.last.Wants = strings.Join(union(wants[:min(len(wants), mostWanted)]), " ")
	return false, errors.Join(fmt.Errorf("%s; to grant them, %s", lacks, again(a.Account)), a.Keeper.Store.PutWants(ctx, a.last))
}
