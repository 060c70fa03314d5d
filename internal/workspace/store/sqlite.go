package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
)

// Open opens a SQLite database, making it or bringing it up to date if need be.
func Open(ctx context.Context, file string) (*Store, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by others. Its log files take this one's permissions.
	if f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close() // Nothing was written.
		makeShrinkable(ctx, file)
	}
	connector, err := sqlite.NewConnector(sqliteURL(file))
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(cachingConnector{Connector: connector})
	waitWhileLocked(ctx, db)
	s := newStore(db, false)
	err = s.refuseBackup(ctx)
	if err == nil {
		err = s.migrate(ctx)
	}
	if err == nil {
		s.file = file
		s.opened, err = os.Stat(file)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", file, cmp.Or(Outage(err), err))
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// ErrReplaced says that a SQLite database is no longer in its folder, as during a restore. SQLite would go on
// with the file that it has open, whose waiting calls and tokens no one else can see or end.
var ErrReplaced = errors.New("the database's file has been moved, removed or replaced; start this process again")

func (d *database) refuseReplaced() error {
	if d.opened == nil {
		return nil
	}
	now, err := os.Stat(d.file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, d.opened) {
		return ErrReplaced
	}
	return nil
}

func sqliteURL(file string) string {
	return fileURL(file, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			waitForLocks(),
			"journal_mode(WAL)",
			"synchronous(NORMAL)", // See syncCommits.
			"foreign_keys(1)",
			"secure_delete(FAST)",
		},
	})
}

// waitForLocks returns the pragma that has a connection wait for another's lock.
func waitForLocks() string { return fmt.Sprintf("busy_timeout(%d)", lockTimeout.Milliseconds()) }

// fileURL returns the address of a file whose path is absolute.
func fileURL(file string, settings url.Values) string {
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"),
		RawQuery: settings.Encode(),
	}
	return address.String()
}

// syncCommits has a connection wait for the disk at each commit, until restore is called. Any connection can serve
// both kinds of commit, since the one that wrote last is the only one whose cache of pages is still good.
func syncCommits(ctx context.Context, conn *sql.Conn) (restore func(), err error) {
	_, err = conn.ExecContext(ctx, `PRAGMA synchronous = FULL`)
	return func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA synchronous = NORMAL`) // Failing only costs time.
	}, err
}

// waitWhileLocked waits for another process that is turning a new database to WAL, which SQLite does not wait for.
func waitWhileLocked(ctx context.Context, db *sql.DB) {
	deadline := time.Now().Add(lockTimeout)
	for time.Now().Before(deadline) {
		err := db.PingContext(ctx)
		if !errors.Is(Outage(err), errLocked) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
