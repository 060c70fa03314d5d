package server_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestAPersonsRuleHoldsACallThatMeetsItsCondition(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	asked := l.acme.Apply(requesterHeld)
	const block = `"mcp": {"tools": {"approval": {"post": {"unless": {"text": {"maxLength": 2}}}}}, `
	asked.Definition = bytes.Replace(asked.Definition, []byte(`"mcp": {`), []byte(block), 1)
	must(l.ann.Apply(ctx, asked))(t)
	bob, run := l.member("bob", api.ScopeCall)
	standing := func(call *api.Call) string { return fmt.Sprint(call.State, "|", call.PutTo, "|", call.Because) }

	testkit.Equal(t, standing(must(l.post(run, "hi"))(t)), "done||")
	testkit.Equal(t, standing(must(l.post(run, "hello"))(t)), "waiting||It changes data in acme.")

	must(bob.SetRule(ctx, "acme.post", approvaldefaults.AskMeFirst))(t)
	short := must(l.post(run, "hi"))(t)
	testkit.Equal(t, standing(short), "waiting|bob|"+approvaldefaults.AskedReason)
	// Bob does not approve for the team, so he cannot edit the call into one that needs it.
	refused(bob.Approve(ctx, short.ID, api.Approval{Changes: []byte(`{"text": "hello"}`)}))(t, api.Forbidden)
	testkit.Equal(t, len(l.acme.Requests("tools/call")), 1)
	testkit.Equal(t, must(bob.Approve(ctx, short.ID, api.Approval{}))(t).State, api.Done)

	must(bob.SetRule(ctx, "acme.post", approvaldefaults.Block))(t)
	refused(l.post(run, "hi"))(t, api.Blocked)
	testkit.Equal(t, len(l.acme.Requests("tools/call")), 2)
}
