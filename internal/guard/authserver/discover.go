package authserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

const openIDPath = "/.well-known/openid-configuration"

// BearerParams returns the parameters of the Bearer challenge among a refusal's WWW-Authenticate headers.
func BearerParams(headers []string) map[string]string {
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

// Discover follows the MCP specification from an API's challenges, if it gave any, to its authorization server.
// It reads the documents itself: oauthex refuses private addresses that the client may
// reach, and does not say which of them was missing.
func Discover(ctx context.Context, client *http.Client, endpoint string, challenges []string) (*Server, error) {
	api, err := url.Parse(endpoint)
	if err != nil {
		return nil, urls.Cause(err)
	}
	challenge := BearerParams(challenges)
	resource, err := findResource(ctx, client, api, challenge["resource_metadata"])
	if err != nil {
		return nil, err
	}
	server, err := findIssuer(ctx, client, resource.AuthorizationServers[0])
	if err != nil {
		return nil, err
	}
	server.OfferResource(resource.nameFor(api))
	server.Scopes = strings.Fields(challenge["scope"])
	if len(server.Scopes) == 0 {
		server.Scopes = resource.ScopesSupported
	}
	return server, nil
}

// DiscoverOpenID reads the metadata at an address that an API's description gives. Some give the issuer's instead.
func DiscoverOpenID(ctx context.Context, client *http.Client, address string) (*Server, error) {
	bare, _, _ := strings.Cut(address, "?")
	before, after, found := strings.Cut(bare, openIDPath)
	if !found {
		before, after, found = strings.Cut(bare, "/.well-known/oauth-authorization-server")
	}
	if !found {
		return findIssuer(ctx, client, strings.TrimSuffix(address, "/"))
	}
	// An issuer's last slash is dropped to make this address, so it may have had one.
	issuer := before + after
	return readIssuer(ctx, client, []string{address}, issuer, issuer+"/")
}

// CheckSignIn refuses a server that was discovered, if a person cannot safely sign in at it.
func (s *Server) CheckSignIn() error {
	err := CheckEndpoint("its authorization_endpoint", s.AuthorizationEndpoint)
	// RFC 8414 leaves the list out to say that there is no PKCE. OpenID Connect does not define it at all.
	unsaid := s.CodeChallengeMethodsSupported == nil && (s.openID || IsEntra(s.TokenEndpoint))
	if !unsaid && !slices.Contains(s.CodeChallengeMethodsSupported, "S256") {
		err = errors.New("its code_challenge_methods_supported lacks S256, so the server may not check PKCE")
	}
	if err != nil {
		return fmt.Errorf("the authorization server metadata of %.200q is wrong: %w", s.Issuer, err)
	}
	return nil
}

// resourceMetadata is what discovery needs of RFC 9728's document.
type resourceMetadata struct {
	// Resource should be one URL, but some servers list each that they answer at.
	Resource             texts    `json:"resource"`
	AuthorizationServers texts    `json:"authorization_servers"`
	ScopesSupported      []string `json:"scopes_supported"`
}

// texts is a list of strings that JSON may also give as one string.
type texts []string

// UnmarshalJSON takes either.
func (t *texts) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(t))
	}
	*t = texts{""}
	return json.Unmarshal(data, &(*t)[0])
}

// nameFor returns the resource that names an API most closely, or "" if none names it.
func (m *resourceMetadata) nameFor(api *url.URL) (closest string) {
	for _, resource := range m.Resource {
		if len(resource) > len(closest) && isResourceOf(resource, api) {
			closest = resource
		}
	}
	return closest
}

// isResourceOf reports whether a resource names an API. It may name the API's origin, or any path above the API's,
// though the specification does not allow that.
func isResourceOf(resource string, api *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.User != nil || u.Fragment != "" {
		return false
	}
	if urls.Origin(resource) != urls.Origin(siteOf(api)) {
		return false
	}
	return strings.HasPrefix(api.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// findResource reads an API's own metadata. named is where its challenge says that is, or "".
func findResource(ctx context.Context, client *http.Client, api *url.URL, named string) (*resourceMetadata, error) {
	places := []string{
		wellKnownURL(api, "oauth-protected-resource"),
		siteOf(api) + "/.well-known/oauth-protected-resource",
	}
	if named != "" {
		places = slices.Insert(places, 0, named)
	}
	check := func(m *resourceMetadata, _ string) error {
		if m.nameFor(api) == "" {
			var shown []string
			for _, resource := range m.Resource {
				shown = append(shown, urls.ShownText(resource))
			}
			return fmt.Errorf("its resource is %.200q, which is neither %s nor a path above it",
				strings.Join(shown, " "), urls.Shown(api))
		}
		if len(m.AuthorizationServers) == 0 {
			return errors.New("it names no authorization server")
		}
		return CheckEndpoint("its authorization server", m.AuthorizationServers[0])
	}
	return findDocument(ctx, client, "the protected resource metadata", places, check)
}

// findIssuer reads an authorization server's metadata, from any place where it may be.
func findIssuer(ctx context.Context, client *http.Client, issuer string) (*Server, error) {
	u, err := url.Parse(issuer)
	if err != nil {
		return nil, urls.Cause(err)
	}
	places := []string{
		wellKnownURL(u, "oauth-authorization-server"),
		wellKnownURL(u, "openid-configuration"),
		siteOf(u) + strings.TrimSuffix(u.EscapedPath(), "/") + openIDPath,
	}
	return readIssuer(ctx, client, places, issuer)
}

// readIssuer reads the metadata of the issuer that has one of those names.
func readIssuer(ctx context.Context, client *http.Client, places []string, names ...string) (*Server, error) {
	server := &Server{}
	check := func(m *oauthex.AuthServerMeta, place string) error {
		server.AuthServerMeta = *m
		server.openID = strings.Contains(place, openIDPath)
		if !slices.ContainsFunc(names, server.isNamed) {
			return fmt.Errorf("its issuer is %.200q, and the API named %.200q", m.Issuer, names[0])
		}
		return CheckEndpoint("its token_endpoint", m.TokenEndpoint)
	}
	if _, err := findDocument(ctx, client, "the authorization server metadata", places, check); err != nil {
		return nil, err
	}
	return server, nil
}

// siteOf returns the part of a URL before its path, as it was written, for a well-known path to follow.
func siteOf(u *url.URL) string { return u.Scheme + "://" + u.Host }

// wellKnownURL puts a well-known name between a URL's host and its path, as RFC 8414 and RFC 9728 do.
func wellKnownURL(u *url.URL, name string) string {
	return siteOf(u) + "/.well-known/" + name + strings.TrimSuffix(u.EscapedPath(), "/")
}

// An absentError is why a place does not have a document, which another place may.
type absentError string

func (a absentError) Error() string { return string(a) }

// findDocument returns the document from the first place that has one. A document that is wrong, or a
// server that fails, ends the search, since a later place may describe something else.
func findDocument[T any](
	ctx context.Context, client *http.Client, what string, places []string, check func(document *T, place string) error,
) (*T, error) {
	var tried []string
	for i, place := range places {
		if slices.Contains(places[:i], place) {
			continue
		}
		shown := fmt.Sprintf("%.300s", urls.ShownText(place))
		document, err := fetch[T](ctx, client, place)
		if why, absent := errors.AsType[absentError](err); absent {
			tried = append(tried, shown+" "+string(why))
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s could not be read: %w", what, shown, err)
		}
		if err := check(document, place); err != nil {
			return nil, fmt.Errorf("%s at %s is wrong: %w", what, shown, err)
		}
		return document, nil
	}
	return nil, fmt.Errorf("%s is missing: %s", what, strings.Join(tried, "; "))
}

func fetch[T any](ctx context.Context, client *http.Client, place string) (*T, error) {
	if err := CheckEndpoint("the address", place); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return nil, urls.Cause(err)
	}
	req.Header.Set("Accept", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return nil, urls.Cause(err)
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
	if err := json.Unmarshal(body, document); err != nil {
		return nil, fmt.Errorf("it is not the JSON that it should be: %.200s", err.Error())
	}
	return document, nil
}
