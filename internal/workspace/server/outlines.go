package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (s *server) outlines(ctx context.Context, r request) ([]*toolspec.Set, error) {
	id, name := r.URL.Query().Get("integration"), r.URL.Query().Get("name")
	s.relistOnUse(ctx, r.Team, id)
	if name == "" {
		return s.callersOutlines(ctx, r.Caller, id)
	}
	ids, err := s.Store.ToolsNamed(ctx, r.Team, name)
	if err != nil {
		return nil, err
	}
	return s.outlinesOf(ctx, r.Caller, slices.DeleteFunc(ids, func(tool string) bool { return !r.HasTool(tool) }), id)
}

// callersOutlines returns the caller's tools in one integration, or in all for "".
// A run gets no word of the others, or of whether they exist.
func (s *server) callersOutlines(ctx context.Context, c api.Caller, id string) ([]*toolspec.Set, error) {
	if c.Run != "" {
		sets, err := s.outlinesOf(ctx, c, c.Tools, id)
		if err == nil && id != "" && len(sets) == 0 {
			err = api.Errorf(api.NotOffered, "this run has no tools of %q", id)
		}
		return sets, err
	}
	rows, err := s.integrationsNamed(ctx, c.Team, id)
	sets := make([]*toolspec.Set, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		sets[i] = rows[i].Set(rows[i].ID)
		sets[i].Warnings = rows[i].Warnings
		sets[i].Tools, err = s.Store.Outlines(ctx, c.Team, rows[i].ID)
	}
	return sets, err
}

// outlinesOf returns the tools with those IDs, in one integration or in any for "". It reads no others.
func (s *server) outlinesOf(ctx context.Context, c api.Caller, ids []string, only string) (sets []*toolspec.Set, err error) {
	names := map[string][]string{}
	for _, id := range ids {
		if integration, name, _ := strings.Cut(id, "."); only == "" || integration == only {
			names[integration] = append(names[integration], name)
		}
	}
	for _, integration := range slices.Sorted(maps.Keys(names)) {
		head, err := s.Store.Head(ctx, c.Team, integration)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		set := toolspec.NewSet(integration, head.Name)
		if set.Tools, err = s.Store.SomeOutlines(ctx, c.Team, integration, names[integration]); err != nil {
			return nil, err
		}
		for i := 0; i < len(set.Tools) && c.Run != ""; i++ {
			hideSettings(&set.Tools[i])
		}
		if len(set.Tools) > 0 {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// outlinesFor returns all the tools that any of the patterns could match, and as few others as is cheap.
func (s *server) outlinesFor(ctx context.Context, team string, patterns []string) (sets []*toolspec.Set, err error) {
	ids, err := s.Store.IntegrationIDs(ctx, team)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		var whole bool
		var names []string
		for _, pattern := range patterns {
			// An integration's ID is also a pattern for a tool of that name in any other.
			if within, named := api.PatternWithin(id, pattern); !named && slices.Contains(ids, pattern) {
				names = append(names, pattern)
			} else if within != "" {
				whole = true
				break
			}
		}
		set := toolspec.NewSet(id, id)
		if sets = append(sets, set); whole {
			s.relistOnUse(ctx, team, id)
			set.Tools, err = s.Store.Outlines(ctx, team, id)
		} else if names != nil {
			set.Tools, err = s.Store.OutlinesKnownAs(ctx, team, id, names)
		}
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// A catalogue is the tools that some callers have, ready to search.
type catalogue struct {
	tools        []toolspec.Tool
	integrations []string
	index        func() *toolspec.Index
}

func (s *server) catalogue(ctx context.Context, c api.Caller, id string) (*catalogue, error) {
	s.relistOnUse(ctx, c.Team, id)
	stamp, err := s.Store.ToolsVersion(ctx, c.Team)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%q %q %t %x", c.Team, id, c.Run != "", sha256.Sum256([]byte(strings.Join(c.Tools, " "))))
	return s.catalogues.Get(key, stamp, func() (*catalogue, int, error) {
		sets, err := s.callersOutlines(ctx, c, id)
		if err != nil {
			return nil, 0, err
		}
		made, lists := &catalogue{}, [][]toolspec.Tool{}
		for _, set := range sets {
			if len(set.Tools) > 0 {
				lists, made.integrations = append(lists, set.Tools), append(made.integrations, set.Name)
			}
		}
		made.tools = slices.Concat(lists...)
		made.index = sync.OnceValue(func() *toolspec.Index { return toolspec.NewIndex(made.tools) })
		return made, len(made.tools), nil
	})
}

func (s *server) search(ctx context.Context, r request) (*api.Found, error) {
	asked := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(asked.Get("limit"), "0"))
	if err != nil || limit < 0 {
		return nil, api.Errorf(api.BadRequest, "the limit must be a whole number, or 0 for all")
	}
	c, err := s.catalogue(ctx, r.Caller, asked.Get("integration"))
	if err != nil {
		return nil, err
	}
	var tools []*toolspec.Tool
	if query := asked.Get("query"); query != "" {
		tools = c.index().Search(query, 0)
	} else {
		for i := range c.tools {
			tools = append(tools, &c.tools[i])
		}
	}
	return &api.Found{Tools: tools[:min(cmp.Or(limit, len(tools)), len(tools))], Matches: len(tools), Among: len(c.tools), Integrations: c.integrations}, nil
}
