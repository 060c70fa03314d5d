// Package lease keeps a lease renewed, and says when it is lost.
//
// A lease is a time in a database row, until which one process has some work to itself: sending a call,
// delivering a hook's events, listing a server's tools or renewing a grant. Its holder keeps moving that
// time ahead, so the work may take as long as it needs, and passes on soon after its holder dies.
//
// Taking a lease and giving it up are statements of the store, since each is part of a larger change to its row.
package lease

import (
	"context"
	"errors"
	"time"
)

// Term is how long most leases outlast their last renewal.
const Term = 10 * time.Second

// renewalsPerTerm lets a few renewals in a row fail before the lease runs out.
const renewalsPerTerm = 5

// ErrLost is the cause of a context that ended because its lease may now be another's.
var ErrLost = errors.New("the lease was lost")

// A Renewal moves a lease's end to one term from now. It reports false if the lease has been taken away.
type Renewal func(ctx context.Context) (held bool, err error)

// Keep renews a lease that has just been taken, until stop is called or ctx ends.
//
// The context that it returns ends with the cause [ErrLost] if the lease is taken away, or is about to run out
// because renewals fail. Work that must not be cut short can ignore that context: renewals go on after any
// failure, so the lease is held again once the database is back, unless it was taken away meanwhile.
func Keep(ctx context.Context, term time.Duration, renew Renewal) (held context.Context, stop func()) {
	renewing, stopRenewing := context.WithCancel(ctx)
	held, endHeld := context.WithCancelCause(renewing)
	// Most work ends before its first renewal, and so never costs a goroutine.
	start := time.AfterFunc(term/renewalsPerTerm, func() {
		keepRenewing(renewing, term, renew, func() { endHeld(ErrLost) })
	})
	return held, func() {
		start.Stop()
		stopRenewing()
	}
}

// keepRenewing starts one interval into the lease's first term.
func keepRenewing(ctx context.Context, term time.Duration, renew Renewal, lose func()) {
	interval := term / renewalsPerTerm
	// The holder is told half an interval early, so that it has stopped before another can start.
	safeFor := term - interval/2
	expiry := time.AfterFunc(safeFor-interval, lose)
	defer expiry.Stop()

	for ctx.Err() == nil {
		asked := time.Now()
		held, err := renew(ctx)
		if err == nil && !held {
			lose()
			return
		}
		if err == nil {
			expiry.Reset(safeFor - time.Since(asked))
		}
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}
