package api

import (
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
	// Limited says that the person may approve, and that this token may not.
	Limited bool `json:"limited,omitzero"`
	// Run is set for an agent, which acts for Person and can only call tools.
	Run     string `json:"run,omitempty"`
	Station string `json:"station,omitempty"`
	// Token is the ID of the token that came with the request, and ExpiresAt is when it expires, if it does.
	Token     string    `json:"token,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// Tools holds the IDs of a run's tools, sorted.
	Tools []string `json:"-"`
	// Seen is read together with the token, and spares a call the query for its tool.
	Seen TeamVersion `json:"-"`
}

// A TeamVersion stands for all that a team's calls depend on, as that was at one moment.
type TeamVersion struct {
	Team, Version string
	At            time.Time
}

// Can reports whether the caller is a person with that scope.
func (c Caller) Can(scope Scope) bool { return c.Run == "" && slices.Contains(c.Scopes, scope) }

// SpeaksForPerson reports whether the caller may set its person's own rules, and decide the calls that those rules
// put to them. A token that an approver made for a script may not.
func (c Caller) SpeaksForPerson() bool { return c.Can(ScopeApprove) || c.Can(ScopeCall) && !c.Limited }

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
	LinkToken    TokenKind = "link"    // a sign-in link's code, which can only be traded for an API or session token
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
	// Attempt is a random text of the caller's. For a minute, the same code with the same attempt gives the same
	// token again, so that an answer which was lost does not cost the link.
	Attempt string `json:"attempt,omitempty"`
}

// SignInAction is the action of a [Change] that tells of a person's sign-in.
const SignInAction Action = "signed-in"

// SignedIn is the token that a link was traded for. It also says what became of the person's other tokens.
type SignedIn struct {
	Token `json:",inline"`
	// Ended counts the tokens, runs and links that ended because someone else had made the link.
	Ended int `json:"ended,omitzero"`
	// Kept counts those that still work, because one of the person's own tokens had made the link.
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

// JoinScopes writes scopes with a text between each two.
func JoinScopes(scopes []Scope, between string) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, between)
}
