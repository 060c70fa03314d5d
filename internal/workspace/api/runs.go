package api

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
)

// RunLease is how long a leased run's token outlives its last renewal.
const RunLease = 10 * time.Second

// NewRun asks for a run. Exactly one of Station and Tools is given.
type NewRun struct {
	// Station is a station's key, or LINE/KEY where two lines have it.
	Station string `json:"station,omitempty"`
	// Tools holds patterns: a tool's ID with any *, an integration, or a selector such as INTEGRATION.tag:NAME.
	Tools []string `json:"tools,omitempty"`
	// Leased ends the run unless it is renewed within each [RunLease]. Any other run ends after a day.
	Leased bool `json:"leased,omitzero"`
}

// Run is one agent's turn at a station.
type Run struct {
	ID        string    `json:"id"`
	Person    string    `json:"person"`
	Line      string    `json:"line,omitempty"`
	Station   string    `json:"station,omitempty"`
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// EndedBy is the person who ended it, if its command did not simply finish.
	EndedBy string `json:"endedBy,omitempty"`
	// Calls counts its entries in the journal, and Waiting those of them that wait.
	Calls   int `json:"calls"`
	Waiting int `json:"waiting"`
	// Allowed lists the tools that it may now call without asking. Lists of runs leave it out.
	Allowed []Allowance `json:"allowed,omitempty"`
	// Token is given once, when the run starts. So is its station's Profile, which the run keeps as it is then.
	Token   string           `json:"token,omitempty"`
	Profile *harness.Profile `json:"profile,omitzero"`
}

// Live reports whether the run has yet to end.
func (r *Run) Live() bool { return r.EndedAt.IsZero() }

// Allowance is a person's word that a run may call a tool which would otherwise wait. It ends with the run, with
// that person's token or their scope approve, and when the tool changes.
type Allowance struct {
	Tool string    `json:"tool"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// RunState says whether a run has ended.
type RunState string

// The states of a run.
const (
	LiveRun  RunState = "live"
	EndedRun RunState = "ended"
)

// DefaultRuns is how many runs a request lists unless it asks for another number, up to [LargestPage].
const DefaultRuns = 200

// RunFilter picks runs, the newest first. A zero field picks all.
type RunFilter struct {
	State RunState
	// Before is the id of a run. Only older ones are picked.
	Before string
	Limit  int
}

// Query writes the filter as a URL's query.
func (f RunFilter) Query() string {
	return url.Values{"state": {string(f.State)}, "before": {f.Before}, "limit": {strconv.Itoa(f.Limit)}}.Encode()
}

// ParseRunFilter reads a filter from a URL's query.
func ParseRunFilter(query url.Values) (RunFilter, error) {
	f := RunFilter{State: RunState(query.Get("state")), Before: query.Get("before"), Limit: DefaultRuns}
	var err error
	if query.Has("limit") {
		f.Limit, err = strconv.Atoi(query.Get("limit"))
	}
	if err != nil || f.Limit < 1 || f.Limit > LargestPage {
		err = fmt.Errorf("the limit must be a whole number from 1 to %d", LargestPage)
	}
	return f, errors.Join(err, oneOf("state", f.State, LiveRun, EndedRun))
}
