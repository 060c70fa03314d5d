package store

import (
	"context"
	"hash/crc32"
	"runtime"
)

// A weighed is something that is looked up, and can say how much of a cache it takes.
type weighed interface{ weight() int }

// lookUp runs one of the queries with which every call begins, which must not read the table of calls.
// The result reflects all that any process had committed when it was asked for. Its slices are shared.
//
// Calls that want the same query share it. None joins one that has begun: those that come meanwhile share the next.
func lookUp[T weighed](ctx context.Context, s *Store, key string, query func(context.Context) (*T, error)) (*T, error) {
	if s.tx != nil {
		return query(ctx)
	}
	found, err, _ := s.lookups.Do(key, func() (any, error) {
		return s.leadLookup(context.WithoutCancel(ctx), key, func(ctx context.Context) (weighed, error) {
			found, err := query(ctx)
			if err != nil {
				return nil, err
			}
			return *found, nil
		})
	})
	if err != nil {
		return nil, err
	}
	return new(found.(T)), nil
}

// leadLookup waits for the last query with this key to end, and then runs the next for all who have joined it.
func (d *database) leadLookup(
	ctx context.Context, key string, query func(context.Context) (weighed, error),
) (weighed, error) {
	ctx, cancel := d.limit(ctx, answerTimeout)
	defer cancel()
	running := &d.looking[crc32.ChecksumIEEE([]byte(key))%uint32(len(d.looking))]
	running.Lock()
	defer running.Unlock()
	d.gather()
	d.lookups.Forget(key)

	if d.postgres {
		found, err := query(ctx)
		return found, causeOf(ctx, err)
	}
	version := d.journal.version(ctx)
	if version == "" {
		return query(ctx)
	}
	return d.looked.Get(key, version, func() (weighed, int, error) {
		found, err := query(ctx)
		if err != nil {
			return nil, 0, err
		}
		return found, found.weight(), nil
	})
}

// gather lets the calls that are ready to run come as far as this one, so that they can share its work. A call that is
// alone goes straight on, since to yield would wake another thread for nothing.
func (d *database) gather() {
	if d.reads.any() {
		runtime.Gosched()
	}
}
