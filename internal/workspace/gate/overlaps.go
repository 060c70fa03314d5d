package gate

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// checkOverlaps refuses a call that needs no approval if its request matches a tool that the caller may not run freely.
// The library has checked the integration's rules. This checks the station's tools and the person's own rules.
func (g *Gate) checkOverlaps(
	ctx context.Context, j *job, call *integration.Call, verdict approvaldefaults.Verdict,
) error {
	if verdict.Because != "" {
		return nil
	}
	const lead = "these inputs spell the request of %s, "
	for _, id := range call.Overlaps {
		if !j.caller.HasTool(id) {
			return api.Errorf(api.InvalidInput, lead+"which is not one of this run's tools", id)
		}
		if j.connection == "" {
			continue
		}
		other, err := g.Store.Tool(ctx, j.caller.Team, id)
		if errors.Is(err, store.ErrNotFound) {
			return api.Errorf(api.InvalidInput, lead+"which is not offered", id)
		} else if err != nil {
			return err
		}
		ruled, err := Verdict(ctx, g.Store, j.caller.Team, other, j.connection)
		if err != nil {
			return err
		}
		if ruled.Blocked || ruled.NeedsPerson {
			return api.Errorf(api.InvalidInput, lead+"for which %s has a rule; call that tool", id, j.connection)
		}
	}
	return nil
}

// spelledWithSlash finds the other tools that an encoded slash leads a call to. The library
// finds them in a whole set, but a job's set holds its own tool alone.
func (g *Gate) spelledWithSlash(
	ctx context.Context, j *job, call *integration.Call,
) (spelled []toolspec.Overlap, err error) {
	shown := urls.Split(call.Request.URL) // A part of its host may be masked, so only the rest is parsed.
	if !strings.Contains(shown.Path, "%") {
		return nil, nil
	}
	u, err := url.ParseRequestURI(shown.Path + "?" + shown.Query)
	if err != nil {
		return nil, api.Errorf(api.InvalidInput, "the request's path cannot be read")
	}
	spelled = j.tool.SpelledWithSlash(u, func() (others []toolspec.Tool) {
		others, err = g.outlinesOf(ctx, j.caller.Team, j.tool.Set.Integration)
		return others
	})
	return spelled, err
}

func (g *Gate) outlinesOf(ctx context.Context, team, id string) ([]toolspec.Tool, error) {
	version, err := g.Store.ToolsVersion(ctx, team)
	if err != nil {
		return nil, err
	}
	return g.outlines.Get(team+" "+id, version, func() ([]toolspec.Tool, int, error) {
		outlines, err := g.Store.Outlines(ctx, team, id)
		return outlines, len(outlines), err
	})
}

// withOverlaps returns a copy of a tool that has these overlaps too. Its digest is the same.
func withOverlaps(tool *store.Tool, more []toolspec.Overlap) *store.Tool {
	set := *tool.Set
	set.Tools = []toolspec.Tool{*tool.Tool}
	set.Tools[0].Overlaps = slices.Concat(tool.Overlaps, more)
	copied := *tool
	copied.Set = &set
	copied.Tool = &set.Tools[0]
	return &copied
}
