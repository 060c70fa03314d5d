package integration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Refusal is an answer of 401 or 403 to a request that carried the OAuth token.
type Refusal struct {
	Status int
	// Challenges holds its WWW-Authenticate headers.
	Challenges []string
}

// Audience returns what the definition's OAuth tokens are for: an MCP server's URL
// without its user and query, or else the origin of baseUrl or url. If the source
// takes no token, it is the origin of the first action that does. It may be empty.
func (d *Definition) Audience() string {
	takesToken := func(auth *toolspec.Auth) bool { return auth != nil && auth.OAuth2 != nil }
	for _, b := range d.blocks() {
		u, err := source.Locate(d.base, b.url)
		if b.baseURL != "" {
			u, err = url.Parse(b.baseURL)
		}
		if err != nil || b.url+b.baseURL == "" || !source.IsRemote(u) || !takesToken(b.auth) {
			continue
		}
		at := (&toolspec.Tool{MCP: &toolspec.MCP{URL: urls.Shown(u)}}).Address()
		if b.kind == MCP {
			return at.Origin + at.Base
		}
		return at.Origin
	}
	for _, name := range slices.Sorted(maps.Keys(d.Actions)) {
		if action := d.Actions[name]; takesToken(action.Request.Auth) {
			return (&toolspec.Tool{Action: &action}).Address().Origin
		}
	}
	return ""
}

// renewing runs try. If that fails and its token was refused, it tells the host, and
// runs try once more if the host has a new token and the first try is safe to repeat.
func renewing[T any](ctx context.Context, opts Options, try func(Options) (result T, repeatable bool, err error)) (T, error) {
	var used atomic.Bool
	var refusal atomic.Pointer[Refusal]
	watched := opts
	if opts.Token != nil && opts.TokenRefused != nil {
		watched.Token = func(ctx context.Context) (string, error) {
			token, err := opts.Token(ctx)
			used.Store(err == nil)
			return token, err
		}
		watched.refused = func(resp *http.Response) {
			refusal.Store(&Refusal{resp.StatusCode, resp.Header.Values("Www-Authenticate")})
		}
	}
	result, repeatable, err := try(watched)
	if err == nil || !used.Load() || refusal.Load() == nil {
		return result, err
	}
	switch renewed, advice := opts.TokenRefused(ctx, *refusal.Load()); {
	case advice != nil:
		return result, fmt.Errorf("%w; %w", err, advice)
	case renewed && repeatable:
		result, _, err = try(opts)
	case renewed && !errors.Is(err, ErrUnknown):
		err = fmt.Errorf("%w; the token has been renewed, but such a call is never sent twice, so make it again", err)
	}
	return result, err
}
