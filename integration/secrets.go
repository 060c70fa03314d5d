package integration

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Secret is a credential, with the hosts that it may go to. Printed, logged or written as JSON, its value reads [secret].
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
	return egress.Hosts{b.Host}.Match(u) && urls.Confidential(u)
}

// String keeps the value out of logs.
func (Secret) String() string { return redact.Mask }

// GoString keeps the value out of logs.
func (Secret) GoString() string { return redact.Mask }

// MarshalJSON keeps the value out of logs that are written as JSON, however deep in a value the secret is.
func (s Secret) MarshalJSON() ([]byte, error) {
	type fields Secret // without this method
	return json.Marshal(fields{Value: redact.Mask, Bindings: s.Bindings})
}

// Check reports why a secret could not be sent. It never quotes the value.
func (s Secret) Check() error {
	if strings.TrimSpace(s.Value) == "" {
		return errors.New("the value is empty")
	}
	if s.Value == redact.Mask {
		return errors.New("the value is " + redact.Mask + ", which is how a secret is printed and written as JSON; store its Value itself")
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
		case b.Header != "" && (!httpguts.ValidHeaderFieldName(b.Header) || egress.OwnedHeader(b.Header)):
			return fmt.Errorf("%q is not a header that a secret can go in", b.Header)
		case b.Query == "" && !httpguts.ValidHeaderFieldValue(b.Prefix+s.Value):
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
