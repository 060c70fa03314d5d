package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A provider is an authorization server, and what to ask it for.
type provider struct {
	oauthex.AuthServerMeta
	resource string
	scopes   []string
}

// bearerParams returns the parameters of the Bearer challenge among a refusal's headers.
func bearerParams(headers []string) map[string]string {
	for _, header := range headers {
		challenges, _ := oauthex.ParseWWWAuthenticate([]string{header}) // One that cannot be read says nothing.
		for _, c := range challenges {
			if c.Scheme == "bearer" {
				return c.Params
			}
		}
	}
	return nil
}

// discover follows the MCP specification from a server's challenges to its authorization server.
// It reads the documents itself: oauthex refuses private addresses that the workspace may
// reach, and does not say which of them was missing.
func discover(ctx context.Context, client *http.Client, endpoint string, challenges []string) (*provider, error) {
	challenge := bearerParams(challenges)
	resource, err := findResource(ctx, client, endpoint, challenge["resource_metadata"])
	if err != nil {
		return nil, err
	}
	metadata, err := findIssuer(ctx, client, resource.AuthorizationServers[0])
	if err != nil {
		return nil, err
	}
	p := &provider{AuthServerMeta: *metadata, resource: resource.Resource, scopes: strings.Fields(challenge["scope"])}
	if len(p.scopes) == 0 {
		p.scopes = resource.ScopesSupported
	}
	return p, nil
}

// findResource reads a server's own metadata. named is where its challenge says that is, or "".
func findResource(
	ctx context.Context, client *http.Client, endpoint, named string,
) (*oauthex.ProtectedResourceMetadata, error) {
	server, err := url.Parse(endpoint)
	if err != nil {
		return nil, withoutURL(err)
	}
	places := []string{
		wellKnownURL(server, "oauth-protected-resource"),
		siteOf(server) + "/.well-known/oauth-protected-resource",
	}
	if named != "" {
		places = slices.Insert(places, 0, named)
	}
	check := func(m *oauthex.ProtectedResourceMetadata) error {
		if !isResourceOf(m.Resource, server) {
			return fmt.Errorf("its resource is %.200q, which is neither %s nor its origin",
				urls.ShownText(m.Resource), endpoint)
		}
		if len(m.AuthorizationServers) == 0 {
			return errors.New("it names no authorization server")
		}
		return checkEndpoint("its authorization server", m.AuthorizationServers[0])
	}
	return findDocument(ctx, client, "the protected resource metadata", places, check)
}

// findIssuer reads an authorization server's metadata.
func findIssuer(ctx context.Context, client *http.Client, issuer string) (*oauthex.AuthServerMeta, error) {
	u, err := url.Parse(issuer)
	if err != nil {
		return nil, withoutURL(err)
	}
	places := []string{
		wellKnownURL(u, "oauth-authorization-server"),
		wellKnownURL(u, "openid-configuration"),
		siteOf(u) + strings.TrimSuffix(u.EscapedPath(), "/") + "/.well-known/openid-configuration",
	}
	check := func(m *oauthex.AuthServerMeta) error {
		if withoutBareSlash(m.Issuer) != withoutBareSlash(issuer) {
			return fmt.Errorf("its issuer is %.200q, and the MCP server named %.200q", m.Issuer, issuer)
		}
		if !slices.Contains(m.CodeChallengeMethodsSupported, "S256") {
			return errors.New("its code_challenge_methods_supported lacks S256, so the server may not check PKCE")
		}
		if err := checkEndpoint("its authorization_endpoint", m.AuthorizationEndpoint); err != nil {
			return err
		}
		return checkEndpoint("its token_endpoint", m.TokenEndpoint)
	}
	return findDocument(ctx, client, "the authorization server metadata", places, check)
}

// siteOf returns the part of a URL before its path, as it was written, for a well-known path to follow.
func siteOf(u *url.URL) string { return u.Scheme + "://" + u.Host }

// wellKnownURL puts a well-known name between a URL's host and its path, as RFC 8414 and RFC 9728 do.
func wellKnownURL(u *url.URL, name string) string {
	return siteOf(u) + "/.well-known/" + name + strings.TrimSuffix(u.EscapedPath(), "/")
}

// withoutBareSlash lets the issuer https://a.example/ pass for https://a.example, though the specification does not.
func withoutBareSlash(address string) string {
	u, err := url.Parse(address)
	if err == nil && u.Path == "/" {
		return strings.TrimSuffix(address, "/")
	}
	return address
}

// isResourceOf reports whether a resource names a server. It may name the server's origin in place of its endpoint,
// though the specification does not allow that.
func isResourceOf(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.User != nil || u.Fragment != "" {
		return false
	}
	if urls.Origin(resource) != urls.Origin(siteOf(server)) {
		return false
	}
	return u.Path == server.Path || u.Path == "" || u.Path == "/"
}

// An absentError is why a place does not have a document, which another place may.
type absentError string

func (a absentError) Error() string { return string(a) }

// findDocument returns the document from the first place that has one. A document that is wrong, or a
// server that fails, ends the search, since a later place may describe something else.
func findDocument[T any](
	ctx context.Context, client *http.Client, what string, places []string, check func(*T) error,
) (*T, error) {
	var tried []string
	for _, place := range union(places) {
		shown := fmt.Sprintf("%.300s", urls.ShownText(place))
		document, err := fetch[T](ctx, client, place)
		if why, absent := errors.AsType[absentError](err); absent {
			tried = append(tried, shown+" "+string(why))
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s could not be read: %w", what, shown, err)
		}
		if err := check(document); err != nil {
			return nil, fmt.Errorf("%s at %s is wrong: %w", what, shown, err)
		}
		return document, nil
	}
	return nil, fmt.Errorf("%s is missing: %s. In place of discover, the definition can give authorize and token",
		what, strings.Join(tried, "; "))
}

func fetch[T any](ctx context.Context, client *http.Client, place string) (*T, error) {
	if err := checkEndpoint("the address", place); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	req.Header.Set("Accept", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }() // It was only read.
	answered := fmt.Sprintf("answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	switch {
	case isTemporary(resp.StatusCode):
		return nil, errors.New("the server " + answered)
	case resp.StatusCode != http.StatusOK:
		return nil, absentError(answered)
	case strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"):
		// Some sites answer with one page for every path.
		return nil, absentError("answered with a web page")
	}
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	document := new(T)
	if err := api.Unmarshal(body, document); err != nil {
		return nil, fmt.Errorf("it is not the JSON that it should be: %.200s", err.Error())
	}
	return document, nil
}

// isTemporary reports whether a status says nothing of the request, which may succeed later.
func isTemporary(status int) bool {
	return status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
}
