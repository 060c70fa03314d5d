package store

import (
	"context"
	"sync"
)

// maxConnections is the most connections that one server keeps to its database.
const maxConnections = 16

// writers is the state that all who write through one Store share.
type writers struct {
	postgres bool
	// turn holds a value while someone writes. Writers queue on it, since SQLite would have them sleep and try again.
	turn chan struct{}

	mu     sync.Mutex
	queued []*write
}

func newWriters(postgres bool) *writers {
	return &writers{postgres: postgres, turn: make(chan struct{}, 1)}
}

// A write is some statements that wait to share a commit with others.
type write struct {
	do   func(context.Context, *Store) error
	err  error
	done chan struct{}
}

// Batch runs statements that need no transaction, and lets them share a commit with
// others that are waiting for one. When it returns nil, they will survive a power cut.
func (s *Store) Batch(ctx context.Context, do func(context.Context, *Store) error) error {
	if s.postgres { // PostgreSQL groups commits by itself.
		return do(context.WithoutCancel(ctx), &Store{q: s.q, sealer: s.sealer})
	}
	return s.BatchAtomically(ctx, do)
}

// BatchAtomically is [Store.Batch] for statements that must commit as one transaction.
func (s *Store) BatchAtomically(ctx context.Context, do func(context.Context, *Store) error) error {
	ctx = context.WithoutCancel(ctx) // Interrupting one write would undo the others in its commit.
	own := &write{do: do, done: make(chan struct{})}
	s.mu.Lock()
	s.queued = append(s.queued, own)
	s.mu.Unlock()
	select {
	case <-own.done:
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		s.commitQueued(ctx)
	}
	return own.err
}

// commitQueued runs every queued write in one transaction. Its caller must have the turn to write.
func (s *Store) commitQueued(ctx context.Context) {
	s.mu.Lock()
	batch := s.queued
	s.queued = nil
	s.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := s.transact(ctx, func(tx *Store) error {
		for _, w := range batch {
			if err := w.do(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	// One write's fault must not fail the others, so each is then tried alone.
	retryEach := err != nil && len(batch) > 1 && Outage(err) == nil
	for _, w := range batch {
		w.err = err
		if retryEach {
			w.err = s.transact(ctx, func(tx *Store) error { return w.do(ctx, tx) })
		}
		close(w.done)
	}
}
