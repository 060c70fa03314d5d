package store

import (
	"context"
	"database/sql"
	"sync"
)

// connections is the most that one server keeps to its database.
const connections = 16

// writers is what those who write through one Store share.
type writers struct {
	postgres bool
	// turn queues them here, since SQLite would have them sleep and try again.
	turn chan struct{}

	mu     sync.Mutex
	queued []*write
}

func newWriters(postgres bool) *writers {
	return &writers{postgres: postgres, turn: make(chan struct{}, 1)}
}

type write struct {
	do   func(context.Context, *Store) error
	err  error
	done chan struct{}
}

// Together runs statements that need no transaction, and lets them share a commit with
// others that are waiting for one. When it returns nil, they will survive a power cut.
func (s *Store) Together(ctx context.Context, do func(context.Context, *Store) error) error {
	if s.postgres { // it groups commits by itself
		return do(context.WithoutCancel(ctx), &Store{q: s.q, sealer: s.sealer})
	}
	return s.InTurn(ctx, do)
}

// InTurn is [Store.Together] for statements that must commit as one, and in their turn.
func (s *Store) InTurn(ctx context.Context, do func(context.Context, *Store) error) error {
	ctx = context.WithoutCancel(ctx) // to interrupt one would undo the rest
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
	for _, w := range batch {
		if w.err = err; err != nil && len(batch) > 1 && Outage(err) == nil { // so that one's fault is not everyone's
			w.err = s.transact(ctx, func(tx *Store) error { return w.do(ctx, tx) })
		}
		close(w.done)
	}
}

// KeepWarm suits the store to a process that serves many requests: it keeps
// connections open and statements parsed. Call it before the store is shared.
func (s *Store) KeepWarm() {
	if !s.postgres { // whose driver does both
		s.db.SetMaxIdleConns(connections)
		s.db.SetMaxOpenConns(connections)
		s.q = prepared{s.db, nil, &sync.Map{}}
	}
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.version(ctx)
	return err
}

func (s *Store) within(tx *sql.Tx) querier {
	if p, ok := s.q.(prepared); ok {
		p.tx = tx
		return p
	}
	return tx
}

// prepared parses each statement once for each connection.
type prepared struct {
	*sql.DB
	tx         *sql.Tx
	statements *sync.Map
}

func (p prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	kept, ok := p.statements.Load(query)
	if !ok {
		stmt, err := p.DB.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if kept, ok = p.statements.LoadOrStore(query, stmt); ok {
			_ = stmt.Close() // it never ran
		}
	}
	if p.tx != nil {
		return p.tx.StmtContext(ctx, kept.(*sql.Stmt)), nil
	}
	return kept.(*sql.Stmt), nil
}

func (p prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args...)
}

// QueryContext does not watch ctx, which would cost two goroutines for each brief query.
func (p prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(context.WithoutCancel(ctx), args...)
}

func (p prepared) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	if p.tx != nil {
		return p.tx.PrepareContext(ctx, query)
	}
	return p.DB.PrepareContext(ctx, query)
}
