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

// authorityLifetime must outlast the run, since a process reads its root certificates only once.
const authorityLifetime = 7 * 24 * time.Hour

// An authority is a certificate authority that can vouch only for the hosts
// that one server's secrets are bound to. Its key stays in memory.
type authority struct {
	certificate *x509.Certificate
	// key signs the certificates.
	key *ecdsa.PrivateKey
	// hostKey is the key of every host's certificate.
	hostKey *ecdsa.PrivateKey
}

func newAuthority(bindings []integration.Binding) (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	hostKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := selfSign(authorityTemplate(bindings), key)
	if err != nil {
		return nil, fmt.Errorf("no certificate can name its secrets' hosts: %w", err)
	}
	return &authority{certificate: certificate, key: key, hostKey: hostKey}, nil
}

func selfSign(template *x509.Certificate, key *ecdsa.PrivateKey) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// authorityTemplate describes an authority whose name constraints permit only the bindings' hosts.
func authorityTemplate(bindings []integration.Binding) *x509.Certificate {
	var domains []string
	var ranges []*net.IPNet
	for _, binding := range bindings {
		names, addresses := certificateNames(strings.TrimPrefix(withoutPort(binding.Host), "*."))
		domains = append(domains, names...)
		for _, ip := range addresses {
			ranges = append(ranges, singleAddress(ip))
		}
	}
	// If a kind of name had no constraint, every name of that kind would be permitted.
	if domains == nil {
		domains = []string{"invalid"}
	}
	if ranges == nil {
		ranges = []*net.IPNet{singleAddress(net.IPv4zero.To4())}
	}
	now := time.Now()
	return &x509.Certificate{
		Subject:                     pkix.Name{CommonName: "Spotlight run " + rand.Text()[:8]},
		NotBefore:                   now.Add(-time.Hour),
		NotAfter:                    now.Add(authorityLifetime),
		IsCA:                        true,
		BasicConstraintsValid:       true,
		MaxPathLenZero:              true,
		KeyUsage:                    x509.KeyUsageCertSign,
		PermittedDNSDomainsCritical: true,
		PermittedDNSDomains:         domains,
		PermittedIPRanges:           ranges,
	}
}

func singleAddress(ip net.IP) *net.IPNet {
	bits := 8 * len(ip)
	return &net.IPNet{IP: ip, Mask: net.CIDRMask(bits, bits)}
}

func withoutPort(host string) string { return (&url.URL{Host: host}).Hostname() }

// certificateNames returns a host as a certificate lists it.
func certificateNames(host string) (names []string, addresses []net.IP) {
	ip := net.ParseIP(host)
	if ip == nil {
		return []string{strings.TrimSuffix(strings.ToLower(host), ".")}, nil
	}
	if v4 := ip.To4(); v4 != nil {
		ip = v4
	}
	if ip.IsLoopback() {
		// npm's proxy library checks an address's certificate against this name.
		names = []string{"localhost"}
	}
	return names, []net.IP{ip}
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// tlsConfig returns the settings with which the proxy answers as a host.
func (a *authority) tlsConfig(host string) (*tls.Config, error) {
	names, addresses := certificateNames(host)
	template := &x509.Certificate{
		Subject:     pkix.Name{Organization: []string{"Spotlight"}},
		NotBefore:   a.certificate.NotBefore,
		NotAfter:    a.certificate.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    names,
		IPAddresses: addresses,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.hostKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	certificate := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.hostKey}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}
