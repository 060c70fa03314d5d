package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// putTools carries out a plan for an apply, a listing or a removal, and says what that did.
func (s *server) putTools(ctx context.Context, tx *store.Store, team, id string, plan *store.ToolPlan) (details api.ChangeDetails, err error) {
	if err := tx.PutTools(ctx, plan); err != nil {
		return details, err
	}
	ids := func(names []string) (ids []string) {
		for _, name := range names {
			ids = append(ids, id+"."+name)
		}
		return ids
	}
	details = api.ChangeDetails{Added: ids(plan.AddedNames), Changed: ids(plan.ChangedNames), Freed: ids(plan.Freed)}
	if details.Stranded, err = stranded(ctx, tx, team, ids(plan.RemovedNames())); err != nil {
		return details, err
	}
	details.Voided, err = s.gate.VoidStale(ctx, tx, team, id)
	return details, err
}

// rewrites says how the tools that are in both sets differ. A change names the others already.
func rewrites(before, after *toolspec.Set) (api.Diff, error) {
	changes, err := toolspec.Diff(before, after)
	if err != nil {
		return api.Diff{}, err
	}
	changes = slices.DeleteFunc(changes, func(c toolspec.Change) bool {
		return c.Tool == "" || c.Kind == toolspec.ToolAdded || c.Kind == toolspec.ToolRemoved
	})
	return *api.NewDiff(changes), nil
}

// stranded finds the stations that hold each tool. They go on holding it, in case it comes back.
func stranded(ctx context.Context, tx *store.Store, team string, ids []string) ([]api.Stranded, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	lines, err := tx.Lines(ctx, team)
	if err != nil {
		return nil, err
	}
	holders := map[string][]string{}
	for _, line := range lines {
		for _, station := range line.Stations {
			for _, id := range station.Tools {
				holders[id] = append(holders[id], line.Key+"/"+station.Key)
			}
		}
	}
	tools := make([]api.Stranded, len(ids))
	for i, id := range ids {
		tools[i] = api.Stranded{Tool: id, Stations: holders[id]}
	}
	return tools, nil
}

func (s *server) recordTools(ctx context.Context, tx *store.Store, by api.Caller, action api.Action, row *store.Integration, details api.ChangeDetails) error {
	if action != api.Removed {
		details.Note = fmt.Sprintf("tools: %d, waiting for approval: %d", row.Tools, row.Waiting)
	}
	return s.recordDetails(ctx, tx, by, action, "integration", row.ID, details)
}

// sameSettings reports whether two applies asked for the same, whatever each then read.
func sameSettings(a, b store.Head) bool {
	a.Described, b.Described = nil, nil
	return api.SameJSON(a, b)
}
