// Package memo keeps what is costly to work out again for each request.
package memo

import "sync"

// maxWeight is the most that a cache's values weigh together. One tool's outline weighs 1.
const maxWeight = 100_000

// entryWeight is added to each value's weight, since even an empty one takes room.
const entryWeight = 10

// Cache holds values, each for as long as its version stays the same. Its zero
// value is empty, and it is safe for concurrent use. No one may change a value.
type Cache[V any] struct {
	mu      sync.Mutex
	entries map[string]entry[V]
	weight  int
}

type entry[V any] struct {
	value   V
	version string
	weight  int
}

// Get returns the value under key if it has that version, or else what build makes. Read the
// version before anything that build reads, so that a value is never older than its version.
func (c *Cache[V]) Get(key, version string, build func() (value V, weight int, err error)) (V, error) {
	c.mu.Lock()
	kept, ok := c.entries[key]
	c.mu.Unlock()
	if ok && kept.version == version {
		return kept.value, nil
	}
	value, weight, err := build()
	if err == nil {
		c.put(key, entry[V]{value: value, version: version, weight: weight + entryWeight})
	}
	return value, err
}

// put stores an entry, and makes room for it by dropping others at random.
func (c *Cache[V]) put(key string, e entry[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]entry[V]{}
	}
	c.weight += e.weight - c.entries[key].weight
	c.entries[key] = e
	for other, old := range c.entries {
		if c.weight <= maxWeight {
			break
		}
		if other != key {
			c.weight -= old.weight
			delete(c.entries, other)
		}
	}
}
