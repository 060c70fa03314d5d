package openapi

import (
	"bytes"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// A parameterCache holds the parameters that operations share, so that each is converted once.
type parameterCache struct {
	referred sync.Map // document.Node -> *parameter

	mu sync.RWMutex
	// repeated holds parameters by their spelling. Generated descriptions write out the same few thousands of times.
	repeated map[string]*parameter

	skipTokenOnce sync.Once
	skipToken     *parameter
}

// sharedParameter reads a parameter, unless it has been read for another operation.
func (d *description) sharedParameter(written document.Node) (*parameter, error) {
	n, err := d.refs.Follow(written)
	if err == nil && n == written {
		return d.inlineParameter(n), nil
	}
	description := schema.Prose(written.Get("description"))
	if err != nil || description != "" {
		return d.readParameter(n, description, ""), err
	}
	p, ok := d.parameters.referred.Load(n)
	if !ok {
		p, _ = d.parameters.referred.LoadOrStore(n, d.readParameter(n, "", ""))
	}
	return p.(*parameter), nil
}

func (d *description) inlineParameter(n document.Node) *parameter {
	var room [2048]byte
	if n.Size() > len(room) {
		return d.readParameter(n, "", "")
	}
	spelling := n.AppendSpelling(room[:0])
	cache := &d.parameters
	cache.mu.RLock()
	p := cache.repeated[string(spelling)]
	cache.mu.RUnlock()
	if p != nil {
		return p
	}
	p = d.readParameter(n, "", "")
	// A warning gives the line of a broken reference, or of a parameter in another location that is dropped.
	refers := bytes.Contains(spelling, []byte("$ref")) || bytes.Contains(spelling, []byte("$dynamicRef"))
	if refers || p.In != inPath && p.In != inQuery {
		return p
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.repeated == nil {
		cache.repeated = map[string]*parameter{}
	}
	cache.repeated[string(spelling)] = p
	return p
}
