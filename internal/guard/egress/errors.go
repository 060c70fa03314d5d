package egress

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// The limits that a client holds.
var (
	ErrRedirects = errors.New("more redirects than the redirect limit")
	ErrTooLarge  = errors.New("larger than the answer limit")
)

// Dropped reports whether a connection ended before its answer did.
func Dropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// Unread reports whether the error of one round trip shows that the server has read none of its request.
func Unread(err error) bool {
	_, refused := errors.AsType[refusedHandshake](err)
	return refused || urls.BeforeSending(err) || errors.Is(err, ErrNotAllowed)
}

// StatusError is an answer outside 2xx to a fetch.
type StatusError struct{ Status int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status))
}

// MayHaveActed reports whether a write that got this status, which is outside 2xx, may have happened all the same.
//
// A server can fail after it has committed, and a gateway that gave up waiting cannot know. A redirect
// to a GET is how many servers answer a success. Only 307 and 308 ask for the write to be made elsewhere.
func MayHaveActed(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther:
		return true
	case http.StatusNotImplemented, http.StatusServiceUnavailable, http.StatusHTTPVersionNotSupported,
		http.StatusNetworkAuthenticationRequired:
		return false // these say that the request was not taken on
	case 521, 523, 525, 526:
		return false // Cloudflare could not reach the server
	}
	return status >= http.StatusInternalServerError
}
