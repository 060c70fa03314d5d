package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// A grant is an account's tokens, with all that renewing them takes. It is only ever stored sealed.
type grant struct {
	Client     client   `json:"client"`
	Endpoint   string   `json:"endpoint"`
	Revocation string   `json:"revocation,omitempty"`
	Resource   string   `json:"resource,omitempty"`
	Hosts      []string `json:"hosts,omitempty"`
	Scopes     []string `json:"scopes,omitempty"`

	Access  string `json:"access,omitempty"`
	Refresh string `json:"refresh,omitempty"`
	// Earlier is the access token before this one, which may still be good.
	Earlier string `json:"earlier,omitempty"`
	// Both times are zero for a token whose life is not known.
	RenewAt   time.Time `json:"renewAt,omitzero"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// margin is how long before its expiry a token is renewed, so that it outlasts a call.
const margin = time.Minute

func (g *grant) expired(now time.Time) bool { return !g.ExpiresAt.IsZero() && !now.Before(g.ExpiresAt) }

func (g *grant) due(now time.Time) bool { return !g.RenewAt.IsZero() && !now.Before(g.RenewAt) }

func (g *grant) values() []string {
	return slices.DeleteFunc([]string{g.Access, g.Refresh, g.Earlier, g.Client.Secret}, func(v string) bool { return len(v) < vault.ShortestSought })
}

// tokens returns the grant's tokens, with the one that stands for the whole grant first.
func (g *grant) tokens() []string {
	tokens := slices.Compact([]string{g.Refresh, g.Access, g.Earlier})
	return slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
}

// spent reports whether nothing is left of the grant to revoke.
func (g *grant) spent(now time.Time) bool {
	return g.Refresh == "" && (g.Access == "" || g.expired(now))
}

// sameClient reports whether two grants were issued to one client. Some servers keep a single grant for
// each client and user, so that revoking either ends both. other may be nil.
func (g *grant) sameClient(other *grant) bool {
	return other != nil && g.Endpoint == other.Endpoint && g.Client.ID == other.Client.ID
}

// A refusal is a token endpoint's last word on a code or a refresh token.
type refusal struct{ code, text string }

func (r *refusal) Error() string { return r.text }

// unknownClient reports whether an error says that the server does not take the client.
func unknownClient(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == "invalid_client"
}

// redeem asks the token endpoint for tokens, and puts them in g. Its error spells no credential.
func (k *Keeper) redeem(ctx context.Context, g *grant, ring vault.Secrets, form url.Values) error {
	secret, style, err := g.Client.credentials(ctx, ring, g.Endpoint)
	if err != nil {
		return err
	}
	if g.Resource != "" {
		form.Set("resource", g.Resource)
	}
	via, now := k.client(g.Hosts), k.Now()
	defer via.CloseIdleConnections()
	// Of x/oauth2's ways to a token endpoint, this one takes any grant type. Its own refresh cannot send resource.
	request := clientcredentials.Config{ClientID: g.Client.ID, ClientSecret: secret, TokenURL: g.Endpoint, AuthStyle: style, EndpointParams: form}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, via))
	if err != nil {
		return explain(err, g.Endpoint, append(g.values(), secret, g.Refresh, form.Get("code"), form.Get("code_verifier")))
	}
	g.Earlier, g.Access, g.Refresh = g.Access, token.AccessToken, cmp.Or(token.RefreshToken, g.Refresh)
	if g.RenewAt, g.ExpiresAt = (time.Time{}), (time.Time{}); !token.Expiry.IsZero() {
		life := time.Until(token.Expiry)
		g.RenewAt, g.ExpiresAt = now.Add(life-min(margin, life/4)), now.Add(life)
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
	return nil
}

// explain tells a refusal from a failure that may pass, such as a 5xx or a proxy's page.
func explain(err error, endpoint string, hidden []string) error {
	at := "the token endpoint " + api.ShownURL(endpoint)
	clean := func(text string) string { return string(integration.Redact([]byte(text), hidden...)) }
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case errors.Is(err, integration.ErrNotAllowed):
		return fmt.Errorf("%s: %w", at, cause(err))
	case !answered:
		return fmt.Errorf("%s gave no token: %.300s", at, clean(cause(err).Error()))
	}
	status := answer.Response.StatusCode
	text := fmt.Sprintf("%s answered %d %s", at, status, http.StatusText(status))
	if answer.ErrorCode != "" {
		text += fmt.Sprintf(": %.300q", clean(strings.TrimSuffix(answer.ErrorCode+": "+answer.ErrorDescription, ": ")))
	}
	switch {
	case passing(status), slices.Contains([]string{"server_error", "temporarily_unavailable", "slow_down"}, answer.ErrorCode):
	case answer.ErrorCode != "", status == http.StatusBadRequest, status == http.StatusUnauthorized:
		return &refusal{answer.ErrorCode, text}
	}
	return errors.New(text)
}
