package egress

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
)

// The limits that a client holds.
var (
	ErrRedirects = errors.New("more redirects than the redirect limit")
	ErrTooLarge  = errors.New("larger than the answer limit")
)

// Cause strips the url.Error that http.Client adds, which prints the URL's query.
func Cause(err error) error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		return withURL.Err
	}
	return err
}

// Dropped reports whether a connection ended before its answer did.
func Dropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// beforeSending reports whether an error shows that no request was written.
func beforeSending(err error) bool {
	var op *net.OpError
	var certificate *tls.CertificateVerificationError
	var notTLS tls.RecordHeaderError
	return errors.As(err, &op) && (op.Op == "dial" || op.Op == "proxyconnect") || errors.As(err, &certificate) || errors.As(err, &notTLS)
}

// StatusError is an answer outside 2xx to a fetch.
type StatusError struct{ Status int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status))
}
