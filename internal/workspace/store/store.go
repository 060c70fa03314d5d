// Package store holds the workspace's rows, and all its SQL. Every query is of
// one team. SQLite and PostgreSQL run the same SQL, and on both the
// transactions of a team take turns. See [Store.Atomically].
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
)

// ErrNotFound says that the team has no such row.
var ErrNotFound = errors.New("not found")

// maxConnections is the most connections that one process keeps to its database.
const maxConnections = 16

// Store is the database, or one transaction on it.
type Store struct {
	*database
	q      querier
	sealer Sealer
	// tx is nil outside a transaction.
	tx *transaction
}

// database is what all who use one open database share.
type database struct {
	db       *sql.DB
	postgres bool
	// file is SQLite's, and opened is what was there when it was opened.
	file   string
	opened fs.FileInfo
	// latest is the last migration that this release has.
	latest int
	// ended, if set, is told of calls that end. See [Store.OnCallEnded].
	ended func(*Call)

	reads ownReads
	// lookups holds the queries that others can still share. See lookUp.
	lookups singleflight.Group
	// looking is held while one runs. A few keys share each lock.
	looking [256]sync.Mutex
	// looked holds what those found, by the version of journal, which only SQLite uses.
	looked  memo.Cache[weighed]
	journal journalConn
	// toolStates holds them by the version of their team.
	toolStates memo.Cache[*ToolState]

	mu sync.Mutex
	// turns and recorders are by team, and made on first use.
	turns     map[string]turn
	recorders map[string]*recorder
}

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func newStore(db *sql.DB, postgres bool) *Store {
	connections := maxConnections
	if !postgres {
		// SQLite works in this process, and each connection parses and caches for itself.
		// Beside one for each core, the journal keeps one, and a writer may be waiting in another.
		connections = min(connections, runtime.GOMAXPROCS(0)+2)
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	shared := &database{db: db, postgres: postgres, turns: map[string]turn{}, recorders: map[string]*recorder{}}
	shared.latest = latestMigration()
	shared.journal.db = db
	return &Store{database: shared, q: db}
}

// NewID returns the id of a new call or token, short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Close commits what [Store.RecordSoon] still holds, and closes the database.
func (s *Store) Close() error { return errors.Join(s.settleAll(), s.journal.close(), s.db.Close()) }
