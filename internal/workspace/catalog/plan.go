package catalog

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A draft is a plan, with all that storing it takes.
type draft struct {
	*applyRequest
	plan api.Plan
	// set is nil if the definition was refused, or if its source could not be read and nothing can stand in.
	set *toolspec.Set
	// unread is why the source could not be read, when set is the last good one.
	unread *api.Problem
}

// Plan says what applying a proposal would do, and stores nothing.
func (c *Catalog) Plan(ctx context.Context, by api.Caller, p api.Proposal) (*api.Plan, error) {
	d, err := c.newDraft(ctx, by, &p)
	if err != nil {
		return nil, err
	}
	return &d.plan, nil
}

// ApplyPlan plans a proposal again, and stores its tools unless they differ from those that its digest stands for.
func (c *Catalog) ApplyPlan(ctx context.Context, by api.Caller, p api.Proposal) (*api.Plan, error) {
	d, err := c.newDraft(ctx, by, &p)
	if err != nil {
		return nil, err
	}
	if d.set == nil {
		return &d.plan, nil
	}
	id := d.def.Integration
	if p.Digest != "" && p.Digest != d.plan.Summary.Digest {
		return nil, api.Errorf(api.Conflict,
			"the tools of %s are not those that were planned, so nothing was stored; plan again", id)
	}
	d.DryRun = false
	err = c.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		_, err := tx.Integration(ctx, by.Team, id)
		if err == nil && p.New {
			return api.Errorf(api.Exists, "the integration %s exists already", id)
		}
		if d.unread != nil {
			d.plan.Applied, err = keepLastGood(ctx, tx, d.applyRequest, d.unread)
			if err != nil {
				return err
			}
			return c.saveLimits(ctx, tx, d.applyRequest)
		}
		d.plan.Applied, err = c.save(ctx, tx, d.applyRequest, d.set)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.revokeDropped(ctx, by.Team, d.plan.Applied)
	return &d.plan, nil
}

// saveLimits gives the last good tools the limits that were planned, which do not depend on the source.
func (c *Catalog) saveLimits(ctx context.Context, tx *store.Store, a *applyRequest) error {
	row, err := findIntegration(ctx, tx, a.by.Team, a.def.Integration)
	if err != nil || row.Limits.NonDefault() == a.Limits.NonDefault() {
		return err
	}
	row.Limits = a.Limits
	if err := tx.PutHead(ctx, a.by.Team, row); err != nil {
		return err
	}
	return c.record(ctx, tx, a.by, api.Set, row, api.ChangeDetails{})
}

// newDraft generates a proposal's tools, and writes nothing.
func (c *Catalog) newDraft(ctx context.Context, by api.Caller, p *api.Proposal) (*draft, error) {
	a, err := c.newApplication(ctx, by, &p.Apply, nil)
	if err != nil {
		return nil, err
	}
	d := &draft{applyRequest: a}
	d.set, err = integration.Generate(ctx, d.def, c.planOptions(ctx, d))
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		d.set = nil
		d.plan.Refused = refused.Problems
		return d, nil
	}
	if _, unread := errors.AsType[*integration.SourceError](err); unread {
		err = c.findStandIn(ctx, d, p.New, api.Wrap(err))
	} else if err != nil {
		err = api.Wrap(err)
	}
	if err != nil {
		return nil, err
	}
	if d.set == nil {
		return d, nil
	}
	d.plan.Summary, err = summarize(d.set, d.Hosts, d.Limits)
	if err == nil && !p.New {
		d.plan.Breaks, err = c.breaksOf(ctx, c.Store, a, d.set)
	}
	if err == nil && p.Baseline != nil {
		d.plan.Diff, err = c.diffFrom(ctx, p.Baseline, d)
	}
	return d, err
}

// findStandIn gives a draft whose source could not be read the tools, if there are any, that can be kept instead.
func (c *Catalog) findStandIn(ctx context.Context, d *draft, isNew bool, problem *api.Problem) error {
	d.set = nil
	d.plan.Problem = problem.Detail
	d.plan.Connect = wantsConnection(d.def, problem)
	if d.plan.Withheld {
		d.plan.Problem += "; " + whyWithheld
		return nil
	}
	stored, err := integrationIfAny(ctx, c.Store, d.by.Team, d.def.Integration)
	if err != nil {
		return err
	}
	if isNew {
		stored = nil
	}
	d.set = awaitingConnection(d.applyRequest, problem, stored)
	if d.set != nil || stored == nil || stored.Described == nil {
		return nil
	}
	if stored.Rules != d.rules {
		d.plan.Problem += "; the last good tools cannot stand in, since the definition has changed"
		return nil
	}
	d.unread = problem
	d.Hosts = stored.Hosts // The last good tools may need a host that the new location does not.
	stored.Described.Problem = d.plan.Problem
	d.set, err = c.Store.WholeSet(ctx, d.by.Team, stored)
	return err
}

// diffFrom compares a draft's tools with the stored ones that a proposal names.
func (c *Catalog) diffFrom(ctx context.Context, from *api.Baseline, d *draft) (*api.Diff, error) {
	if from.Team != d.by.Team && !d.by.Can(api.ScopeAdmin) {
		return nil, api.Errorf(api.Forbidden, "the caller is in the team %s, and cannot read %q", d.by.Team, from.Team)
	}
	// Most plans change nothing, and need not pay for reading every stored tool.
	if from.Digest == d.plan.Summary.Digest {
		return &api.Diff{}, nil
	}
	row, err := integrationIfAny(ctx, c.Store, from.Team, from.Integration)
	if err != nil {
		return nil, err
	}
	if row == nil {
		return &api.Diff{}, nil
	}
	stored, err := c.comparedSet(ctx, from.Team, row)
	if err != nil {
		return nil, err
	}
	changes, err := toolspec.Diff(stored, d.set)
	if err != nil {
		return nil, err
	}
	return api.NewDiff(changes), nil
}
