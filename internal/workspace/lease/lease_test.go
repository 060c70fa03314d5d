package lease_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
)

func TestKeep(t *testing.T) {
	errDown := errors.New("the database is down")
	tests := []struct {
		name string
		// answer gives the outcome of the nth renewal, counting from one.
		answer func(ctx context.Context, n int32) (bool, error)
		// lost is the state just before the first term ends, and renewals the count just before the third does.
		lost     bool
		renewals int32
	}{
		{
			name:     "renewed",
			answer:   func(context.Context, int32) (bool, error) { return true, nil },
			renewals: 14,
		},
		{
			name:     "taken away",
			answer:   func(_ context.Context, n int32) (bool, error) { return n < 2, nil },
			lost:     true,
			renewals: 2,
		},
		{
			name: "a few failures",
			answer: func(_ context.Context, n int32) (bool, error) {
				if n <= 3 {
					return false, errDown
				}
				return true, nil
			},
			renewals: 14,
		},
		{
			name:     "only failures",
			answer:   func(context.Context, int32) (bool, error) { return false, errDown },
			lost:     true,
			renewals: 14,
		},
		{
			name: "a renewal that hangs",
			answer: func(ctx context.Context, _ int32) (bool, error) {
				<-ctx.Done()
				return false, ctx.Err()
			},
			lost:     true,
			renewals: 1,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var renewals atomic.Int32
				held, stop := lease.Keep(t.Context(), lease.Term, func(ctx context.Context) (bool, error) {
					return test.answer(ctx, renewals.Add(1))
				})
				for _, wait := range []time.Duration{lease.Term - time.Millisecond, 2 * lease.Term} {
					time.Sleep(wait)
					lost := errors.Is(context.Cause(held), lease.ErrLost)
					if lost != test.lost {
						t.Errorf("after %s more, lost = %t", wait, lost)
					}
				}
				stop()
				time.Sleep(lease.Term)
				if got := renewals.Load(); got != test.renewals {
					t.Errorf("%d renewals, want %d", got, test.renewals)
				}
			})
		})
	}
}

func TestShortWorkIsNeverRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, stop := lease.Keep(t.Context(), lease.Term, func(context.Context) (bool, error) {
			t.Error("it was renewed")
			return true, nil
		})
		stop()
		time.Sleep(2 * lease.Term)
		if cause := context.Cause(held); !errors.Is(cause, context.Canceled) {
			t.Errorf("the cause is %v", cause)
		}
	})
}
