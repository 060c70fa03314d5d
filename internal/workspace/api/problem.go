package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
)

// Code is the kind of a [Problem]. Codes are stable.
type Code string

// The codes.
const (
	BadRequest   Code = "bad-request"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not-found"
	NoTool       Code = "no-tool"
	Conflict     Code = "conflict"     // a call is decided already, or an integration uses the secret
	ToolChanged  Code = "tool-changed" // the tool is no longer at the version that the call names
	Repeated     Code = "repeated"     // the same call was approved after this one was shown
	Exists       Code = "exists"       // the request was for a new thing, and one with its key exists
	InUse        Code = "in-use"       // a station names the profile, or a profile references the secret
	Denied       Code = "denied"       // access was not granted at the service that was being connected
	TooLarge     Code = "too-large"
	InvalidInput Code = "misfit"        // inputs do not fit their tool
	UnlistedHost Code = "unlisted-host" // only as the ProblemCode of a call that failed
	NoHost       Code = "no-host"       // the tool has no host to send its request to
	Unusable     Code = "unusable"
	OverLimit    Code = "over-limit"
	NotAllowed   Code = "not-allowed"
	NotOffered   Code = "not-offered"  // the tool is not one of this run's
	Blocked      Code = "blocked"      // the person whose account the tool uses has blocked it
	TooMany      Code = "too-many"     // too many calls wait already
	SessionLost  Code = "session-lost" // the run's session with an MCP server is gone
	Unavailable  Code = "unavailable"
	Internal     Code = "internal"
)

func (c Code) status() int {
	switch c {
	case BadRequest:
		return http.StatusBadRequest
	case Unauthorized:
		return http.StatusUnauthorized
	case Forbidden, NotOffered, Blocked:
		return http.StatusForbidden
	case NotFound, NoTool:
		return http.StatusNotFound
	case Conflict, ToolChanged, Repeated, Exists, InUse, SessionLost:
		return http.StatusConflict
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case TooMany:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	case Internal:
		return http.StatusInternalServerError
	}
	return http.StatusUnprocessableEntity
}

// Problem is an error as RFC 9457 writes it.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Code   Code   `json:"code"`
	// SourceStatus is the HTTP status with which a source's server refused.
	SourceStatus int `json:"sourceStatus,omitzero"`
	// UnlistedHost says that a host is not allowed only because no one has listed it.
	UnlistedHost bool `json:"unlistedHost,omitzero"`
	// Unconnected names the integration whose sign-in this ended, which can be begun again.
	Unconnected string `json:"unconnected,omitempty"`
	// Inputs says what is wrong with each input, when Code is [InvalidInput].
	Inputs []diagnostic.Diagnostic `json:"inputs,omitempty"`
}

// Errorf returns a problem of that kind.
func Errorf(code Code, format string, args ...any) *Problem {
	status := code.status()
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...), Code: code}
}

// Wrap returns the problem for one of the library's errors.
func Wrap(err error) *Problem {
	code := Unusable
	switch {
	case errors.Is(err, integration.ErrLimit):
		code = OverLimit
	case errors.Is(err, integration.ErrNotAllowed):
		code = NotAllowed
	case errors.Is(err, integration.ErrNoEndpoint):
		code = NoHost
	}
	p := Errorf(code, "%s", err)
	p.UnlistedHost = errors.Is(err, integration.ErrUnlistedHost)
	if failed, ok := errors.AsType[*integration.SourceError](err); ok {
		p.SourceStatus = failed.Status
	}
	return p
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the kind of error that [Wrap] was given.
func (p *Problem) Unwrap() error {
	switch {
	case p.Code == OverLimit:
		return integration.ErrLimit
	case p.UnlistedHost:
		return integration.ErrUnlistedHost
	case p.Code == NotAllowed:
		return integration.ErrNotAllowed
	case p.Code == NoHost:
		return integration.ErrNoEndpoint
	case p.SourceStatus != 0:
		return &integration.SourceError{Status: p.SourceStatus, Err: errors.New(p.Detail)}
	}
	return nil
}

// CodeOf returns the code of the problem in err, or "".
func CodeOf(err error) Code {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code
	}
	return ""
}

// IsUnknownTool reports whether err says that the caller has no such tool, whether or not its team has.
func IsUnknownTool(err error) bool {
	code := CodeOf(err)
	return code == NoTool || code == NotOffered
}

// AsProblem returns the problem in err. Any other error is an internal one.
func AsProblem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return Errorf(Internal, "%s", err)
}
