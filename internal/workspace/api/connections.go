package api

import (
	"net/url"
	"time"
)

const (
	// CallbackPath is where an authorization server sends the browser back: on a server,
	// or at the command's own CallbackAddress.
	CallbackPath = "/oauth/callback"
	// CallbackAddress is where the command listens for the browser, if it can.
	CallbackAddress = "127.0.0.1:7769"
	// AttemptLife is how long a person has to sign in.
	AttemptLife = 10 * time.Minute
)

// ConnectionState says whether an account can be used.
type ConnectionState string

// The states.
const (
	NotConnected ConnectionState = "not-connected"
	Connected    ConnectionState = "connected"
	Lapsed       ConnectionState = "lapsed" // it must be connected again
)

// Connection describes the account that the caller's calls to an integration use. No request returns its tokens.
type Connection struct {
	Integration string `json:"integration"`
	// Personal is set when the account is the caller's own, and not the team's.
	Personal    bool            `json:"personal"`
	State       ConnectionState `json:"state"`
	Scopes      []string        `json:"scopes,omitempty"`
	ConnectedBy string          `json:"connectedBy,omitempty"`
	ConnectedAt time.Time       `json:"connectedAt,omitzero"`
	// Unrenewable says that no refresh token came. LapsesAt is then when the token expires, if that is known.
	Unrenewable bool      `json:"unrenewable,omitzero"`
	LapsesAt    time.Time `json:"lapsesAt,omitzero"`
	// Problem says why it has lapsed.
	Problem string `json:"problem,omitempty"`
	// Unrevoked is set only by connecting or disconnecting. It lists the account's old grants that may still be valid.
	Unrevoked []Unrevoked `json:"unrevoked,omitempty"`
}

// RefreshAdvice says how to get a refresh token, to follow a sentence which says that none came.
const RefreshAdvice = "Services give one for a scope, such as offline_access, in connection.oauth2.scopes, " +
	"or for a parameter, such as access_type: offline, in connection.oauth2.parameters."

// Needs returns the scope that connecting or disconnecting the account takes.
func (c Connection) Needs() Scope {
	if c.Personal {
		return ScopeCall
	}
	return ScopeSecrets
}

// NewAttempt begins to connect an account.
type NewAttempt struct {
	// Redirect is the URL that the browser comes back to.
	Redirect string `json:"redirect"`
	// Register registers a new client, even if one is kept for the authorization server.
	Register bool `json:"register,omitzero"`
	// Hosts lists further hosts that the user named. Only the embedded workspace trusts them.
	Hosts []string `json:"hosts,omitempty"`
}

// Attempt is a connection that has been begun. Only the token that began it can finish it, and only once.
type Attempt struct {
	// URL is where the person signs in.
	URL       string    `json:"url"`
	State     string    `json:"state"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Callback is what the browser came back with.
type Callback struct {
	State       string `json:"state"`
	Code        string `json:"code,omitempty"`
	Issuer      string `json:"iss,omitempty"`
	Error       string `json:"error,omitempty"`
	Description string `json:"errorDescription,omitempty"`
}

// CallbackOf reads a callback's query.
func CallbackOf(query url.Values) Callback {
	return Callback{
		State:       query.Get("state"),
		Code:        query.Get("code"),
		Issuer:      query.Get("iss"),
		Error:       query.Get("error"),
		Description: query.Get("error_description"),
	}
}

// Finished is a connection that has just been made.
type Finished struct {
	Connection `json:",inline"`
	// Tools counts the integration's tools, and Waiting those that wait for approval.
	Tools   int `json:"tools"`
	Waiting int `json:"waiting"`
	// Unlisted says why the tools could not be listed with the new connection.
	Unlisted string `json:"unlisted,omitempty"`
}
