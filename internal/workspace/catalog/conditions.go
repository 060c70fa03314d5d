package catalog

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// newlyConditioned names a set's tools whose condition is not the one that is stored. A looser condition can look
// like a stricter one, so any change counts, except to a tool that never waited.
func newlyConditioned(ctx context.Context, db *store.Store, team string, set *toolspec.Set) ([]string, error) {
	var conditional []string
	for i := range set.Tools {
		if set.Tools[i].Approval.Conditional() {
			conditional = append(conditional, set.Tools[i].Name)
		}
	}
	outlines, err := db.SomeOutlines(ctx, team, set.Integration, conditional)
	if err != nil {
		return nil, err
	}
	stored := map[string]*toolspec.Approval{}
	for i := range outlines {
		stored[outlines[i].Name] = outlines[i].Approval
	}
	var changed []string
	for _, name := range conditional {
		old, had := stored[name]
		if !had || old != nil && !api.SameJSON(old.Unless, set.Tool(name).Approval.Unless) {
			changed = append(changed, name)
		}
	}
	return changed, nil
}
