package toolspec

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
)

// TLS says whom an integration trusts, and what it shows to a server that asks for a client certificate.
// A definition may name files. A set holds their PEM text, and never a private key.
type TLS struct {
	// CA holds the authorities to trust beside the system's: a file, or PEM text.
	CA string `json:"ca,omitempty"`
	// Certificate is the client certificate, followed by any intermediates: a file, or PEM text.
	Certificate string `json:"certificate,omitempty"`
	// Key names the certificate's private key, as secret.NAME. The certificate is offered only to its hosts.
	Key string `json:"key,omitempty"`
}

// holdsPrivateKey reports whether a key was pasted where a certificate or a secret's name belongs. t may be nil.
func (t *TLS) holdsPrivateKey() bool {
	return t != nil && strings.Contains(t.CA+t.Certificate+t.Key, "PRIVATE KEY")
}

// forDiff returns the settings with each certificate as a person can compare it. t may be nil.
func (t *TLS) forDiff() *TLS {
	if t == nil {
		return &TLS{}
	}
	return &TLS{CA: summarizePEM(t.CA), Certificate: summarizePEM(t.Certificate), Key: t.Key}
}

// summarizePEM names the first certificate, counts the rest, and adds a digest of the whole text.
func summarizePEM(text string) string {
	if text == "" {
		return ""
	}
	summary := "unreadable"
	if block, _ := pem.Decode([]byte(text)); block != nil {
		first, err := x509.ParseCertificate(block.Bytes)
		if err == nil {
			summary = fmt.Sprintf("%.200s, until %s", first.Subject, first.NotAfter.Format("2006-01-02"))
		}
	}
	if more := strings.Count(text, "-----BEGIN") - 1; more > 0 {
		summary += fmt.Sprintf(", and %d more", more)
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s (%x)", summary, sum[:16])
}
