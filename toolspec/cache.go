package toolspec

import (
	"encoding/json"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// A cache holds what is worked out from a set's schemas, by their text, so that
// a change to a tool cannot leave it stale.
type cache struct {
	mu      sync.RWMutex
	schemas map[string]*compiled
}

// compiled holds what one schema yields. Each part is worked out when it is first needed.
type compiled struct {
	checker func() (*Checker, error)
	digest  func() []byte
}

// NewSet returns an empty set. Like one from [ParseSet], it compiles each schema
// once, on first use; a Set that is made another way compiles on every call.
func NewSet(integration, name string) *Set {
	return &Set{
		FormatVersion: formatVersion,
		Integration:   integration,
		Name:          name,
		Tools:         []Tool{},
		Warnings:      []Warning{},
		cache:         &cache{},
	}
}

func (s *Set) compiled(schema json.RawMessage) *compiled {
	c := s.cache
	if c == nil {
		c = &cache{}
	}
	c.mu.RLock()
	found := c.schemas[string(schema)]
	c.mu.RUnlock()
	if found != nil {
		return found
	}
	text := string(schema)
	found = &compiled{
		checker: sync.OnceValues(func() (*Checker, error) { return NewChecker([]byte(text)) }),
		digest:  sync.OnceValue(func() []byte { return toolschema.Digest([]byte(text)) }),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.schemas == nil {
		c.schemas = map[string]*compiled{}
	}
	c.schemas[text] = found
	return found
}
