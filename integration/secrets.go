package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/egress"
	"github.com/spotlight-tools/spotlight/internal/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Secret is a credential, with the hosts that it may go to.
type Secret struct {
	Value    string
	Bindings []Binding
}

// Binding says how a secret is sent to one host.
type Binding struct {
	// Host is "name", "name:port" or "*.domain". Without a port it matches any.
	Host string `json:"host"`
	// Header or Query names where the secret goes. With neither, it is the Authorization header.
	Header string `json:"header,omitempty"`
	Query  string `json:"query,omitempty"`
	// Prefix stands before the value, as "Bearer " does.
	Prefix string `json:"prefix,omitempty"`
}

// Covers reports whether the secret may go to u: to its host, and over HTTPS or to loopback.
func (b Binding) Covers(u *url.URL) bool {
	return egress.Hosts{b.Host}.Match(u) && egress.Confidential(u)
}

// String keeps the value out of logs.
func (Secret) String() string { return redact.Mask }

// GoString keeps the value out of logs.
func (Secret) GoString() string { return redact.Mask }

// Check reports why a secret could not be sent. It never quotes the value.
func (s Secret) Check() error {
	if strings.TrimSpace(s.Value) == "" {
		return errors.New("the value is empty")
	}
	if len(s.Bindings) == 0 {
		return errors.New("it is bound to no host")
	}
	for _, b := range s.Bindings {
		switch u, err := url.Parse("//" + b.Host); {
		case err != nil || u.Hostname() == "" || u.Host != b.Host || strings.Contains(strings.TrimPrefix(b.Host, "*."), "*"):
			return errors.New("a host is a name, name:port or *.domain, without a scheme or path")
		case b.Header != "" && b.Query != "":
			return errors.New("a secret goes in a header or in a query parameter, not in both")
		case b.Header != "" && (!egress.ValidHeaderName(b.Header) || egress.OwnedHeader(b.Header)):
			return fmt.Errorf("%q is not a header that a secret can go in", b.Header)
		case b.Query == "" && !egress.ValidHeaderValue(b.Prefix+s.Value):
			return errors.New("a header cannot hold a line break or another control character")
		}
	}
	return nil
}

// credentials returns how the secret is sent to u, if it is bound there.
func (s Secret) credentials(u *url.URL) []egress.Credential {
	var all []egress.Credential
	for _, b := range s.Bindings {
		if (egress.Hosts{b.Host}).Match(u) {
			all = append(all, egress.Credential{Header: cmp.Or(b.Header, "Authorization"), Query: b.Query, Value: b.Prefix + s.Value})
		}
	}
	return all
}

// Masked returns the request as it will be sent with these secrets, and with
// [secret] in place of each value. It reads only their bindings.
func (r Request) Masked(secrets ...Secret) Request {
	u, err := url.Parse(r.URL)
	if err != nil || r.URL == "" {
		return r
	}
	req := &http.Request{URL: u, Header: r.Header.Clone()}
	if req.Header == nil {
		req.Header = http.Header{}
	}
	for _, s := range secrets {
		for _, c := range (Secret{redact.Mask, s.Bindings}).credentials(u) {
			c.Attach(req)
		}
	}
	if slices.Contains(r.Auth, "oauth2") {
		req.Header.Set("Authorization", "Bearer "+redact.Mask)
	}
	r.URL, r.Header = strings.ReplaceAll(u.String(), url.QueryEscape(redact.Mask), redact.Mask), req.Header
	return r
}

// Redact returns text with [secret] in place of each value: raw, percent-encoded,
// JSON-escaped or in base64.
func Redact(text []byte, values ...string) []byte { return redact.New(values...).Bytes(text) }

// CheckSecrets returns the error that [Send] would for a credential that is
// missing or bound elsewhere, so that a host need not hold a call that must fail.
func CheckSecrets(ctx context.Context, set *toolspec.Set, call *Call, opts Options) error {
	p, err := call.against(set)
	if err == nil {
		_, err = opts.callKeys(ctx, set, p)
	}
	return err
}

// keys are the credentials for one origin, and the values to redact.
type keys struct {
	credentials []egress.Credential
	values      []string
}

func (o *Options) lookUp(ctx context.Context, reference string) (Secret, error) {
	name := strings.TrimPrefix(reference, "secret.")
	s, err := Secret{}, ErrNoSecret
	if o.Secret != nil {
		s, err = o.Secret(ctx, name)
	}
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		return s, fmt.Errorf("the secret %s: %w", name, err)
	}
	return s, nil
}

// callKeys finds every credential that a call names.
func (o *Options) callKeys(ctx context.Context, set *toolspec.Set, p *prepared) (keys, error) {
	var k keys
	auth, u := p.tool.Auth, p.request.URL
	if auth == nil || u == nil || len(auth.Secrets) == 0 && auth.OAuth2 == nil {
		return k, nil
	}
	for _, reference := range auth.Secrets {
		s, err := o.lookUp(ctx, reference)
		if errors.Is(err, ErrNoSecret) {
			return k, fmt.Errorf("%w; this call to %s needs it", err, u.Host)
		} else if err != nil {
			return k, err
		}
		bound := s.credentials(u)
		if bound == nil {
			var hosts []string
			for _, b := range s.Bindings {
				hosts = append(hosts, b.Host)
			}
			return k, fmt.Errorf("%w: the secret %s is bound to %s, and this call goes to %s", ErrNotAllowed, strings.TrimPrefix(reference, "secret."), strings.Join(hosts, " and "), u.Host)
		}
		k = keys{append(k.credentials, bound...), append(k.values, s.Value)}
	}
	if !egress.Confidential(u) {
		return k, fmt.Errorf("%w: a credential goes only over HTTPS or to loopback, and this call is plain HTTP to %s", ErrNotAllowed, u.Host)
	}
	if auth.OAuth2 == nil {
		return k, nil
	}
	// An OpenAPI operation's host may be one that only the description names.
	if origin, err := url.Parse(set.TokenOrigin); p.tool.HTTP != nil && (err != nil || !egress.SameOrigin(origin, u)) {
		return k, fmt.Errorf("%w: the OAuth token goes only to the origin of baseUrl or url, and this call goes to %s", ErrNotAllowed, u.Host)
	}
	return k, o.addToken(ctx, &k)
}

func (o *Options) addToken(ctx context.Context, k *keys) error {
	if o.Token == nil {
		return fmt.Errorf("the OAuth token: %w; connect an account first", ErrNoSecret)
	}
	token, err := o.Token(ctx)
	if err != nil {
		return fmt.Errorf("the OAuth token: %w", err)
	}
	k.credentials, k.values = append(k.credentials, egress.Credential{Header: "Authorization", Value: "Bearer " + token}), append(k.values, token)
	return nil
}

// readKeys finds the credentials for reading a source at u. A public description
// needs none, so one that is missing or bound elsewhere is passed over.
func (o *Options) readKeys(ctx context.Context, auth *toolspec.Auth, u *url.URL) (keys, error) {
	var k keys
	if auth == nil || u == nil || !egress.Confidential(u) {
		return k, nil
	}
	for _, reference := range auth.Secrets {
		switch s, err := o.lookUp(ctx, reference); {
		case err == nil && s.credentials(u) != nil:
			k = keys{append(k.credentials, s.credentials(u)...), append(k.values, s.Value)}
		case err != nil && !errors.Is(err, ErrNoSecret):
			return k, err
		}
	}
	if auth.OAuth2 != nil {
		if err := o.addToken(ctx, &k); !errors.Is(err, ErrNoSecret) {
			return k, err
		}
	}
	return k, nil
}

// A redactedError has a secret's spellings removed from its message. It answers
// errors.Is as its cause does, and does not hand the cause out.
type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }

func (e *redactedError) Is(target error) bool { return errors.Is(e.cause, target) }

func redactError(r *redact.Redactor, err error) error {
	if err == nil || r == nil {
		return err
	}
	if message := r.String(err.Error()); message != err.Error() {
		return &redactedError{message, err}
	}
	return err
}
