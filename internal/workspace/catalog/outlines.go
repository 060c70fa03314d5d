package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/shape"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Tool returns one of the caller's tools whole, without what may be a credential.
func (c *Catalog) Tool(ctx context.Context, caller api.Caller, id string) (*api.Tool, error) {
	tool, err := c.Gate.Tool(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	verdict, err := gate.Verdict(ctx, c.Store, caller.Team, tool, caller.Person)
	if err != nil {
		return nil, err
	}
	hideCredentials(tool.Tool)
	if caller.Run != "" {
		hideSettings(tool.Tool)
		tool.IDSources = callersSources(caller, tool.Tool)
	}
	learned := trim.HideInSketch(shape.Sketch(tool.Learned), tool.Hide) // It may be older than the hide.
	if tool.Head.Connection.Personal() && tool.Auth.UsesConnection() {
		learned = "" // An earlier release may have learned it from someone else's account.
	}
	return &api.Tool{
		Tool:    *tool.Tool,
		Version: tool.Version,
		Learned: learned,
		Schemes: tool.Head.Security.Schemes,
		Rule:    verdict.Rule(),
	}, nil
}

// callersSources returns the sources of a tool's ids, less the tools that the caller does not have.
func callersSources(caller api.Caller, tool *toolspec.Tool) (kept []toolspec.IDSource) {
	prefix := strings.TrimSuffix(tool.ID, tool.Name)
	isOthers := func(name string) bool { return !caller.HasTool(prefix + name) }
	for _, source := range tool.IDSources {
		source.Tools = slices.DeleteFunc(slices.Clone(source.Tools), isOthers)
		if len(source.Tools) > 0 {
			kept = append(kept, source)
		}
	}
	return kept
}

// hideCredentials takes what may be one out of a tool's pins, its URL, and those of the actions that it overlaps.
func hideCredentials(tool *toolspec.Tool) {
	if len(tool.Pinned) > 0 {
		pinned, _ := api.Marshal(tool.Pinned) // It was read from JSON, and so is the masked form.
		masked, _ := tool.MaskInputs(pinned)
		tool.Pinned = nil
		_ = api.Unmarshal(masked, &tool.Pinned)
	}
	if public := tool.PublicEndpoint(); public != tool.Endpoint() {
		tool.SetEndpoint(public)
	}
	for i := range tool.Overlaps {
		overlap := &tool.Overlaps[i]
		overlap.Pattern = urls.HideKeys(overlap.Pattern, overlap.Path)
		overlap.Path = urls.Split(overlap.Path).Public()
		for j, segment := range overlap.Below {
			overlap.Below[j] = urls.Split(segment).Public()
		}
	}
}

// hideSettings takes out what a definition wrote for the wire, where people paste keys and an agent needs nothing.
func hideSettings(tool *toolspec.Tool) {
	tool.Headers = nil
	tool.Auth = nil
	tool.SecretInputs = nil
	if tool.Action != nil {
		tool.Action = tool.Outline().Action
	}
}

// Outlines lists the caller's tools without their schemas. id narrows them to one integration, and name to
// the tools of that name. Either may be empty.
func (c *Catalog) Outlines(ctx context.Context, caller api.Caller, id, name string) ([]*toolspec.Set, error) {
	c.Refresh(ctx, caller.Team, id)
	if name == "" {
		return c.callersOutlines(ctx, caller, id)
	}
	tools, err := c.Store.ToolsNamed(ctx, caller.Team, name)
	if err != nil {
		return nil, err
	}
	tools = slices.DeleteFunc(tools, func(tool string) bool { return !caller.HasTool(tool) })
	return c.outlinesByID(ctx, caller, tools, id)
}

// callersOutlines returns the caller's tools in one integration, or in all for "".
// A run is told nothing of any others, not even whether they exist.
func (c *Catalog) callersOutlines(ctx context.Context, caller api.Caller, id string) ([]*toolspec.Set, error) {
	if caller.Run != "" {
		sets, err := c.outlinesByID(ctx, caller, caller.Tools, id)
		if err == nil && id != "" && len(sets) == 0 {
			return nil, api.Errorf(api.NotOffered, "this run has no tools of %q", id)
		}
		return sets, err
	}
	rows, err := c.oneOrAll(ctx, caller.Team, id)
	if err != nil {
		return nil, err
	}
	sets := make([]*toolspec.Set, len(rows))
	for i, row := range rows {
		set := row.Set(row.ID)
		set.Warnings = row.Warnings
		set.Tools, err = c.Store.Outlines(ctx, caller.Team, row.ID)
		if err != nil {
			return nil, err
		}
		for j := range set.Tools {
			hideCredentials(&set.Tools[j])
		}
		sets[i] = set
	}
	return sets, nil
}

// outlinesByID returns the tools with those IDs, in the integration only or, for "", in any. It reads no others.
func (c *Catalog) outlinesByID(
	ctx context.Context, caller api.Caller, tools []string, only string,
) ([]*toolspec.Set, error) {
	names := map[string][]string{}
	for _, tool := range tools {
		id, name, _ := strings.Cut(tool, ".")
		if only == "" || id == only {
			names[id] = append(names[id], name)
		}
	}
	var sets []*toolspec.Set
	for _, id := range slices.Sorted(maps.Keys(names)) {
		head, err := c.Store.Head(ctx, caller.Team, id)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		set := toolspec.NewSet(id, head.Name)
		set.Tools, err = c.Store.SomeOutlines(ctx, caller.Team, id, names[id])
		if err != nil {
			return nil, err
		}
		for i := range set.Tools {
			hideCredentials(&set.Tools[i])
			if caller.Run != "" {
				hideSettings(&set.Tools[i])
			}
		}
		if len(set.Tools) > 0 {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// Rules lists the caller's rule for each tool that acts with their own account, in one integration or in all for "".
func (c *Catalog) Rules(ctx context.Context, caller api.Caller, id string) ([]api.Rule, error) {
	rows, err := c.oneOrAll(ctx, caller.Team, id)
	if err != nil {
		return nil, err
	}
	version, err := c.Store.ToolsVersion(ctx, caller.Team)
	if err != nil {
		return nil, err
	}
	var listed []api.Rule
	for _, row := range rows {
		if !row.Connection.Personal() {
			continue
		}
		tools, err := c.connectedTools.Get(caller.Team+"/"+row.ID, version, func() ([]toolspec.Tool, int, error) {
			tools, err := c.Store.ConnectedOutlines(ctx, caller.Team, row.ID)
			return tools, len(tools), err
		})
		if err != nil {
			return nil, err
		}
		rules, err := c.Store.Rules(ctx, caller.Team, caller.Person, row.ID)
		if err != nil {
			return nil, err
		}
		for _, tool := range tools {
			listed = append(listed, api.Rule{
				Tool:      tool.ID,
				Rule:      gate.Judge(&tool, rules).Rule(),
				TeamWaits: tool.Approval != nil,
			})
		}
	}
	return listed, nil
}
