package integration

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (c *checker) checkTokenUse(path []string, use *toolspec.AuthOAuth2) {
	at := under(path, "connection")
	switch {
	case use == nil:
	case !use.Connection:
		c.Add(diagnostic.Invalid, at, "must be true; leave oauth2 out to send no token")
	case c.def.Connection == nil || c.def.Connection.OAuth2 == nil:
		c.Add(diagnostic.Missing, at, "needs connection.oauth2, which says where tokens come from")
	}
}

// A connectionToken is a credential that sends an OAuth token: the connected account's, or one that a grant fetches.
type connectionToken struct {
	token string
	// clientSecret is what a grant fetched the token with, if that is to be hidden too.
	clientSecret string
}

func (t *connectionToken) obtain(ctx context.Context, opts Options, to destination) error {
	// Both checks come first, since asking the host for a token may renew it.
	if err := to.checkConfidential(); err != nil {
		return err
	}
	if err := checkTokenOrigin(to); err != nil {
		return err
	}
	if opts.grant != nil {
		return opts.grant.obtain(ctx, opts, to.url, t)
	}
	if opts.Token == nil {
		return fmt.Errorf("the OAuth token: %w; connect an account first", ErrNoSecret)
	}
	token, err := opts.Token(ctx)
	if err != nil {
		return fmt.Errorf("the OAuth token: %w", err)
	}
	t.token = token
	return nil
}

func (t *connectionToken) Authorize(req *http.Request) error {
	req.Header.Set("Authorization", "Bearer "+t.token)
	return nil
}

func (t *connectionToken) mask(req *http.Request) {
	req.Header.Set("Authorization", "Bearer "+redact.Mask)
}

func (t *connectionToken) redactions() []string { return []string{t.token, t.clientSecret} }

// checkTokenOrigin keeps the OAuth token from any origin but the one that it was made for.
func checkTokenOrigin(to destination) error {
	origin, err := url.Parse(to.tokenAudience)
	if err != nil || origin.Host == "" || !to.auth.UsesConnection() {
		return fmt.Errorf("%w: the OAuth token goes only to the origin of baseUrl or url, and neither is set",
			errBoundElsewhere)
	}
	if !urls.SameOrigin(origin, to.url) {
		return fmt.Errorf(
			"%w: the OAuth token goes only to the origin that it is for, %s://%s, and this call goes to %s://%s",
			errBoundElsewhere, origin.Scheme, origin.Host, to.url.Scheme, to.url.Host)
	}
	return nil
}

// tokenAudience returns a URL at the origin that a call's token may go to. The call's own URL
// cannot say: an action can name any host, and so can a description.
func (p *prepared) tokenAudience(set *toolspec.Set) string {
	switch {
	case p.kind == nil:
		return set.Audience
	case !p.kind.traits.URLIsEndpoint:
		return set.TokenOrigin
	case set.Audience == "":
		return p.tool.Endpoint() // This is the definition's own url.
	}
	return set.Audience
}

// Audience returns what the definition's OAuth tokens are for: an MCP server's URL
// without its user and query, or else the origin of baseUrl or url. If the source
// takes no token, it is the origin of the first action that does. It may be empty.
func (d *Definition) Audience() string {
	for _, b := range d.blocks() {
		api := d.apiURL(b)
		if api == nil || !b.auth.UsesConnection() {
			continue
		}
		endpoint := urls.Split(urls.Bare(api))
		if b.traits.TokenPerEndpoint {
			return endpoint.Origin() + endpoint.Path
		}
		return endpoint.Origin()
	}
	for _, name := range slices.Sorted(maps.Keys(d.Actions)) {
		request := d.Actions[name].Request
		if request.Auth.UsesConnection() {
			return urls.Origin(request.URL)
		}
	}
	return ""
}

// tokenOrigin returns where the token may go, for a source whose description may name any host for its calls.
func (d *Definition) tokenOrigin(b block) string {
	api := d.apiURL(b)
	if api == nil || b.traits.URLIsEndpoint || !b.auth.UsesConnection() {
		return ""
	}
	return api.Scheme + "://" + api.Host
}

// apiURL returns the block's baseUrl, or else its url. It returns nil unless that is on a server.
func (d *Definition) apiURL(b block) *url.URL {
	u := d.locate(b.url)
	if b.baseURL != "" {
		u, _ = url.Parse(b.baseURL) // One that cannot be read gives nil.
	}
	if !source.IsRemote(u) {
		return nil
	}
	return u
}
