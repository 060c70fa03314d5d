package store

import (
	"context"
	"time"
)

const (
	// prunePage is how many calls are sought at a time, which takes no lock.
	prunePage = 4096
	// One transaction removes at most pruneBatchRows rows, and stops once their details come to pruneBatchBytes.
	pruneBatchRows  = 64
	pruneBatchBytes = 4 << 20
)

// A Pruning says which of a team's records to remove.
type Pruning struct {
	Team string
	// Before is the time before which a call or a run must have ended.
	Before time.Time
	// DecidedBefore is a further limit for each call that waited, was allowed for its run, or has no known outcome.
	DecidedBefore time.Time
	// Now tells which runs are live.
	Now time.Time
	// Announce runs in the first transaction that removes anything.
	Announce func(tx *Store) error
}

// A prunable is a row that can be removed.
type prunable struct {
	id string
	// began orders the rows, and size is the bytes of a call's details.
	began, size int64
}

func (p *prunable) fields() []any { return []any{&p.id, &p.began, &p.size} }

// prunableCalls spares each call that a hook has yet to be told of. It also spares those of a run that is live or
// still has a call waiting, since they decide what may be sent for that run.
const prunableCalls = `
	SELECT id, created_at, CASE WHEN only_reads THEN 0
		ELSE (SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM call_parts WHERE call_id = calls.id) END
	FROM calls WHERE team = $1 AND (created_at, id) > ($4, $5) AND created_at < $3
		AND state NOT IN ('waiting', 'sending') AND ended_at < $3
		AND (decision IN ('allowed', 'refused') AND state <> 'unknown' OR ended_at < $7 AND decided_at < $7)
		AND id NOT IN (SELECT call_id FROM hook_events WHERE team = $1)
		AND (run = '' OR run NOT IN (SELECT id FROM tokens WHERE kind = 'run' AND expires_at > $2)
			AND run NOT IN (SELECT DISTINCT run FROM calls WHERE team = $1 AND state = 'waiting'))
	ORDER BY created_at, id LIMIT $6`

// prunableRuns finds the runs that have ended, and have no call and no session left.
const prunableRuns = `
	SELECT id, started_at, 0 FROM runs
	WHERE team = $1 AND (started_at, id) > ($4, $5) AND started_at < $3 AND ends_at < $3 AND NOT ` + runIsLive + `
		AND NOT EXISTS (SELECT 1 FROM calls WHERE calls.team = $1 AND calls.run = runs.id AND calls.run <> '')
		AND NOT EXISTS (SELECT 1 FROM mcp_sessions WHERE run = runs.id)
	ORDER BY started_at, id LIMIT $6`

// Prune removes ended calls, and then the ended runs that have none left. It works in brief transactions, and
// what it has removed stays removed if it is interrupted. [Store.Shrink] should follow.
func (s *Store) Prune(ctx context.Context, p Pruning) (calls, runs int, err error) {
	s.Settle(ctx, p.Team)
	calls, err = s.pruneTable(ctx, &p, "calls", prunableCalls, micros{&p.DecidedBefore})
	if err == nil {
		runs, err = s.pruneTable(ctx, &p, "runs", prunableRuns)
	}
	return calls, runs, err
}

// pruneTable removes the rows that a query finds. They are sought outside any transaction, since
// nothing can begin to depend on a call or a run that has ended.
func (s *Store) pruneTable(ctx context.Context, p *Pruning, table, query string, more ...any) (removed int, err error) {
	var last prunable
	for {
		args := append([]any{p.Team, micros{&p.Now}, micros{&p.Before}, last.began, last.id, prunePage}, more...)
		page, err := queryAll(ctx, s, (*prunable).fields, query, args...)
		if err != nil || len(page) == 0 {
			return removed, err
		}
		last = page[len(page)-1]
		for len(page) > 0 {
			ids := nextBatch(page)
			count, err := s.pruneBatch(ctx, p, table, ids)
			removed += count
			if err != nil {
				return removed, err
			}
			page = page[len(ids):]
		}
	}
}

// nextBatch returns the ids of as many of the first rows as one transaction should remove.
func nextBatch(rows []prunable) (ids []string) {
	var size int64
	for _, row := range rows {
		ids = append(ids, row.id)
		size += row.size
		if len(ids) == pruneBatchRows || size >= pruneBatchBytes {
			break
		}
	}
	return ids
}

// pruneBatch counts only the rows that it removed itself, since another server may be pruning too.
func (s *Store) pruneBatch(ctx context.Context, p *Pruning, table string, ids []string) (int, error) {
	var removed []string
	err := s.inBackground(ctx, func(tx *Store) (err error) {
		removed, err = queryIn(ctx, tx, oneColumn[string], `DELETE FROM `+table+` WHERE id IN (%[1]s) RETURNING id`, ids)
		if err != nil {
			return err
		}
		if p.Announce != nil {
			if err := p.Announce(tx); err != nil {
				return err
			}
		}
		// To release a page, SQLite searches the list of free ones, so that list must not grow long.
		return tx.releasePages(ctx)
	})
	if err != nil {
		return 0, err
	}
	p.Announce = nil
	return len(removed), nil
}

// inBackground runs a brief transaction that no one waits for, and then leaves the database to others for as long.
func (s *Store) inBackground(ctx context.Context, do func(tx *Store) error) error {
	var began time.Time
	err := s.transact(ctx, noTeam, outlivesProcess, func(tx *Store) error {
		began = time.Now()
		if err := tx.CheckVersion(ctx); err != nil {
			return err
		}
		if !s.postgres { // The checkpoint comes below, where no one waits for it.
			if err := tx.exec(ctx, longLog); err != nil {
				return err
			}
		}
		return do(tx)
	})
	if err != nil {
		return err
	}
	pause := time.After(time.Since(began))
	if !s.postgres {
		s.checkpointIfLong(ctx)
	}
	select {
	case <-pause:
	case <-ctx.Done():
	}
	return nil
}

// TeamsWithRecords lists the ids of all teams, with those that have been removed.
func (s *Store) TeamsWithRecords(ctx context.Context) ([]string, error) {
	return s.queryStrings(ctx, `SELECT id FROM teams`)
}
