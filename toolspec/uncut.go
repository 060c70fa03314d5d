package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// UncutSchema returns the input schema of a tool that is [Tool.Cut], with all that the cut took out of it.
// It returns nil for any other tool, and for a set that was saved without [Set.Uncut].
func (s *Set) UncutSchema(t *Tool) json.RawMessage {
	if !t.Cut || len(s.Uncut) == 0 {
		return nil
	}
	all, err := toolschema.Parse("the uncut schemas", s.Uncut)
	if err != nil {
		return nil
	}
	if own := toolschema.Property(all, t.Name); own.Get("properties").Given() {
		return toolschema.Detach(own)
	}
	return nil
}
