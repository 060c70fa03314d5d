package workspace

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// CatchUp posts the embedded workspace's events that are due, and makes its slow listings.
func (s Settings) CatchUp(ctx context.Context) error {
	if !s.Embedded() {
		return errors.New("a server delivers its hooks' events by itself")
	}
	if s.Unused() {
		return nil
	}
	config, err := s.embedded(ctx)
	if err != nil {
		return err
	}
	return errors.Join(server.CatchUp(ctx, config), config.Store.Close())
}

// backgroundPoll is how often an open embedded workspace looks for work to hand to another process.
const backgroundPoll = time.Second

// watchBackgroundWork calls StartCatchUp whenever the embedded workspace has work that no command waits for.
// It returns the function that looks one last time, stops watching and closes the database.
func (s Settings) watchBackgroundWork(ctx context.Context, db *store.Store) (closeStore func() error) {
	if s.StartCatchUp == nil {
		return db.Close
	}
	// The last look must happen even when the command has been interrupted.
	ctx = context.WithoutCancel(ctx)
	look := func() {
		if hasBackgroundWork(ctx, db) {
			s.StartCatchUp()
		}
	}
	stop := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(backgroundPoll):
				look()
			}
		}
	})
	return func() error {
		close(stop)
		watcher.Wait()
		look()
		return db.Close()
	}
}

// hasBackgroundWork ignores errors. The work stays in the database until it is done, so a later command finds it.
func hasBackgroundWork(ctx context.Context, db *store.Store) bool {
	due, _ := db.DueHooks(ctx, time.Now())
	slow, _ := db.DeferredListings(ctx)
	grants, _ := db.DueRevocations(ctx, time.Now())
	sessions, _ := db.DueMCPSessions(ctx, "", time.Now())
	return len(due)+len(slow)+len(grants)+len(sessions) > 0
}
