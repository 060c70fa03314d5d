package store

import (
	"context"
	"slices"
	"sync"
	"time"
)

// ownReads are the reads that this process has recorded as being sent, and that have not ended.
type ownReads struct {
	mu  sync.Mutex
	ids map[string]bool
}

// begin notes a call if it is a read that is being sent.
func (r *ownReads) begin(c *Call) {
	if !c.OnlyReads || c.State.Ended() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ids == nil {
		r.ids = map[string]bool{}
	}
	r.ids[c.ID] = true
}

func (r *ownReads) end(c *Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.ids, c.ID)
}

func (r *ownReads) has(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ids[id]
}

func (r *ownReads) any() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids) > 0
}

// othersTimeout is many times as long as another process should take to commit an outcome.
const othersTimeout = 200 * time.Millisecond

// AwaitOthersReads gives other processes a moment to commit the outcomes of a team's reads, so that whoever has
// had an answer from one server finds the call ended at the next. A read that is still at its API takes all of it.
func (s *Store) AwaitOthersReads(ctx context.Context, team string) error {
	const query = `SELECT id FROM calls WHERE team = $1 AND state = 'sending' AND lease_until >= 0 AND only_reads`
	awaited, err := s.queryStrings(ctx, query, team)
	awaited = slices.DeleteFunc(awaited, s.reads.has)
	deadline := time.Now().Add(othersTimeout)
	for pause := outcomeDelay; err == nil && len(awaited) > 0 && time.Now().Before(deadline); pause *= 2 {
		time.Sleep(min(pause, time.Until(deadline)))
		var sending []string
		sending, err = s.queryStrings(ctx, query, team)
		awaited = slices.DeleteFunc(awaited, func(id string) bool { return !slices.Contains(sending, id) })
	}
	return err
}
