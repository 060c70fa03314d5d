package wire

import (
	"errors"
	"net/url"
)

// ErrNoEndpoint marks a call to a tool for which nothing names a host.
var ErrNoEndpoint = errors.New("nothing says where this call goes")

type noEndpointError struct{ message string }

func (e *noEndpointError) Error() string { return e.message }

func (e *noEndpointError) Unwrap() error { return ErrNoEndpoint }

// ParseEndpoint parses the URL that a tool's calls go to. If that names no host,
// the error is [ErrNoEndpoint] with the given message.
func ParseEndpoint(endpoint, message string) (*url.URL, error) {
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" {
		return nil, &noEndpointError{message: message}
	}
	return u, nil
}
