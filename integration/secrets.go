package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Secret is a credential, with the hosts that it may go to.
// Printed, logged or written as JSON, its value reads [secret].
type Secret struct {
	// Value is a key, a token or a password. It may also be a private key, in PEM or in a service account's
	// JSON file. That only signs, so its bindings name hosts and nothing else.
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
	// User sends the secret by HTTP Basic, as this user's password.
	User string `json:"user,omitempty"`
	// Basic sends it by HTTP Basic even without a User. The value is then NAME:PASSWORD,
	// or a key that stands as the name with no password.
	Basic bool `json:"basic,omitzero"`
	// TokensOnly keeps the secret itself from the host, which gets only the OAuth tokens that a grant fetches with it.
	TokensOnly bool `json:"tokensOnly,omitzero"`
}

// Covers reports whether the secret may go to u: to its host, and over HTTPS or to loopback.
func (b Binding) Covers(u *url.URL) bool {
	return b.matchesHost(u) && urls.Confidential(u)
}

// HasPlace reports whether the binding sends a secret in another way than the default, which is in the
// Authorization header as it is. Only one that does not even name that header lets it fill any input of a tool.
func (b Binding) HasPlace() bool {
	hasHeader := b.Header != "" && !strings.EqualFold(b.Header, "Authorization")
	return hasHeader || b.Query != "" || b.Prefix != "" || b.isBasic() || b.TokensOnly
}

// namesOnlyHost reports whether the binding says nothing of where in a request the secret goes.
func (b Binding) namesOnlyHost() bool { return b == Binding{Host: b.Host, TokensOnly: b.TokensOnly} }

// matchesHost reports whether the secret itself is bound to u's host.
func (b Binding) matchesHost(u *url.URL) bool { return !b.TokensOnly && egress.Hosts{b.Host}.Match(u) }

// hosts lists the hosts that the secret itself is bound to.
func (s Secret) hosts() egress.Hosts {
	var hosts egress.Hosts
	for _, b := range s.Bindings {
		if !b.TokensOnly && !slices.Contains(hosts, b.Host) {
			hosts = append(hosts, b.Host)
		}
	}
	return hosts
}

// allowsTokens reports whether the tokens that the secret fetches may go to u, as they may to any of its hosts.
func (s Secret) allowsTokens(u *url.URL) bool {
	return slices.ContainsFunc(s.Bindings, func(b Binding) bool { return egress.Hosts{b.Host}.Match(u) })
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
		return errors.New("the value is " + redact.Mask +
			", which is how a secret is printed and written as JSON; store its Value itself")
	}
	if len(s.hosts()) == 0 {
		return errors.New("it is bound to no host")
	}
	sent := s.Value
	if s.isPrivateKey() {
		if err := s.checkPrivateKey(); err != nil {
			return err
		}
		sent = ""
	}
	for _, b := range s.Bindings {
		if err := b.checkWith(sent); err != nil {
			return err
		}
	}
	return nil
}

// Check reports why no secret could be sent this way.
func (b Binding) Check() error { return b.checkWith("") }

func (b Binding) checkWith(value string) error {
	switch {
	case !isHostPattern(b.Host):
		return errors.New("a host is a name, name:port or *.domain, without a scheme or path")
	case b.TokensOnly && !b.namesOnlyHost():
		return errors.New("a host that gets only tokens is never sent the secret, so it takes no place for it")
	case b.Header != "" && b.Query != "":
		return errors.New("a secret goes in a header or in a query parameter, not in both")
	case b.Header != "" && (!httpguts.ValidHeaderFieldName(b.Header) || egress.OwnedHeader(b.Header)):
		return fmt.Errorf("%q is not a header that a secret can go in", b.Header)
	case b.isBasic():
		return b.checkBasic(value)
	case b.Query == "" && !httpguts.ValidHeaderFieldValue(b.Prefix+value):
		return errors.New("a header cannot hold a line break or another control character")
	}
	return nil
}

func isHostPattern(host string) bool {
	u, err := url.Parse("//" + host)
	if err != nil || u.Hostname() == "" || u.Host != host {
		return false
	}
	return !strings.Contains(strings.TrimPrefix(host, "*."), "*")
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
		return &redactedError{message: message, cause: err}
	}
	return err
}
