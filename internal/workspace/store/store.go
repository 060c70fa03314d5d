// Package store holds the workspace's rows, and all its SQL. Every query is of
// one team. SQLite and PostgreSQL run the same SQL, and on both one
// transaction writes at a time.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrNotFound says that the team has no such row.
var ErrNotFound = errors.New("not found")

// patience is how long a process waits for another's write.
const patience = 30 * time.Second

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

// Open opens a SQLite database, making it or bringing it up to date if need be.
func Open(ctx context.Context, file string) (*Store, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	// SQLite would let others read it. Its log files take this one's permissions.
	if f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close() // nothing was written
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)", "secure_delete(FAST)"},
	}.Encode()}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, q: db, writers: newWriters(false)}
	// While another process turns a new database to WAL, SQLite fails without waiting.
	for start := time.Now(); busy(db.PingContext(ctx)) && time.Since(start) < patience; {
		time.Sleep(5 * time.Millisecond)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file, err), db.Close())
	}
	return s, nil
}

func busy(err error) bool {
	failed, ok := errors.AsType[*sqlite.Error](err)
	return ok && failed.Code()&0xff == sqlite3.SQLITE_BUSY
}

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
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, do)
}

// transact is Atomically for one who has the turn.
func (s *Store) transact(ctx context.Context, do func(tx *Store) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if s.postgres {
		if _, err := tx.ExecContext(ctx, takeTurn); err != nil {
			return err
		}
	}
	if err := do(&Store{q: s.within(tx), sealer: s.sealer}); err != nil {
		return err
	}
	return tx.Commit()
}

// changed runs a statement, and reports whether it changed a row.
func (s *Store) changed(ctx context.Context, query string, args ...any) (changed bool, err error) {
	err = s.Atomically(ctx, func(tx *Store) error {
		result, err := tx.q.ExecContext(ctx, query, storable(args)...)
		if err != nil {
			return err
		}
		n, err := result.RowsAffected()
		changed = n > 0
		return err
	})
	return changed && err == nil, err
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.changed(ctx, query, args...)
	return err
}

// all scans each row of a query into the places that fields gives.
func all[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := s.q.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err reports what matters
	var found []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// one is all for a query of one row.
func one[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) (*T, error) {
	found, err := all(ctx, s, fields, query, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return &found[0], nil
}

func itself[T any](value *T) []any { return []any{value} }
