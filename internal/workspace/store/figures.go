package store

import (
	"context"
	"time"
)

// OnCallEnded has a function told of each call that this process ends. It must be quick, and must not keep the call.
// It is set before the store is shared.
func (s *Store) OnCallEnded(tell func(*Call)) { s.ended = tell }

// reportEnd tells of a call if it has ended. In a transaction, that waits for the commit.
func (s *Store) reportEnd(c *Call) {
	switch {
	case s.ended == nil || !c.State.Ended():
	case s.tx != nil:
		s.tx.endedCalls = append(s.tx.endedCalls, *c)
	default:
		s.ended(c)
	}
}

// A Backlog is a number of things that wait for someone to see to them.
type Backlog struct {
	// Key is that of a hook or an integration. It is empty for a team's inbox.
	Team, Key string
	Count     int
	// Oldest is when the first of them began to wait, if there is one and that is known.
	Oldest time.Time
}

func (b *Backlog) fields() []any { return []any{&b.Team, &b.Key, &b.Count, micros{&b.Oldest}} }

// InboxBacklogs counts the calls that wait in each team.
func (s *Store) InboxBacklogs(ctx context.Context) ([]Backlog, error) {
	const waiting = ` FROM calls WHERE team = teams.id AND state = 'waiting'`
	return queryAll(ctx, s, (*Backlog).fields, `
		SELECT id, '', (SELECT COUNT(*)`+waiting+`), (SELECT MIN(created_at)`+waiting+`)
		FROM teams WHERE listed ORDER BY id`)
}

// HookBacklogs counts the events that each hook has yet to be told of.
func (s *Store) HookBacklogs(ctx context.Context) ([]Backlog, error) {
	return queryAll(ctx, s, (*Backlog).fields, `
		SELECT h.team, h.id, COUNT(e.place), MIN(e.made_at)
		FROM hooks h LEFT JOIN hook_events e ON e.team = h.team AND e.hook = h.id
		GROUP BY h.team, h.id ORDER BY h.team, h.id`)
}

// LapsedConnections counts, for each integration that has connections, those that must be connected again.
func (s *Store) LapsedConnections(ctx context.Context) ([]Backlog, error) {
	return queryAll(ctx, s, (*Backlog).fields, `
		SELECT team, integration, COUNT(NULLIF(ended, '')), 0 FROM connections
		GROUP BY team, integration ORDER BY team, integration`)
}

// FailedListings counts one for each integration that is listed again and whose last listing failed, and
// none for the others that are.
func (s *Store) FailedListings(ctx context.Context) ([]Backlog, error) {
	type listed struct {
		Backlog
		head Head
	}
	fields := func(l *listed) []any { return []any{&l.Team, &l.Key, inJSON(&l.head)} }
	rows, err := queryAll(ctx, s, fields, `
		SELECT i.team, i.id, i.head FROM listings l JOIN integrations i ON i.team = l.team AND i.id = l.integration
		ORDER BY i.team, i.id`)
	failed := make([]Backlog, len(rows))
	for i, row := range rows {
		failed[i] = row.Backlog
		if row.head.Described != nil && row.head.Described.Problem != "" {
			failed[i].Count = 1
		}
	}
	return failed, err
}
