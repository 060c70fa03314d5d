package integration

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// head returns the definition's set with no tools yet.
func (d *Definition) head(ctx context.Context, opts Options) (*toolspec.Set, error) {
	set := toolspec.NewSet(d.Integration, cmp.Or(strings.TrimSpace(d.Name), d.Integration))
	set.Connection = d.Connection
	set.Audience = d.Audience()
	var err error
	set.TLS, err = d.ReadTLS(ctx, opts)
	return set, err
}

// withSignIn runs a call or a read of a source, which goes to target, with what the
// whole of its set signs in by. If it is turned away, the error says what was left out.
func withSignIn[T any](
	ctx context.Context, set *toolspec.Set, target *url.URL, opts Options, try attempt[T],
) (T, error) {
	opts = opts.forSet(ctx, set)
	result, err := withRenewal(ctx, opts, try)
	if why := opts.tls.withheld(target); why != nil && isTurnedAway(err) {
		err = fmt.Errorf("%w; %w", err, why)
	}
	return result, err
}

// forSet returns the options for the requests of one integration. It reads none of the set's tools.
func (o Options) forSet(ctx context.Context, set *toolspec.Set) Options {
	o.forIntegration = true
	o.tls = newTLSClient(ctx, &o, set)
	o.grant = newGrant(&o, set)
	return o
}

// ownerOf names whose connections and tokens a set's are, among all that share a pool.
func (o *Options) ownerOf(set *toolspec.Set) string {
	return fmt.Sprintf("%q %q", o.Tenant, set.Integration)
}

// ClientFor is [Options.Client] for the requests of one integration, such as those to its OAuth endpoints.
// It trusts the set's authorities, and offers its client certificate to the hosts that the key is bound to.
func (o Options) ClientFor(ctx context.Context, set *toolspec.Set) *http.Client {
	return o.forSet(ctx, set).Client()
}
