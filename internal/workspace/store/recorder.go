package store

import (
	"context"
	"sync"
)

// stepsPerCommit is the most rows that one statement stores.
const stepsPerCommit = 32

// A step is a call on its way to the journal.
type step struct {
	// call is a copy, since its owner goes on using the row.
	call Call
	// before, if set, runs first in the same transaction.
	before func(ctx context.Context, tx *Store) error

	err error
	// done is nil if no one waits for the step.
	done chan struct{}
}

// A recorder gathers one team's steps into shared commits.
type recorder struct {
	store *Store
	team  string
	// On PostgreSQL, steps that need the team's lock have a queue of their own, so that the rest need not wait for it.
	plain, locking queue
	outcomes       outcomes
}

// A queue holds the steps that will share a commit.
type queue struct {
	// committing is the turn of whoever commits for the others.
	committing turn

	mu     sync.Mutex
	queued []*step
}

// Record stores a call that no one else can decide, new or as it has ended, in a commit that others share.
// When it returns nil, a call that only reads will survive this process, and any other a power cut.
// before may be nil. Otherwise it runs first, in one transaction with the rest, and may run twice.
func (s *Store) Record(ctx context.Context, c *Call, before func(ctx context.Context, tx *Store) error) error {
	s.reads.end(c)
	own := &step{call: *c, before: before, done: make(chan struct{})}
	if err := s.sealCall(&own.call); err != nil {
		return err
	}
	r := s.recorderOf(c.Team)
	q := &r.plain
	if s.postgres && before != nil {
		q = &r.locking
	}
	q.mu.Lock()
	q.queued = append(q.queued, own)
	q.mu.Unlock()

	ctx = context.WithoutCancel(ctx) // Interrupting one step would undo the others in its commit.
	for {
		select {
		case <-own.done:
			if own.err == nil {
				s.reads.begin(c)
				s.reportEnd(c)
			}
			return own.err
		case q.committing <- struct{}{}:
			r.commitQueued(ctx, q, own)
			<-q.committing
		}
	}
}

func (s *Store) recorderOf(team string) *recorder {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.recorders[team]
	if r == nil {
		outside := &Store{database: s.database, q: s.db, sealer: s.sealer}
		r = &recorder{store: outside, team: team}
		r.plain.committing = make(turn, 1)
		r.locking.committing = make(turn, 1)
		r.outcomes.committing = make(turn, 1)
		s.recorders[team] = r
	}
	return r
}

// commitQueued commits the steps that have waited longest, unless own is done already.
func (r *recorder) commitQueued(ctx context.Context, q *queue, own *step) {
	select {
	case <-own.done:
		return
	default:
	}
	r.store.gather()
	q.mu.Lock()
	count := min(len(q.queued), stepsPerCommit)
	batch := q.queued[:count:count]
	q.queued = q.queued[count:]
	q.mu.Unlock()

	r.commitEach(ctx, batch)
	for _, s := range batch {
		close(s.done)
	}
}

// commitEach commits steps together, and gives each its error. One's fault must not fail the
// others, so after a failure each is tried alone.
func (r *recorder) commitEach(ctx context.Context, batch []*step) {
	err := r.commit(ctx, batch)
	retry := err != nil && len(batch) > 1 && Outage(err) == nil
	for _, s := range batch {
		s.err = err
		if retry {
			s.err = r.commit(ctx, []*step{s})
		}
	}
}

func (r *recorder) commit(ctx context.Context, batch []*step) error {
	lasts := outlivesProcess
	alone := true // The statement that stores the rows is all there is to do.
	rows := make([][]any, len(batch))
	for i, s := range batch {
		if !s.call.OnlyReads {
			lasts = outlivesPowerCut
		}
		alone = alone && s.before == nil
		rows[i] = s.call.fields()
	}
	statement, values, err := r.store.putCalls(rows, lasts)
	if err != nil {
		return err
	}
	timeout := answerTimeout
	if !alone {
		timeout += lockTimeout
	}
	ctx, cancel := r.store.limit(ctx, timeout)
	defer cancel()
	put := func(db *Store) error {
		_, err := db.q.ExecContext(ctx, statement, values...)
		return err
	}

	switch {
	case alone && r.store.postgres:
		return causeOf(ctx, put(r.store)) // It takes no lock, so nothing that is stuck can hold it up.
	case alone && lasts == outlivesProcess:
		release, err := r.store.takeTurn(ctx, r.team)
		if err != nil {
			return err
		}
		defer release()
		return r.store.journal.exec(ctx, statement, values...)
	}
	err = r.store.transact(ctx, r.team, lasts, func(tx *Store) error {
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
	return causeOf(ctx, err)
}
