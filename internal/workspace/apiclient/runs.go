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
	run, err = c.StartRun(ctx, asked)
	if err != nil {
		return nil, nil, err
	}
	uncancelled := context.WithoutCancel(ctx)
	renewing, stopRenewing := context.WithCancel(uncancelled)
	go c.keepRenewing(renewing, run.ID)
	end = func() error {
		stopRenewing()
		attempt, cancel := context.WithTimeout(uncancelled, api.RunLease)
		defer cancel()
		return c.EndRun(attempt, run.ID)
	}
	return run, end, nil
}

// keepRenewing renews a run's lease until the context ends.
func (c *Client) keepRenewing(ctx context.Context, id string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(api.RunLease / 5):
			attempt, cancel := context.WithTimeout(ctx, api.RunLease/2)
			// After a failure the next renewal will do, even once the lease has lapsed.
			_, _ = sendEmpty[struct{}](attempt, c, http.MethodPost, "/runs/"+segment(id)+"/lease")
			cancel()
		}
	}
}
