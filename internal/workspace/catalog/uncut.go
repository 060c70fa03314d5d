package catalog

import (
	"context"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Uncut puts back into a tool's schema all that was cut out of it. A tool that an earlier release applied stays cut.
func (c *Catalog) Uncut(ctx context.Context, team string, tool *toolspec.Tool) (err error) {
	integration, _, _ := strings.Cut(tool.ID, ".")
	var set toolspec.Set
	if set.Uncut, err = c.Store.Uncut(ctx, team, integration); err != nil {
		return err
	}
	if whole := set.UncutSchema(tool); whole != nil {
		tool.InputSchema = whole
		tool.Cut = false
	}
	return nil
}
