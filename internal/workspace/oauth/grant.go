package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// A grant is an account's tokens, with all that renewing them takes. It is only ever stored sealed.
type grant struct {
	Client   client `json:"client"`
	Endpoint string `json:"endpoint"`
	// Renewal is empty unless tokens are renewed at another endpoint.
	Renewal    string `json:"renewal,omitempty"`
	Revocation string `json:"revocation,omitempty"`
	Resource   string `json:"resource,omitempty"`
	reach
	// Scopes lists those that were granted, and Asked those that the sign-in asked for.
	Scopes []string `json:"scopes,omitempty"`
	Asked  []string `json:"asked,omitempty"`
	// RenewsWithScope says that a renewal must name its scopes.
	RenewsWithScope bool `json:"renewsWithScope,omitzero"`

	Access  string `json:"access,omitempty"`
	Refresh string `json:"refresh,omitempty"`
	// Earlier is the access token before this one, which may still be good.
	Earlier string `json:"earlier,omitempty"`
	// Both times are zero for a token whose life is not known.
	RenewAt   time.Time `json:"renewAt,omitzero"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

func (g *grant) expired(now time.Time) bool { return !g.ExpiresAt.IsZero() && !now.Before(g.ExpiresAt) }

func (g *grant) needsRenewal(now time.Time) bool {
	return !g.RenewAt.IsZero() && !now.Before(g.RenewAt)
}

// redactable returns the grant's credentials that are long enough to be sought in an answer.
func (g *grant) redactable() []string {
	values := []string{g.Access, g.Refresh, g.Earlier, g.Client.Secret}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < vault.ShortestSought })
}

// tokens returns the grant's tokens, with the one that stands for the whole grant first.
func (g *grant) tokens() []string {
	tokens := slices.Compact([]string{g.Refresh, g.Access, g.Earlier})
	return slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
}

// isExhausted reports whether nothing is left of the grant to revoke.
func (g *grant) isExhausted(now time.Time) bool {
	return g.Refresh == "" && (g.Access == "" || g.expired(now))
}

// sameClient reports whether two grants were issued to one client. Some servers keep a single grant for
// each client and user, so that revoking either ends both. other may be nil.
func (g *grant) sameClient(other *grant) bool {
	return other != nil && g.Endpoint == other.Endpoint && g.Client.ID == other.Client.ID
}

// refusalIn returns the authorization server's answer, if err is its refusal. Otherwise it refuses nothing.
func refusalIn(err error) *authserver.Error {
	if refusal, ok := errors.AsType[*authserver.Error](err); ok {
		return refusal
	}
	return &authserver.Error{}
}

// request returns a request of the grant's client to one of its authorization server's endpoints.
func (g *grant) request(ctx context.Context, secrets vault.Secrets, endpoint string) (authserver.Request, error) {
	secret, err := g.Client.secretFor(ctx, secrets, endpoint)
	return authserver.Request{
		Endpoint:     endpoint,
		ClientID:     g.Client.ID,
		ClientSecret: secret,
		SecretInBody: g.Client.Method == inBody,
		Hidden:       g.redactable(),
	}, err
}

// redeem asks the token endpoint for tokens, and puts them in g. Its error spells no credential.
func (k *Keeper) redeem(ctx context.Context, g *grant, secrets vault.Secrets, form url.Values) error {
	endpoint := g.Endpoint
	if form.Has("refresh_token") {
		endpoint = cmp.Or(g.Renewal, endpoint)
	}
	request, err := g.request(ctx, secrets, endpoint)
	if err != nil {
		return err
	}
	if g.Resource != "" {
		form.Set("resource", g.Resource)
	}
	request.Form = form
	httpClient := k.httpClient(ctx, g.reach, secrets)
	defer httpClient.CloseIdleConnections()
	askedAt := k.Now()
	token, err := request.Token(ctx, httpClient)
	if err != nil {
		return err
	}
	g.setTokens(token, askedAt)
	return nil
}

// refresh trades g's refresh token for new tokens.
//
// The RFC lets a renewal leave out its scopes. Entra then fails and Salesforce fails with them, so a request
// that is refused for its form is made once in the other way, and the grant remembers which worked.
func (k *Keeper) refresh(ctx context.Context, g *grant, secrets vault.Secrets) error {
	err := k.redeem(ctx, g, secrets, g.renewalForm())
	refusal := refusalIn(err)
	malformed := refusal.Code == "invalid_request" || refusal.Code == "invalid_scope"
	if !malformed || refusal.Temporary() || g.renewalScope() == "" {
		return err
	}
	g.RenewsWithScope = !g.RenewsWithScope
	second := k.redeem(ctx, g, secrets, g.renewalForm())
	if second == nil || refusalIn(second).RefusesGrant() {
		return second
	}
	return err
}

func (g *grant) renewalForm() url.Values {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Refresh}}
	if scope := g.renewalScope(); g.RenewsWithScope && scope != "" {
		form.Set("scope", scope)
	}
	return form
}

// renewalScope prefers the scopes that were asked for, since Entra leaves offline_access out of those that it grants.
func (g *grant) renewalScope() string {
	return cmp.Or(strings.Join(g.Asked, " "), strings.Join(g.Scopes, " "))
}

// setTokens takes what a token endpoint gave. An answer with no refresh token or no scopes leaves the old ones.
func (g *grant) setTokens(token *authserver.Token, askedAt time.Time) {
	g.Earlier = g.Access
	g.Access = token.Access
	g.Refresh = cmp.Or(token.Refresh, g.Refresh)
	g.RenewAt = time.Time{}
	g.ExpiresAt = time.Time{}
	if token.Life > 0 {
		g.ExpiresAt = askedAt.Add(token.Life)
		g.RenewAt = askedAt.Add(authserver.RenewAfter(token.Life))
	}
	if token.Scopes != nil {
		g.Scopes = token.Scopes
	}
}
