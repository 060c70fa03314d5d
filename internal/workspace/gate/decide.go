package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	toolChanged = "its tool changed while it waited"
	toolGone    = "its tool went away while it waited"
)

// Approve sends a waiting call. Whatever is wrong with the changes or the secrets
// is found first, and leaves the call waiting. So does the word of its person, if the
// call also needs the team's and they cannot give that.
func (g *Gate) Approve(ctx context.Context, caller api.Caller, id string, approval api.Approval) (*api.Call, error) {
	row, err := g.undecided(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if row.IsAsk() {
		return g.permit(ctx, caller, row, approval)
	}
	j, err := g.newJob(ctx, caller, row.Tool, row.Caller)
	if api.CodeOf(err) == api.NoTool {
		return nil, g.refuseVoid(ctx, row, toolGone)
	} else if err != nil {
		return nil, err
	}
	if j.connection != row.Connection {
		return nil, g.refuseVoid(ctx, row, holderChanged)
	}
	inputs, err := g.heldInputs(ctx, row)
	if err != nil {
		return nil, err
	}
	// An apply voids what it changes. This catches a call that was held at that same moment.
	call, err := j.prepare(inputs)
	if err != nil || call.Digest != row.Digest {
		return nil, g.refuseVoid(ctx, row, toolChanged)
	}
	if call, err = j.edit(call, approval); err != nil {
		return nil, err
	}
	if err := j.checkSecrets(ctx, call); err != nil {
		return nil, err
	}
	detail, err := g.detail(ctx, j, row, call)
	if err != nil {
		return nil, err
	}

	row.State, row.Decision, row.DecidedBy, row.DecidedAt, row.LeaseUntil = api.Sending, api.Approved, caller.Person, g.now(), g.now().Add(lease)
	if call.Digest != row.Digest {
		row.Decision, row.Digest, row.Asked, row.Inputs = api.Edited, call.Digest, row.Inputs, j.brief(call.Inputs)
	}
	var whole bool
	err = g.Store.Atomically(ctx, func(tx *store.Store) (err error) {
		if whole, err = consent(ctx, tx, caller, j, row); !whole {
			return err
		}
		if err := decide(ctx, tx, row); err != nil {
			return err
		}
		if err := j.hooks.announce(ctx, tx, row, api.ToolUsing, row.DecidedAt); err != nil {
			return err
		}
		return tx.PutDetail(ctx, row, detail)
	})
	if err != nil {
		return nil, err
	} else if !whole {
		return g.Get(ctx, caller, id)
	}
	j.opts.Approved = call.Digest
	return g.send(ctx, j, row, call)
}

func (g *Gate) heldInputs(ctx context.Context, row *store.Call) (json.RawMessage, error) {
	detail, err := g.Store.Detail(ctx, row)
	if err != nil {
		return nil, err
	}
	if len(detail.Sealed) == 0 {
		return detail.Inputs, nil
	}
	inputs, err := g.Vault.Open(detail.Sealed, "inputs", row.Team, row.ID)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "the call's inputs: %s", err)
	}
	return inputs, nil
}

// edit returns the call with a person's changes, checked as any new call is.
func (j *job) edit(call *integration.Call, approval api.Approval) (*integration.Call, error) {
	changes, err := api.ParseObject(approval.Changes)
	if err != nil {
		return nil, api.Errorf(api.Misfit, "the changed inputs are %s", j.text(err.Error()))
	}
	if len(changes)+len(approval.Without) == 0 {
		return call, nil
	}
	inputs, err := api.ParseObject(call.Inputs)
	if err != nil {
		return nil, err
	}
	for _, name := range approval.Without {
		if inputs.Get(name) == nil {
			return nil, api.Errorf(api.Misfit, "%s: is not among the call's inputs", j.text(name))
		}
	}
	return j.prepare(inputs.Without(approval.Without...).Merge(changes).JSON())
}

// Dismiss ends a waiting call unsent.
func (g *Gate) Dismiss(ctx context.Context, caller api.Caller, id, reason string) (*api.Call, error) {
	if len(reason) > longestSentence {
		return nil, api.Errorf(api.Misfit, "the reason is a sentence or two, of at most %d bytes", longestSentence)
	}
	row, err := g.undecided(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	m, err := g.maskFor(ctx, row.Team, row.Caller)
	if err != nil {
		return nil, err
	}
	row.State, row.Decision, row.DecidedBy, row.Reason = api.Dismissed, api.Declined, caller.Person, m.text(reason)
	row.DecidedAt, row.EndedAt = g.now(), g.now()
	if err := decide(ctx, g.Store, row); err != nil {
		return nil, err
	}
	return g.Get(ctx, caller, id)
}

func (g *Gate) undecided(ctx context.Context, caller api.Caller, id string) (*store.Call, error) {
	if caller.Run != "" {
		return nil, api.Errorf(api.Forbidden, "only a person can decide a call")
	}
	row, err := g.find(ctx, caller, id)
	if err == nil {
		err = g.mayDecide(ctx, caller, row)
	}
	if err == nil && row.State != api.Waiting {
		err = decided(row)
	}
	return row, err
}

// decide takes a call out of waiting. Of all who try, one succeeds.
func decide(ctx context.Context, db *store.Store, row *store.Call) error {
	moved, err := db.MoveCall(ctx, row, api.Waiting)
	if err != nil || moved {
		return err
	}
	current, err := db.Call(ctx, row.Team, row.ID)
	if err != nil {
		return err
	}
	return decided(current)
}

func decided(row *store.Call) error {
	why := fmt.Sprintf("it was %s, and its state is %s", row.Decision, row.State)
	switch {
	case row.State == api.Void:
		why = "it is void, since " + row.Problem
	case row.State == api.Dismissed:
		why = row.DecidedBy + " dismissed it"
	case row.DecidedBy != "":
		why = fmt.Sprintf("%s approved it, and its state is %s", row.DecidedBy, row.State)
	}
	return api.Errorf(api.Conflict, "the call %s does not wait: %s", row.ID, why)
}

func (g *Gate) void(ctx context.Context, db *store.Store, row *store.Call, why string) error {
	row.State, row.Problem, row.EndedAt = api.Void, why, g.now()
	return decide(ctx, db, row)
}

func (g *Gate) refuseVoid(ctx context.Context, row *store.Call, why string) error {
	if err := g.void(ctx, g.Store, row, why); err != nil {
		return err
	}
	return decided(row)
}

// VoidStale voids the waiting calls of an integration whose tool has changed or
// gone, and returns their ids. tx is the transaction that changed the tools.
func (g *Gate) VoidStale(ctx context.Context, tx *store.Store, team, integration string) ([]string, error) {
	waiting, err := tx.Calls(ctx, team, api.Filter{State: api.Waiting, Tool: integration + ".*"})
	if err != nil {
		return nil, err
	}
	var voided []string
	digests := map[string]string{} // by tool, and empty for one that is gone
	for _, row := range waiting {
		digest, known := digests[row.Tool]
		if !known {
			if tool, err := tx.Tool(ctx, team, row.Tool); err == nil {
				digest = tool.Digest()
			} else if !errors.Is(err, store.ErrNotFound) {
				return nil, err
			}
			digests[row.Tool] = digest
		}
		why := toolChanged
		switch digest {
		case row.ToolDigest:
			continue
		case "":
			why = toolGone
		}
		if err := g.void(ctx, tx, &row, why); err == nil {
			voided = append(voided, row.ID)
		} else if api.CodeOf(err) != api.Conflict {
			return nil, err
		}
	}
	return voided, nil
}
