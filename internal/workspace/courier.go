package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

type courierKey struct{}

// WithCourier returns a context under which an embedded workspace calls start whenever it has work
// that no command waits for. start should begin a process that runs [Settings.CatchUp], and not wait for it.
func WithCourier(ctx context.Context, start func()) context.Context {
	return context.WithValue(ctx, courierKey{}, start)
}

// closer returns what closes an embedded workspace. It looks for such work every second until then, and once more at the end.
func closer(ctx context.Context, db *store.Store) func() error {
	start, ok := ctx.Value(courierKey{}).(func())
	if !ok {
		return db.Close
	}
	lasting, closing, closed := context.WithoutCancel(ctx), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(closed)
		for open := true; open; {
			select {
			case _, open = <-closing:
			case <-time.After(time.Second):
			}
			// The work stays in the database until it is done, so a later command makes up for a failure here.
			due, _ := db.DueHooks(lasting, time.Now())
			slow, _ := db.PutOffListings(lasting)
			grants, _ := db.DueRevocations(lasting, time.Now())
			if len(due)+len(slow)+len(grants) > 0 {
				start()
			}
		}
	}()
	return func() error {
		close(closing)
		<-closed
		return db.Close()
	}
}

// CatchUp posts the embedded workspace's events that are due, and makes its slow listings.
func (s Settings) CatchUp(ctx context.Context) error {
	if !s.Embedded() {
		return errors.New("a server delivers its hooks' events by itself")
	} else if s.Unused() {
		return nil
	}
	config, err := s.embedded(ctx)
	if err != nil {
		return err
	}
	return errors.Join(server.CatchUp(ctx, config), config.Store.Close())
}
