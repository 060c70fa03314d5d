package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// lockTimeout is how long a transaction waits for another.
const lockTimeout = 30 * time.Second

// A transaction is what one keeps until it commits.
type transaction struct {
	// locked lists the teams whose locks it holds.
	locked []string
	// events are those that it has yet to store. See [Store.AddHookEvent].
	events map[eventQueue][]HookEvent
	// endedCalls are reported once it has committed. See [Store.OnCallEnded].
	endedCalls []Call
}

// durability is what a commit must outlive.
type durability int

const (
	outlivesPowerCut durability = iota
	// outlivesProcess saves the wait for the disk. The next commit that does wait takes this one along.
	outlivesProcess
)

// Atomically runs do in a transaction that holds a team's lock, or in the one that s already is. What it reads
// of that team stays true until it commits. When it returns nil, the changes will survive a power cut.
//
// The lock of [api.AllTeams] is for what belongs to no one team: people, the list of teams, shared secrets and
// the key. It keeps no team from writing. A transaction that needs both begins with that one, and then calls
// [Store.Lock]. SQLite has one lock for all, so only PostgreSQL lets two teams write at once.
//
// It returns [ErrNewer] once a newer release has migrated the database. A migration takes every lock, so none
// can come between that check and the commit.
func (s *Store) Atomically(ctx context.Context, team string, do func(tx *Store) error) error {
	if s.tx != nil || team == noTeam {
		return s.AtAnyVersion(ctx, team, do)
	}
	return s.AtAnyVersion(ctx, team, func(tx *Store) error {
		if err := tx.CheckVersion(ctx); err != nil {
			return err
		}
		return do(tx)
	})
}

// AtAnyVersion is [Store.Atomically] without the check for a newer release. It is for recording what
// has already happened and would otherwise be lost, such as the answer to a write.
func (s *Store) AtAnyVersion(ctx context.Context, team string, do func(tx *Store) error) error {
	return s.transact(ctx, team, outlivesPowerCut, do)
}

// noTeam is the team of a transaction that needs no lock, since nothing that it writes depends on what it has read.
const noTeam = ""

// Lock adds a team's lock to those that the transaction s holds. Only the holder of the lock of [api.AllTeams]
// can have more than one, so that no two transactions can wait for each other's.
func (s *Store) Lock(ctx context.Context, team string) error {
	locked := s.tx.locked
	if team == noTeam || slices.Contains(locked, team) {
		return nil
	}
	if len(locked) > 0 && locked[0] != api.AllTeams {
		return fmt.Errorf("a transaction of the team %s cannot also lock %s", locked[0], team)
	}
	if s.postgres {
		if _, err := s.q.ExecContext(ctx, takeLock, lockName(team)); err != nil {
			return err
		}
	}
	s.tx.locked = append(locked, team)
	return nil
}

// lockEach is [Store.Lock] for each team that a query lists.
func (s *Store) lockEach(ctx context.Context, query string, args ...any) error {
	teams, err := s.queryStrings(ctx, query, args...)
	for _, team := range teams {
		if err := s.Lock(ctx, team); err != nil {
			return err
		}
	}
	return err
}

func (s *Store) transact(ctx context.Context, team string, lasts durability, do func(tx *Store) error) error {
	if s.tx != nil {
		if err := s.Lock(ctx, team); err != nil {
			return err
		}
		return do(s)
	}
	release, err := s.takeTurn(ctx, team)
	if err != nil {
		return err
	}
	defer release()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // It only goes back to the pool.
	if !s.postgres && lasts == outlivesPowerCut {
		restore, err := syncCommits(ctx, conn)
		if err != nil {
			return err
		}
		defer restore()
	}

	var options sql.TxOptions
	if s.postgres {
		// Under a stricter default, the snapshot would be from before the wait for the lock.
		options.Isolation = sql.LevelReadCommitted
	}
	tx, err := conn.BeginTx(ctx, &options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	within := &Store{database: s.database, q: tx, sealer: s.sealer, tx: &transaction{}}
	if s.postgres && team == noTeam {
		_, err = tx.ExecContext(ctx, `SELECT `+limitStalls)
	} else {
		err = within.Lock(ctx, team)
	}
	if err != nil {
		return err
	}
	if err := do(within); err != nil {
		return err
	}
	if err := within.storeHookEvents(ctx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for i := range within.tx.endedCalls {
		s.reportEnd(&within.tx.endedCalls[i])
	}
	return nil
}

// A turn holds a value while someone has it.
type turn chan struct{}

// takeTurn queues this process's writers before they ask the database for a lock. SQLite would have them sleep and
// try again. On PostgreSQL each would keep a connection, and a team that is stuck would leave the others none.
func (d *database) takeTurn(ctx context.Context, team string) (release func(), err error) {
	if !d.postgres {
		team = api.AllTeams
	} else if team == noTeam {
		return func() {}, nil
	}
	d.mu.Lock()
	t := d.turns[team]
	if t == nil {
		t = make(turn, 1)
		d.turns[team] = t
	}
	d.mu.Unlock()

	release = func() { <-t }
	select {
	case t <- struct{}{}: // Most writers find it free, and need no timer.
		return release, nil
	default:
	}
	select {
	case t <- struct{}{}:
		return release, nil
	case <-time.After(lockTimeout): // Otherwise each in the queue would add its wait to those behind it.
		return nil, errLocked
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// onPostgres returns SQL that only PostgreSQL needs, such as the locking of rows, or "" on SQLite.
func (d *database) onPostgres(sql string) string {
	if d.postgres {
		return " " + sql
	}
	return ""
}
