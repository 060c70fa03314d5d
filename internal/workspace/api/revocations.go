package api

import (
	"cmp"
	"fmt"
)

// The actions of a [Change] to a grant or a token. A grant that is revoked at the first try has no change of its own.
const (
	NotRevoked Action = "not-revoked"
	Revoked    Action = "revoked"
)

// RevokeNext says what becomes of a grant that was not revoked.
type RevokeNext string

// What can become of it.
const (
	RevokeRetry          RevokeNext = "retry"           // the workspace tries again by itself
	RevokeWithConnection RevokeNext = "with-connection" // it is revoked once a connection that it could end is dropped
	RevokeRefused        RevokeNext = "refused"         // the workspace has given up
	RevokeUnsupported    RevokeNext = "unsupported"     // there is nowhere to ask
)

// Unrevoked is an OAuth grant that the workspace no longer uses, and that may still be valid at its service.
type Unrevoked struct {
	Integration string `json:"integration"`
	// Holder is the person whose account it was. It is empty for the team's.
	Holder  string     `json:"holder,omitempty"`
	Problem string     `json:"problem"`
	Next    RevokeNext `json:"next"`
}

// Failed reports whether revoking was tried and went wrong.
func (u Unrevoked) Failed() bool { return u.Next == RevokeRetry || u.Next == RevokeRefused }

// String says what happened, and what a person can do about it.
func (u Unrevoked) String() string {
	advice := "To end it, remove Spotlight's access in the service's own settings."
	switch u.Next {
	case RevokeRetry:
		advice = "Spotlight will try again, and spotlight changes will say how that ends."
	case RevokeWithConnection:
		advice = "It will be revoked when that connection is removed."
	case RevokeRefused, RevokeUnsupported:
	}
	return fmt.Sprintf("%s's old grant for %s was not revoked, and may still be valid: %s. %s",
		cmp.Or(u.Holder, "the team"), cmp.Or(u.Integration, "an integration"), u.Problem, advice)
}
