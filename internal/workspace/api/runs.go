package api

import (
	"context"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
)

// RunLease is how long a leased run's token outlives its last renewal.
const RunLease = 10 * time.Second

// NewRun asks for a run. Exactly one of Station and Tools is given.
type NewRun struct {
	// Station is a station's key, or LINE/KEY where two lines have it.
	Station string `json:"station,omitempty"`
	// Tools holds patterns: a tool's ID with any *, an integration, or INTEGRATION.tag:NAME and its kin.
	Tools []string `json:"tools,omitempty"`
	// Leased ends the run unless it is renewed within each [RunLease]. Any other ends after a day.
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

// StartRun starts a run. A program that stays with the run should use [Client.HoldRun].
func (c *Client) StartRun(ctx context.Context, run NewRun) (*Run, error) {
	return send[*Run](ctx, c, http.MethodPost, "/runs", run)
}

// EndRun ends a run's token. Its waiting calls stay in the inbox.
func (c *Client) EndRun(ctx context.Context, id string) error {
	return c.remove(ctx, "/runs/"+segment(id))
}

// Runs lists the latest runs whose calls the caller may read, the newest first.
func (c *Client) Runs(ctx context.Context) ([]Run, error) { return get[[]Run](ctx, c, "/runs") }

// HoldRun starts a run that lasts until end is called, or this process dies.
func (c *Client) HoldRun(ctx context.Context, asked NewRun) (run *Run, end func() error, err error) {
	asked.Leased = true
	if run, err = c.StartRun(ctx, asked); err != nil {
		return nil, nil, err
	}
	lasting := context.WithoutCancel(ctx)
	held, release := context.WithCancel(lasting)
	go func() {
		for {
			select {
			case <-held.Done():
				return
			case <-time.After(RunLease / 5):
				attempt, cancel := context.WithTimeout(held, RunLease/2)
				// After a failure the next renewal will do, even once the lease has lapsed.
				_, _ = exchange[struct{}](attempt, c, http.MethodPost, "/runs/"+segment(run.ID)+"/lease", nil)
				cancel()
			}
		}
	}()
	return run, func() error {
		release()
		attempt, cancel := context.WithTimeout(lasting, RunLease)
		defer cancel()
		return c.EndRun(attempt, run.ID)
	}, nil
}

// Lines lists the team's lines, by key.
func (c *Client) Lines(ctx context.Context) ([]Line, error) { return get[[]Line](ctx, c, "/lines") }

// PutStation stores one station, and its line if that is new. Its Tools may be
// patterns, as those of a [NewRun] are, and it keeps what they match now.
func (c *Client) PutStation(ctx context.Context, line string, station Station) (*Station, error) {
	return send[*Station](ctx, c, http.MethodPut, "/lines/"+segment(line)+"/stations/"+segment(station.Key), station)
}

// RemoveStation removes one. Its runs are left with no tools.
func (c *Client) RemoveStation(ctx context.Context, line, key string) error {
	return c.remove(ctx, "/lines/"+segment(line)+"/stations/"+segment(key))
}
