package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (s *server) apply(ctx context.Context, r request, a api.Apply) (*api.Applied, error) {
	applied, err := s.generateAndKeep(ctx, r, a)
	if err != nil {
		return nil, err
	}
	s.revokeDropped(ctx, r.Team, applied)
	return applied, nil
}

// revokeDropped revokes the grants that an apply or a removal has dropped, and notes in applied those that
// it could not. It uses the network, so the transaction that dropped them must have been committed.
func (s *server) revokeDropped(ctx context.Context, team string, applied *api.Applied) {
	if applied.Stored {
		dropped := store.Account{Team: team, Integration: applied.Integration.Integration}
		applied.Unrevoked = s.gate.Accounts.RevokeDropped(ctx, dropped)
	}
}

// generateAndKeep generates here, and not in the client, so that no secret leaves the workspace.
func (s *server) generateAndKeep(ctx context.Context, r request, a api.Apply) (*api.Applied, error) {
	if (a.Definition == nil) == (a.Set == nil) {
		return nil, api.Errorf(api.BadRequest, "give a definition or a set")
	}
	ring, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	if a.Set != nil {
		set, err := savedSet(a.Set)
		if err != nil {
			return nil, api.Wrap(err)
		}
		return s.keep(ctx, r, &a, ring, set, "")
	}

	def, err := a.Open()
	if err != nil {
		return nil, api.Wrap(err)
	}
	rules, err := rulesDigest(*def, a.Include)
	if err != nil {
		return nil, err
	}
	set, err := integration.Generate(ctx, def, s.listOptions(r.Team, r.Person, def, &a, ring))
	if _, unread := errors.AsType[*integration.SourceError](err); unread {
		return s.keepUnread(ctx, r, &a, ring, def, rules, api.Wrap(err))
	} else if err != nil {
		return nil, api.Wrap(err)
	}
	if len(a.Include) > 0 {
		set = set.Select(a.Include, nil)
	}
	return s.keep(ctx, r, &a, ring, set, rules)
}

// savedSet reads a set, and holds it to the names that a generated one has.
func savedSet(data []byte) (*toolspec.Set, error) {
	set, err := toolspec.ParseSet(data)
	if err != nil {
		return nil, err
	}
	for i := range set.Tools {
		if t := &set.Tools[i]; t.ID != set.Integration+"."+t.Name {
			return nil, fmt.Errorf("not a valid tool set: the tool %q has the id %q", t.Name, t.ID)
		}
	}
	named := integration.Definition{Integration: set.Integration, OpenAPI: &openapi.Settings{Document: "{}"}}
	return set, named.Check()
}

// rulesDigest stands for all of a definition but where its source is read.
func rulesDigest(def integration.Definition, include []string) (string, error) {
	if def.OpenAPI != nil {
		s := *def.OpenAPI
		s.URL, s.Document, s.Revision, def.OpenAPI = "", "", "", &s
	}
	if def.GraphQL != nil {
		s := *def.GraphQL
		s.Document, s.Files, s.Revision, def.GraphQL = "", nil, "", &s
	}
	if def.MCP != nil {
		s := *def.MCP
		s.Document, def.MCP = "", &s
	}
	data, _, err := def.Export()
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(data, "%q", include))), err
}

// keepLastGood notes a failed read on tools that were read before. With none, it is an error.
func (s *server) keepLastGood(ctx context.Context, r request, a *api.Apply, id, rules string, problem *api.Problem) (applied *api.Applied, err error) {
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		row, err := tx.Integration(ctx, r.Team, id)
		if errors.Is(err, store.ErrNotFound) || err == nil && row.Described == nil {
			return problem
		} else if err != nil {
			return err
		}
		row.Described.Problem = problem.Detail
		if applied = (&api.Applied{Integration: describe(row), Outdated: row.Rules != rules}); a.DryRun {
			return nil
		}
		return tx.PutHead(ctx, r.Team, row)
	})
	return applied, err
}

func (s *server) keep(ctx context.Context, r request, a *api.Apply, ring vault.Secrets, set *toolspec.Set, rules string) (*api.Applied, error) {
	row := &store.Integration{ID: set.Integration, AppliedBy: r.Person, AppliedAt: s.Now().UTC().Truncate(time.Second), Warnings: set.Warnings, Head: headOf(set, a)}
	row.Rules = rules
	applied := &api.Applied{Integration: describe(row), Stored: !a.DryRun && (!a.Strict || len(set.Warnings) == 0)}
	for _, name := range row.Secrets {
		if _, err := ring.Secret(ctx, name); errors.Is(err, integration.ErrNoSecret) {
			applied.MissingSecrets = append(applied.MissingSecrets, name)
		}
	}
	for i := range set.Tools {
		if t := &set.Tools[i]; t.Does == "" && t.Address().Origin == "" {
			applied.Hostless++
		}
	}
	tools, err := store.ToolRows(set.Tools)
	if err != nil {
		return nil, err
	}
	if applied.Unconnected, err = s.unconnected(ctx, r, row); err != nil {
		return nil, err
	}
	// The definition is kept so that its source can be read again without whoever applied it.
	var sealed []byte
	if applied.Stored && a.Definition != nil {
		if sealed, err = s.Vault.Seal(a.Definition, "definition", r.Team, row.ID); err != nil {
			return nil, err
		}
	}
	return applied, s.Store.Atomically(ctx, func(tx *store.Store) error {
		plan, err := tx.PlanTools(ctx, r.Team, row.ID, tools)
		if applied.Changes = plan.Changes; err != nil || !applied.Stored {
			return err
		}
		before, err := tx.Integration(ctx, r.Team, row.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := tx.PutIntegration(ctx, r.Team, row, set.Types, sealed); err != nil {
			return err
		}
		if err := s.follow(ctx, tx, store.Listing{Team: r.Team, Integration: row.ID}, a, set); err != nil {
			return err
		}
		details, err := s.putTools(ctx, tx, r.Team, row.ID, plan)
		switch applied.Changes.Voided = details.Voided; {
		case err != nil:
			return err
		case before == nil:
			details.Added = nil
		case plan.Added+plan.Changed+plan.Removed == 0 && sameSettings(before.Head, row.Head):
			return nil
		}
		return s.recordTools(ctx, tx, r.Caller, api.Set, row, details)
	})
}

func headOf(set *toolspec.Set, a *api.Apply) store.Head {
	head := store.Head{
		Name: set.Name, Connection: set.Connection, TokenOrigin: set.TokenOrigin, Audience: audienceOf(set), Described: set.Described,
		Source: api.ShownURL(a.Source), Tools: len(set.Tools), Limits: a.Limits, Hosts: slices.Compact(slices.Sorted(slices.Values(a.Hosts))),
	}
	for i := range set.Tools {
		t := &set.Tools[i]
		if t.Approval != nil {
			head.Waiting++
		}
		if t.Auth != nil {
			for _, reference := range t.Auth.Secrets {
				head.Secrets = append(head.Secrets, api.SecretName(reference))
			}
		}
	}
	if c := set.Connection; c != nil && c.OAuth2 != nil && c.OAuth2.ClientSecret != "" {
		head.Secrets = append(head.Secrets, api.SecretName(c.OAuth2.ClientSecret))
	}
	head.Secrets = slices.Compact(slices.Sorted(slices.Values(head.Secrets)))
	return head
}
