// Package store holds the workspace's rows, and all its SQL. Every query is of
// one team. SQLite and PostgreSQL run the same SQL, and on both one
// transaction writes at a time.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver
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
	for start := time.Now(); errors.Is(Outage(db.PingContext(ctx)), errLocked) && time.Since(start) < patience; {
		time.Sleep(5 * time.Millisecond)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file, cmp.Or(Outage(err), err)), db.Close())
	}
	return s, nil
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
	case <-time.After(patience): // or each in the queue would add its own wait to those behind it
		return errLocked
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, do)
}

// transact is Atomically for one who has the turn.
func (s *Store) transact(ctx context.Context, do func(tx *Store) error) error {
	var options sql.TxOptions
	if s.postgres {
		// Under a stricter default, the snapshot would be from before the wait for the turn.
		options.Isolation = sql.LevelReadCommitted
	}
	tx, err := s.db.BeginTx(ctx, &options)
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

// among is all for a query whose %[1]s stands for a list of values. It asks for a fixed
// number at a time, so that one parsed statement serves any list.
func among[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, values []string, args ...any) (found []T, err error) {
	places := make([]string, 16)
	for i := range places {
		places[i] = "$" + strconv.Itoa(len(args)+i+1)
	}
	query = fmt.Sprintf(query, strings.Join(places, ", "))
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), len(places)) {
		given := slices.Clone(args)
		for i := range places {
			given = append(given, some[min(i, len(some)-1)])
		}
		rows, err := all(ctx, s, fields, query, given...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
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
