// Package memo keeps what is costly to work out again for each request.
package memo

import "sync"

// room is the most that a cache's values weigh together. One tool's outline weighs 1.
const room = 100_000

// Cache holds values, each for as long as its stamp stays the same. Its zero
// value is empty, and it is safe for concurrent use. No one may change a value.
type Cache[V any] struct {
	mu      sync.Mutex
	entries map[string]entry[V]
	weight  int
}

type entry[V any] struct {
	value  V
	stamp  string
	weight int
}

// Get returns the value under key if it has that stamp, or else what build makes. Read the
// stamp before anything that build reads, so that a value is never older than its stamp.
func (c *Cache[V]) Get(key, stamp string, build func() (value V, weight int, err error)) (V, error) {
	c.mu.Lock()
	kept, ok := c.entries[key]
	c.mu.Unlock()
	if ok && kept.stamp == stamp {
		return kept.value, nil
	}
	value, weight, err := build()
	if err == nil {
		c.put(key, entry[V]{value, stamp, weight + 10}) // an empty one takes room too
	}
	return value, err
}

// put makes room by dropping others at random.
func (c *Cache[V]) put(key string, e entry[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]entry[V]{}
	}
	c.weight += e.weight - c.entries[key].weight
	c.entries[key] = e
	for other, old := range c.entries {
		if c.weight <= room {
			break
		} else if other != key {
			c.weight -= old.weight
			delete(c.entries, other)
		}
	}
}
