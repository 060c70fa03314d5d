package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// limitStalls begins each transaction. One that stalls loses its locks, and one that waits for a lock gives up
	// after as long as on SQLite.
	limitStalls = `set_config('idle_in_transaction_session_timeout', '30s', TRUE),
		set_config('lock_timeout', '30s', TRUE)`
	// takeLock waits for the lock named $1, and holds it until the transaction ends.
	takeLock = `SELECT ` + limitStalls + `, pg_advisory_xact_lock(hashtext($1), hashtext(current_schema()))`
)

// lockName returns the name of a team's lock. Every release takes that of all teams to migrate, so it cannot change.
func lockName(team string) string {
	if team == api.AllTeams {
		return "spotlight"
	}
	return "spotlight team " + team
}

// answerTimeout is how long PostgreSQL may take to accept a connection, look up a token or a tool, or store reads.
const answerTimeout = 10 * time.Second

// OpenPostgres opens the database at a postgres:// URL, and brings it up to date if need be.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	return openPostgres(ctx, url, func(s *Store) error { return s.migrate(ctx) })
}

// OpenExistingPostgres is [OpenPostgres], but makes no workspace in a database that has none.
func OpenExistingPostgres(ctx context.Context, url string) (*Store, error) {
	return openPostgres(ctx, url, func(s *Store) error {
		found, err := s.exists(ctx, `SELECT '' WHERE to_regclass('migrations') IS NOT NULL`)
		if err != nil {
			return err
		}
		if !found {
			return errors.New("it holds no workspace; check the URL")
		}
		return s.migrate(ctx)
	})
}

func openPostgres(ctx context.Context, url string, prepare func(*Store) error) (*Store, error) {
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
	db, err := connectPostgres(ctx, config)
	s := newStore(db, true)
	if err == nil {
		err = prepare(s)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the database %s: %w", config.Database, err), db.Close())
	}
	return s, nil
}

// connectPostgres returns a database that must be closed, even with an error. A pooler can give each transaction
// another session, so behind one no statement is kept prepared, unless the URL chooses how they are sent.
func connectPostgres(ctx context.Context, config *pgx.ConnConfig) (*sql.DB, error) {
	db := stdlib.OpenDB(*config)
	pooled, err := isPooled(ctx, db)
	if !pooled || strings.Contains(config.ConnString(), "default_query_exec_mode=") {
		return db, err
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return stdlib.OpenDB(*config), db.Close()
}

// isPooled reports whether a pooler stands before the database. PostgreSQL greets a client with the id of the
// process that serves it. A pooler has yet to choose one, and makes an id up.
func isPooled(ctx context.Context, db *sql.DB) (pooled bool, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }() // It only goes back to the pool.
	err = conn.Raw(func(driverConn any) error {
		session := driverConn.(*stdlib.Conn).Conn()
		var serving uint32
		if err := session.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&serving); err != nil {
			return err
		}
		pooled = serving != session.PgConn().PID()
		return nil
	})
	return pooled, err
}
