package store

import (
	"context"
	"time"
)

// limit bounds work that requests share. None of them can interrupt it, so all would
// hang on one connection to PostgreSQL that has gone silent. SQLite gives up by itself.
func (d *database) limit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if !d.postgres {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout, errUnreachable)
}

// causeOf returns why ctx has ended in place of the error that this led to.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
