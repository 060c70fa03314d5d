package gate

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/spotlight-tools/spotlight/internal/generate/shape"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Tool returns the caller's own copy of their tool with that ID.
func (g *Gate) Tool(ctx context.Context, caller api.Caller, id string) (*store.Tool, error) {
	state, err := g.toolState(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return g.readTool(ctx, caller, id, state)
}

// readTool returns a tool as it is in that state, or later.
func (g *Gate) readTool(
	ctx context.Context, caller api.Caller, id string, state *store.ToolState,
) (*store.Tool, error) {
	tool, err := g.Store.Tool(ctx, caller.Team, id)
	if err != nil {
		return nil, explainMissing(err, caller, id)
	}
	tool.Version = state.Version
	return tool, nil
}

// toolState finds one of the caller's tools. Whatever describes or calls a tool begins here.
func (g *Gate) toolState(ctx context.Context, caller api.Caller, id string) (*store.ToolState, error) {
	if !caller.HasTool(id) {
		return nil, api.Errorf(api.NotOffered, "%q is not one of this run's tools", id)
	}
	state, err := g.stateOnArrival(ctx, caller, id)
	integration, _, _ := strings.Cut(id, ".")
	mayBeStale := errors.Is(err, store.ErrNotFound) || err == nil && state.Relisted
	if mayBeStale && g.Using != nil && integration != "" {
		g.Using(ctx, caller.Team, integration)
		state, err = g.Store.ToolState(ctx, caller.Team, id)
	}
	return state, explainMissing(err, caller, id)
}

// versionLife is how long the version that came with a token is trusted. A request may be slow to send its body.
const versionLife = 100 * time.Millisecond

// stateOnArrival returns a tool's state as it was when the caller's request arrived, or later.
func (g *Gate) stateOnArrival(ctx context.Context, caller api.Caller, id string) (*store.ToolState, error) {
	if seen := caller.Seen; seen.Team == caller.Team && time.Since(seen.At) < versionLife {
		return g.Store.ToolStateAt(ctx, caller.Team, id, seen.Version)
	}
	return g.Store.ToolState(ctx, caller.Team, id)
}

func explainMissing(err error, caller api.Caller, id string) error {
	switch {
	case !errors.Is(err, store.ErrNotFound):
		return err
	case caller.Run != "":
		return api.Errorf(api.NotOffered, "%q is no longer offered", id)
	}
	return api.Errorf(api.NoTool, "no tool is named %q", id)
}

// A readyTool is a tool that calls share, so none may change it. Its set keeps its schema compiled.
type readyTool struct {
	*store.Tool
	// digest is what a call's approval is tied to.
	digest string
	// learning picks the answers to learn from. One that teaches something makes a new readyTool.
	learning rate.Sometimes
}

// Of the answers that teach nothing in a row, so many are all looked at, and then one in each interval.
const (
	answersLearnedFrom = 32
	learningInterval   = 100 * time.Millisecond
)

// readyTool is [Gate.readTool] for a call. It reads the tool only when its version is new.
func (g *Gate) readyTool(
	ctx context.Context, caller api.Caller, id string, state *store.ToolState,
) (*readyTool, error) {
	return g.tools.Get(caller.Team+" "+id, state.Version, func() (*readyTool, int, error) {
		tool, err := g.readTool(ctx, caller, id, state)
		if err != nil {
			return nil, 0, err
		}
		ready := &readyTool{
			Tool:     tool,
			digest:   tool.Set.Digest(tool.Untitled()),
			learning: rate.Sometimes{First: answersLearnedFrom, Interval: learningInterval},
		}
		// A compiled schema takes some twenty times its text.
		size := 20*len(tool.InputSchema) + len(tool.Set.Types) + len(tool.Learned)
		return ready, size / memo.BytesPerWeight, nil
	})
}

// learn returns the shape of the tool's answers, with what this one adds if it is looked at.
func (t *readyTool) learn(answer []byte) string {
	picked := false
	t.learning.Do(func() { picked = true }) // Learning here would hold its lock.
	if !picked {
		return t.Learned
	}
	return shape.Learn(t.Learned, answer)
}
