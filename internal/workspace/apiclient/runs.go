package apiclient

import (
	"cmp"
	"context"
	"math"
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

// Run returns a run whose calls the caller may read.
func (c *Client) Run(ctx context.Context, id string) (*api.Run, error) {
	return get[*api.Run](ctx, c, "/runs/"+segment(id))
}

// Runs lists the runs whose calls the caller may read, in as many pages as that takes.
func (c *Client) Runs(ctx context.Context, filter api.RunFilter) ([]api.Run, error) {
	runs := []api.Run{}
	wanted := cmp.Or(filter.Limit, math.MaxInt)
	for {
		filter.Limit = min(api.LargestPage, wanted-len(runs))
		page, err := get[[]api.Run](ctx, c, "/runs?"+filter.Query())
		runs = append(runs, page...)
		if len(page) < filter.Limit || len(runs) >= wanted {
			return runs, err
		}
		filter.Before = page[len(page)-1].ID
	}
}

// PageOfRuns is [Client.Runs] that also returns the Before of the next page, or "" if there is none.
func (c *Client) PageOfRuns(ctx context.Context, filter api.RunFilter) (runs []api.Run, next string, err error) {
	size := filter.Limit
	if size > 0 {
		filter.Limit++
	}
	runs, err = c.Runs(ctx, filter)
	if size == 0 || len(runs) <= size {
		return runs, "", err
	}
	return runs[:size], runs[size-1].ID, err
}

// HoldRun starts a run that lasts until end is called, or this process dies. If something else
// ends the run first, ended is given a sentence that says so, once and before end returns.
func (c *Client) HoldRun(
	ctx context.Context, asked api.NewRun, ended func(why string),
) (run *api.Run, end func() error, err error) {
	asked.Leased = true
	run, err = c.StartRun(ctx, asked)
	if err != nil {
		return nil, nil, err
	}
	uncancelled := context.WithoutCancel(ctx)
	renewing, stopRenewing := context.WithCancel(uncancelled)
	told := make(chan bool, 1)
	go func() { told <- c.keepRenewing(renewing, run.ID, ended) }()
	end = func() error {
		stopRenewing()
		if <-told {
			return nil
		}
		attempt, cancel := context.WithTimeout(uncancelled, api.RunLease)
		defer cancel()
		last, err := sendEmpty[*api.Run](attempt, c, http.MethodDelete, "/runs/"+segment(run.ID)+"?finished")
		if api.CodeOf(err) == api.Unauthorized || err == nil && last.EndedBy != "" {
			ended(c.whyEnded(attempt, run.ID))
			return nil
		}
		return err
	}
	return run, end, nil
}

// keepRenewing renews a run's lease until the context ends. If the run ends first, it calls ended and reports true.
func (c *Client) keepRenewing(ctx context.Context, id string, ended func(why string)) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(api.RunLease / 5):
		}
		attempt, cancel := context.WithTimeout(ctx, api.RunLease/2)
		_, err := sendEmpty[struct{}](attempt, c, http.MethodPost, "/runs/"+segment(id)+"/lease")
		cancel()
		// After any other failure the next renewal will do, even once the lease has lapsed.
		if code := api.CodeOf(err); code == api.Conflict || code == api.Unauthorized {
			ended(c.whyEnded(context.WithoutCancel(ctx), id))
			return true
		}
	}
}

func (c *Client) whyEnded(ctx context.Context, id string) string {
	ctx, cancel := context.WithTimeout(ctx, api.RunLease/2)
	defer cancel()
	run, err := c.Run(ctx, id)
	switch {
	case api.CodeOf(err) == api.Unauthorized:
		return "the run " + id + " was ended with the token that started it"
	case err == nil && run.EndedBy != "":
		return "the run " + id + " was ended by " + run.EndedBy
	}
	return "the run " + id + " was ended"
}
