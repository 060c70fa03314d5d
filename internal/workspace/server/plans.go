package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A draft is a plan, with what storing it takes.
type draft struct {
	api.Plan
	def   *integration.Definition
	rules string
	ring  vault.Secrets
	set   *toolspec.Set
	// unread is why the source could not be read, when set is the last good one.
	unread *api.Problem
	// barred keeps the secrets from the read.
	barred bool
}

func (s *server) plan(ctx context.Context, r request, p api.Proposal) (*api.Plan, error) {
	d, err := s.draw(ctx, r, &p)
	if err != nil {
		return nil, err
	}
	return &d.Plan, nil
}

func (s *server) applyPlan(ctx context.Context, r request, p api.Proposal) (*api.Plan, error) {
	d, err := s.draw(ctx, r, &p)
	switch {
	case err != nil:
		return nil, err
	case d.Summary == nil:
		return &d.Plan, nil
	case p.Digest != "" && p.Digest != d.Summary.Digest:
		return nil, api.Errorf(api.Conflict, "the tools of %s are not those that were planned, so nothing was stored; plan again", d.def.Integration)
	}
	p.DryRun = false
	err = s.Store.Atomically(ctx, func(tx *store.Store) (err error) {
		if _, err := tx.Integration(ctx, r.Team, d.def.Integration); err == nil && p.New {
			return api.Errorf(api.Exists, "the integration %s exists already", d.def.Integration)
		}
		within := &server{Config: s.Config, gate: s.gate}
		if within.Store = tx; d.unread != nil {
			d.Applied, err = within.keepLastGood(ctx, r, &p.Apply, d.def.Integration, d.rules, d.unread)
		} else {
			d.Applied, err = within.keep(ctx, r, &p.Apply, d.ring, d.set, d.rules)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.revokeDropped(ctx, r.Team, d.Applied)
	return &d.Plan, nil
}

// draw generates a proposal's tools, and writes nothing.
func (s *server) draw(ctx context.Context, r request, p *api.Proposal) (d *draft, err error) {
	d = &draft{}
	if d.def, err = p.Open(); err != nil {
		return nil, api.Wrap(err)
	}
	if d.rules, err = rulesDigest(*d.def, nil); err != nil {
		return nil, err
	}
	if d.ring, err = s.Vault.Secrets(ctx, s.Store, r.Team); err != nil {
		return nil, err
	}
	if !r.Can(api.ScopeConfigure) {
		p.Limits = api.Limits{} // such a token cannot raise the work that a read may cause
		d.barred = !s.readsAsStored(ctx, r.Team, p, d.def)
	}
	opts := s.listOptions(r.Team, r.Person, d.def, &p.Apply, d.ring)
	opts.Secret, opts.Token = d.secret, d.token(opts.Token)
	d.set, err = integration.Generate(ctx, d.def, opts)
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		d.Refused = refused.Problems
		return d, nil
	} else if _, unread := errors.AsType[*integration.SourceError](err); unread {
		err = s.standIn(ctx, r, p, d, api.Wrap(err))
	} else if err != nil {
		return nil, api.Wrap(err)
	}
	if err != nil || d.set == nil {
		return d, err
	}
	d.Summary, err = api.Summarize(d.set)
	if err == nil && p.Baseline != nil {
		d.Diff, err = s.diffFrom(ctx, r, p.Baseline, d)
	}
	return d, err
}

// secret notes what the read asks for.
func (d *draft) secret(ctx context.Context, name string) (integration.Secret, error) {
	secret, err := d.ring.Secret(ctx, name)
	if d.ReadWith = append(d.ReadWith, name); errors.Is(err, integration.ErrNoSecret) {
		d.Missing = append(d.Missing, name)
	} else if d.barred {
		d.Withheld = true
		return integration.Secret{}, errWithheld
	}
	return secret, err
}

// token keeps a connection's token from the read, as secret does a secret.
func (d *draft) token(lookUp func(context.Context) (string, error)) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		token, err := lookUp(ctx)
		if d.barred && err == nil {
			d.Withheld = true
			return "", errWithheld
		}
		return token, err
	}
}

// standIn finds the tools, if there are any, that can be kept after a failed read.
func (s *server) standIn(ctx context.Context, r request, p *api.Proposal, d *draft, problem *api.Problem) error {
	d.Problem, d.Connect = problem.Detail, wantsConnection(d.def, problem)
	if d.Withheld {
		d.Problem += "; " + withheld
		return nil
	}
	row, err := s.Store.Integration(ctx, r.Team, d.def.Integration)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if p.New {
		row = nil
	}
	readBefore := row != nil && row.Described != nil
	switch d.set = awaitingConnection(d.def, problem, row); {
	case d.set != nil:
	case readBefore && row.Rules != d.rules:
		d.Problem += "; the last good tools cannot stand in, since the definition has changed"
	case readBefore:
		d.unread, row.Described.Problem = problem, d.Problem
		d.set, err = s.Store.WholeSet(ctx, r.Team, row)
		return err
	}
	return nil
}

func sourceOf(def *integration.Definition) (integration.Kind, *toolspec.Auth) {
	switch {
	case def.OpenAPI != nil:
		return integration.OpenAPI, def.OpenAPI.Auth
	case def.GraphQL != nil:
		return integration.GraphQL, def.GraphQL.Auth
	case def.MCP != nil:
		return integration.MCP, def.MCP.Auth
	}
	return "", nil
}

func (s *server) summary(ctx context.Context, r request) (*api.Summary, error) {
	row, err := findIntegration(ctx, s.Store, r.Team, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	set, err := s.Store.WholeSet(ctx, r.Team, row)
	if err != nil {
		return nil, err
	}
	return api.Summarize(set)
}

func (s *server) definition(ctx context.Context, r request) (json.RawMessage, error) {
	row, err := findIntegration(ctx, s.Store, r.Team, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	sealed, err := s.Store.Definition(ctx, r.Team, row.ID)
	if err != nil || len(sealed) == 0 {
		return nil, cmp.Or[error](err, api.Errorf(api.Unusable, "%s was applied from a saved tool set, and has no definition", row.ID))
	}
	plain, err := s.Vault.Open(sealed, "definition", r.Team, row.ID)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "the definition of %s: %s", row.ID, err)
	}
	return withPublicURLs(plain, ""), nil
}

// withPublicURLs returns the part of a definition at a path, without what may be a credential in its URLs.
func withPublicURLs(value json.RawMessage, at string) json.RawMessage {
	holds := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { matched, _ := path.Match(pattern, at); return matched })
	}
	var one string
	var several []string
	switch {
	case holds("", "/openapi", "/graphql", "/mcp", "/actions", "/actions/*", "/actions/*/request"):
		if object, err := api.ParseObject(value); err == nil {
			for i, m := range object {
				object[i].Value = withPublicURLs(m.Value, at+"/"+url.PathEscape(m.Name))
			}
			return object.JSON()
		}
	case holds("/actions/*/request/url") && api.Unmarshal(value, &one) == nil: // its expressions must stay as they are
		return api.Quote(store.PublicEndpoint(&toolspec.Tool{Action: &toolspec.Action{Request: toolspec.Request{URL: one}}}))
	case holds("/*/url", "/*/baseUrl", "/*/file") && api.Unmarshal(value, &one) == nil && one != "":
		return api.Quote(api.ShownURL(one))
	case holds("/*/files") && api.Unmarshal(value, &several) == nil && several != nil:
		for i := range several {
			several[i] = api.ShownURL(several[i])
		}
		value, _ = api.Marshal(several) // it holds only text
	}
	return value
}
