package server_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestDismissingMany(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	old := g.hold(`{"id": "old"}`)
	own := must(g.ann.Call(ctx, pay(`{"id": "own"}`)))(t)
	cutoff := time.Now()
	first, second, sent := g.hold(`{"id": "1"}`), g.hold(`{"id": "2"}`), g.hold(`{"id": "3"}`)
	must(g.ann.Approve(ctx, sent.ID, api.Approval{}))(t)
	dismisses := func(asked api.Dismissals, want ...string) *api.DismissedCalls {
		t.Helper()
		result := must(g.ann.DismissMany(ctx, asked))(t)
		testkit.Equal(t, fmt.Sprint(slices.Sorted(slices.Values(result.Dismissed))), fmt.Sprint(slices.Sorted(slices.Values(want))))
		return result
	}

	refused(g.ann.DismissMany(ctx, api.Dismissals{}))(t, api.BadRequest)
	refused(g.ann.DismissMany(ctx, api.Dismissals{IDs: []string{old.ID}, Tool: "bank"}))(t, api.BadRequest)
	refused(g.ann.DismissMany(ctx, api.Dismissals{Run: "mistyped"}))(t, api.NotFound)
	byScript := must(g.as(g.token(api.ScopeCall).Value).DismissMany(ctx, api.Dismissals{Tool: "*"}))(t)
	testkit.Equal(t, fmt.Sprint(len(byScript.Dismissed), len(byScript.Left)), "0 4")
	dismisses(api.Dismissals{Tool: "bank.get-*"})

	dismisses(api.Dismissals{Run: g.run.ID, OlderThan: cutoff, Reason: "Stale."}, old.ID)
	testkit.Equal(t, g.get(old.ID).DecidedBy+" "+g.get(old.ID).Reason, "owner Stale.")
	result := dismisses(api.Dismissals{IDs: []string{first.ID, sent.ID, first.ID, "nosuchcall"}}, first.ID)
	testkit.Equal(t, len(result.Left), 2)
	testkit.Holds(t, fmt.Sprint(result.Left), "owner approved it", "no call has the id")
	dismisses(api.Dismissals{Tool: "pay"}, own.ID, second.ID)
	g.sent("POST /payments/3")
}
