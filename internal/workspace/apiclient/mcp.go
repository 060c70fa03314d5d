package apiclient

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// watchDelay spares a quick call the request for its progress.
const watchDelay = 100 * time.Millisecond

// Instructions returns what the MCP servers behind the caller's tools say of how to use them.
func (c *Client) Instructions(ctx context.Context) ([]api.Instructions, error) {
	return get[[]api.Instructions](ctx, c, "/instructions")
}

// CallWatching is [Client.Call], and tells report of the progress that the tool's MCP server gives meanwhile.
func (c *Client) CallWatching(
	ctx context.Context, asked api.NewCall, report func(integration.Progress),
) (*api.Call, error) {
	asked.Watch = rand.Text()
	stop := c.Watch(ctx, asked.Watch, report)
	call, err := c.Call(ctx, asked)
	seen := stop()
	if err != nil {
		return nil, err
	}
	for _, last := range call.Progress.After(seen) {
		report(last)
	}
	return call, nil
}

// Watch tells report of a call's progress, from another goroutine, until stop returns how many reports there were.
// key is the call's id, or its [api.NewCall.Watch]. A failure only ends the reports.
func (c *Client) Watch(ctx context.Context, key string, report func(integration.Progress)) (stop func() (seen int)) {
	ctx, cancel := context.WithCancel(ctx)
	seen := 0
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(watchDelay):
		}
		for ctx.Err() == nil {
			progress, err := get[*api.Progress](ctx, c, fmt.Sprintf("/progress/%s?after=%d&wait=1m", segment(key), seen))
			if err != nil {
				return
			}
			for _, latest := range progress.After(seen) {
				report(latest)
			}
			seen = max(seen, progress.Count)
		}
	})
	return func() int {
		cancel()
		watcher.Wait()
		return seen
	}
}
