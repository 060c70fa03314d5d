package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const whyWithheld = "without the scope configure, a plan uses secrets only to read a source that has been applied"

var errWithheld = fmt.Errorf("%w for this plan", integration.ErrNoSecret)

// planOptions returns the options for reading a draft's source. They note in its plan each secret that the read asks
// for. A token that can only read may plan too, so they give it credentials only for a read that has been applied.
func (c *Catalog) planOptions(ctx context.Context, d *draft) integration.Options {
	withhold := false
	reading := *d.applyRequest
	if !d.by.Can(api.ScopeConfigure) {
		reading.Apply = new(*d.Apply)
		reading.Limits = api.Limits{} // Such a token cannot raise the work that a read may cause.
		// With an authority of their own, whoever asks could stand in for the source or its token endpoint.
		reading.tls = c.storedTLS(ctx, d.applyRequest)
		withhold = !c.readsAsStored(ctx, d.applyRequest) || !api.SameJSON(reading.tls, d.tls)
	}
	opts := c.readOptions(&reading)

	opts.Secret = func(ctx context.Context, name string) (integration.Secret, error) {
		d.plan.ReadWith = append(d.plan.ReadWith, name)
		secret, err := d.secrets.Secret(ctx, name)
		if errors.Is(err, integration.ErrNoSecret) {
			d.plan.Missing = append(d.plan.Missing, name)
		} else if withhold {
			d.plan.Withheld = true
			return integration.Secret{}, errWithheld
		}
		return secret, err
	}

	lookUpToken := opts.Token
	opts.Token = func(ctx context.Context) (string, error) {
		token, err := lookUpToken(ctx)
		if withhold && err == nil {
			d.plan.Withheld = true
			return "", errWithheld
		}
		return token, err
	}
	return opts
}

// storedTLS returns the tls settings that a request's integration was applied with, if any.
func (c *Catalog) storedTLS(ctx context.Context, a *applyRequest) *toolspec.TLS {
	head, err := c.Store.Head(ctx, a.by.Team, a.def.Integration)
	if err != nil {
		return nil
	}
	return head.TLS
}

// readsAsStored reports whether a request asks of its source just what the applied definition did. Any other
// could aim a request at any path of a secret's host, so only one who may configure gets the secrets for it.
func (c *Catalog) readsAsStored(ctx context.Context, a *applyRequest) bool {
	if len(a.Header) > 0 || strings.Contains(a.Location, "://") {
		return false
	}
	// Two sources of a kind that is not known would look alike, whatever each asks for.
	if !slices.Contains(integration.Kinds(), a.def.SourceInfo().Kind) {
		return false
	}
	text, err := c.definitionText(ctx, c.Store, a.by.Team, a.def.Integration)
	if err != nil || text == nil {
		return false
	}
	stored, err := integration.Import(text, a.Location)
	if err != nil || !stored.ReadsLike(a.def) {
		return false
	}
	// A local overlay can add a reference to any path of the description's host.
	overlays, err := c.storedOverlays(ctx, a.by.Team, a.def.Integration)
	return err == nil && overlays.sameFiles(a.overlays)
}
