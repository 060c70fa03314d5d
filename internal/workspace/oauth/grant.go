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
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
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

// renewalMargin is how long before its expiry a token is renewed, so that it outlasts a call.
const renewalMargin = time.Minute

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

// A rejectedError is an authorization server's final no to a sign-in, a code or a refresh token.
type rejectedError struct{ code, text string }

func (e *rejectedError) Error() string { return e.text }

// unknownClient reports whether an error says that the server does not take the client.
func unknownClient(err error) bool {
	r, ok := errors.AsType[*rejectedError](err)
	return ok && r.code == "invalid_client"
}

// redeem asks the token endpoint for tokens, and puts them in g. Its error spells no credential.
func (k *Keeper) redeem(ctx context.Context, g *grant, secrets vault.Secrets, form url.Values) error {
	secret, style, err := g.Client.credentials(ctx, secrets, g.Endpoint)
	if err != nil {
		return err
	}
	if g.Resource != "" {
		form.Set("resource", g.Resource)
	}
	httpClient := k.httpClient(g.Hosts)
	defer httpClient.CloseIdleConnections()
	// Of x/oauth2's ways to a token endpoint, this one takes any grant type. Its own refresh cannot send resource.
	request := clientcredentials.Config{
		ClientID:       g.Client.ID,
		ClientSecret:   secret,
		TokenURL:       g.Endpoint,
		AuthStyle:      style,
		EndpointParams: form,
	}
	askedAt := k.Now()
	// The context is the only way that x/oauth2 takes a client.
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, httpClient))
	if err != nil {
		hidden := append(g.redactable(), secret, g.Refresh, form.Get("code"), form.Get("code_verifier"))
		return tokenError(err, g.Endpoint, hidden)
	}
	g.setTokens(token, askedAt)
	return nil
}

// setTokens takes what a token endpoint gave. An answer with no refresh token or no scopes leaves the old ones.
func (g *grant) setTokens(token *oauth2.Token, askedAt time.Time) {
	g.Earlier = g.Access
	g.Access = token.AccessToken
	g.Refresh = cmp.Or(token.RefreshToken, g.Refresh)
	g.RenewAt = time.Time{}
	g.ExpiresAt = time.Time{}
	if !token.Expiry.IsZero() {
		life := time.Until(token.Expiry)
		g.ExpiresAt = askedAt.Add(life)
		g.RenewAt = g.ExpiresAt.Add(-min(renewalMargin, life/4))
	}
	granted, _ := token.Extra("scope").(string)
	if granted != "" {
		g.Scopes = strings.Fields(granted)
	}
}

// tokenError words a token endpoint's failure without the hidden values. It returns a [*rejectedError] unless the
// failure may pass, as a 5xx or a proxy's page may.
func tokenError(err error, endpoint string, hidden []string) error {
	at := "the token endpoint " + urls.ShownText(endpoint)
	if errors.Is(err, integration.ErrNotAllowed) {
		return fmt.Errorf("%s: %w", at, withoutURL(err))
	}
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return fmt.Errorf("%s gave no token: %.300s", at, redact(withoutURL(err).Error(), hidden))
	}
	status := answer.Response.StatusCode
	code := answer.ErrorCode
	text := describeAnswer(at, status, code, answer.ErrorDescription, hidden)
	mayPass := isTemporary(status) ||
		slices.Contains([]string{"server_error", "temporarily_unavailable", "slow_down"}, code)
	rejected := code != "" || status == http.StatusBadRequest || status == http.StatusUnauthorized
	if rejected && !mayPass {
		return &rejectedError{code: code, text: text}
	}
	return errors.New(text)
}

// describeAnswer words an endpoint's status, with its OAuth error if it gave one.
func describeAnswer(endpoint string, status int, code, description string, hidden []string) string {
	text := fmt.Sprintf("%s answered %d %s", endpoint, status, http.StatusText(status))
	if code == "" {
		return text
	}
	said := strings.TrimSuffix(code+": "+description, ": ")
	return text + fmt.Sprintf(": %.300q", redact(said, hidden))
}

func redact(text string, hidden []string) string {
	return string(integration.Redact([]byte(text), hidden...))
}
