package server

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Unlock readies a workspace whose database has just been opened. It refuses a
// key that is not the workspace's, and seals what an earlier version left in the clear.
func Unlock(ctx context.Context, config Config) error {
	state, err := config.Store.Sealing(ctx)
	if err == nil {
		err = config.Vault.CheckKey(ctx, config.Store, state)
	}
	if err != nil {
		return cmp.Or(store.Outage(err), err)
	}
	if state.JournalSealed {
		return nil
	}
	s := newServer(config)
	err = s.findStoredOverlaps(ctx)
	if err == nil {
		err = s.gate.SealJournal(ctx)
	}
	if err != nil {
		cause := cmp.Or(store.Outage(err), err)
		return fmt.Errorf("cannot bring the database up to date, which the next start tries again: %w", cause)
	}
	return nil
}

// findStoredOverlaps guards the tools of an earlier version from spelling each other's requests.
func (s *server) findStoredOverlaps(ctx context.Context) error {
	teams, err := s.Store.Teams(ctx)
	if err != nil {
		return err
	}
	for _, team := range teams {
		ids, err := s.Store.IntegrationIDs(ctx, team.Key)
		if err != nil {
			return err
		}
		for _, id := range ids {
			err := s.Store.Atomically(ctx, team.Key, func(tx *store.Store) error {
				return findOverlaps(ctx, tx, team.Key, id)
			})
			// Tools that were sealed under a lost key cannot be called until they are applied again.
			if err != nil && api.CodeOf(err) != api.Unusable {
				return err
			}
		}
	}
	return nil
}

func findOverlaps(ctx context.Context, tx *store.Store, team, id string) error {
	integration, err := tx.Integration(ctx, team, id)
	if err != nil {
		return err
	}
	set, err := tx.WholeSet(ctx, team, integration)
	if err != nil {
		return err
	}
	set.FindOverlaps()
	rows, err := store.ToolRows(set.Tools)
	if err != nil {
		return err
	}
	plan, err := tx.PlanTools(ctx, team, id, rows)
	if err != nil {
		return err
	}
	return tx.PutTools(ctx, plan)
}
