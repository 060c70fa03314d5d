package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

const (
	secretPrefix = "secret."
	// notSecretName does not quote the value, which may be the key itself.
	notSecretName = "must name a stored secret, as secret.NAME, and never hold its value"
)

var secretName = regexp.MustCompile(`^secret\.[A-Za-z_][A-Za-z0-9_]*$`)

func (c *checker) checkSecretNames(path []string, references []string) {
	for i, reference := range references {
		if !secretName.MatchString(reference) {
			c.Add(diagnostic.Invalid, under(path, strconv.Itoa(i)), notSecretName)
		}
	}
}

// A storedSecret is a credential that sends a fixed value where the secret's bindings say.
type storedSecret struct {
	name   string
	secret Secret
}

func (s *storedSecret) obtain(ctx context.Context, opts Options, to destination) error {
	var err error
	s.secret, err = opts.secretFor(ctx, s.name, to.url)
	if err == nil && s.secret.isPrivateKey() {
		return fmt.Errorf("%w: the secret %s is under auth.secrets, but %w", ErrNotAllowed, s.name, errKeyInRequest)
	}
	return err
}

func (s *storedSecret) Authorize(req *http.Request) error {
	s.write(req, func(b Binding) string { return b.sent(s.secret.Value) })
	return nil
}

func (s *storedSecret) mask(req *http.Request) { s.write(req, Binding.masked) }

func (s *storedSecret) redactions() []string {
	hidden := []string{s.secret.Value}
	for _, b := range s.secret.Bindings {
		if b.isBasic() {
			hidden = append(hidden, b.basicRedactions(s.secret.Value)...)
		}
	}
	return hidden
}

// sent returns the text of the header or parameter that carries a value.
func (b Binding) sent(value string) string {
	if b.isBasic() {
		return "Basic " + b.basicToken(value)
	}
	return b.Prefix + value
}

func (b Binding) masked() string {
	if b.isBasic() {
		return "Basic " + redact.Mask
	}
	return b.Prefix + redact.Mask
}

// write puts a text in each place that the secret has for the request's host, in place of anything of that name.
func (s *storedSecret) write(req *http.Request, text func(Binding) string) {
	for _, b := range s.secret.Bindings {
		switch {
		case !b.matchesHost(req.URL):
		case b.Query != "":
			setQueryParameter(req.URL, b.Query, text(b))
		default:
			setCredentialHeader(req.Header, cmp.Or(b.Header, "Authorization"), text(b))
		}
	}
}

// setCredentialHeader keeps the call's own cookies, which share one header with a credential that is a cookie.
func setCredentialHeader(header http.Header, name, value string) {
	cookies := header.Get("Cookie")
	if cookies != "" && strings.EqualFold(name, "Cookie") {
		value += "; " + cookies
	}
	header.Set(name, value)
}

// setQueryParameter leaves the other parameters exactly as they were written.
func setQueryParameter(u *url.URL, name, value string) {
	pairs := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		other, _ := url.QueryUnescape(escaped) // A name that cannot be read is not this one.
		return pair == "" || other == name
	})
	escaped := strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	pairs = append(pairs, url.QueryEscape(name)+"="+escaped)
	u.RawQuery = strings.Join(pairs, "&")
}

// secretFor looks up a secret, and refuses one that is not bound to u's host.
func (o *Options) secretFor(ctx context.Context, name string, u *url.URL) (Secret, error) {
	secret, err := o.lookUp(ctx, name)
	if errors.Is(err, ErrNoSecret) {
		return Secret{}, fmt.Errorf("the secret %s: %w; this call to %s needs it", name, err, u.Host)
	}
	if err != nil {
		return Secret{}, fmt.Errorf("the secret %s: %w", name, err)
	}
	hosts := secret.hosts()
	if hosts.Match(u) {
		return secret, nil
	}
	return Secret{}, fmt.Errorf("%w: the secret %s is bound to %s, and this call goes to %s",
		errBoundElsewhere, name, strings.Join(hosts, " and "), u.Host)
}

func (o *Options) lookUp(ctx context.Context, name string) (Secret, error) {
	if o.Secret == nil {
		return Secret{}, ErrNoSecret
	}
	secret, err := o.Secret(ctx, name)
	if err != nil {
		return Secret{}, err
	}
	return secret, secret.Check()
}
