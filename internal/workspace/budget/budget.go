// Package budget shares something scarce, such as a server's memory, among callers, so that none can take it all.
package budget

import (
	"context"
	"sync"
	"time"
)

// Holder is who takes from a budget.
type Holder struct {
	// Caller is a run or a token. Family is the parent token that is charged as well.
	Caller, Family string
}

// Limits are the most that one caller, one family and all together can hold.
type Limits struct {
	Caller, Family, Total int64
}

// FullError says that there was no room in time.
type FullError struct {
	// Own says that the limit was the caller's or its family's.
	Own bool
	// Holder is that caller or family, or else the family that holds the most.
	Holder string
}

func (e *FullError) Error() string { return e.Holder + " holds too much" }

// Budget is an amount that callers take from and give back. It is safe for concurrent use.
type Budget struct {
	limits Limits

	mu       sync.Mutex
	total    int64
	byCaller map[string]int64
	byFamily map[string]int64
	// released is closed when some is next given back. It is nil while no one waits.
	released chan struct{}
}

// New returns a budget of which nothing is taken.
func New(limits Limits) *Budget {
	return &Budget{limits: limits, byCaller: map[string]int64{}, byFamily: map[string]int64{}}
}

// Take holds an amount until release is called, and waits at most timeout for room. An amount above a
// caller's limit counts as that limit. The error is a [*FullError] or the context's.
func (b *Budget) Take(ctx context.Context, h Holder, amount int64, timeout time.Duration) (release func(), err error) {
	amount = min(amount, b.limits.Caller)
	var expired <-chan time.Time
	for {
		released, err := b.try(h, amount)
		if err == nil {
			return func() { b.release(h, amount) }, nil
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

// Charge holds an amount even if there is no room, for work that cannot wait. Others then wait for it.
func (b *Budget) Charge(h Holder, amount int64) (release func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(h, amount)
	return func() { b.release(h, amount) }
}

// try takes the amount, or returns why it cannot and a channel that is closed when that may have changed.
func (b *Budget) try(h Holder, amount int64) (released <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.byCaller[h.Caller]+amount > b.limits.Caller:
		err = &FullError{Own: true, Holder: h.Caller}
	case b.byFamily[h.Family]+amount > b.limits.Family:
		err = &FullError{Own: true, Holder: h.Family}
	case b.total+amount > b.limits.Total:
		err = &FullError{Holder: b.largestFamily()}
	default:
		b.add(h, amount)
		return nil, nil
	}
	if b.released == nil {
		b.released = make(chan struct{})
	}
	return b.released, err
}

func (b *Budget) largestFamily() (largest string) {
	for family, held := range b.byFamily {
		if held > b.byFamily[largest] {
			largest = family
		}
	}
	return largest
}

func (b *Budget) add(h Holder, amount int64) {
	b.total += amount
	b.byCaller[h.Caller] += amount
	if b.byCaller[h.Caller] == 0 {
		delete(b.byCaller, h.Caller)
	}
	b.byFamily[h.Family] += amount
	if b.byFamily[h.Family] == 0 {
		delete(b.byFamily, h.Family)
	}
}

func (b *Budget) release(h Holder, amount int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(h, -amount)
	if b.released != nil {
		close(b.released)
		b.released = nil
	}
}
