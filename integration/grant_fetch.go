package integration

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// tokenTimeout is the most time for fetching a token, with any discovery.
	tokenTimeout = 20 * time.Second
	// largestTokenAnswer bounds each answer on the way.
	largestTokenAnswer = 1 << 20
)

// A tokenEndpoint is where a token is asked for, and for what.
type tokenEndpoint struct {
	url string
	// audience is what an assertion calls the authorization server, unless the definition says.
	audience string
	resource string
	scopes   []string
}

// fetch asks the authorization server for a token. Its error spells no credential.
func (g *grant) fetch(ctx context.Context, opts Options, secret Secret) (*issuedToken, error) {
	ctx, cancel := context.WithTimeout(ctx, min(tokenTimeout, opts.Limits.orDefault().Call))
	defer cancel()
	opts.refused = nil
	opts.Limits.Answer = largestTokenAnswer
	client := authserver.Restrict(opts.Client())
	defer client.CloseIdleConnections()

	endpoint := tokenEndpoint{
		url:      g.settings.Token,
		audience: g.settings.Token,
		scopes:   g.settings.Scopes,
	}
	if g.settings.Discover {
		var err error
		endpoint, err = g.discover(ctx, opts, client, secret)
		if err != nil {
			return nil, err
		}
	}
	endpoint.resource = authserver.Resource(g.settings.Resource, endpoint.resource)
	request, err := g.tokenRequest(endpoint, secret)
	if err != nil {
		return nil, err
	}
	askedAt := time.Now()
	token, err := g.askForToken(ctx, client, request)
	if err != nil {
		return nil, err
	}
	return newIssuedToken(token, askedAt), nil
}

func (g *grant) tokenRequest(endpoint tokenEndpoint, secret Secret) (authserver.Request, error) {
	settings := g.settings
	form := url.Values{"grant_type": {toolspec.GrantClientCredentials}}
	optional := map[string]string{
		"scope":    strings.Join(endpoint.scopes, " "),
		"audience": settings.Audience,
		"resource": endpoint.resource,
	}
	for name, value := range optional {
		if value != "" {
			form.Set(name, value)
		}
	}
	request := authserver.Request{Endpoint: endpoint.url, Form: form, ClientID: settings.ClientID}
	var assertion string
	if settings.Assertion != nil {
		var err error
		assertion, err = signAssertion(settings, secret, endpoint)
		if err != nil {
			return request, fmt.Errorf("the secret %s cannot sign: %w", g.secretName(), err)
		}
	}
	switch {
	case settings.Grant == toolspec.GrantClientCredentials && assertion == "":
		request.ClientSecret = secret.Value
		request.SecretInBody = settings.ClientSecretIn == "body"
	case settings.Grant == toolspec.GrantClientCredentials:
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", assertion)
	case settings.Grant == toolspec.GrantJWTBearer && assertion != "":
		request.ClientID = "" // The assertion says who is asking.
		form.Set("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")
		form.Set("assertion", assertion)
	default:
		return request, fmt.Errorf("%w: this release cannot make the grant %.50q with these settings",
			ErrNotAllowed, settings.Grant)
	}
	return request, nil
}

// askForToken sends a client secret by HTTP Basic, which RFC 6749 has every
// server take, and if that is refused then in the form, which is all that some do take.
func (g *grant) askForToken(
	ctx context.Context, client *http.Client, request authserver.Request,
) (*authserver.Token, error) {
	token, err := request.Token(ctx, client)
	if request.ClientSecret == "" || g.settings.ClientSecretIn != "" || !mayBeAboutClient(err) {
		return token, err
	}
	request.SecretInBody = true
	token, second := request.Token(ctx, client)
	if mayBeAboutClient(second) {
		return nil, fmt.Errorf("%w; check clientId and the value of clientSecret", err)
	}
	return token, second
}

// mayBeAboutClient reports whether a token endpoint's refusal may mean that it did not find the client's secret.
func mayBeAboutClient(err error) bool {
	refusal, ok := errors.AsType[*authserver.Error](err)
	if !ok || refusal.Temporary() {
		return false
	}
	if refusal.Code == "" {
		return slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}, refusal.Status)
	}
	others := []string{"invalid_request", "unauthorized_client", "access_denied", "invalid_grant"}
	return refusal.RefusesClient() || slices.Contains(others, refusal.Code)
}
