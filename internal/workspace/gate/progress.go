package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// progressInterval is the least time between two writes, and between two reads, of a call's progress.
	progressInterval = 100 * time.Millisecond
	// keptReports is how many of a call's latest reports are kept, and longestReport the bytes of each one's message.
	keptReports   = 16
	longestReport = 500
)

// A progressKeeper stores what a server reports of a call, since its caller may wait at another process.
type progressKeeper struct {
	mu       sync.Mutex
	progress api.Progress
	// changed has a value while there is a report that has not been stored.
	changed chan struct{}
}

// keepProgress has a job's progress stored until stop is called, which returns all that is kept of it.
func (g *Gate) keepProgress(ctx context.Context, j *job, row *store.Call) (stop func() api.Progress) {
	k := &progressKeeper{changed: make(chan struct{}, 1)}
	j.opts.ToolProgress = func(report integration.Progress) {
		fromAPI := g.maskForAPI(j, &integration.Answer{Body: []byte(report.Message)}, nil)
		report.Message = output.Clip(fromAPI.text(report.Message), longestReport)
		k.add(report)
	}
	ctx = context.WithoutCancel(ctx)
	stopped := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		stored := false
		for k.awaitChange(stopped) {
			stored = true
			_ = g.Store.PutProgress(ctx, row.ID, j.watch, k.current()) // The call goes on without it.
		}
		if stored {
			_ = g.Store.RemoveProgress(ctx, row.ID) // The next call that has progress clears it away.
		}
	})
	return func() api.Progress {
		close(stopped)
		writer.Wait()
		return k.current()
	}
}

func (k *progressKeeper) add(report integration.Progress) {
	k.mu.Lock()
	defer k.mu.Unlock()
	latest := k.progress.Latest
	latest = latest[max(0, len(latest)+1-keptReports):]
	k.progress = api.Progress{Count: k.progress.Count + 1, Latest: append(slices.Clone(latest), report)}
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

func (k *progressKeeper) current() api.Progress {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.progress
}

// awaitChange waits out the interval, and then for a new report. It returns false once stopped is closed.
func (k *progressKeeper) awaitChange(stopped <-chan struct{}) bool {
	select {
	case <-stopped:
		return false
	case <-time.After(progressInterval):
	}
	select {
	case <-stopped:
		return false
	case <-k.changed:
		return true
	}
}

// AwaitProgress returns the progress of one of the caller's own calls once it has more than so many reports, or
// none when the timeout has passed. key is the call's id, or the [api.NewCall.Watch] of one that may be yet to begin.
func (g *Gate) AwaitProgress(
	ctx context.Context, caller api.Caller, key string, seen int, timeout time.Duration,
) (*api.Progress, error) {
	deadline := time.After(timeout)
	for {
		progress, err := g.Store.Progress(ctx, caller, key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		if err == nil && progress.Count > seen {
			return progress, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-g.Stopping:
			return nil, api.Errorf(api.Unavailable, "the server is stopping")
		case <-deadline:
			return &api.Progress{}, nil
		case <-time.After(progressInterval):
		}
	}
}
