package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// HookID names a hook.
type HookID struct{ Team, Key string }

// Hook is one with its sealed URL and key.
type Hook struct {
	api.Hook
	Team   string
	Sealed []byte
}

// ID names the hook.
func (h *Hook) ID() HookID { return HookID{h.Team, h.Key} }

const hookColumns = `team, id, event, tools, origin, set_by, set_at, sealed, progress`

func (h *Hook) fields() []any {
	return []any{&h.Team, &h.Key, (*string)(&h.On), inJSON(&h.Match.Tools), &h.Origin, &h.SetBy, micros{&h.SetAt}, &h.Sealed, inJSON(&h.Delivery)}
}

// Hooks lists a team's by key, without the number of their pending events.
func (s *Store) Hooks(ctx context.Context, team string) ([]Hook, error) {
	found, err := all(ctx, s, (*Hook).fields, `SELECT `+hookColumns+` FROM hooks WHERE team = $1`, team)
	slices.SortFunc(found, func(a, b Hook) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

// Hook returns one, likewise.
func (s *Store) Hook(ctx context.Context, id HookID) (*Hook, error) {
	return one(ctx, s, (*Hook).fields, `SELECT `+hookColumns+` FROM hooks WHERE team = $1 AND id = $2`, id.Team, id.Key)
}

// PutHook stores a hook. One that exists keeps its events, and any lease.
func (s *Store) PutHook(ctx context.Context, h *Hook) error {
	return s.exec(ctx, `
		INSERT INTO hooks (`+hookColumns+`, stopped, retry_at, lease, lease_until) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, '', 0)
		ON CONFLICT (team, id) DO UPDATE SET event = excluded.event, tools = excluded.tools, origin = excluded.origin, set_by = excluded.set_by,
			set_at = excluded.set_at, sealed = excluded.sealed, progress = excluded.progress, stopped = excluded.stopped, retry_at = excluded.retry_at`,
		append(h.fields(), h.Delivery.Stopped, micros{&h.Delivery.RetryAt})...)
}

// RemoveHook removes one with its events, and reports whether it was there.
func (s *Store) RemoveHook(ctx context.Context, id HookID) (bool, error) {
	return s.changed(ctx, `DELETE FROM hooks WHERE team = $1 AND id = $2`, id.Team, id.Key)
}

// hookIsDue holds, at the time $1, for a hook that has events and that no one is delivering to.
const hookIsDue = `NOT stopped AND retry_at <= $1 AND lease_until < $1
	AND EXISTS (SELECT 1 FROM hook_events e WHERE e.team = hooks.team AND e.hook = hooks.id)`

// DueHooks lists the hooks of every team that should be posted to now.
func (s *Store) DueHooks(ctx context.Context, now time.Time) ([]HookID, error) {
	return all(ctx, s, func(id *HookID) []any { return []any{&id.Team, &id.Key} }, `SELECT team, id FROM hooks WHERE `+hookIsDue, micros{&now})
}

// LeaseHook takes a hook that is due. Of all who ask, one gets it.
func (s *Store) LeaseHook(ctx context.Context, id HookID, lease string, now, until time.Time) (bool, error) {
	return s.changed(ctx, `UPDATE hooks SET lease = $4, lease_until = $5 WHERE team = $2 AND id = $3 AND `+hookIsDue,
		micros{&now}, id.Team, id.Key, lease, micros{&until})
}

// MoveHookLease extends a lease, or ends it for the zero time. It reports whether the lease was still held.
func (s *Store) MoveHookLease(ctx context.Context, id HookID, lease string, until time.Time) (bool, error) {
	return s.changed(ctx, `UPDATE hooks SET lease_until = $4 WHERE team = $1 AND id = $2 AND lease = $3 AND lease_until > 0`, id.Team, id.Key, lease, micros{&until})
}

// HookEvent is a step in the journal that a hook has yet to be told of.
type HookEvent struct {
	// Place orders a hook's events.
	Place int64
	Call  string
	Event api.Event
	At    time.Time
}

// AddHookEvent puts an event last, unless the hook has gone or stopped. Transactions
// take turns, so none can later commit one ahead of it.
func (s *Store) AddHookEvent(ctx context.Context, id HookID, e HookEvent) error {
	return s.exec(ctx, `
		INSERT INTO hook_events (team, hook, event, place, call_id, made_at)
		SELECT team, id, event, (SELECT COALESCE(MAX(place), 0) + 1 FROM hook_events WHERE team = $1 AND hook = $2), $4, $5
		FROM hooks WHERE team = $1 AND id = $2 AND event = $3 AND NOT stopped`, id.Team, id.Key, string(e.Event), e.Call, micros{&e.At})
}

// HookEvents returns a hook's first events, in order.
func (s *Store) HookEvents(ctx context.Context, id HookID, limit int) ([]HookEvent, error) {
	return all(ctx, s, func(e *HookEvent) []any { return []any{&e.Place, &e.Call, (*string)(&e.Event), micros{&e.At}} },
		`SELECT place, call_id, event, made_at FROM hook_events WHERE team = $1 AND hook = $2 ORDER BY place LIMIT $3`, id.Team, id.Key, limit)
}

// PendingEvents counts a hook's.
func (s *Store) PendingEvents(ctx context.Context, id HookID) (n int, err error) {
	_, err = one(ctx, s, func(*struct{}) []any { return []any{&n} }, `SELECT COUNT(*) FROM hook_events WHERE team = $1 AND hook = $2`, id.Team, id.Key)
	return n, err
}

// RemoveHookEvents removes a hook's events up to a place.
func (s *Store) RemoveHookEvents(ctx context.Context, id HookID, place int64) error {
	return s.exec(ctx, `DELETE FROM hook_events WHERE team = $1 AND hook = $2 AND place <= $3`, id.Team, id.Key, place)
}

// EventsBefore counts a hook's events from its first up to the last one made before a time, and gives that one's place.
func (s *Store) EventsBefore(ctx context.Context, id HookID, before time.Time) (n int, place int64, err error) {
	_, err = one(ctx, s, func(*struct{}) []any { return []any{&n, &place} }, `
		SELECT COUNT(*), COALESCE(MAX(place), 0) FROM hook_events WHERE team = $1 AND hook = $2
		AND place <= (SELECT MAX(place) FROM hook_events WHERE team = $1 AND hook = $2 AND made_at < $3)`, id.Team, id.Key, micros{&before})
	return n, place, err
}

// HookedTeamsWithLapsed lists the teams that have a hook, and a call whose lease has run out.
func (s *Store) HookedTeamsWithLapsed(ctx context.Context, now time.Time) ([]string, error) {
	return all(ctx, s, itself[string], `
		SELECT DISTINCT team FROM hooks WHERE EXISTS (SELECT 1 FROM calls c WHERE c.team = hooks.team AND c.state = 'sending' AND c.lease_until < $1)`, micros{&now})
}
