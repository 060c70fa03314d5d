package store

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// stepsPerCommit is the most rows that one statement stores.
	stepsPerCommit = 32
	// recordDelay is how long a step of [Store.RecordSoon] waits for another's commit to take it along.
	recordDelay = 5 * time.Millisecond
	// Such a step is tried again every retryDelay, for at most retryLimit, while the database is locked or away.
	retryDelay = 250 * time.Millisecond
	retryLimit = time.Minute
	// settleTimeout is how long a reader waits for such steps. It then reads the journal as it stands.
	settleTimeout = time.Second
)

// A step is a call's row on its way to the journal.
type step struct {
	// row holds the values of callColumns.
	row   []any
	lasts durability
	// before, if set, runs first in the same transaction.
	before func(ctx context.Context, tx *Store) error
	// retryUntil is set if no one waits for the step, and so no one else can try it again.
	retryUntil time.Time

	err  error
	done chan struct{}
}

// A recorder gathers one team's steps into shared commits, in the order in which they came.
type recorder struct {
	store *Store
	team  string
	// committing is the turn of whoever commits for the others.
	committing turn

	mu     sync.Mutex
	queued []*step
	// latest is the last step that no one waits for, and timer is set while a commit of such steps is due.
	latest *step
	timer  *time.Timer
	closed bool
}

// Record stores a call that no one else can decide, new or as it now stands, in a commit that others share.
// When it returns nil, a call that only reads will survive this process, and any other a power cut.
// before may be nil. Otherwise it runs first, in one transaction with the rest, and may run twice.
func (s *Store) Record(ctx context.Context, c *Call, before func(ctx context.Context, tx *Store) error) error {
	own, err := s.newStep(c)
	if err != nil {
		return err
	}
	own.before = before
	r := s.recorderOf(c.Team)
	r.mu.Lock()
	r.queued = append(r.queued, own)
	r.mu.Unlock()
	r.commitThrough(context.WithoutCancel(ctx), own) // Interrupting one step would undo the others in its commit.
	return own.err
}

// RecordSoon is [Store.Record] without the wait. The call is committed within a few milliseconds,
// and before [Store.Settle] or [Store.Close] returns.
func (s *Store) RecordSoon(c *Call) error {
	own, err := s.newStep(c)
	if err != nil {
		return err
	}
	own.retryUntil = time.Now().Add(retryLimit)
	s.recorderOf(c.Team).commitLater(own, recordDelay)
	return nil
}

// Settle commits the calls of a team that [Store.RecordSoon] still holds, so that they can be read.
func (s *Store) Settle(ctx context.Context, team string) {
	r := s.recorderOf(team)
	r.mu.Lock()
	latest := r.latest
	if r.timer != nil {
		r.timer.Reset(0)
	}
	r.mu.Unlock()
	if latest == nil {
		return
	}
	select {
	case <-latest.done:
	case <-time.After(settleTimeout):
	case <-ctx.Done():
	}
}

func (s *Store) newStep(c *Call) (*step, error) {
	row := *c // Its owner goes on using c.
	if err := s.sealCall(&row); err != nil {
		return nil, err
	}
	made := &step{row: row.fields(), done: make(chan struct{})}
	if c.OnlyReads {
		made.lasts = outlivesProcess
	}
	return made, nil
}

func (s *Store) recorderOf(team string) *recorder {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.recorders[team]
	if r == nil {
		outside := &Store{database: s.database, q: s.db, sealer: s.sealer}
		r = &recorder{store: outside, team: team, committing: make(turn, 1)}
		s.recorders[team] = r
	}
	return r
}

// closeRecorders gives the steps that no one waits for a last try.
func (d *database) closeRecorders() (err error) {
	d.mu.Lock()
	recorders := slices.Collect(maps.Values(d.recorders))
	d.mu.Unlock()
	for _, r := range recorders {
		r.mu.Lock()
		r.closed = true
		latest := r.latest
		r.mu.Unlock()
		if latest != nil {
			r.commitThrough(context.Background(), latest)
			err = errors.Join(err, latest.err)
		}
	}
	return err
}

// commitLater queues a step that no one waits for.
func (r *recorder) commitLater(s *step, delay time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queued = append(r.queued, s)
	r.latest = s
	if r.timer != nil {
		return
	}
	r.timer = time.AfterFunc(delay, func() {
		r.mu.Lock()
		r.timer = nil
		latest := r.latest
		r.mu.Unlock()
		if latest != nil {
			r.commitThrough(context.Background(), latest)
		}
	})
}

// commitThrough returns when a queued step is done. Whoever has the turn commits for all who wait.
func (r *recorder) commitThrough(ctx context.Context, last *step) {
	for {
		select {
		case <-last.done:
			return
		case r.committing <- struct{}{}:
		}
		select {
		case <-last.done:
		default:
			r.commitNext(ctx)
		}
		<-r.committing
	}
}

// commitNext commits the steps that have waited longest.
func (r *recorder) commitNext(ctx context.Context) {
	runtime.Gosched() // The calls that are ready to run can then join this commit.
	r.mu.Lock()
	count := min(len(r.queued), stepsPerCommit)
	batch := r.queued[:count:count]
	r.queued = r.queued[count:]
	r.mu.Unlock()

	err := r.commit(ctx, batch)
	// One step's fault must not fail the others, so each is then tried alone.
	retryEach := err != nil && len(batch) > 1 && Outage(err) == nil
	for _, s := range batch {
		if retryEach {
			err = r.commit(ctx, []*step{s})
		}
		r.end(s, err)
	}
}

// end tells those who wait for a step how it went, or queues it again.
func (r *recorder) end(s *step, err error) {
	r.mu.Lock()
	again := err != nil && !r.closed && MayPass(err) && time.Now().Before(s.retryUntil)
	if r.latest == s && !again {
		r.latest = nil
	}
	r.mu.Unlock()
	if again {
		r.commitLater(&step{row: s.row, lasts: s.lasts, retryUntil: s.retryUntil, done: make(chan struct{})}, retryDelay)
	}
	s.err = err
	close(s.done)
}

func (r *recorder) commit(ctx context.Context, batch []*step) error {
	lasts := outlivesProcess
	alone := true // The statement that stores the rows is all there is to do.
	values := make([]any, 0, len(batch)*len(batch[0].row))
	for _, s := range batch {
		lasts = min(lasts, s.lasts)
		alone = alone && s.before == nil
		values = append(values, s.row...)
	}
	statement := r.store.putCalls(len(batch), len(batch[0].row), lasts)
	put := func(db *Store) error {
		_, err := db.q.ExecContext(ctx, statement, values...)
		return err
	}

	switch {
	case alone && r.store.postgres:
		return put(r.store) // It takes no lock, so nothing that is stuck can hold it up.
	case alone && lasts == outlivesProcess:
		release, err := r.store.takeTurn(ctx, r.team)
		if err != nil {
			return err
		}
		defer release()
		return put(r.store)
	}
	return r.store.transact(ctx, r.team, lasts, func(tx *Store) error {
		for _, s := range batch {
			if s.before == nil {
				continue
			}
			if err := s.before(ctx, tx); err != nil {
				return err
			}
		}
		return put(tx)
	})
}

// putCalls returns the statement that stores some rows of calls, each new or in place of its last step.
func (d *database) putCalls(rows, columns int, lasts durability) string {
	var sql strings.Builder
	sql.WriteString(`INSERT INTO calls (` + callColumns + `) VALUES (`)
	for i := range rows * columns {
		if i > 0 && i%columns == 0 {
			sql.WriteString("),(")
		} else if i > 0 {
			sql.WriteByte(',')
		}
		if d.postgres {
			sql.WriteString("$" + strconv.Itoa(i+1))
		} else {
			sql.WriteByte('?') // SQLite searches a list for each parameter that has a name.
		}
	}
	sql.WriteString(`) ON CONFLICT (id) DO UPDATE SET state = excluded.state, status = excluded.status,
		ended_at = excluded.ended_at, sealed = excluded.sealed`)
	if d.postgres && lasts == outlivesProcess {
		sql.WriteString(` RETURNING set_config('synchronous_commit', 'off', TRUE)`)
	}
	return sql.String()
}
