package toolspec

import (
	"strings"
)

// Auth says how calls are authorised. It names credentials, and never holds one.
type Auth struct {
	// Secrets lists stored secrets, each as secret.NAME.
	Secrets []string `json:"secrets,omitempty"`
	// OAuth2 sends the connected account's token.
	OAuth2 *AuthOAuth2 `json:"oauth2,omitzero"`
}

// ConnectionReference stands for the connected account's token among [Auth.References].
const ConnectionReference = "oauth2"

// A namedCredential is one credential that an Auth names.
type namedCredential struct {
	// reference is how a call's request lists it.
	reference string
	// secret is the name of the stored secret that it needs, if any.
	secret string
}

// fewCredentials is room for what most calls carry, so that listing them does not allocate.
const fewCredentials = 4

// appendCredentials is the one place in the package that lists the kinds of credential.
func (a *Auth) appendCredentials(all []namedCredential) []namedCredential {
	if a == nil {
		return nil
	}
	for _, reference := range a.Secrets {
		all = append(all, namedCredential{reference: reference, secret: strings.TrimPrefix(reference, "secret.")})
	}
	if a.OAuth2 != nil {
		all = append(all, namedCredential{reference: ConnectionReference})
	}
	return all
}

// References names each credential that a call carries: secret.NAME, or oauth2. a may be nil.
func (a *Auth) References() []string {
	var references []string
	for _, c := range a.appendCredentials(make([]namedCredential, 0, fewCredentials)) {
		references = append(references, c.reference)
	}
	return references
}

// SecretNames lists the stored secrets that a call needs, without "secret.". a may be nil.
func (a *Auth) SecretNames() []string {
	var names []string
	for _, c := range a.appendCredentials(make([]namedCredential, 0, fewCredentials)) {
		if c.secret != "" {
			names = append(names, c.secret)
		}
	}
	return names
}

// UsesConnection reports whether calls carry the connected account's token. a may be nil.
func (a *Auth) UsesConnection() bool { return a != nil && a.OAuth2 != nil }

// AuthOAuth2 asks for an OAuth token on each call.
type AuthOAuth2 struct {
	// Connection must be true: the token is that of the integration's connection.
	Connection bool `json:"connection"`
}

// Connection says whose account an integration's calls use.
type Connection struct {
	// Holder is team (the default) or requester, which needs oauth2.
	Holder string `json:"holder,omitempty"`
	// OAuth2 says where people sign in.
	OAuth2 *OAuth2 `json:"oauth2,omitzero"`
}

// Personal reports whether each person's calls use their own account. c may be nil.
func (c *Connection) Personal() bool { return c != nil && c.Holder == "requester" }

// OAuth2 locates an authorization server.
type OAuth2 struct {
	// Grant is authorization_code (the default), in which a person signs in, or one that needs no
	// person: client_credentials or jwt_bearer.
	Grant string `json:"grant,omitempty"`
	// Discover finds it from what an MCP server publishes, or from the flows that an OpenAPI description declares.
	Discover bool `json:"discover,omitzero"`
	// Authorize is the URL of the authorization endpoint.
	Authorize string `json:"authorize,omitempty"`
	// Token is the URL of the token endpoint.
	Token string `json:"token,omitempty"`
	// Registration is the URL of the endpoint that registers clients.
	Registration string `json:"registration,omitempty"`
	// Revocation is the URL of the endpoint that revokes tokens.
	Revocation string `json:"revocation,omitempty"`
	// Resource is the RFC 8707 resource that tokens are asked for, or none to name no resource.
	Resource string `json:"resource,omitempty"`
	// Scopes lists the scopes to ask for.
	Scopes []string `json:"scopes,omitempty"`
	// Parameters are added to the address at which a person signs in. An empty one removes a default.
	Parameters map[string]string `json:"parameters,omitempty"`
	// ClientID names a client that is registered already.
	ClientID string `json:"clientId,omitempty"`
	// ClientSecret names that client's secret, as secret.NAME. It must be bound to the token endpoint's host.
	ClientSecret string `json:"clientSecret,omitempty"`
	// ClientSecretIn is header (HTTP Basic) or body. By default the authorization server is asked.
	ClientSecretIn string `json:"clientSecretIn,omitempty"`
	// Audience names the API to an authorization server that asks for it so, as Auth0's does.
	Audience string `json:"audience,omitempty"`
	// Assertion says how to sign the JWT that stands in for a client secret, or that jwt_bearer exchanges.
	Assertion *Assertion `json:"assertion,omitzero"`
	// ClientDocument is the https URL of a client ID document, for an authorization server that takes one.
	ClientDocument string `json:"clientDocument,omitempty"`
}
