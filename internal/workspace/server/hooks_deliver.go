package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// hookLease is how long after its holder was last heard from a hook passes to another process.
	hookLease = 10 * time.Second
	// A batch is noted as delivered in one commit. It ends after this many events, or this long.
	batchEvents, batchTime = 200, time.Second
	// The pause after a failure starts at a second, and doubles up to longestPause.
	longestPause = 10 * time.Minute
	// linger is the longest pause that a delivery waits out. Whoever next looks takes up a longer one.
	linger = time.Minute
	// Events are given up once a hook has failed for this long, and this many times. The
	// count is for the embedded workspace, which may go days without trying.
	giveUpAfter, giveUpFailures = 72 * time.Hour, 20
)

// deliverDue starts on each hook that is due, so that none waits for another.
func (s *server) deliverDue(ctx context.Context, deliveries *sync.WaitGroup) error {
	lostErr := s.gate.EndLost(ctx)
	due, err := s.Store.DueHooks(ctx, s.Now())
	for _, id := range due {
		deliveries.Go(func() { s.warn(ctx, "cannot deliver", s.deliver(ctx, id), "team", id.Team, "hook", id.Key) })
	}
	return cmp.Or(err, lostErr)
}

// deliver posts batch after batch, for as long as it gets the hook's lease.
func (s *server) deliver(ctx context.Context, id store.HookID) error {
	for {
		lease := rand.Text()
		if leased, err := s.Store.LeaseHook(ctx, id, lease, s.Now(), s.Now().Add(hookLease)); !leased {
			return err
		}
		b, err := s.postBatch(ctx, id, lease)
		if err != nil {
			return err // the lease runs out, which is pause enough
		}
		var delivery api.Delivery
		lasting := context.WithoutCancel(ctx)
		if err := s.Store.Atomically(lasting, func(tx *store.Store) (err error) {
			delivery, err = s.settle(lasting, tx, lease, b)
			return err
		}); err != nil {
			return err
		}
		s.warn(ctx, "a hook failed", b.failure, "team", id.Team, "hook", id.Key)
		pause := delivery.RetryAt.Sub(s.Now())
		if pause > linger || !sleep(ctx, pause) {
			return nil
		}
	}
}

// A batch is what came of posting a hook's first events.
type batch struct {
	hook      *store.Hook
	delivered []store.HookEvent
	// failure is why the next one was not.
	failure error
}

func (s *server) postBatch(ctx context.Context, id store.HookID, lease string) (b batch, err error) {
	if b.hook, err = s.Store.Hook(ctx, id); err != nil {
		return b, err
	}
	events, err := s.Store.HookEvents(ctx, id, batchEvents)
	if err != nil {
		return b, err
	}
	ctx, stop := s.keepHookLease(ctx, id, lease)
	defer stop()
	client := s.Reach([]string{b.hook.Origin}).Client()
	defer client.CloseIdleConnections()
	to, err := s.openHook(b.hook)
	for i, start := 0, time.Now(); err == nil && i < len(events) && (i == 0 || time.Since(start) < batchTime); i++ {
		if err = s.tell(ctx, client, id, to, events[i]); err == nil {
			b.delivered = events[:i+1]
		}
	}
	_, refused := errors.AsType[*hookRefusal](err)
	switch {
	case err == nil || ctx.Err() != nil: // being stopped is no fault of the hook's
	case refused || api.CodeOf(err) != "":
		b.failure = err
	default: // its cause may name the database's host
		s.warn(ctx, "cannot read a hook's event", err, "team", id.Team, "hook", id.Key)
		b.failure = errors.New("the workspace could not read the event")
	}
	return b, nil
}

func (s *server) openHook(hook *store.Hook) (to endpoint, err error) {
	plain, err := s.Vault.Open(hook.Sealed, "hook", hook.Team, hook.Key)
	if err != nil {
		return to, api.Errorf(api.Unusable, "its URL: %s, or set it again", err)
	}
	return to, api.Unmarshal(plain, &to)
}

// keepHookLease renews a lease until stop is called. The context ends if it is lost.
func (s *server) keepHookLease(ctx context.Context, id store.HookID, lease string) (_ context.Context, stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		defer stop()
		for held := true; held && sleep(ctx, hookLease/4); {
			held, _ = s.Store.MoveHookLease(ctx, id, lease, s.Now().Add(hookLease)) // one that cannot be renewed is as good as lost
		}
	}()
	return ctx, stop
}

// settle notes what came of a batch, and gives up the lease. If that was lost, its new holder posts the batch again.
func (s *server) settle(ctx context.Context, tx *store.Store, lease string, b batch) (none api.Delivery, err error) {
	id := b.hook.ID()
	if held, err := tx.MoveHookLease(ctx, id, lease, time.Time{}); !held {
		return none, err
	}
	hook, err := tx.Hook(ctx, id)
	if err != nil {
		return none, err
	}
	d, now := &hook.Delivery, s.Now().UTC().Truncate(time.Millisecond)
	if n := len(b.delivered); n > 0 {
		if err := tx.RemoveHookEvents(ctx, id, b.delivered[n-1].Place); err != nil {
			return none, err
		}
		*d = afresh(*d)
		d.Delivered, d.DeliveredAt = d.Delivered+n, now
	}
	if b.failure != nil && bytes.Equal(hook.Sealed, b.hook.Sealed) { // one that was set again meanwhile starts afresh
		if err := giveUp(ctx, tx, hook, now); err != nil {
			return none, err
		}
		backOff(d, b.failure, now)
	}
	return *d, tx.PutHook(ctx, hook)
}

func backOff(d *api.Delivery, failure error, now time.Time) {
	if d.Failures == 0 {
		d.FailingSince = now
	}
	pause := min(time.Second<<min(d.Failures, 10), longestPause)
	d.Failures, d.Problem, d.RetryAt = d.Failures+1, failure.Error(), now.Add(pause+mathrand.N(pause/10))
	refusal, _ := errors.AsType[*hookRefusal](failure)
	switch {
	case refusal == nil:
	case refusal.status == http.StatusGone:
		d.Stopped, d.RetryAt = true, time.Time{}
	case refusal.notBefore.After(d.RetryAt):
		d.RetryAt = refusal.notBefore.UTC()
	}
}

// giveUp drops events of a hook that has failed for days. First it drops one, in case the hook
// chokes on that alone. If the next fails too, it drops all that are as old.
func giveUp(ctx context.Context, tx *store.Store, hook *store.Hook, now time.Time) error {
	d, cutoff := &hook.Delivery, now.Add(-giveUpAfter)
	if d.Failures < giveUpFailures || d.FailingSince.After(cutoff) {
		return nil
	}
	n, place, err := tx.EventsBefore(ctx, hook.ID(), cutoff)
	if err != nil || n == 0 {
		return err
	}
	if !d.GivingUp {
		first, err := tx.HookEvents(ctx, hook.ID(), 1)
		if err != nil {
			return err
		}
		n, place = 1, first[0].Place
	}
	d.GivingUp, d.Dropped = true, d.Dropped+n
	return tx.RemoveHookEvents(ctx, hook.ID(), place)
}
