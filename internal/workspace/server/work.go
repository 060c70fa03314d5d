package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// beat is how often a server looks for work. It asks the database, since any process may have made some.
const beat = 200 * time.Millisecond

// Work does what no request asks for, until ctx ends: it lists tools again, delivers
// hooks' events, and retries revocations. Any number of processes may run it on one database.
func Work(ctx context.Context, config Config) {
	s := newServer(config)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	jobs.Go(func() { s.retryRevocations(ctx) })
	for sleep(ctx, beat) {
		s.relistDue(ctx, store.Listing{}, listingTimeout, &jobs)
		if err := s.deliverDue(ctx, &jobs); err != nil {
			s.warn(ctx, "cannot find what to deliver", err)
			sleep(ctx, 5*time.Second) // a database that is down should not flood the log
		}
	}
}

// retryRevocations has a loop of its own, so that a slow authorization server holds up no hook.
func (s *server) retryRevocations(ctx context.Context) {
	const pause = 5 * time.Second
	for sleep(ctx, pause) {
		s.warn(ctx, "cannot retry the revocation of a grant", s.gate.Accounts.RevokeDue(ctx))
	}
}

// CatchUp does what the embedded workspace's commands do not wait for: it makes the listings that were too
// slow for them, posts the events that are due, and retries revocations.
// It returns when there are none, or none to try again soon.
func CatchUp(ctx context.Context, config Config) error {
	s := newServer(config)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	slow, err := s.Store.PutOffListings(ctx)
	s.relistEach(ctx, slow, s.Now(), listingTimeout, &jobs)
	return errors.Join(err, s.deliverDue(ctx, &jobs), s.gate.Accounts.RevokeDue(ctx))
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// warn logs a failure that no request is there to be told of.
func (s *server) warn(ctx context.Context, message string, err error, attributes ...any) {
	if err != nil && s.Log != nil && ctx.Err() == nil {
		s.Log.Warn(message, append(attributes, "error", err)...)
	}
}
