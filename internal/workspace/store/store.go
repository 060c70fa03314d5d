// Package store holds the workspace's rows, and all its SQL. Every query is of
// one team. SQLite and PostgreSQL run the same SQL, and on both one
// transaction writes at a time.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// ErrNotFound says that the team has no such row.
var ErrNotFound = errors.New("not found")

// lockTimeout is how long a process waits for another's write.
const lockTimeout = 30 * time.Second

// Store is the database, or one transaction on it.
type Store struct {
	db     *sql.DB
	q      querier
	sealer Sealer
	*writers
}

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// NewID returns the id of a new call or token, short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Atomically runs do in a transaction, or in the one that s already is. When it
// returns nil, the changes will survive a power cut.
func (s *Store) Atomically(ctx context.Context, do func(tx *Store) error) error {
	if s.db == nil {
		return do(s)
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-time.After(lockTimeout): // Otherwise each in the queue would add its wait to those behind it.
		return errLocked
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, do)
}

// transact runs do in a new transaction. Its caller must have the turn to write.
func (s *Store) transact(ctx context.Context, do func(tx *Store) error) error {
	var options sql.TxOptions
	if s.postgres {
		// Under a stricter default, the snapshot would be from before the wait for the lock.
		options.Isolation = sql.LevelReadCommitted
	}
	tx, err := s.db.BeginTx(ctx, &options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if s.postgres {
		if _, err := tx.ExecContext(ctx, takeWriteLock); err != nil {
			return err
		}
	}
	if err := do(&Store{q: s.within(tx), sealer: s.sealer}); err != nil {
		return err
	}
	return tx.Commit()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.version(ctx)
	return err
}
