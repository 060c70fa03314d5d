package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Instructions returns what the MCP servers behind the caller's tools say of how to use them, by integration.
func (c *Catalog) Instructions(ctx context.Context, caller api.Caller) ([]api.Instructions, error) {
	rows, err := c.Store.Integrations(ctx, caller.Team)
	if err != nil {
		return nil, err
	}
	all := []api.Instructions{}
	for _, row := range rows {
		if row.Described == nil || row.Described.Instructions == "" {
			continue
		}
		isOfRow := func(tool string) bool { return strings.HasPrefix(tool, row.ID+".") }
		if caller.Run == "" || slices.ContainsFunc(caller.Tools, isOfRow) {
			all = append(all, api.Instructions{Integration: row.ID, Text: row.Described.Instructions})
		}
	}
	return all, nil
}
