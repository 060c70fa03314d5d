package integration

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A credential is one way to sign in, for one call or for one read of a source.
type credential interface {
	// obtain looks up or fetches what Authorize needs. It runs just before sending, so a token is
	// fresh even for a call that has waited. The error wraps [ErrNoSecret] if something is not
	// stored, and errBoundElsewhere if the credential may not go to the destination.
	obtain(ctx context.Context, opts Options, to destination) error
	// Authorize adds the credential to a request, or signs it. It is given a copy of each request
	// for the destination's origin, and of no other, just before that leaves.
	Authorize(req *http.Request) error
	// mask shows where Authorize would write, with [secret] for each value. It needs no obtain.
	mask(req *http.Request)
	// redactions lists the values that no answer or error may show. It is called after obtain.
	redactions() []string
}

// newCredential returns the credential that one of [toolspec.Auth.References] names.
// With checkAuth below, it is the one place that knows the kinds of credential.
func newCredential(reference string) (credential, error) {
	switch {
	case strings.HasPrefix(reference, secretPrefix):
		return &storedSecret{name: strings.TrimPrefix(reference, secretPrefix)}, nil
	case reference == toolspec.ConnectionReference:
		return &connectionToken{}, nil
	}
	// The reference is not quoted, since it may be a key that was pasted in place of its name.
	return nil, fmt.Errorf("%w: the tool names a credential of a kind that this release does not know", ErrNotAllowed)
}

// checkAuth checks the settings of each kind of credential.
func (c *checker) checkAuth(path []string, auth *toolspec.Auth) {
	if auth == nil {
		return
	}
	c.checkSecretNames(under(path, "secrets"), auth.Secrets)
	c.checkTokenUse(under(path, "oauth2"), auth.OAuth2)
}

// errBoundElsewhere marks the kind of [ErrNotAllowed] that keeps a credential from a host that it is not for.
var errBoundElsewhere = fmt.Errorf("%w", ErrNotAllowed)

// A destination is where credentials are about to go.
type destination struct {
	url *url.URL
	// auth holds the settings that named the credentials.
	auth *toolspec.Auth
	// tokenAudience is a URL at the one origin that the connection's token may go to. It may be empty.
	tokenAudience string
}

func (d destination) checkConfidential() error {
	if urls.Confidential(d.url) {
		return nil
	}
	return fmt.Errorf("%w: a credential goes only over HTTPS or to loopback, and this call is plain HTTP to %s",
		ErrNotAllowed, d.url.Host)
}

// credentials are those that have been obtained for one origin.
type credentials []credential

func (all credentials) authorizers() []egress.Authorizer {
	var authorizers []egress.Authorizer
	for _, c := range all {
		authorizers = append(authorizers, c)
	}
	return authorizers
}

func (all credentials) redactor() *redact.Redactor {
	var values []string
	for _, c := range all {
		values = append(values, c.redactions()...)
	}
	return redact.New(values...)
}

// CheckSecrets returns the error that [Send] would for a credential that is
// missing or bound elsewhere, so that a host need not hold a call that must fail.
// A grant that needs no person fetches no token for it.
func CheckSecrets(ctx context.Context, set *toolspec.Set, call *Call, opts Options) error {
	p, err := call.prepareAgain(ctx, set)
	if err != nil {
		return err
	}
	opts = opts.forSet(ctx, set)
	opts.checking = true
	_, err = opts.credentialsForCall(ctx, set, p)
	return err
}

// credentialsForCall obtains every credential that a call names.
func (o *Options) credentialsForCall(ctx context.Context, set *toolspec.Set, p *prepared) (credentials, error) {
	if err := o.tls.check(p.request.URL); err != nil {
		return nil, err
	}
	references := p.tool.Auth.References()
	if len(references)+len(p.tool.SecretInputs) == 0 || p.request.URL == nil {
		return nil, nil
	}
	to := destination{url: p.request.URL, auth: p.tool.Auth, tokenAudience: p.tokenAudience(set)}
	all, err := o.obtainInputSecrets(ctx, p.tool, to)
	if err != nil {
		return nil, err
	}
	for _, reference := range references {
		c, err := o.obtain(ctx, reference, to)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	if err := to.checkConfidential(); err != nil {
		return nil, err
	}
	return all, nil
}

// credentialsForSource obtains the credentials for reading a source. A public description
// needs none, so one that is missing or bound elsewhere is left out.
func (o *Options) credentialsForSource(ctx context.Context, to destination) (credentials, error) {
	if to.url == nil || !urls.Confidential(to.url) {
		return nil, nil
	}
	var all credentials
	for _, reference := range to.auth.References() {
		c, err := o.obtain(ctx, reference, to)
		if errors.Is(err, ErrNoSecret) || errors.Is(err, errBoundElsewhere) {
			continue
		}
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

func (o *Options) obtain(ctx context.Context, reference string, to destination) (credential, error) {
	c, err := newCredential(reference)
	if err != nil {
		return nil, err
	}
	return c, c.obtain(ctx, *o, to)
}

// Masked returns the request as it will be sent with these secrets, and with
// [secret] in place of each value. It reads only their bindings.
func (r Request) Masked(secrets ...Secret) Request {
	u, err := url.Parse(r.URL)
	if err != nil || r.URL == "" {
		return r
	}
	req := &http.Request{Method: r.Method, URL: u, Header: r.Header.Clone()}
	if req.Header == nil {
		req.Header = http.Header{}
	}
	for _, secret := range secrets {
		stored := storedSecret{secret: secret}
		stored.mask(req)
	}
	for _, reference := range r.Auth {
		// Send refuses a credential of an unknown kind, so there is nothing to show for one.
		if c, err := newCredential(reference); err == nil {
			c.mask(req)
		}
	}
	r.URL = strings.ReplaceAll(u.String(), url.QueryEscape(redact.Mask), redact.Mask)
	r.Header = req.Header
	return r
}
