package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

type courierKey struct{}

// WithCourier returns a context under which an embedded workspace calls start whenever hooks have
// events that are due. start should begin a process that runs [Settings.Deliver], and not wait for it.
func WithCourier(ctx context.Context, start func()) context.Context {
	return context.WithValue(ctx, courierKey{}, start)
}

// closer returns what closes an embedded workspace. It looks for due events every second until then, and once more at the end.
func closer(ctx context.Context, db *store.Store) func() error {
	start, ok := ctx.Value(courierKey{}).(func())
	if !ok {
		return db.Close
	}
	closing, closed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(closed)
		for open := true; open; {
			select {
			case _, open = <-closing:
			case <-time.After(time.Second):
			}
			// Events stay in the database until they are delivered, so a later command makes up for a failure here.
			if due, _ := db.DueHooks(context.WithoutCancel(ctx), time.Now()); len(due) > 0 {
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

// Deliver posts the events that are due for the embedded workspace's hooks.
func (s Settings) Deliver(ctx context.Context) error {
	if s.URL != "" || s.Token != "" {
		return errors.New("a server delivers its hooks' events by itself")
	} else if s.Unused() {
		return nil
	}
	config, err := s.embedded(ctx)
	if err != nil {
		return err
	}
	return errors.Join(server.Deliver(ctx, config), config.Store.Close())
}
