package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	dto "github.com/prometheus/client_model/go"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// maxSources bounds the series of a server whose integrations come and go. The calls of any more count as overflow.
const maxSources = 500

// No team or integration can have either of these names.
const (
	overflow      = "(other)"
	noIntegration = "(none)"
)

// outcomes are the ways in which a call can end.
var outcomes = [...]string{
	string(api.Done), string(api.Failed), string(api.Unknown), string(api.Dismissed), string(api.Void),
	string(api.Refused),
}

// bounds are the upper limits of the latency's buckets, in seconds.
var bounds = [...]float64{0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60}

// A source is a team's integration.
type source struct{ team, integration string }

// counts are one source's.
type counts struct {
	byOutcome [len(outcomes)]uint64
	// byLatency has a last bucket for calls beyond every bound.
	byLatency [len(bounds) + 1]uint64
	seconds   float64
}

// callCounts counts the calls that have ended.
type callCounts struct {
	mu       sync.Mutex
	bySource map[source]*counts
}

func (c *callCounts) add(call *store.Call) {
	outcome := string(call.State)
	if call.Decision == api.Refused {
		outcome = string(api.Refused)
	}
	seconds, sent := latency(call)

	c.mu.Lock()
	defer c.mu.Unlock()
	counted := c.of(sourceOf(call))
	if i := slices.Index(outcomes[:], outcome); i >= 0 {
		counted.byOutcome[i]++
	}
	if sent {
		bucket, _ := slices.BinarySearch(bounds[:], seconds)
		counted.byLatency[bucket]++
		counted.seconds += seconds
	}
}

// sourceOf names an integration only if the call's tool was found. Any other name is one that a caller made up.
func sourceOf(call *store.Call) source {
	if call.ToolDigest == "" {
		return source{team: call.Team, integration: noIntegration}
	}
	integration, _, _ := strings.Cut(call.Tool, ".")
	return source{team: call.Team, integration: integration}
}

// latency returns how long a call took, without its wait for a person. It reports false for one that was not sent.
func latency(call *store.Call) (seconds float64, sent bool) {
	if call.ToolDigest == "" || call.LeaseUntil.IsZero() {
		return 0, false
	}
	began := call.CreatedAt
	if !call.DecidedAt.IsZero() {
		began = call.DecidedAt
	}
	return max(0, call.EndedAt.Sub(began).Seconds()), true
}

func (c *callCounts) of(s source) *counts {
	counted := c.bySource[s]
	if counted == nil && len(c.bySource) >= maxSources {
		s = source{team: overflow, integration: overflow}
		counted = c.bySource[s]
	}
	if counted == nil {
		counted = &counts{}
		c.bySource[s] = counted
	}
	return counted
}

func (c *callCounts) snapshot() map[source]counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	copied := make(map[source]counts, len(c.bySource))
	for s, counted := range c.bySource {
		copied[s] = *counted
	}
	return copied
}

// families gives every outcome of a source, even one that has not occurred, so that its first shows as an increase.
func (c *callCounts) families() []*dto.MetricFamily {
	totals := newFamily("spotlight_calls_total", dto.MetricType_COUNTER, "Calls that this process has ended.")
	latencies := newFamily("spotlight_call_duration_seconds", dto.MetricType_HISTOGRAM,
		"How long the calls that were sent took, without the wait for a person.")
	all := c.snapshot()
	byName := func(a, b source) int {
		return cmp.Or(strings.Compare(a.team, b.team), strings.Compare(a.integration, b.integration))
	}
	for _, s := range slices.SortedFunc(maps.Keys(all), byName) {
		counted := all[s]
		labels := []*dto.LabelPair{label("team", s.team), label("integration", s.integration)}
		for i, outcome := range outcomes {
			totals.Metric = append(totals.Metric, &dto.Metric{
				Label:   append(slices.Clip(labels), label("outcome", outcome)),
				Counter: &dto.Counter{Value: new(float64(counted.byOutcome[i]))},
			})
		}
		if s.integration != noIntegration {
			latencies.Metric = append(latencies.Metric, &dto.Metric{Label: labels, Histogram: counted.histogram()})
		}
	}
	return []*dto.MetricFamily{totals, latencies}
}

// histogram leaves out the last bucket, which the encoder adds.
func (c *counts) histogram() *dto.Histogram {
	histogram := &dto.Histogram{SampleSum: new(c.seconds)}
	var total uint64
	for i, bound := range bounds {
		total += c.byLatency[i]
		histogram.Bucket = append(histogram.Bucket, &dto.Bucket{UpperBound: new(bound), CumulativeCount: new(total)})
	}
	histogram.SampleCount = new(total + c.byLatency[len(bounds)])
	return histogram
}
