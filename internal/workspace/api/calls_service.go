package api

import (
	"context"
	"net/http"
)

// Credentials are what a client shows with each request. Either may be empty.
type Credentials struct {
	Token string
	// Team is the team to act in, when it is not the caller's own.
	Team string
}

// Header returns the credentials as a request carries them.
func (c Credentials) Header() http.Header {
	header := http.Header{}
	if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Team != "" {
		header.Set(TeamHeader, c.Team)
	}
	return header
}

// Calls is the part of the API that each of an agent's calls uses. The HTTP client has it, and so does the server
// itself, to which a client in the same process passes values with no encoding. No one may change those values.
type Calls interface {
	// Me is GET /v1/me.
	Me(ctx context.Context, as Credentials) (*Caller, error)
	// Call is POST /v1/calls.
	Call(ctx context.Context, as Credentials, call NewCall) (*Call, error)
}
