package urls

import (
	"crypto/tls"
	"errors"
	"net"
	"net/url"
)

// Cause strips the url.Error that http.Client adds, which prints the URL with its query.
func Cause(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

// BeforeSending reports whether the error of one round trip shows that there was no connection to send it on.
func BeforeSending(err error) bool {
	op, isNetwork := errors.AsType[*net.OpError](err)
	notConnected := isNetwork && (op.Op == "dial" || op.Op == "proxyconnect")
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	// A bad record can come at any time. Only the error for the handshake's first one has the connection.
	badRecord, _ := errors.AsType[tls.RecordHeaderError](err)
	notTLS := badRecord.Conn != nil
	return notConnected || badCertificate || notTLS
}
