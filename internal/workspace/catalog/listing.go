package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A listing is what a live server offers now.
type listing struct {
	*applyRequest
	set     *toolspec.Set
	history *store.ListingHistory
	// doubt says why the server may offer more than this. It is empty for a list that is known to be whole.
	doubt string
}

// list asks the server for its tools. It returns nil for an integration that is no longer to be followed.
func (c *Catalog) list(ctx context.Context, l store.Listing) (*listing, error) {
	row, err := c.Store.Integration(ctx, l.Team, l.Integration)
	if err != nil || row.Described == nil {
		return nil, err
	}
	history, err := c.Store.ListingHistory(ctx, l)
	if err != nil {
		return nil, err
	}
	a, err := c.storedApplication(ctx, api.Caller{Team: l.Team}, row, history.Include)
	if a == nil {
		return nil, err
	}
	// The rules differ when an earlier release applied it with a filter, which it did not keep.
	if !a.def.SourceInfo().Relists || a.rules != row.Rules {
		return nil, nil
	}

	found := &listing{applyRequest: a, history: history}
	found.set, err = integration.Generate(ctx, a.def, found.recordingMissingCredentials(c.readOptions(a)))
	if err != nil {
		return nil, api.Wrap(err)
	}
	for _, warning := range found.set.Warnings {
		if warning.Code == toolspec.PartialList {
			found.doubt = warning.Message
			break
		}
	}
	if len(history.Include) > 0 {
		found.set = found.set.Select(history.Include, nil)
	}
	return found, nil
}

// recordingMissingCredentials returns options that record each credential that the listing lacks.
// A listing that is made without one may be incomplete.
func (l *listing) recordingMissingCredentials(opts integration.Options) integration.Options {
	address := l.def.SourceInfo().URL
	opts.Secret = func(ctx context.Context, name string) (integration.Secret, error) {
		if _, err := l.secrets.SecretFor(ctx, name, address); err != nil {
			l.doubt = "the server was asked without the secret " + name + ": " + err.Error()
		}
		return l.secrets.Secret(ctx, name)
	}
	lookUpToken := opts.Token
	opts.Token = func(ctx context.Context) (string, error) {
		token, err := lookUpToken(ctx)
		if err != nil {
			l.doubt = "the server was asked without an account, since none is connected"
		}
		return token, err
	}
	return opts
}

// keepUnlisted adds the stored tools that a list in doubt lacks. The tools that it does have are taken as listed,
// since one of them may have begun to change data.
func (l *listing) keepUnlisted(stored *toolspec.Set) {
	listed := map[string]bool{}
	for i := range l.set.Tools {
		listed[l.set.Tools[i].Name] = true
	}
	for _, tool := range stored.Tools {
		if l.doubt == "" || listed[tool.Name] {
			continue
		}
		l.set.Tools = append(l.set.Tools, tool)
		l.set.Described.Operations++
		l.set.Described.Tools++
		l.set.Described.Problem = "the list lacks tools, and may not be whole: " + l.doubt
	}
	slices.SortFunc(l.set.Tools, func(a, b toolspec.Tool) int { return strings.Compare(a.Name, b.Name) })
}

// saveListing stores what was found, and records a change if there is any.
func (c *Catalog) saveListing(ctx context.Context, tx *store.Store, l store.Listing, found *listing) error {
	row, err := tx.Integration(ctx, l.Team, l.Integration)
	if err != nil {
		return err
	}
	stored, err := tx.WholeSet(ctx, l.Team, row)
	if err != nil {
		return err
	}
	history := found.history
	history.Waited = withWaiting(history.Waited, stored)
	found.keepUnlisted(stored)
	held := hold(found.set, stored, history.Waited)

	row.Head = newHead(found.set, found.applyRequest)
	row.Warnings = found.set.Warnings
	plan, err := putListed(ctx, tx, l.Team, row, found.set)
	if err != nil {
		return err
	}
	details, err := c.putTools(ctx, tx, l.Team, row.ID, plan)
	if err != nil {
		return err
	}
	if plan.Changed > 0 {
		details.Diff, err = rewrites(stored, found.set)
		if err != nil {
			return err
		}
	}
	// A tool that the last listing held too is no news.
	details.Held = slices.DeleteFunc(slices.Clone(held), func(id string) bool {
		return slices.Contains(history.Held, id)
	})

	history.Held = held
	history.Waited = withWaiting(history.Waited, found.set)
	if err := tx.Follow(ctx, l, history, c.Now()); err != nil {
		return err
	}
	if !plan.ChangesTools() && len(details.Held) == 0 {
		return nil
	}
	return c.record(ctx, tx, found.by, api.Listed, row, details)
}

// putListed stores an integration's new row under the definition that it has, and plans the change to its tools.
func putListed(
	ctx context.Context, tx *store.Store, team string, row *store.Integration, set *toolspec.Set,
) (*store.ToolPlan, error) {
	definition, err := tx.Definition(ctx, team, row.ID)
	if err != nil {
		return nil, err
	}
	if err := tx.PutIntegration(ctx, team, row, set.Types, definition); err != nil {
		return nil, err
	}
	if err := tx.PutUncut(ctx, team, row.ID, set.Uncut); err != nil {
		return nil, err
	}
	tools, err := store.ToolRows(set.Tools)
	if err != nil {
		return nil, err
	}
	return tx.PlanTools(ctx, team, row.ID, tools)
}

// rewrites says how the tools that are in both sets differ. A change names the added and removed ones already.
func rewrites(before, after *toolspec.Set) (api.Diff, error) {
	changes, err := toolspec.Diff(before, after)
	if err != nil {
		return api.Diff{}, err
	}
	changes = slices.DeleteFunc(changes, func(c toolspec.Change) bool {
		return c.Tool == "" || c.Kind == toolspec.ToolAdded || c.Kind == toolspec.ToolRemoved
	})
	return *api.NewDiff(changes), nil
}
