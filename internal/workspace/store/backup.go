package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"
)

// backupMark is the user_version of a backup. That of a database in use is 0.
const backupMark = 1

var errBackup = errors.New("this is a backup, which could send a write twice if it were used as it is; " +
	"move it out of this folder, and give it to spotlight serve restore")

// WriteBackup copies a SQLite database, as it is at one moment, into an empty file. It holds up no one who uses the
// database, and does not bring it up to date, so that may be a server of any release. [Open] refuses the copy.
func WriteBackup(ctx context.Context, from, to string) error {
	return copyDatabase(ctx, from, to, backupMark)
}

// ReadBackup copies a backup, or any workspace's SQLite database, into an empty file that [Open] then accepts.
func ReadBackup(ctx context.Context, from, to string) error { return copyDatabase(ctx, from, to, 0) }

func copyDatabase(ctx context.Context, from, to string, mark int) error {
	to, err := filepath.Abs(to) // SQLite would read a name that starts with "file:" as a URL.
	if err != nil {
		return err
	}
	err = useAsItIs(from, func(s *Store) error {
		if _, err := s.version(ctx); errors.Is(Outage(err), errLocked) {
			return fmt.Errorf("%s: %w", from, errLocked)
		} else if err != nil {
			return fmt.Errorf("%s is no workspace's database, or is damaged: %w", from, err)
		}
		_, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, to)
		if err != nil {
			return fmt.Errorf("cannot copy %s: %w", from, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// This commit also waits for the whole file to reach the disk.
	return useAsItIs(to, func(s *Store) error {
		_, err := s.db.ExecContext(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, mark))
		return err
	})
}

// useAsItIs opens a SQLite database that exists, and changes neither its version nor its kind of log.
func useAsItIs(file string, use func(*Store) error) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", fileURL(file, url.Values{"mode": {"rw"}, "_pragma": {waitForLocks()}}))
	if err != nil {
		return err
	}
	return errors.Join(use(newStore(db, false)), db.Close())
}

// refuseBackup returns an error for a SQLite database that [WriteBackup] made.
func (s *Store) refuseBackup(ctx context.Context) error {
	mark, err := queryOne(ctx, s, oneColumn[int], `PRAGMA user_version`)
	if err == nil && *mark == backupMark {
		return errBackup
	}
	return err
}

// Ended counts what [Store.EndAfterRestore] ended.
type Ended struct {
	// Tokens counts sessions and sign-in links too. Events are those that hooks had yet to be told of.
	Tokens, Runs, Events int
}

// EndAfterRestore ends all that may have been used, revoked or delivered since a database was copied, apart from
// its calls. The owner can then be welcomed again. s is a transaction of all teams, and it takes the lock of each.
func (s *Store) EndAfterRestore(ctx context.Context, now time.Time) (*Ended, error) {
	if err := s.lockEach(ctx, `SELECT id FROM teams`); err != nil {
		return nil, err
	}
	ended, err := queryOne(ctx, s, func(e *Ended) []any { return []any{&e.Tokens, &e.Runs, &e.Events} }, `SELECT
		(SELECT COUNT(*) FROM tokens WHERE kind <> 'run' AND expires_at NOT BETWEEN 1 AND $1),
		(SELECT COUNT(*) FROM tokens WHERE kind = 'run' AND expires_at > $1),
		(SELECT COUNT(*) FROM hook_events)`, micros{&now})
	if err != nil {
		return nil, err
	}
	if err := s.deleteTokens(ctx, `id <> $1`, "", now); err != nil {
		return nil, err
	}
	for _, table := range []string{"allowances", "connection_attempts", "hook_events", "call_progress"} {
		if err := s.exec(ctx, `DELETE FROM `+table); err != nil {
			return nil, err
		}
	}
	return ended, s.exec(ctx, `UPDATE workspace SET welcomed = FALSE`)
}

// OpenCalls returns some of the calls, in any team, that wait or are being sent.
func (s *Store) OpenCalls(ctx context.Context) ([]Call, error) {
	return s.calls(ctx, `id IN (
		SELECT id FROM calls WHERE state = 'waiting' UNION ALL SELECT id FROM calls WHERE state = 'sending' LIMIT 256)`)
}
