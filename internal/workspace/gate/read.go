package gate

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// repeatWindow is how long the inbox remembers that a call was sent, to flag its repeat.
const repeatWindow = 24 * time.Hour

// Readable narrows a filter to the calls that the caller may read: a run's own, a
// person's own with those of their runs, and all for one who may approve.
func Readable(caller api.Caller, filter api.Filter) api.Filter {
	if caller.Run != "" {
		filter.Run = caller.Run
	} else if !caller.Can(api.ScopeApprove) {
		filter.Caller = caller.Person
	}
	return filter
}

// find returns a call if the caller may read it.
func (g *Gate) find(ctx context.Context, caller api.Caller, id string) (*store.Call, error) {
	if err := g.endLapsed(ctx, caller.Team); err != nil {
		return nil, err
	}
	row, err := g.Store.Call(ctx, caller.Team, id)
	if err == nil {
		if own := (api.Filter{Caller: row.Caller, Run: row.Run}); Readable(caller, own) != own {
			err = store.ErrNotFound
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no call has the id %q", id)
	}
	return row, err
}

// mayReadDetail keeps the whole of a call that holds a credential for those who may decide it.
// Its caller knows what it asked, but not what a person or the definition has put in.
func mayReadDetail(caller api.Caller, row *store.Call) bool {
	decides := caller.Can(api.ScopeApprove) || row.PutTo == caller.Person
	return !row.Private || caller.Run == "" && decides
}

// Get returns a call, with its whole inputs, its request and its answer.
func (g *Gate) Get(ctx context.Context, caller api.Caller, id string) (*api.Call, error) {
	row, err := g.find(ctx, caller, id)
	if err == nil && row.OnlyReads && !row.State.Ended() {
		if err = g.Store.AwaitOthersReads(ctx, caller.Team); err == nil {
			row, err = g.find(ctx, caller, id)
		}
	}
	if err != nil {
		return nil, err
	}
	if row.OnlyReads && caller.Run == "" && mayReadDetail(caller, row) {
		row.Request = g.requestOfRead(ctx, caller, row)
	}
	return g.withDetail(ctx, caller, row, true)
}

// Await is Get once the call has ended, or the timeout has passed, but it gives large inputs as the journal
// lists them, and without the request. It asks the database again and again, since any process may decide the call.
func (g *Gate) Await(ctx context.Context, caller api.Caller, id string, timeout time.Duration) (*api.Call, error) {
	deadline := time.Now().Add(timeout)
	row, err := g.find(ctx, caller, id)
	pause := 10 * time.Millisecond
	for err == nil && !row.State.Ended() && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-g.Stopping:
			deadline = time.Time{}
		case <-time.After(min(pause, time.Until(deadline))):
		}
		pause = min(2*pause, 200*time.Millisecond)
		row, err = g.find(ctx, caller, id)
	}
	if err != nil {
		return nil, err
	}
	return g.withDetail(ctx, caller, row, row.Size <= largeDetail)
}

// withDetail returns a call with its answer and, if whole is set, with all that it sends.
func (g *Gate) withDetail(ctx context.Context, caller api.Caller, row *store.Call, whole bool) (*api.Call, error) {
	err := g.loadDetail(ctx, caller, row, whole && mayReadDetail(caller, row))
	// The row of a call that was sealed under a lost key says so.
	if err != nil && api.CodeOf(err) != api.Unusable {
		return nil, err
	}
	shown, err := g.show(ctx, caller, []store.Call{*row})
	if err != nil {
		return nil, err
	}
	return &shown[0], nil
}

func (g *Gate) loadDetail(ctx context.Context, caller api.Caller, row *store.Call, whole bool) error {
	size, err := g.Store.DetailSize(ctx, row)
	if err != nil {
		return err
	}
	if !whole {
		size.Sent = 0
	}
	if err := g.reserve(ctx, caller, size.Sent+size.Answer); err != nil {
		return err
	}
	if size.Answer > 0 {
		if row.Answer, err = g.Store.Answer(ctx, row); err != nil {
			return err
		}
	}
	if size.Sent == 0 {
		return nil
	}
	detail, err := g.Store.Detail(ctx, row)
	if err != nil {
		return err
	}
	row.Inputs = detail.Inputs
	if !row.IsAsk() {
		row.Request = &detail.Request
	}
	return nil
}

// List reads the journal.
func (g *Gate) List(ctx context.Context, caller api.Caller, filter api.Filter) ([]api.Call, error) {
	filter = Readable(caller, filter)
	if filter.For == api.Me {
		filter.For = caller.Person
	}
	err := g.endLapsed(ctx, caller.Team)
	if err == nil && filter.State != api.Waiting {
		err = g.Store.AwaitOthersReads(ctx, caller.Team)
	}
	for _, id := range []string{filter.Before, filter.After} {
		if err == nil && id != "" {
			_, err = g.find(ctx, caller, id)
		}
	}
	if err != nil {
		return nil, err
	}
	if filter.Limit == 0 || filter.Limit > api.LargestPage {
		filter.Limit = api.LargestPage + 1
	}
	rows, err := g.callsPicked(ctx, caller, filter)
	if err != nil {
		return nil, err
	}
	if len(rows) > api.LargestPage {
		return nil, api.Errorf(api.OverLimit,
			"more than the limit of %d calls match; ask for pages, with limit and before", api.LargestPage)
	}
	var size int64
	for i := range rows {
		size += int64(len(rows[i].Inputs) + len(rows[i].Asked) + len(rows[i].Intent) + len(rows[i].Problem))
	}
	if err := g.reserve(ctx, caller, size); err != nil {
		return nil, err
	}
	return g.show(ctx, caller, rows)
}

// show flags the calls that repeat or were overtaken, and redacts again for any secret that was set since.
func (g *Gate) show(ctx context.Context, caller api.Caller, rows []store.Call) ([]api.Call, error) {
	m, err := g.masksFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	var waiting []string
	for i := range rows {
		if rows[i].State == api.Waiting && caller.Can(api.ScopeApprove) {
			waiting = append(waiting, rows[i].Digest)
		}
	}
	repeats, err := g.Store.Repeats(ctx, caller.Team, waiting, g.now().Add(-repeatWindow))
	if err != nil {
		return nil, err
	}
	calls := make([]api.Call, len(rows))
	for i, row := range rows {
		calls[i] = m.call(row.Call)
		if row.State == api.Waiting {
			calls[i].Repeats = repeats[row.Digest]
		}
	}
	return calls, g.noteOvertaken(ctx, m, calls)
}
