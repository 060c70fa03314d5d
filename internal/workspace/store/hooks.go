package store

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// HookID names a hook.
type HookID struct{ Team, Key string }

// Hook is a hook with its sealed URL and signing key.
type Hook struct {
	api.Hook
	Team   string
	Sealed []byte
}

// ID names the hook.
func (h *Hook) ID() HookID { return HookID{Team: h.Team, Key: h.Key} }

const hookColumns = `team, id, event, tools, origin, set_by, set_at, sealed, progress, format`

func (h *Hook) fields() []any {
	return []any{
		&h.Team, &h.Key, (*string)(&h.On), inJSON(&h.Match.Tools), &h.Origin,
		&h.SetBy, micros{&h.SetAt}, &h.Sealed, inJSON(&h.Delivery), (*string)(&h.As),
	}
}

// Hooks lists a team's hooks by key, without the number of their pending events.
func (s *Store) Hooks(ctx context.Context, team string) ([]Hook, error) {
	hooks, err := queryAll(ctx, s, (*Hook).fields, `SELECT `+hookColumns+` FROM hooks WHERE team = $1`, team)
	slices.SortFunc(hooks, func(a, b Hook) int { return strings.Compare(a.Key, b.Key) })
	return hooks, err
}

// Hook returns a hook, without the number of its pending events.
func (s *Store) Hook(ctx context.Context, id HookID) (*Hook, error) {
	const query = `SELECT ` + hookColumns + ` FROM hooks WHERE team = $1 AND id = $2`
	return queryOne(ctx, s, (*Hook).fields, query, id.Team, id.Key)
}

// PutHook stores a hook. One that exists keeps its events, and any lease.
func (s *Store) PutHook(ctx context.Context, h *Hook) error {
	return s.Atomically(ctx, h.Team, func(tx *Store) error {
		// Each delivery stores the hook again, which must not make every call look its tool up.
		err := tx.exec(ctx, renewSettings+` AND NOT EXISTS (
			SELECT 1 FROM hooks WHERE team = $1 AND id = $3 AND event = $4 AND tools = $5 AND stopped = $6)`,
			h.Team, rand.Text(), h.Key, string(h.On), inJSON(&h.Match.Tools), h.Delivery.Stopped)
		if err != nil {
			return err
		}
		return tx.putHook(ctx, h)
	})
}

func (s *Store) putHook(ctx context.Context, h *Hook) error {
	return s.exec(ctx, `
		INSERT INTO hooks (`+hookColumns+`, stopped, retry_at, lease, lease_until)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, '', 0)
		ON CONFLICT (team, id) DO UPDATE SET
			event = excluded.event, tools = excluded.tools, origin = excluded.origin, set_by = excluded.set_by,
			set_at = excluded.set_at, sealed = excluded.sealed, progress = excluded.progress,
			format = excluded.format, stopped = excluded.stopped, retry_at = excluded.retry_at`,
		append(h.fields(), h.Delivery.Stopped, micros{&h.Delivery.RetryAt})...)
}

// RemoveHook removes a hook with its events, and reports whether it was there.
func (s *Store) RemoveHook(ctx context.Context, id HookID) (bool, error) {
	return s.changeSettings(ctx, id.Team, `DELETE FROM hooks WHERE team = $1 AND id = $2`, id.Team, id.Key)
}

// hookIsDue holds, at the time $1, for a hook that has events and that no one is delivering to.
const hookIsDue = `NOT stopped AND retry_at <= $1 AND lease_until < $1
	AND EXISTS (SELECT 1 FROM hook_events e WHERE e.team = hooks.team AND e.hook = hooks.id)`

// DueHooks lists the hooks of every team that should be posted to now.
func (s *Store) DueHooks(ctx context.Context, now time.Time) ([]HookID, error) {
	fields := func(id *HookID) []any { return []any{&id.Team, &id.Key} }
	return queryAll(ctx, s, fields, `SELECT team, id FROM hooks WHERE `+hookIsDue, micros{&now})
}

// LeaseHook takes the lease on a hook that is due, and reports whether it did. Of all who ask, one gets it.
func (s *Store) LeaseHook(ctx context.Context, id HookID, holder string, now, until time.Time) (bool, error) {
	return s.changedInTeam(ctx, id.Team,
		`UPDATE hooks SET lease = $4, lease_until = $5 WHERE team = $2 AND id = $3 AND `+hookIsDue,
		micros{&now}, id.Team, id.Key, holder, micros{&until})
}

// RenewHookLease moves the end of a hook's lease, and reports whether holder still had it.
func (s *Store) RenewHookLease(ctx context.Context, id HookID, holder string, until time.Time) (bool, error) {
	return s.changedInTeam(ctx, id.Team, `
		UPDATE hooks SET lease_until = $4 WHERE team = $1 AND id = $2 AND lease = $3 AND lease_until > 0`,
		id.Team, id.Key, holder, micros{&until})
}

// ReleaseHook gives up a hook's lease, and reports whether holder still had it.
func (s *Store) ReleaseHook(ctx context.Context, id HookID, holder string) (bool, error) {
	return s.RenewHookLease(ctx, id, holder, time.Time{})
}

// HookEvent is a step in the journal that a hook has yet to be told of.
type HookEvent struct {
	// Place orders a hook's events.
	Place int64
	Call  string
	Event api.Event
	At    time.Time
}

// HookEvents returns a hook's first events, in order.
func (s *Store) HookEvents(ctx context.Context, id HookID, limit int) ([]HookEvent, error) {
	fields := func(e *HookEvent) []any { return []any{&e.Place, &e.Call, (*string)(&e.Event), micros{&e.At}} }
	return queryAll(ctx, s, fields, `
		SELECT place, call_id, event, made_at FROM hook_events WHERE team = $1 AND hook = $2 ORDER BY place LIMIT $3`,
		id.Team, id.Key, limit)
}

// PendingEvents counts the events that a hook has yet to be told of.
func (s *Store) PendingEvents(ctx context.Context, id HookID) (int, error) {
	const query = `SELECT COUNT(*) FROM hook_events WHERE team = $1 AND hook = $2`
	count, err := queryOne(ctx, s, oneColumn[int], query, id.Team, id.Key)
	if err != nil {
		return 0, err
	}
	return *count, nil
}

// RemoveHookEvents removes a hook's events up to a place.
func (s *Store) RemoveHookEvents(ctx context.Context, id HookID, place int64) error {
	return s.exec(ctx, `DELETE FROM hook_events WHERE team = $1 AND hook = $2 AND place <= $3`, id.Team, id.Key, place)
}

// EventsBefore counts a hook's events from its first up to the last one that was made before a time. It also
// returns that last one's place.
func (s *Store) EventsBefore(ctx context.Context, id HookID, before time.Time) (count int, place int64, err error) {
	fields := func(*struct{}) []any { return []any{&count, &place} }
	_, err = queryOne(ctx, s, fields, `
		SELECT COUNT(*), COALESCE(MAX(place), 0) FROM hook_events WHERE team = $1 AND hook = $2
		AND place <= (SELECT MAX(place) FROM hook_events WHERE team = $1 AND hook = $2 AND made_at < $3)`,
		id.Team, id.Key, micros{&before})
	return count, place, err
}

// HookedTeamsWithLapsed lists the teams that have a hook, and a call whose lease has run out.
func (s *Store) HookedTeamsWithLapsed(ctx context.Context, now time.Time) ([]string, error) {
	return s.queryStrings(ctx, `
		SELECT DISTINCT team FROM hooks WHERE EXISTS (
			SELECT 1 FROM calls c WHERE c.team = hooks.team AND c.state = 'sending' AND c.lease_until < $1)`,
		micros{&now})
}
