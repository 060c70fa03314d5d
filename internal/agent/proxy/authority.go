package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
)

// authorityLife must outlast the run, since a process reads its roots only once.
const authorityLife = 7 * 24 * time.Hour

// An authority can vouch only for the hosts that one server's secrets are bound to. Its key stays in memory.
type authority struct {
	certificate *x509.Certificate
	// key signs, and hostKey is that of each host's certificate.
	key, hostKey *ecdsa.PrivateKey
}

func newAuthority(bindings []integration.Binding) (a *authority, err error) {
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Spotlight run " + rand.Text()[:8]},
		NotBefore: now.Add(-time.Hour), NotAfter: now.Add(authorityLife),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		PermittedDNSDomainsCritical: true,
	}
	for _, b := range bindings {
		names, addresses := subject(strings.TrimPrefix((&url.URL{Host: b.Host}).Hostname(), "*."))
		template.PermittedDNSDomains = append(template.PermittedDNSDomains, names...)
		for _, ip := range addresses {
			template.PermittedIPRanges = append(template.PermittedIPRanges, &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))})
		}
	}
	// A kind of name with no constraint would be free.
	if template.PermittedDNSDomains == nil {
		template.PermittedDNSDomains = []string{"invalid"}
	}
	if template.PermittedIPRanges == nil {
		template.PermittedIPRanges = []*net.IPNet{{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(32, 32)}}
	}
	a = &authority{}
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.hostKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err == nil {
		a.certificate, err = x509.ParseCertificate(der)
	}
	if err != nil {
		return nil, fmt.Errorf("no certificate can name its secrets' hosts: %w", err)
	}
	return a, nil
}

// subject returns a host as a certificate lists it.
func subject(host string) (names []string, addresses []net.IP) {
	ip := net.ParseIP(host)
	if ip == nil {
		return []string{strings.TrimSuffix(strings.ToLower(host), ".")}, nil
	} else if short := ip.To4(); short != nil {
		ip = short
	}
	if ip.IsLoopback() {
		names = []string{"localhost"} // which npm's proxy library checks an address as
	}
	return names, []net.IP{ip}
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// config answers as a host.
func (a *authority) config(host string) (*tls.Config, error) {
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"Spotlight"}},
		NotBefore: a.certificate.NotBefore, NotAfter: a.certificate.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	template.DNSNames, template.IPAddresses = subject(host)
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.hostKey.Public(), a.key)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: a.hostKey}}}, err
}
