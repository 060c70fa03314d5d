package urls

import (
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"slices"
)

// Cause strips the url.Error that http.Client adds, which prints the URL with its query.
func Cause(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

// BeforeSending reports whether a request's error shows that the server has read none of it.
func BeforeSending(err error) bool {
	op, isNetwork := errors.AsType[*net.OpError](err)
	notConnected := isNetwork && (op.Op == "dial" || op.Op == "proxyconnect")
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	// A bad record can come at any time. Only the error for the handshake's first one has the connection.
	badRecord, _ := errors.AsType[tls.RecordHeaderError](err)
	notTLS := badRecord.Conn != nil
	return notConnected || badCertificate || notTLS || RefusedClient(err)
}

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
// will not do. In TLS 1.3 that can come after the request was written, but the server has not read it.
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
