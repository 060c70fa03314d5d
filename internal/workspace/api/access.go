package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Scope is one kind of thing that a person's token may do.
type Scope string

// The scopes. Every person's token has ScopeRead, and a run's has none.
const (
	ScopeRead      Scope = "read"      // see the configuration, and plan
	ScopeCall      Scope = "call"      // call tools, and start runs
	ScopeConfigure Scope = "configure" // change integrations and stations
	ScopeSecrets   Scope = "secrets"   // set and remove secrets
	ScopeApprove   Scope = "approve"   // read and decide the team's calls
	ScopeAdmin     Scope = "admin"     // use the others in any team
)

// Scopes returns every scope, in the order in which they are shown.
func Scopes() []Scope {
	return []Scope{ScopeRead, ScopeCall, ScopeConfigure, ScopeSecrets, ScopeApprove, ScopeAdmin}
}

// Owner is the person who is in every workspace from the start, with every scope.
const Owner = "owner"

// Caller is who makes a request.
type Caller struct {
	Team   string  `json:"team"`
	Person string  `json:"person"`
	Scopes []Scope `json:"scopes"`
	// Run is set for an agent, which acts for Person and can only call tools.
	Run     string `json:"run,omitempty"`
	Station string `json:"station,omitempty"`
	// Token is the ID of the token that was shown, and ExpiresAt its end if it has one.
	Token     string    `json:"token,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// Tools holds the IDs of a run's tools, sorted.
	Tools []string `json:"-"`
}

// Can reports whether the caller is a person with that scope.
func (c Caller) Can(scope Scope) bool { return c.Run == "" && slices.Contains(c.Scopes, scope) }

// HasTool reports whether the caller may see and call its team's tool with that ID.
func (c Caller) HasTool(id string) bool {
	_, listed := slices.BinarySearch(c.Tools, id)
	return c.Run == "" || listed
}

// Person is someone who can hold tokens. No token of theirs can do more than Scopes.
type Person struct {
	Name   string  `json:"name"`
	Team   string  `json:"team,omitempty"`
	Scopes []Scope `json:"scopes"`
}

// TokenPrefix starts every token, so that a scanner can find one that has leaked. Its kind follows.
const TokenPrefix = "spotlight_"

// TokenKind is how a token is used.
type TokenKind string

// The kinds.
const (
	APIToken     TokenKind = "api"
	SessionToken TokenKind = "session" // in a browser's cookie
	LinkToken    TokenKind = "link"    // a sign-in link's code, which can only be traded for one of those
	RunToken     TokenKind = "run"
)

// Token describes a token.
type Token struct {
	ID        string    `json:"id"`
	Kind      TokenKind `json:"kind"`
	Name      string    `json:"name,omitempty"`
	Team      string    `json:"team"`
	Person    string    `json:"person"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// MadeWith is the ID of the token that made this one.
	MadeWith string `json:"madeWith,omitempty"`
	// Value is given once, when the token is made. Only its hash is kept.
	Value string `json:"value,omitempty"`
}

// NewToken asks for a token of the caller's own, with no more than the caller has.
type NewToken struct {
	Name      string    `json:"name,omitempty"`
	Scopes    []Scope   `json:"scopes"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// SignIn trades a link's code for a session token or, with API, a lasting one.
type SignIn struct {
	Code string `json:"code"`
	API  bool   `json:"api,omitzero"`
}

// SignInAction is the action of a [Change] that tells of a person's sign-in.
const SignInAction Action = "signed-in"

// SignedIn is the token that a link was traded for, with what became of its person's others.
type SignedIn struct {
	Token `json:",inline"`
	// Ended counts the tokens, runs and links that ended because someone else had made the link.
	Ended int `json:"ended,omitzero"`
	// Kept counts those that still work, because one of the person's own tokens had made it.
	Kept int `json:"kept,omitzero"`
	// Unrevoked lists the grants of the person's dropped accounts that may still be valid.
	Unrevoked []Unrevoked `json:"unrevoked,omitempty"`
}

// RemovedPerson says what removing a person did.
type RemovedPerson struct {
	Removed string `json:"removed"`
	// SignedOut names the other people who lost tokens, since those came from links that this person made.
	SignedOut []string `json:"signedOut,omitempty"`
	// Unrevoked lists the grants of the person's accounts that may still be valid.
	Unrevoked []Unrevoked `json:"unrevoked,omitempty"`
}

// SignInLink returns the link for a code, on the server at base.
func SignInLink(base, code string) string { return base + "/sign-in?code=" + code }

// WithToken returns a client of the same workspace that shows another token.
// An empty one is refused like any wrong one, also by the embedded workspace.
func (c *Client) WithToken(token string) *Client {
	other := *c
	other.token = cmp.Or(token, "none")
	return &other
}

// Me returns who the workspace takes the caller to be.
func (c *Client) Me(ctx context.Context) (*Caller, error) { return get[*Caller](ctx, c, "/me") }

// SignIn trades a link's code for a session token. It needs no token, and works once.
func (c *Client) SignIn(ctx context.Context, code string) (string, error) {
	token, err := send[Token](ctx, c, http.MethodPost, "/session", SignIn{Code: code})
	return token.Value, err
}

// Redeem is [Client.SignIn] for a token that lasts.
func (c *Client) Redeem(ctx context.Context, code string) (*SignedIn, error) {
	return send[*SignedIn](ctx, c, http.MethodPost, "/session", SignIn{Code: code, API: true})
}

// SignOut revokes the client's own token, with all that it made.
func (c *Client) SignOut(ctx context.Context) error { return c.remove(ctx, "/session") }

// People lists the team's people, by name.
func (c *Client) People(ctx context.Context) ([]Person, error) {
	return get[[]Person](ctx, c, "/people")
}

// PutPerson stores a person in the team. With onlyNew, one who exists is refused.
func (c *Client) PutPerson(ctx context.Context, person Person, onlyNew bool) (*Person, error) {
	return send[*Person](ctx, c, http.MethodPut, "/people/"+segment(person.Name)+newQuery(onlyNew), person)
}

// RemovePerson removes a person, and revokes their tokens and the grants of their accounts.
func (c *Client) RemovePerson(ctx context.Context, name string) (*RemovedPerson, error) {
	return exchange[*RemovedPerson](ctx, c, http.MethodDelete, "/people/"+segment(name), nil)
}

// Link returns a new sign-in code for a person, as the Value of a token.
func (c *Client) Link(ctx context.Context, person string) (*Token, error) {
	return exchange[*Token](ctx, c, http.MethodPost, "/people/"+segment(person)+"/links", nil)
}

// Tokens lists the caller's own tokens or, for an administrator, the team's.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) { return get[[]Token](ctx, c, "/tokens") }

// CreateToken makes an API token.
func (c *Client) CreateToken(ctx context.Context, token NewToken) (*Token, error) {
	return send[*Token](ctx, c, http.MethodPost, "/tokens", token)
}

// RevokeToken ends a token, and every token, link and run that came from it.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return c.remove(ctx, "/tokens/"+segment(id))
}

// JoinScopes writes scopes with a text between each two.
func JoinScopes(scopes []Scope, between string) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, between)
}
