package testkit

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// KeyPair is a certificate and its private key.
type KeyPair struct {
	tls.Certificate
	// PEM holds the certificate, and KeyPEM the key.
	PEM, KeyPEM string
}

// NewAuthority returns a certificate authority that no system trusts.
func NewAuthority(t testing.TB, name string) *KeyPair {
	var self *KeyPair
	return self.Issue(t, name, func(c *x509.Certificate) {
		c.IsCA = true
		c.BasicConstraintsValid = true
		c.KeyUsage = x509.KeyUsageCertSign
	})
}

// Issue returns a certificate for a client or for a server on 127.0.0.1. With no authority, it signs itself.
func (authority *KeyPair) Issue(t testing.TB, name string, changes ...func(*x509.Certificate)) *KeyPair {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-48 * time.Hour),
		NotAfter:    time.Now().Add(48 * time.Hour),
	}
	for _, change := range changes {
		change(template)
	}
	issuer := tls.Certificate{Leaf: template, PrivateKey: key}
	if authority != nil {
		issuer = authority.Certificate
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	Must(t, err)
	pair := &KeyPair{PEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), KeyPEM: KeyPEM(t, key)}
	pair.Certificate, err = tls.X509KeyPair([]byte(pair.PEM), []byte(pair.KeyPEM))
	Must(t, err)
	return pair
}

// KeyPEM returns a private key in PKCS #8 form.
func KeyPEM(t testing.TB, key crypto.PrivateKey) string {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	Must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// Serve starts an HTTPS server that the authority vouches for. It takes a client certificate
// of the same authority, and needs none, unless a change says otherwise.
func (authority *KeyPair) Serve(t testing.TB, handler http.Handler, changes ...func(*tls.Config)) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests fail handshakes on purpose.
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{authority.Issue(t, "server").Certificate},
		ClientAuth:   tls.VerifyClientCertIfGiven,
		ClientCAs:    x509.NewCertPool(),
		NextProtos:   []string{"h2", "http/1.1"},
	}
	server.TLS.ClientCAs.AddCert(authority.Leaf)
	for _, change := range changes {
		change(server.TLS)
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// ClientName returns the name in a request's client certificate, or "no one".
func ClientName(r *http.Request) string {
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return "no one"
	}
	return r.TLS.PeerCertificates[0].Subject.CommonName
}
