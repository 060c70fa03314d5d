package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// matchingHooks are the hooks that match a tool.
type matchingHooks []store.Hook

func hooksFor(all []store.Hook, t *toolspec.Tool) matchingHooks {
	return slices.DeleteFunc(slices.Clone(all), func(h store.Hook) bool { return h.Delivery.Stopped || !h.Match.Has(t) })
}

// announce leaves an event for each hook that wants it, in the transaction that takes the step.
func (w matchingHooks) announce(
	ctx context.Context, tx *store.Store, row *store.Call, event api.Event, at time.Time,
) error {
	for i := range w {
		if w[i].On != event {
			continue
		}
		if err := tx.AddHookEvent(ctx, w[i].ID(), store.HookEvent{Call: row.ID, Event: event, At: at}); err != nil {
			return err
		}
	}
	return nil
}

// want reports whether any of the hooks is told of an event.
func (w matchingHooks) want(event api.Event) bool {
	return slices.ContainsFunc(w, func(h store.Hook) bool { return h.On == event })
}

// endLost ends a call whose sender has died, unless someone else just has.
func endLost(ctx context.Context, tx *store.Store, row *store.Call) error {
	if moved, err := tx.MoveCall(ctx, row, api.Sending); !moved {
		return err
	}
	return announceStored(ctx, tx, row, api.ToolUsed, row.EndedAt)
}

// announceStored is announce for a call that may have no tool, since that has gone or the call is a harness's request.
func announceStored(ctx context.Context, tx *store.Store, row *store.Call, event api.Event, at time.Time) error {
	all, err := tx.Hooks(ctx, row.Team)
	if !slices.ContainsFunc(all, func(h store.Hook) bool { return h.On == event }) {
		return err
	}
	_, name, _ := strings.Cut(row.Tool, ".")
	tool := &toolspec.Tool{ID: row.Tool, Name: name}
	if stored, err := tx.Tool(ctx, row.Team, row.Tool); err == nil {
		tool = stored.Tool
	} else if !errors.Is(err, store.ErrNotFound) && api.CodeOf(err) == "" {
		return err
	}
	return hooksFor(all, tool).announce(ctx, tx, row, event, at)
}

// EndLost ends the lost calls of each team that has hooks.
// Those would otherwise not hear of them until someone read the journal.
func (g *Gate) EndLost(ctx context.Context) error {
	teams, err := g.Store.HookedTeamsWithLapsed(ctx, g.now())
	for _, team := range teams {
		err = errors.Join(err, g.endLapsed(ctx, team))
	}
	return err
}

// asOf returns a call as it stood at an event.
func asOf(event api.Event, call api.Call) api.Call {
	if event == api.ToolUsed {
		return call
	}
	call.State = api.Sending
	call.Status = 0
	call.Problem = ""
	call.ProblemCode = ""
	call.EndedAt = time.Time{}
	if event == api.ToolUsing {
		return call
	}
	if call.Asked != nil {
		call.Inputs = call.Asked
		call.Asked = nil
	}
	call.State = api.Waiting
	call.Decision = ""
	call.DecidedBy = ""
	call.DecidedAt = time.Time{}
	call.ForRun = false
	call.Reason = ""
	return call
}

// Payload returns what a hook is told of an event: the call as the journal lists it, less what came after.
func (g *Gate) Payload(ctx context.Context, hook store.HookID, e store.HookEvent) (*api.Payload, error) {
	row, err := g.Store.Call(ctx, hook.Team, e.Call)
	if err != nil {
		return nil, err
	}
	row.Call = asOf(e.Event, row.Call)
	// Only one who sets secrets can set a hook.
	reader := api.Caller{Team: hook.Team, Person: row.Caller, Scopes: []api.Scope{api.ScopeSecrets}}
	shown, err := g.show(ctx, reader, []store.Call{*row})
	if err != nil {
		return nil, err
	}
	data := api.PayloadData{Team: hook.Team, Hook: hook.Key, Call: shown[0]}
	return &api.Payload{Type: e.Event, Timestamp: e.At, Data: data}, nil
}
