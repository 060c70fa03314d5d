// Package metrics serves a server's figures to Prometheus.
//
// It uses Prometheus's model and encoder, and not its client with the registry. The client's initialisers would add
// half a millisecond to every run of the command.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// queryTimeout leaves time to answer within Prometheus's default limit of ten seconds.
const queryTimeout = 5 * time.Second

// Handler answers a scrape.
type Handler struct {
	db    *store.Store
	log   *slog.Logger
	calls callCounts
}

// New returns a handler that counts the calls which this process ends from now on. db must not be in use yet.
func New(db *store.Store, log *slog.Logger) *Handler {
	h := &Handler{db: db, log: log, calls: callCounts{bySource: map[source]*counts{}}}
	db.OnCallEnded(h.calls.add)
	return h
}

// ServeHTTP gives this process's counts even while the database is away.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), queryTimeout)
	defer cancel()
	stored, err := backlogs(ctx, h.db, time.Now())
	answered := 1.0
	if err != nil {
		h.log.Warn("cannot read the database's metrics", "error", err)
		answered = 0
	}
	up := newFamily("spotlight_database_up", dto.MetricType_GAUGE, "Whether the database answered this scrape.")
	up.Metric = []*dto.Metric{{Gauge: &dto.Gauge{Value: &answered}}}

	format := expfmt.NewFormat(expfmt.TypeTextPlain)
	w.Header().Set("Content-Type", string(format))
	for _, family := range slices.Concat(h.calls.families(), stored, []*dto.MetricFamily{up}) {
		if len(family.Metric) == 0 {
			continue // The format has no way to write one.
		}
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return // The scraper has gone.
		}
	}
}

func newFamily(name string, kind dto.MetricType, help string) *dto.MetricFamily {
	return &dto.MetricFamily{Name: &name, Type: &kind, Help: &help}
}

func label(name, value string) *dto.LabelPair { return &dto.LabelPair{Name: &name, Value: &value} }
