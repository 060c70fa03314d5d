// Package memo keeps what is costly to work out again for each request.
package memo

import "sync"

// maxWeight is the most that a cache's values weigh together. One tool's outline weighs 1.
const maxWeight = 100_000

// BytesPerWeight is about the size of an outline, by which other values are weighed.
const BytesPerWeight = 300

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
	if kept, keptVersion, ok := c.Last(key); ok && keptVersion == version {
		return kept, nil
	}
	value, weight, err := build()
	if err == nil {
		c.Put(key, version, value, weight)
	}
	return value, err
}

// Last returns the value under key, with its version, however old that is.
func (c *Cache[V]) Last(key string) (value V, version string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, ok := c.entries[key]
	return kept.value, kept.version, ok
}

// Put stores a value, and makes room for it by dropping others at random.
func (c *Cache[V]) Put(key, version string, value V, weight int) {
	e := entry[V]{value: value, version: version, weight: weight + entryWeight}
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
