package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// outcomeDelay is how long the outcome of a read waits for others to share its commit.
	outcomeDelay = 10 * time.Millisecond
	// retryDelay is how long it waits for another try, while the database is locked or away.
	retryDelay = 250 * time.Millisecond
	// settleTimeout is how long a reader waits for outcomes. It then reads the journal as it stands.
	settleTimeout = time.Second
)

// outcomes are the ends of one team's reads, which are committed after their callers have been answered.
// They cannot pile up, since no read begins while the database cannot be written.
type outcomes struct {
	// committing is held from when steps leave the queue until they are committed, or back in it.
	committing turn

	mu     sync.Mutex
	queued []*step
	// timer is set while a commit is due.
	timer *time.Timer
}

// RecordSoon is [Store.Record] for a read that has ended, and does not wait. The outcome is
// committed within some ten milliseconds, and before [Store.Settle] or [Store.Close] returns.
func (s *Store) RecordSoon(c *Call) {
	s.reads.end(c)
	s.reportEnd(c)
	s.recorderOf(c.Team).commitLater(outcomeDelay, &step{call: *c})
}

// Settle commits the outcomes that [Store.RecordSoon] still holds for a team, so that they can be read.
func (s *Store) Settle(ctx context.Context, team string) {
	r := s.recorderOf(team)
	r.outcomes.mu.Lock()
	settled := len(r.outcomes.queued) == 0 && len(r.outcomes.committing) == 0
	r.outcomes.mu.Unlock()
	if settled {
		return
	}
	done := make(chan error, 1)
	go func() { done <- r.commitOutcomes() }()
	select {
	case <-done:
	case <-time.After(settleTimeout):
	case <-ctx.Done():
	}
}

// settleAll gives every team's outcomes a last try.
func (d *database) settleAll() (err error) {
	d.mu.Lock()
	recorders := slices.Collect(maps.Values(d.recorders))
	d.mu.Unlock()
	for _, r := range recorders {
		err = errors.Join(err, r.commitOutcomes())
	}
	return err
}

func (r *recorder) commitLater(delay time.Duration, steps ...*step) {
	o := &r.outcomes
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued = append(o.queued, steps...)
	if o.timer == nil {
		// A read whose outcome cannot be stored is listed as lost once its lease has run out.
		o.timer = time.AfterFunc(delay, func() { _ = r.commitOutcomes() })
	}
}

// commitOutcomes commits all that are queued. Those that meet an outage which may pass are queued again.
func (r *recorder) commitOutcomes() (err error) {
	o := &r.outcomes
	o.committing <- struct{}{}
	defer func() { <-o.committing }()
	o.mu.Lock()
	left := o.queued
	o.queued = nil
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	o.mu.Unlock()

	for len(left) > 0 {
		batch := left[:min(len(left), stepsPerCommit)]
		for _, s := range batch {
			if err := r.store.sealCall(&s.call); err != nil {
				return err
			}
		}
		r.commitEach(context.Background(), batch)
		for _, s := range batch {
			if MayPass(s.err) {
				r.commitLater(retryDelay, left...) // To store one twice does no harm.
				return s.err
			}
			err = cmp.Or(err, s.err)
		}
		left = left[len(batch):]
	}
	return err
}
