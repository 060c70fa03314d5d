package hooks

import (
	"context"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// The pause after a failure starts at a second, and doubles up to longestPause.
	longestPause  = 10 * time.Minute
	mostDoublings = 10
	// Events are dropped once a hook has failed for this long, and this many times. The
	// count is for the embedded workspace, which may go days without trying.
	dropAfter         = 72 * time.Hour
	dropAfterFailures = 20
)

// withoutFailures forgets a hook's failures, and keeps its counts.
func withoutFailures(d api.Delivery) api.Delivery {
	return api.Delivery{Delivered: d.Delivered, Dropped: d.Dropped, DeliveredAt: d.DeliveredAt}
}

// backOff counts a failure, and sets when to try again. A hook that answers 410 Gone is stopped.
func backOff(d *api.Delivery, failure error, now time.Time) {
	if d.Failures == 0 {
		d.FailingSince = now
	}
	pause := min(time.Second<<min(d.Failures, mostDoublings), longestPause)
	jitter := mathrand.N(pause / 10)
	d.RetryAt = now.Add(pause + jitter)
	d.Failures++
	d.Problem = failure.Error()

	answer, answered := errors.AsType[*statusError](failure)
	switch {
	case !answered:
	case answer.status == http.StatusGone:
		d.Stopped = true
		d.RetryAt = time.Time{}
	case answer.notBefore.After(d.RetryAt):
		d.RetryAt = answer.notBefore.UTC()
	}
}

// dropOldEvents drops events of a hook that has failed for days. First it drops one, in case the hook
// fails on that alone. If the next fails too, it drops all that are as old.
func dropOldEvents(ctx context.Context, tx *store.Store, hook *store.Hook, now time.Time) error {
	d := &hook.Delivery
	cutoff := now.Add(-dropAfter)
	if d.Failures < dropAfterFailures || d.FailingSince.After(cutoff) {
		return nil
	}
	count, lastPlace, err := tx.EventsBefore(ctx, hook.ID(), cutoff)
	if err != nil || count == 0 {
		return err
	}
	if !d.GivingUp {
		first, err := tx.HookEvents(ctx, hook.ID(), 1)
		if err != nil {
			return err
		}
		count = 1
		lastPlace = first[0].Place
	}
	d.GivingUp = true
	d.Dropped += count
	return tx.RemoveHookEvents(ctx, hook.ID(), lastPlace)
}
