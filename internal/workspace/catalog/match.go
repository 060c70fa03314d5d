package catalog

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Match returns the sorted IDs of a team's tools that some patterns match. Each pattern must match a tool.
func (c *Catalog) Match(ctx context.Context, team string, patterns []string) ([]string, error) {
	sets, err := c.candidates(ctx, team, patterns)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, pattern := range patterns {
		matched, err := matchPattern(sets, pattern)
		if err != nil {
			return nil, err
		}
		ids = append(ids, matched...)
	}
	return sortedSet(ids), nil
}

// Unmatched returns the patterns that match none of a team's tools.
func (c *Catalog) Unmatched(ctx context.Context, team string, patterns []string) ([]string, error) {
	sets, err := c.candidates(ctx, team, patterns)
	if err != nil {
		return nil, err
	}
	var unmatched []string
	for _, pattern := range patterns {
		if _, err := matchPattern(sets, pattern); err != nil {
			unmatched = append(unmatched, pattern)
		}
	}
	return unmatched, nil
}

// matchPattern returns the IDs of the tools that a pattern matches, or a problem that says why there are none.
func matchPattern(sets []*toolspec.Set, pattern string) ([]string, error) {
	var ids []string
	why := ""
	for _, set := range sets {
		within, named := api.PatternWithin(set.Integration, pattern)
		if within == "" {
			continue
		}
		chosen := set.Select([]string{within}, nil)
		for i := range chosen.Tools {
			ids = append(ids, chosen.Tools[i].ID)
		}
		if named && len(chosen.Warnings) > 0 {
			why = ": " + chosen.Warnings[0].Message
		}
	}
	if len(ids) == 0 {
		return nil, api.Errorf(api.NoTool, "no tool matches %q%s", pattern, why)
	}
	return ids, nil
}

// candidates returns all the tools that any of the patterns could match, and as few others as is cheap.
func (c *Catalog) candidates(ctx context.Context, team string, patterns []string) ([]*toolspec.Set, error) {
	ids, err := c.Store.IntegrationIDs(ctx, team)
	if err != nil {
		return nil, err
	}
	var sets []*toolspec.Set
	for _, id := range ids {
		set := toolspec.NewSet(id, id)
		names, needsAll := namesToRead(id, ids, patterns)
		if needsAll {
			c.Refresh(ctx, team, id)
			set.Tools, err = c.Store.Outlines(ctx, team, id)
		} else if names != nil {
			set.Tools, err = c.Store.OutlinesKnownAs(ctx, team, id, names)
		}
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// namesToRead says which tools of the integration id the patterns could match: those with some names, or any.
func namesToRead(id string, allIDs, patterns []string) (names []string, needsAll bool) {
	for _, pattern := range patterns {
		within, named := api.PatternWithin(id, pattern)
		if !named && slices.Contains(allIDs, pattern) {
			// Another integration's ID is also a pattern for a tool of that name in this one.
			names = append(names, pattern)
		} else if within != "" {
			return nil, true
		}
	}
	return names, false
}
