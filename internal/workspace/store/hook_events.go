package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// An eventQueue is one hook's events of one kind.
type eventQueue struct {
	hook  HookID
	event api.Event
}

// AddHookEvent puts an event last, unless the hook has gone or stopped. A team's transactions take turns, so none
// can later commit one ahead of it. A transaction stores its events together, as the last thing that it does.
func (s *Store) AddHookEvent(ctx context.Context, id HookID, e HookEvent) error {
	return s.Atomically(ctx, id.Team, func(tx *Store) error {
		if tx.tx.events == nil {
			tx.tx.events = map[eventQueue][]HookEvent{}
		}
		queue := eventQueue{hook: id, event: e.Event}
		tx.tx.events[queue] = append(tx.tx.events[queue], e)
		return nil
	})
}

// storeHookEvents stores the events that the transaction s has been given.
func (s *Store) storeHookEvents(ctx context.Context) error {
	for queue, events := range s.tx.events {
		for chunk := range slices.Chunk(events, valuesPerQuery) {
			if err := s.appendHookEvents(ctx, queue, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendHookEvents pads its list with events of no call, so that one parsed statement serves any number.
func (s *Store) appendHookEvents(ctx context.Context, to eventQueue, events []HookEvent) error {
	args := []any{to.hook.Team, to.hook.Key, string(to.event)}
	rows := make([]string, valuesPerQuery)
	padded := make([]HookEvent, valuesPerQuery)
	copy(padded, events)
	for i := range padded {
		args = append(args, padded[i].Call, micros{&padded[i].At})
		rows[i] = fmt.Sprintf("(%d, CAST($%d AS TEXT), CAST($%d AS BIGINT))", i+1, len(args)-1, len(args))
	}
	return s.exec(ctx, `
		WITH added (ahead, call_id, made_at) AS (VALUES `+strings.Join(rows, ", ")+`)
		INSERT INTO hook_events (team, hook, event, place, call_id, made_at)
		SELECT team, id, event,
			(SELECT COALESCE(MAX(place), 0) FROM hook_events WHERE team = $1 AND hook = $2) + ahead, call_id, made_at
		FROM hooks, added WHERE team = $1 AND id = $2 AND event = $3 AND NOT stopped AND call_id <> ''`, args...)
}
