package integration

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// discover finds the token endpoint from what the API publishes, and refuses one that the secret may not go to.
func (g *grant) discover(ctx context.Context, client *http.Client, secret Secret) (tokenEndpoint, error) {
	const wayOut = "in place of discover, the definition can give connection.oauth2.token"
	server, err := authserver.Discover(ctx, client, g.audience, g.challenges(ctx, client))
	if err != nil {
		return tokenEndpoint{}, fmt.Errorf("the token endpoint was not found: %w; %s", err, wayOut)
	}
	if err := g.checkTokenEndpoint(secret, server.TokenEndpoint); err != nil {
		return tokenEndpoint{}, err
	}
	if namesItself(secret, g.audience, server.TokenEndpoint) {
		return tokenEndpoint{}, fmt.Errorf("%w: the API names itself as its token endpoint, but the secret %s is also "+
			"bound to another host, which may be the real one; %s", ErrNotAllowed, g.secretName(), wayOut)
	}
	endpoint := tokenEndpoint{
		url:      server.TokenEndpoint,
		audience: server.Issuer,
		resource: server.Resource,
		scopes:   g.settings.Scopes,
	}
	if authserver.IsEntra(endpoint.url) {
		endpoint.audience = endpoint.url
	}
	if len(endpoint.scopes) == 0 {
		endpoint.scopes = server.Scopes
	}
	return endpoint, nil
}

// namesItself reports whether an API asks for the secret itself, when it may have been bound only to be sent tokens.
func namesItself(secret Secret, api, tokenEndpoint string) bool {
	apiURL, _ := url.Parse(api) // Discovery has read both.
	tokenURL, _ := url.Parse(tokenEndpoint)
	isAPI := func(host string) bool { return egress.Hosts{host}.Match(apiURL) }
	others := slices.DeleteFunc(secret.hosts(), isAPI)
	return urls.Hostname(apiURL) == urls.Hostname(tokenURL) && len(others) > 0 && !others.Match(tokenURL)
}

// challenges pings an MCP server without a token, since its refusal may say where its metadata is.
// A failure here is left for discovery to meet and report.
func (g *grant) challenges(ctx context.Context, client *http.Client) []string {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.audience, strings.NewReader(ping))
	if err != nil {
		return nil
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	resp, err := client.Do(req)
	if err != nil {
		return nil
	}
	defer func() { _ = resp.Body.Close() }() // Only its headers matter.
	return resp.Header.Values("Www-Authenticate")
}
