package metrics

import (
	"context"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// A backlogKind is something that the database counts, and the gauges that report it.
type backlogKind struct {
	read func(context.Context) ([]store.Backlog, error)
	// key names the label that follows the team's, if there is one.
	key string
	// count is how many there are. age, if set, is how long the oldest has waited.
	count, age *dto.MetricFamily
}

func backlogKinds(db *store.Store) []backlogKind {
	gauge := func(name, help string) *dto.MetricFamily { return newFamily(name, dto.MetricType_GAUGE, help) }
	return []backlogKind{
		{
			read:  db.InboxBacklogs,
			count: gauge("spotlight_waiting_calls", "Calls that wait for a person."),
			age:   gauge("spotlight_oldest_waiting_call_age_seconds", "How long the oldest of them has waited, or 0."),
		},
		{
			read:  db.HookBacklogs,
			key:   "hook",
			count: gauge("spotlight_hook_pending_events", "Events that a hook has yet to be told of."),
			age:   gauge("spotlight_oldest_hook_event_age_seconds", "How long the oldest of them has waited, or 0."),
		},
		{
			read:  db.FailedListings,
			key:   "integration",
			count: gauge("spotlight_listing_failed", "Whether the last try to list an integration's tools failed."),
		},
		{
			read:  db.LapsedConnections,
			key:   "integration",
			count: gauge("spotlight_lapsed_connections", "Accounts that must be connected again."),
		},
	}
}

// backlogs reads the gauges that are the same at every server of a database.
func backlogs(ctx context.Context, db *store.Store, now time.Time) (families []*dto.MetricFamily, err error) {
	for _, kind := range backlogKinds(db) {
		rows, err := kind.read(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			kind.add(row, now)
		}
		families = append(families, kind.count)
		if kind.age != nil {
			families = append(families, kind.age)
		}
	}
	return families, nil
}

func (k backlogKind) add(row store.Backlog, now time.Time) {
	labels := []*dto.LabelPair{label("team", row.Team)}
	if k.key != "" {
		labels = append(labels, label(k.key, row.Key))
	}
	count := &dto.Gauge{Value: new(float64(row.Count))}
	k.count.Metric = append(k.count.Metric, &dto.Metric{Label: labels, Gauge: count})
	if k.age == nil {
		return
	}
	var seconds float64
	if !row.Oldest.IsZero() {
		seconds = max(0, now.Sub(row.Oldest).Seconds())
	}
	k.age.Metric = append(k.age.Metric, &dto.Metric{Label: labels, Gauge: &dto.Gauge{Value: &seconds}})
}
