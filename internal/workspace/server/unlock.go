package server

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Unlock readies a workspace whose database has just been opened. It refuses a
// key that is not the workspace's, and seals what an earlier version left in the clear.
func Unlock(ctx context.Context, config Config) error {
	state, err := config.Store.Sealing(ctx)
	if err == nil {
		err = config.Vault.CheckKey(ctx, config.Store, state.KeyCheck)
	}
	if err != nil {
		return cmp.Or(store.Trouble(err), err)
	}
	if state.JournalSealed {
		return nil
	}
	if err := newServer(config).gate.SealJournal(ctx); err != nil {
		return fmt.Errorf("cannot seal the journal, which the next start takes up again: %w", cmp.Or(store.Trouble(err), err))
	}
	return nil
}
