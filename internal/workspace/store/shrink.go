package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	"modernc.org/sqlite"
)

const (
	// shrinkable has SQLite keep track of its pages, so that it can move them and cut its file short.
	// It takes effect only in an empty database, or at the next VACUUM.
	shrinkable = `auto_vacuum(INCREMENTAL)`
	// PostgreSQL can only shrink a table by writing it anew, while all else waits. That is brief up to these sizes.
	rewriteCalls = 100_000
	rewriteBytes = 128 << 20
)

// makeShrinkable must come before the database is turned to WAL. It cannot be among every connection's settings,
// since it waits for the lock. If it fails, [Store.Shrink] treats the database as one of an earlier release.
func makeShrinkable(ctx context.Context, file string) {
	connector, err := sqlite.NewConnector(fileURL(file, url.Values{"_pragma": {"synchronous(OFF)"}}))
	if err != nil {
		return
	}
	db := sql.OpenDB(connector)
	_, _ = db.ExecContext(ctx, `PRAGMA `+shrinkable)
	_ = db.Close()
}

// Shrink gives back the space that [Store.Prune] has left, given how many calls that removed.
func (s *Store) Shrink(ctx context.Context, removed int) error {
	if s.postgres {
		return s.shrinkPostgres(ctx, removed)
	}
	space, err := s.sqliteSpace(ctx)
	switch {
	case err != nil:
		return err
	case space.shrinkable:
		for left := space.free; left > 0 && err == nil; left -= pagesPerRelease {
			err = s.inBackground(ctx, func(tx *Store) error { return tx.releasePages(ctx) })
		}
	case space.free >= space.pages/4:
		// Writers wait while the file is written anew. That is not worth it for a few pages, which new calls will fill.
		err = s.alone(ctx, `PRAGMA `+shrinkable+`; VACUUM`)
	}
	if err != nil {
		return err
	}
	s.checkpoint(ctx)
	// Emptying the log keeps writers out until every reader has finished, so it gives way to a long one.
	const emptyLog = `PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d`
	return s.alone(context.WithoutCancel(ctx), fmt.Sprintf(emptyLog, lockTimeout.Milliseconds()))
}

// sqliteSpace is how many pages a database has, and how many of those are free.
type sqliteSpace struct {
	shrinkable  bool
	pages, free int
}

func (s *Store) sqliteSpace(ctx context.Context) (*sqliteSpace, error) {
	fields := func(space *sqliteSpace) []any { return []any{&space.shrinkable, &space.pages, &space.free} }
	return queryOne(ctx, s, fields, `
		SELECT auto_vacuum <> 0, page_count, freelist_count
		FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count`)
}

// pagesPerRelease is as many pages as a batch of pruned calls can leave free.
const pagesPerRelease = pruneBatchBytes / 4096

// releasePages cuts free pages off the end of a SQLite database that is shrinkable, and does nothing to any other.
func (s *Store) releasePages(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	return s.exec(ctx, fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, pagesPerRelease))
}

// alone runs statements that no transaction can hold, while this process's other writers wait their turn.
func (s *Store) alone(ctx context.Context, statements string) error {
	release, err := s.takeTurn(ctx, noTeam)
	if err != nil {
		return err
	}
	defer release()
	_, err = s.db.ExecContext(ctx, statements)
	return err
}

// passiveCheckpoint copies as much of SQLite's log into the database as it can without holding anyone up.
const passiveCheckpoint = `PRAGMA wal_checkpoint(PASSIVE)`

func (s *Store) checkpoint(ctx context.Context) {
	_, _ = s.db.ExecContext(ctx, passiveCheckpoint) // The next one does what this one could not.
}

// checkpointIfLong comes before the commit that would make a checkpoint itself, while other writers wait for it.
func (s *Store) checkpointIfLong(ctx context.Context) {
	const longFrames = 2000 // More would save time, but hold calls up for longer while they reach the disk.
	var busy, frames, copied int
	err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &frames, &copied)
	if err != nil || frames < longFrames {
		return
	}
	s.checkpoint(ctx)
	// The log starts again only once all of it has been copied, with the little that was added meanwhile.
	_ = s.alone(ctx, passiveCheckpoint) // The next batch tries again.
}

// shrinkPostgres always lets new calls use the space. It gives it to the disk too if most calls went and few are left.
func (s *Store) shrinkPostgres(ctx context.Context, removed int) error {
	// Without this, each query that seeks calls would go on stepping over those that have gone.
	if _, err := s.db.ExecContext(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) calls, call_parts, runs`); err != nil {
		return err
	}
	_, err := queryOne(ctx, s, oneColumn[bool], `
		SELECT TRUE WHERE CASE WHEN EXISTS (SELECT 1 FROM calls OFFSET $1) THEN FALSE
			ELSE (SELECT COALESCE(SUM(size), 0) FROM call_parts) <= $2 END`, min(removed, rewriteCalls), rewriteBytes)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	// To wait for the lock, as behind pg_dump, would make every call wait too.
	_, err = s.db.ExecContext(ctx, `VACUUM (FULL, SKIP_LOCKED) calls, call_parts`)
	return err
}
