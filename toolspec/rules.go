package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// DefaultSchemaBytes is the size past which an input schema is cut.
const DefaultSchemaBytes = 32768

// Rules says which operations become tools, how they look, and which of them
// wait. A pattern is a name with *, or tag:, method: or path: and a pattern.
type Rules struct {
	// Include lists patterns for the operations to keep. Empty keeps all.
	Include []string `json:"include,omitempty"`
	// Exclude lists patterns for the operations to leave out. It wins over include.
	Exclude []string `json:"exclude,omitempty"`
	// Approval overrides whether tools wait, by name or pattern. False takes no pattern.
	Approval map[string]approvaldefaults.Override `json:"approval,omitempty"`
	// Adjust changes tools, by name or pattern.
	Adjust map[string]Adjustment `json:"adjust,omitempty"`
	// SchemaBytes is the size, as compact JSON, past which an input schema is cut. The default is 32768.
	SchemaBytes int `json:"schemaBytes,omitzero"`
}

// Adjustment changes a generated tool.
type Adjustment struct {
	// Description replaces the tool's description.
	Description string `json:"description,omitempty"`
	// Headers go on each of the tool's calls, in place of the source's of the same name.
	Headers map[string]string `json:"headers,omitempty"`
	// Inputs changes inputs, by name.
	Inputs map[string]InputAdjustment `json:"inputs,omitempty"`
}

// InputAdjustment changes one input of a generated tool.
type InputAdjustment struct {
	// As renames the input. The API still gets its own name.
	As string `json:"as,omitempty"`
	// Value pins the input: it leaves the schema, and no caller can override it.
	Value json.RawMessage `json:"value,omitempty"`
	// Description replaces the input's description.
	Description string `json:"description,omitempty"`
}

// Auth says how calls are authorised. It names credentials, and never holds one.
type Auth struct {
	// Secrets lists stored secrets, each as secret.NAME.
	Secrets []string `json:"secrets,omitempty"`
	// OAuth2 sends the connected account's token.
	OAuth2 *AuthOAuth2 `json:"oauth2,omitzero"`
}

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
	// Discover finds it from what an MCP server publishes.
	Discover bool `json:"discover,omitzero"`
	// Authorize is the URL of the authorization endpoint.
	Authorize string `json:"authorize,omitempty"`
	// Token is the URL of the token endpoint.
	Token string `json:"token,omitempty"`
	// Registration is the URL of the endpoint that registers clients.
	Registration string `json:"registration,omitempty"`
	// Resource is the RFC 8707 resource that tokens are asked for.
	Resource string `json:"resource,omitempty"`
	// Scopes lists the scopes to ask for.
	Scopes []string `json:"scopes,omitempty"`
	// ClientID names a client that is registered already.
	ClientID string `json:"clientId,omitempty"`
	// ClientSecret names that client's secret, as secret.NAME. It must be bound to the token endpoint's host.
	ClientSecret string `json:"clientSecret,omitempty"`
	// ClientDocument is the https URL of a client ID document, for an authorization server that takes one.
	ClientDocument string `json:"clientDocument,omitempty"`
}
