package integration

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A tlsClient is an integration's tls settings, with their key looked up. The nil tlsClient has none.
type tlsClient struct {
	owner    string
	settings *toolspec.TLS
	// certificate is nil if the settings have none, or if fault says why it cannot be used.
	certificate *tls.Certificate
	fault       error
	// hosts are those that the key is bound to.
	hosts egress.Hosts
	// origin, if set, is the only one among them that is offered the certificate.
	origin *url.URL
}

func newTLSClient(ctx context.Context, opts *Options, set *toolspec.Set) *tlsClient {
	if set.TLS == nil {
		return nil
	}
	c := &tlsClient{owner: opts.ownerOf(set), settings: set.TLS}
	if set.TLS.Key != "" {
		c.fault = c.loadCertificate(ctx, opts)
	}
	return c
}

func (c *tlsClient) keyName() string { return strings.TrimPrefix(c.settings.Key, secretPrefix) }

func (c *tlsClient) loadCertificate(ctx context.Context, opts *Options) error {
	key, err := opts.lookUp(ctx, c.keyName())
	if err != nil {
		return fmt.Errorf("the secret %s, which tls.key names: %w", c.keyName(), err)
	}
	c.hosts = key.hosts()
	if !key.isPrivateKey() {
		return fmt.Errorf("the secret %s, which tls.key names, is not a PEM private key", c.keyName())
	}
	block, err := key.keyBlock()
	if err != nil {
		return fmt.Errorf("the secret %s, which tls.key names: %w", c.keyName(), err)
	}
	pair, err := tls.X509KeyPair([]byte(c.settings.Certificate), pem.EncodeToMemory(block))
	if err != nil {
		return fmt.Errorf("the secret %s is not the key of the first certificate in tls.certificate: %w", c.keyName(), err)
	}
	// Many servers would say only that the caller is not known.
	if pair.Leaf != nil && time.Now().After(pair.Leaf.NotAfter) {
		return fmt.Errorf("the client certificate expired on %s; put a new one in tls.certificate",
			pair.Leaf.NotAfter.Format(time.DateOnly))
	}
	c.certificate = &pair
	return nil
}

// check returns why a call to u cannot be made. A key that is bound to other hosts is no fault,
// since it may be meant for the token endpoint, or for the integration's other tools.
func (c *tlsClient) check(u *url.URL) error {
	if c == nil || u == nil || u.Scheme != "https" || len(c.hosts) > 0 && !c.hosts.Match(u) {
		return nil
	}
	return c.fault
}

// forSource returns the client for reading the source at u, which may be nil or a path. A description
// may refer to any URL, and must not be able to have another host read with the certificate.
func (c *tlsClient) forSource(u *url.URL) *tlsClient {
	if c == nil {
		return nil
	}
	narrowed := *c
	narrowed.origin = cmp.Or(u, &url.URL{})
	return &narrowed
}

func (c *tlsClient) offers(u *url.URL) bool {
	return c.hosts.Match(u) && (c.origin == nil || urls.SameOrigin(u, c.origin))
}

// egress returns the settings for a guarded client.
func (c *tlsClient) egress() *egress.TLS {
	if c == nil {
		return nil
	}
	return &egress.TLS{
		Owner:       c.owner,
		Authorities: c.settings.CA,
		Certificate: c.certificate,
		Offers:      c.offers,
	}
}

// withheld says why the certificate is not offered to u. It is nil if it is offered, or if there is none.
func (c *tlsClient) withheld(u *url.URL) error {
	switch {
	case c == nil || c.settings.Key == "" || u == nil || u.Scheme != "https":
		return nil
	case c.fault != nil:
		return fmt.Errorf("no client certificate was offered: %w", c.fault)
	case !c.hosts.Match(u):
		return fmt.Errorf("no client certificate was offered, since the secret %s is bound to %s, and not to %s",
			c.keyName(), strings.Join(c.hosts, " and "), u.Host)
	case !c.offers(u):
		return errors.New("no client certificate was offered, since a read offers it only to the source's own origin")
	}
	return nil
}

// explain adds to a request's failure what to set, if it is about a certificate.
func (c *tlsClient) explain(u *url.URL, err error) error {
	if egress.RefusedClient(err) || errors.Is(err, egress.ErrHungUp) {
		return fmt.Errorf("%w; %w", err, c.adviceOnClient(u))
	}
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; %s", err, c.adviceOnServer(u, unverified))
	}
	return err
}

func (c *tlsClient) adviceOnServer(u *url.URL, unverified *tls.CertificateVerificationError) string {
	_, wrongName := errors.AsType[x509.HostnameError](unverified)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](unverified)
	switch {
	case wrongName:
		return "set the definition's URL to a name that the server's certificate has, " +
			"or give the server a certificate for " + u.Hostname()
	case isInvalid && invalid.Reason == x509.Expired:
		return "renew the server's certificate, or its authority's in tls.ca, or put this machine's clock right"
	}
	signer := "the authority that signed it"
	if chain := unverified.UnverifiedCertificates; len(chain) > 0 {
		signer += fmt.Sprintf(", %.200q", chain[len(chain)-1].Issuer)
	}
	if c != nil && c.settings.CA != "" {
		return "tls.ca does not vouch for the server's certificate; add " + signer
	}
	return "to trust the server's certificate, set tls.ca in a definition to " + signer
}

func (c *tlsClient) adviceOnClient(u *url.URL) error {
	if c == nil || c.settings.Key == "" {
		return errors.New("if the server requires a client certificate, set tls.certificate and tls.key in a definition")
	}
	if why := c.withheld(u); why != nil {
		return why
	}
	return errors.New("if the server does not accept the client certificate, " +
		"set tls.certificate to a current one from an authority that it trusts, followed by any intermediates")
}

// isTurnedAway reports whether a server answered as it does to a caller who has not signed in.
func isTurnedAway(err error) bool {
	status := 0
	if refused, ok := errors.AsType[*APIError](err); ok && refused.Answer != nil {
		status = refused.Answer.Status
	}
	if unread, ok := errors.AsType[*SourceError](err); ok {
		status = unread.Status
	}
	// nginx answers 400 when a client certificate is missing.
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusBadRequest
}
