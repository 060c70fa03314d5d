package egress

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// TLS holds one owner's authorities and client certificate.
type TLS struct {
	// Owner keeps the connections from those of any other owner, even one with the same settings.
	Owner string
	// Authorities is PEM text. They are trusted beside the system's.
	Authorities string
	// Certificate, if set, is offered to the URLs that Offers accepts.
	Certificate *tls.Certificate
	Offers      func(*url.URL) bool
}

// errOwnTransport refuses to ignore TLS settings, which would leave a server to say only that it does not know us.
var errOwnTransport = errors.New("tls settings cannot be applied through a transport that the program supplies")

// certificateFor returns the certificate that a request may show, if any. A certificate signs in for
// whatever is asked, so a request that another origin's redirect chose gets none.
func (t *TLS) certificateFor(req *http.Request) *tls.Certificate {
	if t.Certificate == nil || leftOrigin(req, req.URL) || !t.Offers(req.URL) {
		return nil
	}
	return t.Certificate
}

// A handshake is how the connections of one route are secured. The zero handshake is the system's own.
type handshake struct {
	owner       string
	authorities string
	certificate *tls.Certificate
}

// handshakeFor returns how a request is secured. t may be nil.
func (t *TLS) handshakeFor(req *http.Request) handshake {
	if t == nil || req.URL.Scheme != "https" {
		return handshake{}
	}
	return handshake{owner: t.Owner, authorities: t.Authorities, certificate: t.certificateFor(req)}
}

// digest is equal for two handshakes whose connections may be shared.
func (h handshake) digest() (sum [sha256.Size]byte) {
	if h == (handshake{}) {
		return sum
	}
	var chain [][]byte
	if h.certificate != nil {
		chain = h.certificate.Certificate
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %x %s", h.owner, chain, h.authorities))
}

// secure gives a new transport the handshake's settings.
func (h handshake) secure(t *http.Transport, dialer *net.Dialer) {
	config := &tls.Config{GetClientCertificate: h.answerRequest}
	if h.authorities != "" {
		roots, err := x509.SystemCertPool()
		if err != nil { // A system without authorities of its own can still trust these.
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM([]byte(h.authorities))
		config.RootCAs = roots
	}
	t.TLSClientConfig = config
	if t.Proxy != nil && h != (handshake{}) {
		// net/http would use the same settings for an HTTPS proxy itself. This dials only that first hop.
		t.DialTLSContext = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
}

// answerRequest answers a server that asks for a certificate. With Config.Certificates in its place,
// one from an authority that the server does not list would silently be left out.
func (h handshake) answerRequest(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	if asked, ok := request.Context().Value(askedKey{}).(*atomic.Bool); ok {
		asked.Store(true)
	}
	return cmp.Or(h.certificate, &tls.Certificate{}), nil
}

// askedKey leads from a handshake to the request that began it, which crypto/tls offers no other way to reach.
type askedKey struct{}

// ErrHungUp marks a connection that was lost after the server asked for a client certificate. In TLS 1.3 the client
// goes on without waiting for the verdict, and net/http may then report its failed write and not the server's alert.
var ErrHungUp = errors.New("the server hung up after it asked for a client certificate")

// roundTrip sends a request, and marks a failure that may be about the client's certificate.
func roundTrip(transport http.RoundTripper, req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" {
		return transport.RoundTrip(req)
	}
	var asked, failed atomic.Bool
	ctx := context.WithValue(req.Context(), askedKey{}, &asked)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		TLSHandshakeDone: func(_ tls.ConnectionState, err error) { failed.Store(err != nil) },
	})
	resp, err := transport.RoundTrip(req.WithContext(ctx))
	switch {
	case err == nil, urls.BeforeSending(err):
	case RefusedClient(err) && (asked.Load() || failed.Load()):
		err = refusedHandshake{error: err}
	case asked.Load() && req.Context().Err() == nil:
		err = fmt.Errorf("%w: %w", ErrHungUp, err)
	}
	return resp, err
}

// A refusedHandshake is an alert that ended the handshake which a request began. In TLS 1.3 the verdict on a client's
// certificate can come after the request was written, but the server has not read it.
type refusedHandshake struct{ error }

func (e refusedHandshake) Unwrap() error { return e.error }

// The alerts with which a server ends a handshake over the client's certificate (RFC 8446, section 6.2).
const (
	alertHandshakeFailure       tls.AlertError = 40 // TLS 1.2 has no other for a certificate that is missing.
	alertBadCertificate         tls.AlertError = 42
	alertUnsupportedCertificate tls.AlertError = 43
	alertCertificateRevoked     tls.AlertError = 44
	alertCertificateExpired     tls.AlertError = 45
	alertCertificateUnknown     tls.AlertError = 46
	alertUnknownCA              tls.AlertError = 48
	alertAccessDenied           tls.AlertError = 49
	alertCertificateRequired    tls.AlertError = 116
)

// RefusedClient reports whether a server ended the handshake as it does when a client certificate is missing or
// will not do. A server can send the same alerts later too, so only [Unread] says that it read no request.
func RefusedClient(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	if !ok || op.Op != "remote error" {
		return false
	}
	alerts := []tls.AlertError{
		alertHandshakeFailure, alertBadCertificate, alertUnsupportedCertificate, alertCertificateRevoked,
		alertCertificateExpired, alertCertificateUnknown, alertUnknownCA, alertAccessDenied, alertCertificateRequired,
	}
	// crypto/tls does not export the type of an alert that it received, only one with the same text.
	return slices.ContainsFunc(alerts, func(alert tls.AlertError) bool { return alert.Error() == op.Err.Error() })
}
