package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// outdatedPoll is how often a server asks whether it still fits its database. The store refuses new work from the
// moment that it does not, so this only decides how soon the process makes way.
const outdatedPoll = time.Second

// awaitOutdated returns [store.ErrNewer], [store.ErrReplaced] or [store.ErrKeyChanged] once that is so, or nil
// when ctx ends.
func awaitOutdated(ctx context.Context, config server.Config) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(outdatedPoll):
		}
		if err := config.Store.CheckVersion(ctx); store.IsOutdated(err) {
			return err
		}
		if err := config.Vault.CheckCurrent(ctx, config.Store); errors.Is(err, store.ErrKeyChanged) {
			return err
		}
	}
}
