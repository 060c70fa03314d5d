package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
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
	if approval.ForRun {
		if err := checkAllowable(caller, row); err != nil {
			return nil, err
		}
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
	call, err := g.heldCall(ctx, j, row)
	if err != nil {
		return nil, err
	}
	edited, err := g.edit(ctx, j, call, approval)
	if err != nil {
		return nil, err
	}
	if err := checkMasksKept(call, edited); err != nil {
		return nil, err
	}
	if err := j.checkSecrets(ctx, edited); err != nil {
		return nil, err
	}
	if err := g.findHeldSession(ctx, j, row); err != nil {
		return nil, err
	}

	row.State = api.Sending
	row.Decision = api.Approved
	row.DecidedBy = caller.Person
	row.DecidedAt = g.now()
	row.ForRun = approval.ForRun
	row.LeaseUntil = g.now().Add(lease.Term)
	asked := row.Inputs
	private := j.journal(row, j.tool.Tool, edited.Inputs)
	var detail store.Detail
	if edited.Digest == call.Digest {
		row.Inputs = asked // it was masked for its own author
	} else {
		row.Decision = api.Edited
		row.Asked = asked
		if row.Digest, err = g.Vault.Fingerprint(edited.Digest); err != nil {
			return nil, err
		}
		detail = j.detail(ctx, edited)
	}
	var whole bool
	err = g.Store.Atomically(ctx, row.Team, func(tx *store.Store) (err error) {
		if err := g.checkRepeat(ctx, tx, caller, row, approval.Repeats); err != nil {
			return err
		}
		if whole, err = checkConsent(ctx, tx, caller, j, row, edited); !whole {
			return err
		}
		if err := decide(ctx, tx, row); err != nil {
			return err
		}
		if row.ForRun {
			if err := g.allow(ctx, tx, j, row, edited); err != nil {
				return err
			}
		}
		if row.Decision == api.Edited {
			if err := tx.PutDetail(ctx, row, detail); err != nil {
				return err
			}
		}
		return j.hooks.announce(ctx, tx, row, api.ToolUsing, row.DecidedAt)
	})
	if err != nil {
		return nil, err
	} else if !whole {
		return g.Await(ctx, caller, id, 0)
	}
	j.opts.Approved = edited.Digest
	return g.send(ctx, j, row, edited, private)
}

// checkRepeat refuses an approval by a person who has not been told of the latest call that this one repeats.
func (g *Gate) checkRepeat(
	ctx context.Context, tx *store.Store, caller api.Caller, row *store.Call, told *string,
) error {
	if told == nil || !caller.Can(api.ScopeApprove) { // no one else is told of other people's calls
		return nil
	}
	repeats, err := tx.Repeats(ctx, row.Team, []string{row.AskedDigest}, g.now().Add(-repeatWindow))
	if err != nil {
		return err
	}
	if latest := repeats[row.AskedDigest]; latest != nil && latest.ID != *told && latest.ID != row.ID {
		return api.Errorf(api.Repeated,
			"nothing was sent, because the same call was approved as %s after this one was shown", latest.ID)
	}
	return nil
}

// heldCall prepares a waiting call again, and voids it if it is no longer what was held.
// An apply voids what it changes. This catches a call that was held at that same moment.
func (g *Gate) heldCall(ctx context.Context, j *job, row *store.Call) (*integration.Call, error) {
	if err := g.reserve(ctx, j.caller, int64(row.Size)); err != nil {
		return nil, err
	}
	inputs, err := g.Store.GivenInputs(ctx, row)
	if err != nil {
		return nil, err
	}
	call, err := g.prepare(ctx, j, inputs)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, g.refuseVoid(ctx, row, toolChanged)
	}
	digest, err := g.Vault.Fingerprint(call.Digest)
	if err == nil && digest != row.Digest {
		err = g.refuseVoid(ctx, row, toolChanged)
	}
	return call, err
}

// checkMasksKept refuses changes that would send the mask itself in place of what it stood for.
func checkMasksKept(held, edited *integration.Call) error {
	masks := func(inputs json.RawMessage) int { return bytes.Count(inputs, []byte(redact.Mask)) }
	if held == edited || masks(edited.Inputs) <= masks(held.Inputs) {
		return nil
	}
	return api.Errorf(api.InvalidInput, "a changed input holds %s, which would be sent as those eight characters; "+
		"type the value that it stands for, or leave that input as it is", redact.Mask)
}

// edit returns the call with a person's changes, checked as any new call is.
func (g *Gate) edit(
	ctx context.Context, j *job, call *integration.Call, approval api.Approval,
) (*integration.Call, error) {
	changes, err := api.ParseObject(approval.Changes)
	if err != nil {
		return nil, api.Errorf(api.InvalidInput, "the changed inputs are %s", j.text(err.Error()))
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
			return nil, api.Errorf(api.InvalidInput, "%s: is not among the call's inputs", j.text(name))
		}
	}
	return g.prepare(ctx, j, inputs.Without(approval.Without...).Merge(changes).JSON())
}

func (g *Gate) undecided(ctx context.Context, caller api.Caller, id string) (*store.Call, error) {
	if caller.Run != "" {
		return nil, api.Errorf(api.Forbidden, "only a person can decide a call")
	}
	row, err := g.find(ctx, caller, id)
	if err == nil {
		err = mayDecide(caller, row)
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
	row.State = api.Void
	row.Problem = why
	row.EndedAt = g.now()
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
				digest = tool.Set.Digest(tool.Untitled())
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
