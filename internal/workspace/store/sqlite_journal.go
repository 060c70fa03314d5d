package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"sync"
)

const (
	// commitsBeforeOwnConn spares a command that makes one call the opening of another connection.
	commitsBeforeOwnConn = 4
	// commitsPerCheckpoint is how often the log is copied into the database, beside the commits that go on.
	commitsPerCheckpoint = 128
	// longLog lets the log grow to 32 MiB. The commit that gets there waits to copy the little that is left, and the
	// log starts again. Left to itself, SQLite would have every hundredth call wait while 4 MiB reach the disk.
	longLog = `PRAGMA wal_autocheckpoint = 8192`
)

// A journalConn is a connection to SQLite that only ever stores the rows of reads. SQLite can tell whether any
// other connection has committed since it was last asked, in this process or another. So while only reads are
// made, one such question shows that every token, tool and secret is as it was.
type journalConn struct {
	db *sql.DB

	mu      sync.Mutex
	conn    *sql.Conn
	commits int
	// checkpointing is held while a checkpoint is under way.
	checkpointing sync.Mutex
}

// exec runs a statement that changes nothing but the table of calls.
func (j *journalConn) exec(ctx context.Context, statement string, args ...any) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.commits++
	if j.commits <= commitsBeforeOwnConn {
		_, err := j.db.ExecContext(ctx, statement, args...)
		return err
	}
	if j.conn == nil {
		if err := j.open(ctx); err != nil {
			return err
		}
	}
	_, err := j.conn.ExecContext(ctx, statement, args...)
	if j.commits%commitsPerCheckpoint == 0 && j.checkpointing.TryLock() {
		go func() {
			defer j.checkpointing.Unlock()
			_, _ = j.db.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`) // The next one does what this one could not.
		}()
	}
	return err
}

func (j *journalConn) open(ctx context.Context) error {
	conn, err := j.db.Conn(ctx)
	if err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, longLog); err != nil {
		return errors.Join(err, conn.Close())
	}
	j.conn = conn
	return nil
}

// version returns a text that is new whenever any other connection has committed. It returns "" if it cannot
// tell at once, since a commit on this one may be waiting for another process's lock.
func (j *journalConn) version(ctx context.Context) string {
	if !j.mu.TryLock() {
		return ""
	}
	defer j.mu.Unlock()
	var version int64
	if j.conn == nil || j.conn.QueryRowContext(ctx, `PRAGMA data_version`).Scan(&version) != nil {
		return ""
	}
	return strconv.FormatInt(version, 10)
}

func (j *journalConn) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.checkpointing.Lock()
	defer j.checkpointing.Unlock()
	conn := j.conn
	j.conn = nil
	if conn == nil {
		return nil
	}
	return conn.Close()
}
