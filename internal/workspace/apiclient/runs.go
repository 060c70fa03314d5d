package apiclient

import (
	"context"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// StartRun starts a run. A program that stays with the run should use [Client.HoldRun].
func (c *Client) StartRun(ctx context.Context, run api.NewRun) (*api.Run, error) {
	return send[*api.Run](ctx, c, http.MethodPost, "/runs", run)
}

// EndRun ends a run's token. Its waiting calls stay in the inbox.
func (c *Client) EndRun(ctx context.Context, id string) error {
	return c.remove(ctx, "/runs/"+segment(id))
}

// Runs lists the latest runs whose calls the caller may read, the newest first.
func (c *Client) Runs(ctx context.Context) ([]api.Run, error) { return get[[]api.Run](ctx, c, "/runs") }

// HoldRun starts a run that lasts until end is called, or this process dies.
func (c *Client) HoldRun(ctx context.Context, asked api.NewRun) (run *api.Run, end func() error, err error) {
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
			case <-time.After(api.RunLease / 5):
				attempt, cancel := context.WithTimeout(held, api.RunLease/2)
				// After a failure the next renewal will do, even once the lease has lapsed.
				_, _ = exchange[struct{}](attempt, c, http.MethodPost, "/runs/"+segment(run.ID)+"/lease", api.HeldBody{})
				cancel()
			}
		}
	}()
	return run, func() error {
		release()
		attempt, cancel := context.WithTimeout(lasting, api.RunLease)
		defer cancel()
		return c.EndRun(attempt, run.ID)
	}, nil
}

// Lines lists the team's lines, by key.
func (c *Client) Lines(ctx context.Context) ([]api.Line, error) {
	return get[[]api.Line](ctx, c, "/lines")
}

// PutStation stores one station, and its line if that is new. Its Tools may be
// patterns, as those of a [NewRun] are, and it keeps what they match now.
func (c *Client) PutStation(ctx context.Context, line string, station api.Station) (*api.Station, error) {
	return send[*api.Station](ctx, c, http.MethodPut, "/lines/"+segment(line)+"/stations/"+segment(station.Key), station)
}

// RemoveStation removes one. Its runs are left with no tools.
func (c *Client) RemoveStation(ctx context.Context, line, key string) error {
	return c.remove(ctx, "/lines/"+segment(line)+"/stations/"+segment(key))
}
