package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// renewalTerm is the term of the lease on renewing a grant. A refresh token may work only once, so the term outlasts
// the request even if the lease is never extended.
const renewalTerm = requestTimeout + lease.Term

// A caller that waits for another process's renewal looks again after a pause that doubles between these two.
const (
	shortestRenewalPause = 10 * time.Millisecond
	longestRenewalPause  = 200 * time.Millisecond
)

// Access is an account's token, for the length of one call or listing.
type Access struct {
	Keeper *Keeper
	store.Account
	// Head is the integration as the caller has it. A grant for any other target is not used.
	Head    *store.Head
	Secrets vault.Secrets
	// Seen, if set, is given the values to redact of each grant that is renewed or used.
	Seen func(values []string)

	// last is the connection whose token was last given out.
	last *store.Connection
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
	who := holderName(e.Account)
	switch {
	case e.Unrenewable:
		return "the token cannot be renewed; if it has been revoked, " + reconnectAdvice(e.Account)
	case e.Lapsed != "":
		return fmt.Sprintf("%s's connection to %s has lapsed: %s; %s",
			who, e.Integration, e.Lapsed, reconnectAdvice(e.Account))
	}
	return fmt.Sprintf("%s has not connected %s; %s run: spotlight connect %s",
		who, e.Integration, whoMust(e.Account), e.Integration)
}

// Is matches [integration.ErrNoSecret].
func (e *missingError) Is(target error) bool { return target == integration.ErrNoSecret }

func whoMust(a store.Account) string {
	if a.Holder == "" {
		return "a person must"
	}
	return a.Holder + " must"
}

func reconnectAdvice(a store.Account) string {
	return fmt.Sprintf("%s connect again, with: spotlight connect %s", whoMust(a), a.Integration)
}

// Token is [integration.Options.Token]. It renews a token that is about to expire.
func (a *Access) Token(ctx context.Context) (string, error) {
	return a.token(ctx, nil)
}

// token returns a good token, renewing it or waiting for another process to if need be. refused, which may be nil,
// is a connection whose token the API has just refused.
func (a *Access) token(ctx context.Context, refused *store.Connection) (string, error) {
	giveUp := time.After(renewalTerm + time.Second)
	pause := shortestRenewalPause
	for {
		c, g, err := a.load(ctx)
		if err != nil {
			return "", err
		}
		wasRefused := sameGrant(refused, c)
		renewable := g.Refresh != ""
		if wasRefused && !renewable {
			return "", &missingError{Account: a.Account, Unrenewable: true}
		}
		if !wasRefused && (!renewable || !g.needsRenewal(a.Keeper.Now())) {
			return a.use(c, g), nil
		}

		claimed, err := a.Keeper.claimRenewal(ctx, c)
		if err != nil {
			return "", err
		}
		if claimed {
			err := a.renew(ctx, c, g)
			// After a failure that may pass, a token with some life left still serves.
			stillServes := !wasRefused && c.Ended == "" && !g.expired(a.Keeper.Now())
			if err != nil && !stillServes {
				return "", err
			}
			return a.use(c, g), nil
		}

		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-giveUp:
			return "", errors.New("another process is still renewing it; try again")
		case <-time.After(pause):
		}
		pause = min(2*pause, longestRenewalPause)
	}
}

// sameGrant reports whether c still has the tokens that earlier, which may be nil, was read with.
func sameGrant(earlier, c *store.Connection) bool {
	return earlier != nil && earlier.ID == c.ID && earlier.Renewals == c.Renewals
}

// claimRenewal takes the lease on renewing a grant, unless another process has it.
func (k *Keeper) claimRenewal(ctx context.Context, c *store.Connection) (bool, error) {
	now := k.Now()
	if c.RenewingUntil.After(now) {
		return false, nil
	}
	return k.Store.ClaimRenewal(ctx, c, now, now.Add(renewalTerm))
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

// use returns a grant's access token, and tells Seen of a grant that it has not been told of.
func (a *Access) use(c *store.Connection, g *grant) string {
	if a.Seen != nil && !sameGrant(a.last, c) {
		a.Seen(g.redactable())
	}
	a.last = c
	return g.Access
}

// renew trades g's refresh token for new tokens. Its caller has the lease. g changes only once they are stored.
func (a *Access) renew(ctx context.Context, c *store.Connection, g *grant) error {
	k := a.Keeper
	// A refresh token may work only once, so neither a caller that hangs up nor a lost lease cuts this short.
	ctx = context.WithoutCancel(ctx)
	claimed := *c
	_, stopExtending := lease.Keep(ctx, renewalTerm, func(ctx context.Context) (bool, error) {
		return k.Store.ExtendRenewal(ctx, &claimed, k.Now().Add(renewalTerm))
	})
	defer stopExtending()

	fresh := *g
	fresh.reach = g.withTLS(a.Account, a.Head.TLS)
	err := k.refresh(ctx, &fresh, a.Secrets)
	if err == nil {
		return a.storeRenewed(ctx, c, g, &fresh)
	}
	refusal := refusalIn(err)
	// A configured client can be put right, and the grant is then as good as before. A registered one cannot.
	clientIsGone := refusal.RefusesClient() && g.Client.StoreID != ""
	if clientIsGone {
		k.forgetClient(ctx, c.Team, g)
	}
	if clientIsGone || refusal.RefusesGrant() {
		c.Ended = "its renewal was refused: " + err.Error()
		err = &missingError{Account: a.Account, Lapsed: c.Ended}
	} else {
		err = fmt.Errorf("it could not be renewed just now, and the connection is kept: %w%s", err, a.advice(refusal, g))
	}
	return errors.Join(err, k.Store.NotRenewed(ctx, c))
}

// advice follows a refusal of a renewal that does not say that the grant is gone.
func (a *Access) advice(refusal *authserver.Error, g *grant) string {
	switch {
	case refusal.RefusesClient() && g.Client.SecretName != "":
		return "; check the client's secret " + g.Client.SecretName
	case refusal.Status == 0 || refusal.Temporary():
		return ""
	}
	return "; if this goes on, " + reconnectAdvice(a.Account)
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
	challenge := authserver.BearerParams(r.Challenges)
	if challenge["error"] != "insufficient_scope" || challenge["scope"] == "" {
		return false, nil
	}
	return false, a.lacksScopes(ctx, challenge["scope"])
}

// lacksScopes remembers the scopes that an API asked for, and returns the error that says how to grant them.
func (a *Access) lacksScopes(ctx context.Context, scopes string) error {
	g, err := a.Keeper.grantOf(a.last)
	if err != nil {
		return err
	}
	asked := string(integration.Redact([]byte(scopes), g.redactable()...))
	lacks := fmt.Sprintf("the API wants the scopes %.300q", asked)
	if len(a.Head.Connection.OAuth2.Scopes) > 0 {
		return fmt.Errorf("%s; once connection.oauth2.scopes has them, %s", lacks, reconnectAdvice(a.Account))
	}
	// A challenge may name only what was lacking, so the scopes that the grant has are kept too.
	wants := slices.Concat(g.Scopes, strings.Fields(asked), strings.Fields(a.last.Wants))
	wants = wants[:min(len(wants), mostWanted)]
	a.last.Wants = strings.Join(union(wants), " ")
	storeErr := a.Keeper.Store.PutWants(ctx, a.last)
	return errors.Join(fmt.Errorf("%s; to grant them, %s", lacks, reconnectAdvice(a.Account)), storeErr)
}
