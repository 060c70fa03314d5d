package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// takeWriteLock begins each transaction, so that what it reads holds until it commits, as on SQLite. That also
// keeps two servers from migrating at once. A transaction that stalls loses the lock, and one that waits for it
// gives up after as long as on SQLite.
const takeWriteLock = `SELECT
	set_config('idle_in_transaction_session_timeout', '30s', TRUE),
	set_config('lock_timeout', '30s', TRUE),
	pg_advisory_xact_lock(hashtext('spotlight'), hashtext(current_schema()))`

// answerTimeout is how long PostgreSQL may take to accept a connection, or to look up a token.
const answerTimeout = 10 * time.Second

// OpenPostgres opens the database at a postgres:// URL, and brings it up to date if need be.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	isURL := strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
	config, err := pgx.ParseConfig(url)
	if err != nil || !isURL {
		// The parser's own error could quote the password.
		return nil, errors.New("the database must be a URL such as " +
			"postgres://USER:PASSWORD@HOST/NAME?sslmode=verify-full, and any file that it names must be readable")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = answerTimeout
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	s := &Store{db: db, q: db, writers: newWriters(true)}
	err = db.PingContext(ctx)
	if err == nil {
		err = s.migrate(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the database %s: %w", config.Database, err), db.Close())
	}
	return s, nil
}
