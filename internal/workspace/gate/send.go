package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// send makes a call whose row is committed as sending, and records how it ended.
// private masks the credentials among its inputs, which a refusal may repeat.
func (g *Gate) send(
	ctx context.Context, j *job, row *store.Call, call *integration.Call, private mask,
) (*api.Call, error) {
	lasting, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	if !row.OnlyReads {
		ctx = lasting // a caller that hangs up must not turn a write's outcome into unknown
	}
	answer, err := g.exchange(ctx, j, row, call)

	fromAPI := g.maskForAPI(j, answer, err)
	if answer != nil {
		answer = fromAPI.answer(*answer)
		row.Status = answer.Status
	}
	row.State = api.Done
	row.EndedAt = g.now()
	if err != nil {
		row.State = api.Failed
		row.Problem = shortenText(private.text(fromAPI.text(j.hideEndpoint(err.Error()))))
		row.ProblemCode = cmp.Or(sessionCode(err), api.Wrap(err).Code)
	}
	if errors.Is(err, integration.ErrUnlistedHost) {
		row.ProblemCode = api.UnlistedHost
	}
	if errors.Is(err, integration.ErrUnknown) {
		row.State = api.Unknown
	}
	learned := j.tool.Learned
	// The whole team sees the shape, and the keys of one person's answers may be their data.
	if err == nil && j.connection == "" {
		learned = j.ready.learn(answer.Body)
	}
	if err := g.recordOutcome(lasting, j, row, answer, learned); err != nil {
		return nil, err
	}
	return g.ended(lasting, j, row, call, answer), nil
}

// maskForAPI returns the mask for what an API said, which may also spell
// the integration's own secrets, however short, and other people's tokens.
func (g *Gate) maskForAPI(j *job, answer *integration.Answer, failure error) mask {
	values := append(j.secrets.Values(j.tool.Head.Secrets...), j.othersIn(answer, failure)...)
	if failure != nil {
		// A refusal often repeats the path. Any other answer is left whole, since what looks like a key may be an id.
		values = append(values, urls.PathKeys(j.tool.Endpoint())...)
	}
	return g.extendMask(j.mask, values...)
}

// recordOutcome records how a call ended. On a disk that is nearly full there may be
// room for that without its answer, which the caller can still be given.
func (g *Gate) recordOutcome(
	ctx context.Context, j *job, row *store.Call, answer *integration.Answer, learned string,
) error {
	err := g.record(ctx, j, row, answer, learned)
	if err == nil {
		return nil
	}
	cause := cmp.Or(store.Outage(err), err)
	if errors.Is(cause, store.ErrFull) && answer != nil && !row.OnlyReads {
		row.Problem = strings.TrimPrefix(row.Problem+"; its answer could not be kept", "; ")
		if g.record(ctx, j, row, nil, j.tool.Learned) == nil {
			return nil
		}
	}
	return api.Errorf(api.Internal,
		"the call %s was made and its state is %s, but that could not be recorded: %s", row.ID, row.State, cause)
}

// exchange sends a call under a lease, and returns the API's answer even if that is a refusal.
func (g *Gate) exchange(
	ctx context.Context, j *job, row *store.Call, call *integration.Call,
) (*integration.Answer, error) {
	stop := g.keepLease(context.WithoutCancel(ctx), row.Team, row.ID)
	defer stop()

	// A read can wait for memory, and give up. A write's answer cannot be asked for again, so it never waits.
	sending := ctx
	var giveUp context.CancelCauseFunc
	if row.OnlyReads {
		sending, giveUp = context.WithCancelCause(ctx)
		defer giveUp(nil)
	}
	j.opts.Progress = g.meter(ctx, j.caller, giveUp)
	if j.tool.MCP != nil {
		stopProgress := g.keepProgress(ctx, j, row)
		defer func() { row.Progress = stopProgress() }()
	}
	answer, err := g.sendInSession(sending, j, row, call)
	if refusal, ok := errors.AsType[*integration.APIError](err); ok {
		answer = refusal.Answer
	}
	return answer, err
}

// ended returns a call that has just been sent as [Gate.Await] would, with no need to have kept its detail.
func (g *Gate) ended(
	ctx context.Context, j *job, row *store.Call, call *integration.Call, answer *integration.Answer,
) *api.Call {
	ended := row.Call
	ended.Answer = answer
	if row.Size <= largeDetail && mayReadDetail(j.caller, row) {
		request := j.shown(ctx, call)
		ended.Request = &request
		ended.Inputs = j.json(call.Inputs)
	}
	if row.DecidedBy != "" { // the job's mask was for the call's author, and this reader is its approver
		ended = g.newReaderMasks(j.caller, j.mask, j.secrets).call(ended)
	}
	return &ended
}

// record stores a call's outcome, with what hooks must be told of it and what its answer taught. The caller of a read
// does not wait for an outcome alone. A write's answer cannot be asked for again, so it waits a minute for a
// database that is restarting or locked.
func (g *Gate) record(ctx context.Context, j *job, row *store.Call, answer *integration.Answer, learned string) error {
	taught := learned != j.tool.Learned
	before := func(ctx context.Context, tx *store.Store) error {
		if taught {
			if err := tx.Learn(ctx, row.Team, j.tool, learned); err != nil {
				return err
			}
		}
		return g.announceEnd(ctx, tx, j.hooks, row)
	}
	switch {
	case row.OnlyReads && (taught || j.hooks.want(api.ToolUsed)):
		return g.Store.Record(ctx, row, before)
	case row.OnlyReads:
		g.Store.RecordSoon(row)
		return nil
	}
	for start := time.Now(); ; time.Sleep(250 * time.Millisecond) {
		err := g.Store.AtAnyVersion(ctx, row.Team, func(tx *store.Store) error {
			if err := before(ctx, tx); err != nil {
				return err
			}
			return finish(ctx, tx, row, answer)
		})
		if !store.MayPass(err) || time.Since(start) > time.Minute {
			return err
		}
	}
}

// announceEnd tells hooks that a call has ended, unless they were told when it was marked as lost.
func (g *Gate) announceEnd(ctx context.Context, tx *store.Store, hooks matchingHooks, row *store.Call) error {
	if !hooks.want(api.ToolUsed) {
		return nil
	}
	// Most reads end within their first lease, and so cannot have been. That spares each a query under the lock.
	if !row.OnlyReads || g.now().After(row.LeaseUntil) {
		if sending, err := tx.IsSending(ctx, row); !sending {
			return err
		}
	}
	return hooks.announce(ctx, tx, row, api.ToolUsed, row.EndedAt)
}

// finish stores the outcome of a write, and its answer.
func finish(ctx context.Context, tx *store.Store, row *store.Call, answer *integration.Answer) error {
	moved, err := tx.MoveCall(ctx, row, api.Sending)
	if !moved && err == nil {
		// The lease ran out and the call was marked as lost. This process has the real outcome, so it stores that.
		_, err = tx.MoveCall(ctx, row, lostState(row))
	}
	if err != nil || answer == nil {
		return err
	}
	kept := *answer
	if row.Private {
		kept.Next = nil // It repeats the inputs, which not every reader of the answer may see.
	}
	return tx.PutAnswer(ctx, row, kept)
}

// keepLease renews a call's lease until stop is called. A call whose lease has run out counts as lost.
// The call goes on even so, and its outcome then puts its state right.
func (g *Gate) keepLease(ctx context.Context, team, id string) (stop func()) {
	_, stop = lease.Keep(ctx, lease.Term, func(ctx context.Context) (bool, error) {
		return true, g.Store.RenewLease(ctx, team, id, g.now().Add(lease.Term))
	})
	return stop
}

func lostState(row *store.Call) api.State {
	if row.OnlyReads {
		return api.Failed
	}
	return api.Unknown
}

// endLapsed brings a team's journal up to date for a reader. It stores the outcomes that this process still
// holds, and ends the calls whose sender has died. None of those is ever sent again.
func (g *Gate) endLapsed(ctx context.Context, team string) error {
	g.Store.Settle(ctx, team)
	lapsed, err := g.Store.Lapsed(ctx, team, g.now())
	if err != nil {
		return err
	}
	for _, row := range lapsed {
		row.State = lostState(&row)
		row.EndedAt = g.now()
		row.Problem = "the process that was sending it stopped"
		if row.State == api.Unknown {
			row.Problem = fmt.Sprintf("%s: %s; check at the API before trying again", integration.ErrUnknown, row.Problem)
		}
		err := g.Store.Atomically(ctx, team, func(tx *store.Store) error { return endLost(ctx, tx, &row) })
		if errors.Is(store.Outage(err), store.ErrFull) {
			return nil // the journal can still be read while the disk is full
		} else if err != nil {
			return err
		}
	}
	return g.voidAbandoned(ctx, team)
}
