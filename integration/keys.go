package integration

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// CheckSecrets returns the error that [Send] would for a credential that is
// missing or bound elsewhere, so that a host need not hold a call that must fail.
func CheckSecrets(ctx context.Context, set *toolspec.Set, call *Call, opts Options) error {
	p, err := call.against(ctx, set)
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
	if !urls.Confidential(u) {
		return k, fmt.Errorf("%w: a credential goes only over HTTPS or to loopback, and this call is plain HTTP to %s", ErrNotAllowed, u.Host)
	}
	if auth.OAuth2 == nil {
		return k, nil
	}
	if err := checkTokenOrigin(set, p.tool, u); err != nil {
		return k, err
	}
	return k, o.addToken(ctx, &k)
}

// checkTokenOrigin keeps the OAuth token from any origin but the one that it was made for. An OpenAPI
// operation's host may be one that only the description names, and an action can name any.
func checkTokenOrigin(set *toolspec.Set, tool *toolspec.Tool, to *url.URL) error {
	audience := set.Audience
	switch {
	case tool.HTTP != nil:
		audience = set.TokenOrigin
	case tool.Action == nil && audience == "":
		audience = tool.Endpoint() // the definition's own url
	}
	origin, err := url.Parse(audience)
	if err != nil || origin.Host == "" {
		return fmt.Errorf("%w: the OAuth token goes only to the origin of baseUrl or url, and neither is set", ErrNotAllowed)
	}
	if !urls.SameOrigin(origin, to) {
		return fmt.Errorf("%w: the OAuth token goes only to the origin that it is for, %s://%s, and this call goes to %s://%s",
			ErrNotAllowed, origin.Scheme, origin.Host, to.Scheme, to.Host)
	}
	return nil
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
	if auth == nil || u == nil || !urls.Confidential(u) {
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
