package server

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// pollInterval is how often a server looks for work. It asks the database, since any process may have made some.
	pollInterval = 200 * time.Millisecond
	// failurePause keeps a database that is down from flooding the log.
	failurePause       = 5 * time.Second
	revocationInterval = 5 * time.Second
	sessionInterval    = 2 * time.Second
)

// Work does what no request asks for, until ctx ends: it lists tools again, delivers hooks' events,
// retries revocations, closes MCP sessions and prunes. Any number of processes may run it on one database.
func Work(ctx context.Context, config Config) {
	s := newServer(config)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	// Revocations have a loop of their own, so that a slow authorization server holds up no hook.
	jobs.Go(func() {
		for sleep(ctx, revocationInterval) {
			s.warn(ctx, "cannot retry the revocation of a grant", s.accounts.RevokeDue(ctx))
		}
	})
	jobs.Go(func() {
		for sleep(ctx, sessionInterval) {
			s.warn(ctx, "cannot close MCP sessions", s.gate.CloseSessions(ctx, ""))
		}
	})
	if s.Keep > 0 {
		jobs.Go(func() { s.keepPruning(ctx) })
	}
	for sleep(ctx, pollInterval) {
		s.catalog.RelistDue(ctx, &jobs)
		if err := s.hooks.DeliverDue(ctx, &jobs); err != nil {
			s.warn(ctx, "cannot find what to deliver", err)
			sleep(ctx, failurePause)
		}
	}
}

// CatchUp does what the embedded workspace's commands do not wait for: it makes the listings that were too
// slow for them, posts the events that are due, retries revocations and closes MCP sessions.
// It returns when there are none, or none to try again soon.
func CatchUp(ctx context.Context, config Config) error {
	s := newServer(config)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	listErr := s.catalog.StartDeferredListings(ctx, &jobs)
	deliverErr := s.hooks.DeliverDue(ctx, &jobs)
	revokeErr := s.accounts.RevokeDue(ctx)
	closeErr := s.gate.CloseSessions(ctx, "")
	return errors.Join(listErr, deliverErr, revokeErr, closeErr)
}

// sleep waits for d, and reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
