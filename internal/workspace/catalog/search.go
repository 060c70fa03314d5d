package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Search finds the caller's tools by what they do, in one integration or in all for "". An empty query finds
// every tool, and a limit of zero is none.
func (c *Catalog) Search(ctx context.Context, caller api.Caller, id, query string, limit int) (*api.Found, error) {
	among, err := c.searchableFor(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	found, err := among.Search(ctx, query, limit)
	if err != nil {
		return nil, err
	}
	return &api.Found{Results: found.Results, Among: found.Among, Integrations: found.Integrations}, nil
}

// searchableFor returns the caller's tools, ready to search.
func (c *Catalog) searchableFor(ctx context.Context, caller api.Caller, id string) (toolbox.Catalog, error) {
	c.Refresh(ctx, caller.Team, id)
	version, err := c.Store.ToolsVersion(ctx, caller.Team)
	if err != nil {
		return nil, err
	}
	offered := sha256.Sum256([]byte(strings.Join(caller.Tools, " ")))
	key := fmt.Sprintf("%q %q %t %x", caller.Team, id, caller.Run != "", offered)
	return c.searchables.Get(key, version, func() (toolbox.Catalog, int, error) {
		sets, err := c.callersOutlines(ctx, caller, id)
		if err == nil && caller.Run != "" {
			err = c.addPassedOver(ctx, caller.Team, sets)
		}
		if err != nil {
			return nil, 0, err
		}
		tools := 0
		for _, set := range sets {
			tools += len(set.Tools)
		}
		return toolbox.Sets(sets...), tools, nil
	})
}

// addPassedOver lets a run learn what an integration passed over, if it has all of that integration's tools.
// It gets only each warning's code, since the message is for whoever keeps the definition.
func (c *Catalog) addPassedOver(ctx context.Context, team string, sets []*toolspec.Set) error {
	for _, set := range sets {
		names, err := c.Store.ToolNames(ctx, team, set.Integration)
		if err != nil {
			return err
		}
		if len(names) != len(set.Tools) {
			continue
		}
		row, err := findIntegration(ctx, c.Store, team, set.Integration)
		if err != nil {
			return err
		}
		for _, w := range row.Warnings {
			w.Message = fmt.Sprintf("its warning %s, which the integration's owner can read.", w.Code)
			set.Warnings = append(set.Warnings, w)
		}
	}
	return nil
}
