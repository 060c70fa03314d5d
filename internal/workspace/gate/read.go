package gate

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// recently is how long the inbox remembers that a call was sent, to flag its repeat.
const recently = 24 * time.Hour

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

// Get returns a call, with its request and answer.
func (g *Gate) Get(ctx context.Context, caller api.Caller, id string) (*api.Call, error) {
	return g.Await(ctx, caller, id, 0)
}

// Await is Get once the call has ended, or patience has run out. It asks the
// database again and again, since any process may decide the call.
func (g *Gate) Await(ctx context.Context, caller api.Caller, id string, patience time.Duration) (*api.Call, error) {
	deadline := time.Now().Add(patience)
	row, err := g.find(ctx, caller, id)
	for pause := 10 * time.Millisecond; err == nil && !row.State.Ended() && time.Now().Before(deadline); pause = min(2*pause, 200*time.Millisecond) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-g.Stopping:
			deadline = time.Time{}
		case <-time.After(min(pause, time.Until(deadline))):
		}
		row, err = g.find(ctx, caller, id)
	}
	if err != nil {
		return nil, err
	}
	if detail, err := g.Store.Detail(ctx, row); err == nil && row.IsAsk() {
		row.Inputs = detail.Inputs
	} else if err == nil {
		row.Inputs, row.Request, row.Answer = detail.Inputs, &detail.Request, detail.Answer
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	shown, err := g.show(ctx, caller, []store.Call{*row})
	if err != nil {
		return nil, err
	}
	return &shown[0], nil
}

// List reads the journal.
func (g *Gate) List(ctx context.Context, caller api.Caller, filter api.Filter) ([]api.Call, error) {
	if filter = Readable(caller, filter); filter.For == api.Me {
		filter.For = caller.Person
	}
	err := g.endLapsed(ctx, caller.Team)
	if err == nil && filter.Before != "" {
		_, err = g.find(ctx, caller, filter.Before)
	}
	if err != nil {
		return nil, err
	}
	rows, err := g.Store.Calls(ctx, caller.Team, filter)
	if err != nil {
		return nil, err
	}
	return g.show(ctx, caller, rows)
}

// show flags repeats, and redacts again for any secret that was set after a call was stored.
func (g *Gate) show(ctx context.Context, caller api.Caller, rows []store.Call) ([]api.Call, error) {
	m, err := g.maskFor(ctx, caller.Team, caller.Person)
	if err != nil {
		return nil, err
	}
	var waiting []string
	for i := range rows {
		if rows[i].State == api.Waiting && caller.Can(api.ScopeApprove) {
			waiting = append(waiting, rows[i].Digest)
		}
	}
	repeats, err := g.Store.Repeats(ctx, caller.Team, waiting, g.now().Add(-recently))
	calls := make([]api.Call, len(rows))
	for i, row := range rows {
		if calls[i] = m.call(row.Call); row.State == api.Waiting {
			calls[i].Repeats = repeats[row.Digest]
		}
	}
	return calls, err
}
