package gate

import (
	"sync"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// callsPerSet bounds the schemas that are kept compiled.
const callsPerSet = 256

// compiled saves most calls from compiling their tool's schema, which is a fifth of their work.
// A set keeps schemas by their text, and its copies share them, so none can go stale.
type compiled struct {
	mu    sync.Mutex
	empty *toolspec.Set
	calls int
}

// share returns a stored tool's set, with the schemas of recent calls.
func (c *compiled) share(from *toolspec.Set) *toolspec.Set {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls%callsPerSet == 0 {
		c.empty = toolspec.NewSet("", "")
	}
	c.calls++
	set := *c.empty
	set.Integration = from.Integration
	set.Name = from.Name
	set.Connection = from.Connection
	set.TLS = from.TLS
	set.TokenOrigin = from.TokenOrigin
	set.Audience = from.Audience
	set.Described = from.Described
	set.Types = from.Types
	set.Tools = from.Tools
	return &set
}
