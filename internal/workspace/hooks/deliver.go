package hooks

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// A batch is noted as delivered in one commit. It ends after this many events, or this long.
	batchEvents = 200
	batchTime   = time.Second
	// longestSleep is the longest pause that a delivery waits out. Whoever next looks takes up a longer one.
	longestSleep = time.Minute
)

// DeliverDue starts delivering to each hook that is due, so that none waits for another, and adds each to jobs.
func (s *Service) DeliverDue(ctx context.Context, jobs *sync.WaitGroup) error {
	lostErr := s.Journal.EndLost(ctx)
	due, err := s.Store.DueHooks(ctx, s.Now())
	for _, id := range due {
		jobs.Go(func() {
			err := s.deliver(ctx, id)
			s.Warn(ctx, "cannot deliver", err, "team", id.Team, "hook", id.Key)
		})
	}
	return cmp.Or(err, lostErr)
}

// deliver posts batch after batch, for as long as it gets the hook's lease.
func (s *Service) deliver(ctx context.Context, id store.HookID) error {
	for ctx.Err() == nil {
		holder := rand.Text()
		leased, err := s.Store.LeaseHook(ctx, id, holder, s.Now(), s.Now().Add(lease.Term))
		if !leased {
			return err
		}
		b, err := s.postBatch(ctx, id, holder)
		if err != nil {
			return err // The lease runs out, which is pause enough.
		}
		retryAt, err := s.finishBatch(context.WithoutCancel(ctx), holder, b)
		if err != nil {
			return err
		}
		s.Warn(ctx, "a hook failed", b.failure, "team", id.Team, "hook", id.Key)
		pause := retryAt.Sub(s.Now())
		if pause > longestSleep {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil
}

// A batch is what came of posting a hook's first events.
type batch struct {
	hook      *store.Hook
	delivered []store.HookEvent
	// failure is why the next event was not delivered.
	failure error
}

func (s *Service) postBatch(ctx context.Context, id store.HookID, holder string) (*batch, error) {
	hook, err := s.Store.Hook(ctx, id)
	if err != nil {
		return nil, err
	}
	events, err := s.Store.HookEvents(ctx, id, batchEvents)
	if err != nil {
		return nil, err
	}
	ctx, stopRenewing := lease.Keep(ctx, lease.Term, func(ctx context.Context) (bool, error) {
		return s.Store.RenewHookLease(ctx, id, holder, s.Now().Add(lease.Term))
	})
	defer stopRenewing()

	count, err := s.postEvents(ctx, hook, events)
	b := &batch{hook: hook, delivered: events[:count]}
	_, answered := errors.AsType[*statusError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		// Being stopped, or losing the lease, is no fault of the hook's.
	case answered || api.CodeOf(err) != "":
		b.failure = err
	default:
		// The cause goes only to the log, since it may name the database's host.
		s.Warn(ctx, "cannot read a hook's event", err, "team", id.Team, "hook", id.Key)
		b.failure = errors.New("the workspace could not read the event")
	}
	return b, nil
}

// postEvents posts events in order until one fails or batchTime has passed, and returns how many were delivered.
func (s *Service) postEvents(ctx context.Context, hook *store.Hook, events []store.HookEvent) (int, error) {
	to, err := s.openEndpoint(hook)
	if err != nil {
		return 0, err
	}
	client := newClient(s.Reach([]string{hook.Origin}))
	defer client.CloseIdleConnections()
	start := time.Now()
	for i, event := range events {
		if i > 0 && time.Since(start) >= batchTime {
			return i, nil
		}
		if err := s.postEvent(ctx, client, hook, to, event); err != nil {
			return i, err
		}
	}
	return len(events), nil
}

// finishBatch stores what came of a batch, gives up the lease, and returns when the hook may be tried next.
// If the lease was lost it stores nothing, and the new holder posts the batch again.
func (s *Service) finishBatch(ctx context.Context, holder string, b *batch) (retryAt time.Time, err error) {
	id := b.hook.ID()
	err = s.Store.Atomically(ctx, id.Team, func(tx *store.Store) error {
		held, err := tx.ReleaseHook(ctx, id, holder)
		if !held {
			return err
		}
		hook, err := tx.Hook(ctx, id)
		if err != nil {
			return err
		}
		now := s.Now().UTC().Truncate(time.Millisecond)
		if err := noteDelivered(ctx, tx, hook, b.delivered, now); err != nil {
			return err
		}
		// A hook that was set again meanwhile does not inherit the failure.
		if b.failure != nil && bytes.Equal(hook.Sealed, b.hook.Sealed) {
			if err := dropOldEvents(ctx, tx, hook, now); err != nil {
				return err
			}
			backOff(&hook.Delivery, b.failure, now)
		}
		retryAt = hook.Delivery.RetryAt
		return tx.PutHook(ctx, hook)
	})
	return retryAt, err
}

func noteDelivered(
	ctx context.Context, tx *store.Store, hook *store.Hook, events []store.HookEvent, now time.Time,
) error {
	if len(events) == 0 {
		return nil
	}
	hook.Delivery = withoutFailures(hook.Delivery)
	hook.Delivery.Delivered += len(events)
	hook.Delivery.DeliveredAt = now
	return tx.RemoveHookEvents(ctx, hook.ID(), events[len(events)-1].Place)
}
