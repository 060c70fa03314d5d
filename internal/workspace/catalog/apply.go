package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An applyRequest is one request to apply, with what has been worked out for it so far.
type applyRequest struct {
	*api.Apply
	// by has only a team when the workspace itself is asking.
	by      api.Caller
	secrets vault.Secrets
	// def is nil for a saved set, and rules is its [rulesDigest].
	def   *integration.Definition
	rules string
	// overlays is set for a description that is fetched, if it has any.
	overlays *keptOverlays
	// tls is def's, with its files read.
	tls *toolspec.TLS
	// overlapsIfFreed is set once def's tools have been generated. A run is allowed one of them only within these.
	overlapsIfFreed map[string][]toolspec.Overlap
}

// newApplication opens the definition that a request carries.
func (c *Catalog) newApplication(
	ctx context.Context, by api.Caller, asked *api.Apply, include []string,
) (*applyRequest, error) {
	def, err := asked.Open()
	if err != nil {
		return nil, api.Wrap(err)
	}
	rules, err := rulesDigest(def, include)
	if err != nil {
		return nil, err
	}
	secrets, err := c.Vault.Secrets(ctx, c.Store, by.Team)
	if err != nil {
		return nil, err
	}
	a := &applyRequest{Apply: asked, by: by, secrets: secrets, def: def, rules: rules, overlays: readOverlays(def, asked)}
	a.tls, _ = def.ReadTLS(ctx, c.readOptions(a)) // Generating reports the same fault, among any others.
	return a, nil
}

// rulesDigest stands for all of a definition but where its source is read, and for how its tools were narrowed.
func rulesDigest(def *integration.Definition, include []string) (string, error) {
	data, _, err := def.WithoutDescription().Export()
	if err != nil {
		return "", err
	}
	data = fmt.Appendf(data, "%q", include)
	return fmt.Sprintf("%x", sha256.Sum256(data)), nil
}

// Apply stores the tools of a definition, or of a saved set. They are generated here, and not in the client,
// so that no secret leaves the workspace.
func (c *Catalog) Apply(ctx context.Context, by api.Caller, asked api.Apply) (*api.Applied, error) {
	if (asked.Definition == nil) == (asked.Set == nil) {
		return nil, api.Errorf(api.BadRequest, "give a definition or a set")
	}
	apply := c.applyDefinition
	if asked.Set != nil {
		apply = c.applySavedSet
	}
	applied, err := apply(ctx, by, &asked)
	if err != nil {
		return nil, err
	}
	c.revokeDropped(ctx, by.Team, applied)
	return applied, nil
}

func (c *Catalog) applyDefinition(ctx context.Context, by api.Caller, asked *api.Apply) (*api.Applied, error) {
	a, err := c.newApplication(ctx, by, asked, asked.Include)
	if err != nil {
		return nil, err
	}
	set, err := integration.Generate(ctx, a.def, c.readOptions(a))
	if _, unread := errors.AsType[*integration.SourceError](err); unread {
		return c.applyUnread(ctx, a, api.Wrap(err))
	}
	if err != nil {
		return nil, api.Wrap(err)
	}
	if len(a.Include) > 0 {
		set = set.Select(a.Include, nil)
	}
	return c.save(ctx, c.Store, a, set)
}

// applyUnread deals with a source that could not be read. Its integration waits for a connection, or else
// keeps its last good tools.
func (c *Catalog) applyUnread(ctx context.Context, a *applyRequest, problem *api.Problem) (*api.Applied, error) {
	stored, err := integrationIfAny(ctx, c.Store, a.by.Team, a.def.Integration)
	if err != nil {
		return nil, err
	}
	set := awaitingConnection(a, problem, stored)
	if set == nil || a.Strict {
		return keepLastGood(ctx, c.Store, a, problem)
	}
	applied, err := c.save(ctx, c.Store, a, set)
	if err != nil {
		return nil, err
	}
	applied.AwaitsConnection = true
	return applied, nil
}

// keepLastGood notes a failed read on the tools that were read before. If there are none, the failure is the error.
func keepLastGood(ctx context.Context, db *store.Store, a *applyRequest, problem *api.Problem) (*api.Applied, error) {
	var applied *api.Applied
	err := db.Atomically(ctx, a.by.Team, func(tx *store.Store) error {
		row, err := integrationIfAny(ctx, tx, a.by.Team, a.def.Integration)
		if err != nil {
			return err
		}
		if row == nil || row.Described == nil {
			return problem
		}
		row.Described.Problem = problem.Detail
		applied = &api.Applied{Integration: describe(row), Outdated: row.Rules != a.rules}
		if a.DryRun {
			return nil
		}
		return tx.PutHead(ctx, a.by.Team, row)
	})
	return applied, err
}

func (c *Catalog) applySavedSet(ctx context.Context, by api.Caller, asked *api.Apply) (*api.Applied, error) {
	secrets, err := c.Vault.Secrets(ctx, c.Store, by.Team)
	if err != nil {
		return nil, err
	}
	set, err := parseSavedSet(asked.Set)
	if err != nil {
		return nil, api.Wrap(err)
	}
	return c.save(ctx, c.Store, &applyRequest{Apply: asked, by: by, secrets: secrets}, set)
}

// parseSavedSet reads a set, and refuses any ID that a generated one could not have.
func parseSavedSet(data []byte) (*toolspec.Set, error) {
	set, err := toolspec.ParseSet(data)
	if err != nil {
		return nil, err
	}
	for i := range set.Tools {
		tool := &set.Tools[i]
		if tool.ID != set.Integration+"."+tool.Name {
			return nil, fmt.Errorf("not a valid tool set: the tool %q has the id %q", tool.Name, tool.ID)
		}
	}
	return set, integration.CheckID(set.Integration, integration.Options{CheckID: reserved.CheckID})
}

// Remove removes an integration with its tools and connections, and voids its waiting calls.
func (c *Catalog) Remove(ctx context.Context, by api.Caller, id string) (*api.Applied, error) {
	var removed *api.Applied
	err := c.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		row, err := findIntegration(ctx, tx, by.Team, id)
		if err != nil {
			return err
		}
		breaks, err := usersOf(ctx, tx, by.Team, id, nil, "")
		if err != nil {
			return err
		}
		plan, err := tx.PlanTools(ctx, by.Team, id, nil)
		if err != nil {
			return err
		}
		details, err := c.putTools(ctx, tx, by.Team, id, plan)
		if err != nil {
			return err
		}
		details.Disconnected = breaks.Disconnected
		removed = &api.Applied{
			Integration: describe(row),
			Stored:      true,
			Changes:     api.Changes{Removed: row.Tools, Voided: details.Voided},
			Breaks:      breaks,
		}
		if err := tx.DropConnectionsTo(ctx, by.Team, id, c.Now()); err != nil {
			return err
		}
		if err := tx.RemoveIntegration(ctx, by.Team, id); err != nil {
			return err
		}
		return c.record(ctx, tx, by, api.Removed, row, details)
	})
	if err != nil {
		return nil, err
	}
	c.revokeDropped(ctx, by.Team, removed)
	return removed, nil
}

// revokeDropped revokes the grants that an apply or a removal has dropped, and notes in applied those that
// it could not. It uses the network, so the transaction that dropped them must have been committed.
func (c *Catalog) revokeDropped(ctx context.Context, team string, applied *api.Applied) {
	if applied.Stored {
		dropped := store.Account{Team: team, Integration: applied.Integration.Integration}
		applied.Unrevoked = c.Accounts.RevokeDropped(ctx, dropped)
	}
}
