// Package catalog keeps a workspace's integrations and their tools. It has three ways to change them:
//
//   - An apply generates tools from a definition, and stores them (apply.go).
//   - A plan does the same but stores nothing, so that it can be reviewed first (plan.go).
//   - A listing asks a live server for its tools again, from time to time (relist.go).
//
// Each stores its tools, voids the calls that waited on the old ones and records the change in one transaction
// (save.go). A source is never read within a transaction. The rest of the package lists and searches the tools.
package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Catalog holds the integrations of every team. Its own refusals are each an [*api.Problem].
type Catalog struct {
	Store *store.Store
	Vault *vault.Vault
	// Gate voids the waiting calls of a tool that changes.
	Gate *gate.Gate
	// Accounts holds the connections that a source may be read with.
	Accounts *oauth.Keeper
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	Now   func() time.Time
	// RelistAfter is how old a live server's list gets before it is asked for again. Zero is never.
	RelistAfter time.Duration
	// RelistOnUse has the request that uses such tools ask, for a workspace that no server keeps up to date.
	RelistOnUse bool
	// Warn logs a failure that no caller is there to be told of. It is also called with a nil error.
	Warn func(ctx context.Context, message string, err error, attributes ...any)

	searchables memo.Cache[toolbox.Catalog]
	// connectedTools holds, by integration, the tools that a person can have a rule for.
	connectedTools memo.Cache[[]toolspec.Tool]
}

// Integrations lists a team's integrations.
func (c *Catalog) Integrations(ctx context.Context, team string) ([]api.Integration, error) {
	rows, err := c.Store.Integrations(ctx, team)
	if err != nil {
		return nil, err
	}
	listed := make([]api.Integration, len(rows))
	for i := range rows {
		listed[i] = describe(&rows[i])
	}
	return listed, nil
}

// Integration describes one of a team's integrations.
func (c *Catalog) Integration(ctx context.Context, team, id string) (api.Integration, error) {
	row, err := findIntegration(ctx, c.Store, team, id)
	if err != nil {
		return api.Integration{}, err
	}
	return describe(row), nil
}

// Summary summarises an integration's stored tools, as a plan does those that it would store.
func (c *Catalog) Summary(ctx context.Context, team, id string) (*api.Summary, error) {
	row, err := findIntegration(ctx, c.Store, team, id)
	if err != nil {
		return nil, err
	}
	set, err := c.comparedSet(ctx, team, row)
	if err != nil {
		return nil, err
	}
	return summarize(set, row.Hosts, row.Limits)
}

// comparedSet returns the stored tools that a plan starts from. There are none if a lost key sealed them,
// so that the plan stores them again.
func (c *Catalog) comparedSet(ctx context.Context, team string, row *store.Integration) (*toolspec.Set, error) {
	set, err := c.Store.WholeSet(ctx, team, row)
	if api.CodeOf(err) == api.Unusable {
		return row.Set(row.ID), nil
	}
	return set, err
}

func summarize(set *toolspec.Set, hosts []string, limits api.Limits) (*api.Summary, error) {
	summary, err := api.Summarize(set)
	if err != nil {
		return nil, err
	}
	summary.Hosts = sortedSet(hosts)
	summary.Limits = &limits
	return summary, nil
}

func describe(row *store.Integration) api.Integration {
	return api.Integration{
		Integration: row.ID,
		Name:        row.Name,
		Source:      row.Source,
		Tools:       row.Tools,
		Waiting:     row.Waiting,
		Described:   row.Described,
		Hosts:       row.Hosts,
		Secrets:     row.Secrets,
		Security:    row.Security,
		Warnings:    row.Warnings,
		AppliedBy:   row.AppliedBy,
		AppliedAt:   row.AppliedAt,
	}
}

// findIntegration returns an integration, or a problem that says that there is none.
func findIntegration(ctx context.Context, db *store.Store, team, id string) (*store.Integration, error) {
	row, err := db.Integration(ctx, team, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no integration is named %q", id)
	}
	return row, err
}

// integrationIfAny returns an integration, or nil if there is none.
func integrationIfAny(ctx context.Context, db *store.Store, team, id string) (*store.Integration, error) {
	row, err := db.Integration(ctx, team, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return row, err
}

// oneOrAll returns the integration with that ID or, for "", all of the team's.
func (c *Catalog) oneOrAll(ctx context.Context, team, id string) ([]store.Integration, error) {
	if id == "" {
		return c.Store.Integrations(ctx, team)
	}
	row, err := findIntegration(ctx, c.Store, team, id)
	if err != nil {
		return nil, err
	}
	return []store.Integration{*row}, nil
}
