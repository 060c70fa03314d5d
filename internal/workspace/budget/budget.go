// Package budget shares something scarce, such as a server's memory, among callers, so that none can take it all.
package budget

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Why [Budget.Take] gave up.
var (
	// ErrOverShare says that the caller itself holds too much.
	ErrOverShare = errors.New("the caller holds its whole share")
	// ErrExhausted says that other callers do.
	ErrExhausted = errors.New("other callers hold all that there is")
)

// Budget is an amount that callers take from and give back. It is safe for concurrent use.
type Budget struct {
	total, share int64

	mu   sync.Mutex
	used int64
	held map[string]int64
	// released is closed when some is next given back. It is nil while no one waits.
	released chan struct{}
}

// New returns a budget of total, of which one caller can hold share.
func New(total, share int64) *Budget {
	return &Budget{total: total, share: share, held: map[string]int64{}}
}

// Take holds an amount for a caller until release is called, and waits at most timeout for it to be free.
// An amount above the share counts as the share, so it can be taken when the caller holds nothing else.
func (b *Budget) Take(ctx context.Context, caller string, amount int64, timeout time.Duration) (release func(), err error) {
	amount = min(amount, b.share)
	var expired <-chan time.Time
	for {
		released, err := b.try(caller, amount)
		if err == nil {
			return func() { b.release(caller, amount) }, nil
		}
		if expired == nil {
			expired = time.After(timeout)
		}
		select {
		case <-released:
		case <-expired:
			return nil, err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// try takes the amount, or returns why it cannot and a channel that is closed when that may have changed.
func (b *Budget) try(caller string, amount int64) (released <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.held[caller]+amount > b.share:
		err = ErrOverShare
	case b.used+amount > b.total:
		err = ErrExhausted
	default:
		b.held[caller] += amount
		b.used += amount
		return nil, nil
	}
	if b.released == nil {
		b.released = make(chan struct{})
	}
	return b.released, err
}

func (b *Budget) release(caller string, amount int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= amount
	b.held[caller] -= amount
	if b.held[caller] == 0 {
		delete(b.held, caller)
	}
	if b.released != nil {
		close(b.released)
		b.released = nil
	}
}
