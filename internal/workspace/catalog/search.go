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
		if err == nil && caller.Run != "" {
			err = c.addPassedOver(ctx, caller.Team, sets)
		}
		if err != nil {
			return nil, 0, err
		}
		made := newSearchable(sets)
		return made, len(made.tools), nil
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
