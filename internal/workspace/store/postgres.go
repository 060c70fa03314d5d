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

// takeTurn begins each transaction, so that what it reads holds until it commits, as on
// SQLite. That also keeps two servers from migrating at once. One that stalls loses its turn,
// and one that waits gives up as on SQLite.
const takeTurn = `SELECT set_config('idle_in_transaction_session_timeout', '30s', TRUE), set_config('lock_timeout', '30s', TRUE),
	pg_advisory_xact_lock(hashtext('spotlight'), hashtext(current_schema()))`

// longestSilence is how long a connection, or a look at a token, may take.
const longestSilence = 10 * time.Second

// OpenPostgres opens the database at a postgres:// URL, and brings it up to date if need be.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	// The parser's own error could quote the password.
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("the database must be a URL such as postgres://USER:PASSWORD@HOST/NAME?sslmode=verify-full, and any file that it names must be readable")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = longestSilence
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s := &Store{db: db, q: db, writers: newWriters(true)}
	if err = db.PingContext(ctx); err == nil {
		err = s.migrate(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the database %s: %w", config.Database, err), db.Close())
	}
	return s, nil
}
