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
		challenges, _ := oauthex.ParseWWWAuthenticate([]string{header}) // one that cannot be read says nothing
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
	server, err := url.Parse(endpoint)
	if err != nil {
		return nil, cause(err)
	}
	challenge := bearerParams(challenges)
	places := []string{inserted(server, "oauth-protected-resource"), origin(server) + "/.well-known/oauth-protected-resource"}
	if named := challenge["resource_metadata"]; named != "" {
		places = slices.Insert(places, 0, named)
	}
	resource, err := find(ctx, client, "the protected resource metadata", places, func(m *oauthex.ProtectedResourceMetadata) error {
		switch {
		case !describes(m.Resource, server):
			return fmt.Errorf("its resource is %.200q, which is neither %s nor its origin", api.ShownURL(m.Resource), endpoint)
		case len(m.AuthorizationServers) == 0:
			return errors.New("it names no authorization server")
		}
		return checkEndpoint("its authorization server", m.AuthorizationServers[0])
	})
	if err != nil {
		return nil, err
	}
	metadata, err := findIssuer(ctx, client, resource.AuthorizationServers[0])
	if err != nil {
		return nil, err
	}
	p := &provider{*metadata, resource.Resource, strings.Fields(challenge["scope"])}
	if len(p.scopes) == 0 {
		p.scopes = resource.ScopesSupported
	}
	return p, nil
}

func findIssuer(ctx context.Context, client *http.Client, issuer string) (*oauthex.AuthServerMeta, error) {
	u, err := url.Parse(issuer)
	if err != nil {
		return nil, cause(err)
	}
	places := []string{
		inserted(u, "oauth-authorization-server"), inserted(u, "openid-configuration"),
		origin(u) + strings.TrimSuffix(u.EscapedPath(), "/") + "/.well-known/openid-configuration",
	}
	return find(ctx, client, "the authorization server metadata", places, func(m *oauthex.AuthServerMeta) error {
		switch {
		case withoutBareSlash(m.Issuer) != withoutBareSlash(issuer):
			return fmt.Errorf("its issuer is %.200q, and the MCP server named %.200q", m.Issuer, issuer)
		case !slices.Contains(m.CodeChallengeMethodsSupported, "S256"):
			return errors.New("its code_challenge_methods_supported lacks S256, so the server may not check PKCE")
		}
		if err := checkEndpoint("its authorization_endpoint", m.AuthorizationEndpoint); err != nil {
			return err
		}
		return checkEndpoint("its token_endpoint", m.TokenEndpoint)
	})
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// inserted puts a well-known name between a URL's host and its path, as RFC 8414 and RFC 9728 do.
func inserted(u *url.URL, name string) string {
	return origin(u) + "/.well-known/" + name + strings.TrimSuffix(u.EscapedPath(), "/")
}

// withoutBareSlash is the first of two departures from the specification: https://a.example/ is https://a.example.
func withoutBareSlash(address string) string {
	if u, err := url.Parse(address); err == nil && u.Path == "/" {
		return strings.TrimSuffix(address, "/")
	}
	return address
}

// describes has the second: a server may name its origin as the resource, in place of its endpoint.
func describes(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	return err == nil && u.User == nil && u.Fragment == "" && api.OriginOf(resource) == api.OriginOf(origin(server)) && (u.Path == server.Path || u.Path == "" || u.Path == "/")
}

// An absence is why a place does not have a document, which another place may.
type absence string

func (a absence) Error() string { return string(a) }

// find returns the document from the first place that has one. One that is wrong, or a
// server that fails, ends the search: a later place may describe something else.
func find[T any](ctx context.Context, client *http.Client, what string, places []string, check func(*T) error) (*T, error) {
	var tried []string
	for _, place := range union(places) {
		shown := fmt.Sprintf("%.300s", api.ShownURL(place))
		document, err := fetch[T](ctx, client, place)
		if why, absent := errors.AsType[absence](err); absent {
			tried = append(tried, shown+" "+string(why))
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%s at %s could not be read: %w", what, shown, err)
		}
		if err := check(document); err != nil {
			return nil, fmt.Errorf("%s at %s is wrong: %w", what, shown, err)
		}
		return document, nil
	}
	return nil, fmt.Errorf("%s is missing: %s. In place of discover, the definition can give authorize and token", what, strings.Join(tried, "; "))
}

func fetch[T any](ctx context.Context, client *http.Client, place string) (*T, error) {
	if err := checkEndpoint("the address", place); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return nil, cause(err)
	}
	req.Header.Set("Accept", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = resp.Body.Close() }() // it was only read
	answered := fmt.Sprintf("answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	switch {
	case passing(resp.StatusCode):
		return nil, errors.New("the server " + answered)
	case resp.StatusCode != http.StatusOK:
		return nil, absence(answered)
	case strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"): // as a site does that has one page for every path
		return nil, absence("answered with a web page")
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

// passing reports whether a status says nothing of the request, which may succeed later.
func passing(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
