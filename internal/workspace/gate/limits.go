package gate

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/budget"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// largeDetail is the size from which a call's inputs are not repeated to one who only waits for it.
	largeDetail = 64 << 10
	// largeInMemory is the size from which an answer or a stored call counts against the server's memory.
	largeInMemory = 512 << 10
	// mostSending is how many calls one caller can have in flight at their APIs, and mostSendingInAll all callers.
	mostSending, mostSendingInAll = 128, 1024
	// longestQueue is how long a call waits for its turn, or for memory.
	longestQueue = 30 * time.Second
)

// Limits bound what callers share: the inbox, and a server's memory and connections.
type Limits struct {
	team, caller store.Load
	sending      *budget.Budget
	memory       *budget.Budget
}

// NewLimits returns the limits for a number of waiting calls in a team and of one
// caller, and for the size of the largest request, from which those on bytes follow.
func NewLimits(waiting, waitingOfCaller int, largestRequest int64) *Limits {
	return &Limits{
		team:    store.Load{Calls: waiting, Bytes: 64 * largestRequest},
		caller:  store.Load{Calls: waitingOfCaller, Bytes: 2 * largestRequest},
		sending: budget.New(mostSendingInAll, mostSending),
		memory:  budget.New(2*largestRequest, largestRequest),
	}
}

// checkRoom refuses a call that would take those that wait past a limit, and notes whose share it takes.
// A token and the runs that it starts get half of the team's room, so there is always some for the others.
func (g *Gate) checkRoom(ctx context.Context, db *store.Store, caller api.Caller, row *store.Call) (err error) {
	if row.ChargedTo, err = db.ChargedToken(ctx, caller.Token); err != nil {
		return err
	}
	if row.Run != "" || !caller.Can(api.ScopeApprove) { // one who may approve is no agent, and can make room
		who := "this run"
		if row.Run == "" {
			who = "the token " + row.ChargedTo
		}
		own, err := db.WaitingOfRun(ctx, row.Team, row.ChargedTo, row.Run)
		if err != nil {
			return err
		}
		if err := fits(row, *own, g.Limits.caller, who); err != nil {
			return err
		}
	}
	team, err := db.WaitingInTeam(ctx, row.Team)
	if err != nil {
		return err
	}
	if err := fits(row, *team, g.Limits.team, "the team"); err != nil {
		return err
	}
	half := store.Load{Calls: (g.Limits.team.Calls + 1) / 2, Bytes: g.Limits.team.Bytes / 2}
	if row.ChargedTo == "" || fits(row, *team, half, "") == nil {
		return nil
	}
	family, err := db.WaitingOfToken(ctx, row.Team, row.ChargedTo)
	if err != nil {
		return err
	}
	return fits(row, *family, half, "the token "+row.ChargedTo+", with its runs,")
}

func fits(row *store.Call, load, limit store.Load, who string) error {
	var reached string
	switch {
	case load.Calls >= limit.Calls:
		reached = fmt.Sprintf("%d waiting calls", limit.Calls)
	case load.Bytes+int64(row.Size) > limit.Bytes:
		reached = api.Size(limit.Bytes) + " in waiting calls"
	default:
		return nil
	}
	return api.Errorf(api.TooMany, "%s is at its limit of %s; a person must decide some first", who, reached)
}

// shareOf names whose share of a budget a request takes.
func shareOf(caller api.Caller) string { return cmp.Or(caller.Token, caller.Run, caller.Person) }

// startSending waits until the caller may have one more call in flight.
func (l *Limits) startSending(ctx context.Context, caller api.Caller) (release func(), err error) {
	release, err = l.sending.Take(ctx, shareOf(caller), 1, longestQueue)
	if err != nil && ctx.Err() == nil {
		return nil, api.Errorf(api.TooMany, "too many calls are being sent, and this one was not: "+
			"the limit is %d at once for one caller, and %d for all; try again", mostSending, mostSendingInAll)
	}
	return release, err
}

// reserve waits until the server has memory for so many bytes, and holds it until the request's context ends.
func (l *Limits) reserve(ctx context.Context, caller api.Caller, size int64) error {
	if size < largeInMemory {
		return nil
	}
	release, err := l.memory.Take(ctx, shareOf(caller), size, longestQueue)
	if err != nil {
		return cmp.Or[error](ctx.Err(), api.Errorf(api.TooMany, "the server is at its limit of large calls and answers in memory; try again"))
	}
	context.AfterFunc(ctx, release)
	return nil
}

// meter returns what to tell as an answer arrives. Once the answer is large, that holds
// up its reading until there is memory for it, and calls full if there is none in time.
func (l *Limits) meter(ctx context.Context, j *job, full func(error)) func(url string, read, total int64) {
	var reserved atomic.Bool
	return func(_ string, read, total int64) {
		if read < largeInMemory || reserved.Swap(true) {
			return
		}
		if total < read { // it is not known
			total = cmp.Or(j.opts.Limits.Answer, usualAnswerLimit)
		}
		if err := l.reserve(ctx, j.caller, total); err != nil {
			full(err)
		}
	}
}

// usualAnswerLimit is the library's default for the size of an answer.
const usualAnswerLimit = 16 << 20
