package integration

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// discover finds the token endpoint from what the API publishes, and refuses one that the secret may not go to.
func (g *grant) discover(ctx context.Context, opts Options, client *http.Client, secret Secret) (tokenEndpoint, error) {
	const wayOut = "in place of discover, the definition can give connection.oauth2.token"
	server, err := authserver.Discover(ctx, client, g.audience, g.challenges(ctx, opts))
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

// challenges returns those of the MCP server that the tokens are for, which may say where its metadata is.
// A call has no definition at hand, so the server is asked as a bare URL would be.
func (g *grant) challenges(ctx context.Context, opts Options) []string {
	def := &Definition{Integration: g.integration, TLS: g.tls}
	kindNamed(MCP).setBare(def, g.audience, "")
	opts.Header = nil // It may be meant for the host of the real definition.
	opts.Progress = nil
	return def.Challenges(ctx, opts)
}
