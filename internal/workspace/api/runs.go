package api

import (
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
	// Token is given once, when the run starts. So is its station's Profile, which the run keeps as it is then.
	Token   string           `json:"token,omitempty"`
	Profile *harness.Profile `json:"profile,omitzero"`
}
