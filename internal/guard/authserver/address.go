package authserver

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// OfflineScope is the scope with which OpenID Connect gives a refresh token.
const OfflineScope = "offline_access"

// SignIn is one person's request for a code.
type SignIn struct {
	ClientID, Redirect, State string
	// Verifier is the secret of PKCE. Only its hash is sent.
	Verifier string
	// Parameters replace those of the endpoint's own query, and the defaults. An empty one is left out.
	Parameters map[string]string
}

// IsProtocolParameter reports whether a parameter of a sign-in is one that only the protocol may set. Some, such as
// request_uri, are never sent, but would take the place of those that are.
func IsProtocolParameter(name string) bool {
	own := []string{
		"client_id", "client_secret", "code_challenge", "code_challenge_method", "code_verifier", "redirect_uri",
		"request", "request_uri", "resource", "response_mode", "response_type", "scope", "state",
	}
	return slices.Contains(own, strings.ToLower(strings.TrimSpace(name)))
}

// SignInURL returns where a person signs in, to grant the server's Scopes for its Resource.
func (s *Server) SignInURL(in SignIn) string {
	address, rawQuery, _ := strings.Cut(s.AuthorizationEndpoint, "?")
	query, _ := url.ParseQuery(rawQuery) // It keeps the parts that it can read.
	for name := range query {
		// The endpoint's query may give these two where nothing else does.
		if IsProtocolParameter(name) && name != "scope" && name != "resource" {
			query.Del(name)
		}
	}
	for name, value := range s.offlineParameters(address) {
		if !query.Has(name) {
			query.Set(name, value)
		}
	}
	for name, value := range in.Parameters {
		switch {
		case IsProtocolParameter(name): // A definition is refused for this, but a saved tool set is not checked.
		case value == "":
			query.Del(name)
		default:
			query.Set(name, value)
		}
	}
	if query.Has("approval_prompt") {
		query.Del("prompt") // Google refuses both that and its older name.
	}

	query.Set("response_type", "code")
	query.Set("client_id", in.ClientID)
	query.Set("redirect_uri", in.Redirect)
	query.Set("state", in.State)
	query.Set("code_challenge", oauth2.S256ChallengeFromVerifier(in.Verifier))
	query.Set("code_challenge_method", "S256")
	if len(s.Scopes) > 0 {
		query.Set("scope", strings.Join(s.Scopes, " "))
	}
	if s.Resource != "" {
		query.Set("resource", s.Resource)
	}
	return address + "?" + query.Encode()
}

// offlineParameters returns what an authorization endpoint needs, besides its scopes, to give a refresh token.
func (s *Server) offlineParameters(address string) map[string]string {
	switch {
	case strings.HasSuffix(address, "/o/oauth2/v2/auth") || strings.HasSuffix(address, "/o/oauth2/auth"):
		// Google gives one only for this parameter of its own, and only when it has asked for consent.
		return map[string]string{"access_type": "offline", "prompt": "consent"}
	case IsEntra(address):
		// Entra would ask the person although an administrator has consented, and they may not be allowed to.
		return nil
	case slices.Contains(s.Scopes, OfflineScope):
		// OpenID Connect ignores the scope unless the person is asked to consent.
		return map[string]string{"prompt": "consent"}
	}
	return nil
}
