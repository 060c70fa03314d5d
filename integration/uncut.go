package integration

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// maxUncut bounds [toolspec.Set.Uncut], in bytes. Past it, that is cut in its turn.
const maxUncut = 16 << 20

// uncutSchemas writes the whole schemas of the tools that were cut, or returns nil if none was.
// They are the properties of one object, so that what they share is written once.
func (g *generator) uncutSchemas(outcomes []outcome) (uncut json.RawMessage) {
	defer func() {
		if recover() != nil {
			uncut = nil // A fault deep in a schema must not cost the tools, which are complete without this.
		}
	}()
	all := &schema.Schema{Types: schema.Object}
	for _, o := range outcomes {
		if o.tool != nil && o.uncut != nil {
			all.Properties = append(all.Properties, schema.Property{Name: o.tool.Name, Schema: o.uncut})
		}
	}
	if all.Properties == nil {
		return nil
	}
	return g.cleaner.Write(all, int(min(maxUncut, g.size.limit))).JSON
}
