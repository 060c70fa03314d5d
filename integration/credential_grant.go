package integration

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A grant gives tokens that need no person to one call, or to one read of a source.
type grant struct {
	// integration is the set's ID, and owner tells it from another tenant's.
	integration, owner string

	settings *toolspec.OAuth2
	tls      *toolspec.TLS
	// audience is the set's: for an MCP server, its URL.
	audience string
	tokens   *tokenCache

	// used is the token that was last given out, if any, and withheld is why none was.
	used     *issuedToken
	withheld error
}

// newGrant returns nil unless the set fetches its own tokens.
func newGrant(opts *Options, set *toolspec.Set) *grant {
	if !set.Connection.Unattended() {
		return nil
	}
	g := &grant{
		integration: set.Integration,
		owner:       opts.ownerOf(set),
		settings:    set.Connection.OAuth2,
		tls:         set.TLS,
		audience:    set.Audience,
		tokens:      &tokenCache{},
	}
	if opts.Pool != nil {
		g.tokens = &opts.Pool.tokens
	}
	return g
}

func (g *grant) secretName() string {
	return strings.TrimPrefix(g.settings.ClientCredential(), secretPrefix)
}

// secretFor looks up the client's secret or key, and refuses one whose tokens may not go to api.
//
// The definition chooses both the token endpoint and the API. If only the first had to be
// bound, whoever may apply a definition could have a stored secret's token sent to them.
func (g *grant) secretFor(ctx context.Context, opts Options, api *url.URL) (Secret, error) {
	name := g.secretName()
	secret, err := opts.lookUp(ctx, name)
	if err != nil {
		return Secret{}, fmt.Errorf("the secret %s: %w; it fetches the tokens for %s, "+
			"and must be bound to that host and to the token endpoint's", name, err, api.Host)
	}
	switch signs := g.settings.Assertion != nil; {
	case signs && !secret.isPrivateKey():
		return Secret{}, fmt.Errorf("the secret %s, which assertion.key names, is not a PEM private key", name)
	case !signs && secret.isPrivateKey():
		return Secret{}, fmt.Errorf("%w: the secret %s is a private key, which is never sent; "+
			"name it in assertion.key, and not in clientSecret", ErrNotAllowed, name)
	}
	if !secret.allowsTokens(api) {
		return Secret{}, g.notBound(secret, "its token would go to", api)
	}
	if g.settings.Discover {
		return secret, nil // The endpoint is checked once it is found.
	}
	return secret, g.checkTokenEndpoint(secret, g.settings.Token)
}

func (g *grant) checkTokenEndpoint(secret Secret, address string) error {
	endpoint, err := url.Parse(address)
	if err != nil || !urls.Confidential(endpoint) {
		return fmt.Errorf("%w: the token endpoint %.200q is not an https or loopback URL",
			ErrNotAllowed, urls.ShownText(address))
	}
	if !secret.hosts().Match(endpoint) {
		return g.notBound(secret, "the token endpoint is at", endpoint)
	}
	return nil
}

func (g *grant) notBound(secret Secret, what string, u *url.URL) error {
	return fmt.Errorf("%w: the secret %s is bound to %s, and %s %s; "+
		"it must be bound to both the token endpoint's host and, for tokens only, the API's",
		errBoundElsewhere, g.secretName(), strings.Join(secret.hosts(), " and "), what, u.Host)
}

// shortestHiddenSecret keeps a client secret such as "secret" from blanking the text of an API, which is never sent it.
const shortestHiddenSecret = 8

// obtain fills in a credential with a token for api, which is one that other calls share if that is still good.
func (g *grant) obtain(ctx context.Context, opts Options, api *url.URL, into *connectionToken) error {
	secret, err := g.secretFor(ctx, opts, api)
	g.withheld = err
	if err != nil || opts.checking {
		return err
	}
	key, err := g.cacheKey(secret)
	if err != nil {
		return err
	}
	g.used, err = g.tokens.get(ctx, key, func(ctx context.Context) (*issuedToken, error) {
		return g.fetch(ctx, opts, secret)
	})
	if err != nil {
		g.withheld = err
		return err
	}
	into.token = g.used.value
	if !secret.isPrivateKey() && len(secret.Value) >= shortestHiddenSecret {
		into.clientSecret = secret.Value
	}
	return nil
}

// cacheKey covers all that a token was asked with, so that none outlives a change of settings, secret or bindings.
func (g *grant) cacheKey(secret Secret) (string, error) {
	settings, err := json.Marshal([]any{g.settings, g.tls, secret.Bindings})
	sum := sha256.Sum256(fmt.Appendf(settings, "%q %q %q", g.owner, g.audience, secret.Value))
	return string(sum[:]), err
}

// withGrant runs try. If the API answers 401 to its token, that is dropped, and a try that is safe
// to repeat runs once more with a new one.
func withGrant[T any](opts Options, try attempt[T]) (T, error) {
	g := opts.grant
	var unauthorized atomic.Bool
	opts.refused = func(resp *http.Response) {
		if resp.StatusCode == http.StatusUnauthorized {
			unauthorized.Store(true)
		}
	}
	for tries := 1; ; tries++ {
		g.used = nil
		unauthorized.Store(false)
		result, repeatable, err := try(opts)
		if g.withheld != nil && isTurnedAway(err) {
			return result, fmt.Errorf("%w; no token was sent: %w", err, g.withheld)
		}
		if g.used == nil || !unauthorized.Load() {
			return result, err
		}
		g.tokens.drop(g.used)
		switch {
		case err == nil, errors.Is(err, ErrUnknown):
			return result, err
		case !repeatable:
			return result, fmt.Errorf("%w; the token has been dropped, but such a call is never sent twice, "+
				"so make it again", err)
		case tries > 1:
			return result, fmt.Errorf("%w; a new token was refused too, "+
				"so check the scopes, audience and resource in connection.oauth2", err)
		}
	}
}
