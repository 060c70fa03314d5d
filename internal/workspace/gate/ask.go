package gate

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// A harness's request for permission is a call that sends nothing:
//
//	waiting -> done | dismissed | void
//
// It waits only while its hook does, since no one else could act on the answer.

// An Ask is a harness's request that its profile puts to a person.
type Ask struct {
	// Kind is that of the rule, and Because says how the rule decides.
	Kind, Because string
	// Intent is the agent's own sentence, and Inputs is all that it asks for.
	Intent string
	Inputs json.RawMessage
}

// Ask holds a run's request for a person, and returns its id. The same request twice needs two approvals.
func (g *Gate) Ask(ctx context.Context, caller api.Caller, ask Ask) (string, error) {
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return "", err
	}
	m := masks.chosen
	id := store.NewID()
	row := &store.Call{Team: caller.Team, Digest: id, AskedDigest: id, Call: api.Call{
		ID: id, Tool: api.AskPrefix + ask.Kind, Caller: caller.Person, Run: caller.Run, CreatedAt: g.now(),
	}}
	private := m.journal(row, nil, ask.Inputs)
	row.Intent = shortenText(private.text(m.text(ask.Intent)))
	detail := store.Detail{Inputs: m.json(ask.Inputs)}
	waiting := *row
	waiting.State = api.Waiting
	waiting.Because = shortenText(m.text(ask.Because))
	waiting.LeaseUntil = g.now().Add(api.AskLease)
	err = g.Store.Atomically(ctx, caller.Team, func(tx *store.Store) error {
		return g.addWaiting(ctx, tx, caller, &waiting, detail)
	})
	if err != nil {
		return "", g.refuse(ctx, row, private, err)
	}
	return id, nil
}

// Deny journals a request that its profile refuses.
func (g *Gate) Deny(ctx context.Context, caller api.Caller, ask Ask) error {
	return g.Note(ctx, caller, api.Call{
		Tool:     api.AskPrefix + ask.Kind,
		State:    api.Failed,
		Decision: api.Refused,
		Problem:  ask.Because,
		Intent:   ask.Intent,
		Inputs:   ask.Inputs,
	})
}

// Note journals what a caller did without a tool, once it has ended.
func (g *Gate) Note(ctx context.Context, caller api.Caller, call api.Call) error {
	return g.note(ctx, caller, &store.Call{Call: call})
}

// NoteRead is [Gate.Note] for something that changed nothing. As with a tool's read, it does not wait for the disk.
func (g *Gate) NoteRead(ctx context.Context, caller api.Caller, call api.Call) error {
	return g.note(ctx, caller, &store.Call{Call: call, OnlyReads: true})
}

func (g *Gate) note(ctx context.Context, caller api.Caller, row *store.Call) error {
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return err
	}
	m := masks.chosen
	row.Team = caller.Team
	row.ID = store.NewID()
	row.Caller = caller.Person
	row.Run = caller.Run
	row.CreatedAt = g.now()
	row.EndedAt = row.CreatedAt
	private := m.journal(row, nil, row.Inputs)
	row.Intent = shortenText(private.text(m.text(row.Intent)))
	row.Problem = shortenText(private.text(m.text(row.Problem)))
	return g.Store.Record(ctx, row, nil)
}

// ownAsk returns a request that the caller's run made.
func (g *Gate) ownAsk(ctx context.Context, caller api.Caller, id string) (*store.Call, error) {
	row, err := g.find(ctx, caller, id)
	if err == nil && (!row.IsAsk() || row.Run != caller.Run) {
		return nil, api.Errorf(api.NotFound, "no request of this run has the id %q", id)
	}
	return row, err
}

// AwaitAsk renews a request's lease, and returns it when it has ended or the timeout has passed.
func (g *Gate) AwaitAsk(ctx context.Context, caller api.Caller, id string, timeout time.Duration) (*api.Call, error) {
	row, err := g.ownAsk(ctx, caller, id)
	if err == nil {
		err = g.Store.RenewAsk(ctx, row, g.now().Add(api.AskLease))
	}
	if err != nil {
		return nil, err
	}
	return g.Await(ctx, caller, id, timeout)
}

// Withdraw voids a request that its harness no longer waits for.
func (g *Gate) Withdraw(ctx context.Context, caller api.Caller, id string) error {
	row, err := g.ownAsk(ctx, caller, id)
	if err != nil {
		return err
	}
	return g.abandon(ctx, row)
}

// abandon leaves a request that was decided first as it is.
func (g *Gate) abandon(ctx context.Context, row *store.Call) error {
	if err := g.void(ctx, g.Store, row, "its agent no longer waits for the answer"); api.CodeOf(err) != api.Conflict {
		return err
	}
	return nil
}

// voidAbandoned ends the requests whose hook has died, or whose run has ended.
func (g *Gate) voidAbandoned(ctx context.Context, team string) error {
	rows, err := g.Store.Abandoned(ctx, team, g.now())
	for i := 0; i < len(rows) && err == nil; i++ {
		err = g.abandon(ctx, &rows[i])
	}
	return err
}

// permit approves a request as it stands: the harness runs its own copy, which no change here would reach.
func (g *Gate) permit(
	ctx context.Context, caller api.Caller, row *store.Call, approval api.Approval,
) (*api.Call, error) {
	changes, err := api.ParseObject(approval.Changes)
	if err != nil || len(changes)+len(approval.Without) > 0 {
		return nil, api.Errorf(api.InvalidInput,
			"an agent's request for permission cannot be changed; dismiss it, and say in the reason what to do instead")
	}
	row.State = api.Done
	row.Decision = api.Approved
	row.DecidedBy = caller.Person
	row.DecidedAt = g.now()
	row.EndedAt = g.now()
	if err := decide(ctx, g.Store, row); err != nil {
		return nil, err
	}
	return g.Await(ctx, caller, row.ID, 0)
}
