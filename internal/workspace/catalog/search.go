package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A searchable is the tools that some callers have, ready to search.
type searchable struct {
	tools        []toolspec.Tool
	integrations []string
	index        *toolspec.Index
}

// Search finds the caller's tools by what they do, in one integration or in all for "". An empty query finds
// every tool, and a limit of zero is none.
func (c *Catalog) Search(ctx context.Context, caller api.Caller, id, query string, limit int) (*api.Found, error) {
	among, err := c.searchableFor(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	found := &api.Found{Among: len(among.tools), Integrations: among.integrations}
	if query != "" {
		found.Results = *among.index.Find(query, limit)
		return found, nil
	}
	found.Matches = len(among.tools)
	for i := range min(cmp.Or(limit, len(among.tools)), len(among.tools)) {
		found.Tools = append(found.Tools, &among.tools[i])
	}
	return found, nil
}

func (c *Catalog) searchableFor(ctx context.Context, caller api.Caller, id string) (*searchable, error) {
	c.Refresh(ctx, caller.Team, id)
	version, err := c.Store.ToolsVersion(ctx, caller.Team)
	if err != nil {
		return nil, err
	}
	offered := sha256.Sum256([]byte(strings.Join(caller.Tools, " ")))
	key := fmt.Sprintf("%q %q %t %x", caller.Team, id, caller.Run != "", offered)
	return c.searchables.Get(key, version, func() (*searchable, int, error) {
		sets, err := c.callersOutlines(ctx, caller, id)
		if err != nil {
			return nil, 0, err
		}
		made := newSearchable(sets)
		return made, len(made.tools), nil
	})
}

func newSearchable(sets []*toolspec.Set) *searchable {
	s := &searchable{}
	var lists [][]toolspec.Tool
	var passedOver []toolspec.PassedOver
	for _, set := range sets {
		passedOver = append(passedOver, set.PassedOver()...)
		if len(set.Tools) > 0 {
			lists = append(lists, set.Tools)
			s.integrations = append(s.integrations, set.Name)
		}
	}
	s.tools = slices.Concat(lists...)
	s.index = toolspec.NewIndex(s.tools, passedOver...)
	return s
}
