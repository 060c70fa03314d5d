// Package authserver speaks to OAuth authorization servers: it finds them, and asks them for tokens. It takes what
// large providers really send, where that differs from the specifications and is safe to take.
//
// It keeps nothing, and sends each request once, through the client that it is given.
package authserver

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Server is an authorization server, and what to ask it for.
type Server struct {
	oauthex.AuthServerMeta
	// RefreshEndpoint is where tokens are renewed, if that is not the token endpoint.
	RefreshEndpoint string
	// Resource is the RFC 8707 resource to name, if any.
	Resource string
	// Scopes lists those that the API asks for.
	Scopes []string

	// openID says that the metadata is an OpenID configuration, and not a document of RFC 8414.
	openID bool
}

// OfferResource names the API as the resource, unless the server is known to refuse that.
func (s *Server) OfferResource(api string) {
	if !IsEntra(s.TokenEndpoint) { // Entra knows an API by its scopes.
		s.Resource = api
	}
}

// Resource returns the resource to send, given a definition's setting and the one that would be sent without it.
func Resource(setting, otherwise string) string {
	if setting == "none" { // A resource is an absolute URI, so this cannot be one.
		return ""
	}
	return cmp.Or(setting, otherwise)
}

// CheckEndpoint refuses a URL that a credential or a browser must not be sent to. name starts the error.
func CheckEndpoint(name, address string) error {
	if address == "" {
		return fmt.Errorf("%s is missing", name)
	}
	u, err := url.Parse(address)
	if err != nil || !urls.Confidential(u) || u.Fragment != "" {
		return fmt.Errorf("%s %.200q is not an https or loopback URL", name, urls.ShownText(address))
	}
	return nil
}

// Restrict has a client follow redirects only for reads, since a POST holds a code, a token or a secret.
func Restrict(client *http.Client) *http.Client {
	restricted := *client
	restricted.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if via[0].Method != http.MethodGet || client.CheckRedirect == nil {
			return http.ErrUseLastResponse
		}
		if err := CheckEndpoint("the redirect to", req.URL.String()); err != nil {
			return err
		}
		return client.CheckRedirect(req, via)
	}
	return &restricted
}

// isTemporary reports whether a status says nothing of the request, which may succeed later.
func isTemporary(status int) bool {
	return status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
}
