package gate

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"sync"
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
	// hugeInMemory is the size from which the garbage of earlier calls is collected before one is let in.
	hugeInMemory = 24 << 20
	// answerStep is how much memory an answer of unknown size reserves at a time.
	answerStep = 4 << 20
	// mostSending is how many calls one caller can have in flight at their APIs.
	mostSending = 128
	// longestQueue is how long a call waits for its turn, or for memory.
	longestQueue = 30 * time.Second
)

// Limits bound what callers share: the inbox, and a server's memory and connections.
type Limits struct {
	team, caller store.Load
	sending      *budget.Budget
	memory       *budget.Budget
}

// NewLimits takes how many calls may wait in a team and for one caller.
// The limits on bytes are multiples of the largest request.
func NewLimits(waiting, waitingOfCaller int, largestRequest int64) *Limits {
	return &Limits{
		team:    store.Load{Calls: waiting, Bytes: 64 * largestRequest},
		caller:  store.Load{Calls: waitingOfCaller, Bytes: 2 * largestRequest},
		sending: budget.New(budget.Limits{Caller: mostSending, Family: 4 * mostSending, Total: 8 * mostSending}),
		memory:  NewMemoryBudget(largestRequest),
	}
}

// NewMemoryBudget returns a budget of bytes in which a caller has room for the largest request.
func NewMemoryBudget(largestRequest int64) *budget.Budget {
	return budget.New(budget.Limits{Caller: largestRequest, Family: 2 * largestRequest, Total: 3 * largestRequest})
}

// holder says whose share of a budget a caller takes. An agent can start runs and make
// tokens, so they also count together, under the token that [store.Store.ChargedToken] finds.
func (g *Gate) holder(ctx context.Context, caller api.Caller) (budget.Holder, error) {
	own := cmp.Or(caller.Token, caller.Run, caller.Person)
	family, err := g.families.Get(caller.Token, "", func() (string, int, error) {
		family, err := g.Store.ChargedToken(ctx, caller.Token)
		return family, 0, err
	})
	return budget.Holder{Caller: own, Family: cmp.Or(family, own)}, err
}

// Take waits for the caller's share of a budget. what names the thing that is limited, for the refusal.
func (g *Gate) Take(
	ctx context.Context, from *budget.Budget, caller api.Caller, amount int64, timeout time.Duration, what string,
) (release func(), err error) {
	holder, err := g.holder(ctx, caller)
	if err != nil {
		return nil, err
	}
	release, err = from.Take(ctx, holder, amount, timeout)
	if err == nil {
		collectIfHuge(amount) // The collector would let as much garbage gather as the last such call held.
	}
	full, isFull := errors.AsType[*budget.FullError](err)
	switch {
	case !isFull:
		return release, err
	case full.Own:
		return nil, api.Errorf(api.TooMany,
			"the run or token %s is at its limit of %s; try again when one has ended", full.Holder, what)
	}
	return nil, api.Errorf(api.TooMany,
		"the server is at its limit of %s, of which the run or token %s has the most; try again", what, full.Holder)
}

// collectIfHuge gives garbage back to the system before a call of so many bytes takes more memory.
func collectIfHuge(size int64) {
	if size >= hugeInMemory {
		debug.FreeOSMemory()
	}
}

// startSending waits until the caller may have one more call in flight.
func (g *Gate) startSending(ctx context.Context, caller api.Caller) (release func(), err error) {
	return g.Take(ctx, g.Limits.sending, caller, 1, longestQueue, "calls being sent")
}

// reserve waits until the server has memory for so many bytes, and holds it until the request's context ends.
func (g *Gate) reserve(ctx context.Context, caller api.Caller, size int64) error {
	if size < largeInMemory {
		return nil
	}
	release, err := g.Take(ctx, g.Limits.memory, caller, size, longestQueue, "large calls and answers in memory")
	if err == nil {
		context.AfterFunc(ctx, release)
	}
	return err
}

// meter returns a function to call as an answer arrives, which counts a large one against the server's memory.
// If giveUp is set, the answer first waits for room, and giveUp is called if there is none in time.
func (g *Gate) meter(ctx context.Context, caller api.Caller, giveUp func(error)) func(string, int64, int64) {
	var mu sync.Mutex
	var reserved int64
	return func(_ string, read, total int64) {
		if read < largeInMemory {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if read <= reserved {
			return
		}
		more := answerStep + read - reserved
		if total >= read { // the answer has stated its size
			more = total - reserved
		}
		// An answer that has begun never waits again, or several could each wait for the others.
		if giveUp == nil || reserved > 0 {
			holder, _ := g.holder(ctx, caller) // without its family, the caller is charged alone
			context.AfterFunc(ctx, g.Limits.memory.Charge(holder, more))
		} else if err := g.reserve(ctx, caller, more); err != nil {
			giveUp(err)
		}
		reserved += more
	}
}
