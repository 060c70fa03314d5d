package server

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Restored says what [Restore] ended, and how the owner gets back in.
type Restored struct {
	store.Ended
	// Calls counts those that are now unknown.
	Calls int
	// Link is the code of the owner's sign-in link.
	Link string
}

// Restore makes a database that has come from a backup safe to serve, in one transaction. The database cannot know
// what was sent or revoked after the backup, so it ends every call, token and run that was still open.
func Restore(ctx context.Context, config Config) (*Restored, error) {
	s := newServer(config)
	var restored Restored
	err := s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		ended, err := tx.EndAfterRestore(ctx, s.Now())
		if err != nil {
			return err
		}
		restored.Ended = *ended
		if restored.Calls, err = s.gate.EndRestored(ctx, tx); err != nil {
			return err
		}
		if restored.Link, err = people.Welcome(ctx, tx, s.Now()); err != nil {
			return err
		}
		return s.recordRestore(ctx, tx)
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was restored: %w", err)
	}
	return &restored, nil
}

// recordRestore tells every team where its record has a gap.
func (s *server) recordRestore(ctx context.Context, tx *store.Store) error {
	workspace, err := tx.Workspace(ctx)
	if err != nil {
		return err
	}
	change := api.Change{Kind: "workspace", Key: workspace.ID, Action: api.Restored}
	change.Details.Note = "from a backup; what happened after that was taken is not recorded"
	return tx.RecordChange(ctx, api.Caller{Team: api.AllTeams, Person: api.Owner}, s.Now(), change)
}
