package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// newAsking returns a world whose agent is a run with a profile.
func newAsking(t *testing.T, changes ...func(*server.Config)) *guarded {
	g, ctx := newGuarded(t, nil, changes...), t.Context()
	must(g.ann.PutProfile(ctx, &harness.Profile{Key: "careful", Permissions: harness.Permissions{Ask: []string{"execute(git push *)"}, Deny: []string{"execute(rm *)"}}}, true))(t)
	must(g.ann.PutStation(ctx, "main", api.Station{Key: "dev", Profile: "careful"}))(t)
	g.run = must(g.ann.StartRun(ctx, api.NewRun{Station: "dev"}))(t)
	g.agent = g.as(g.run.Token)
	return g
}

func askToRun(command string) api.NewAsk {
	return api.NewAsk{Harness: harness.ClaudeCode, Dir: "/repo", Request: []byte(
		`{"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": ` + string(api.Quote(command)) + `}}`)}
}

func (g *guarded) ask(command string) *api.Judged {
	return must(g.agent.Ask(g.Context(), askToRun(command)))(g)
}

func TestARunIsJudgedByTheProfileThatItStartedWith(t *testing.T) {
	t.Parallel()
	g := newAsking(t)
	must(g.ann.PutProfile(t.Context(), &harness.Profile{Key: "careful"}, false))(t)
	for command, want := range map[string]string{
		"ls": "allow", "ls > $OUT": "allow", "ls && rm x": "deny", "git push": "waits",
		"echo > .spotlight/state/claude/settings.json": "deny", "cd .spotlight && echo > state/2/codex/config.toml": "deny", "echo > /repo/.spotlight/state/x": "deny",
	} {
		judged := g.ask(command)
		if waits := judged.Waits != ""; waits != (want == "waits") || !waits && !strings.Contains(judged.Reply, `"behavior":"`+want) {
			t.Errorf("%s: got %+v, want %s", command, judged, want)
		}
	}
	denied := must(g.ann.Calls(t.Context(), api.Filter{Decision: api.Refused}))(t)
	testkit.Equal(t, len(denied), 4)
	testkit.Holds(t, string(must(api.Marshal(denied))(t)), `"profile.execute"`, "ls && rm x", "The profile denies execute(rm *).")
	bare := must(g.ann.StartRun(t.Context(), api.NewRun{Station: "desk"}))(t)
	refused(g.as(bare.Token).Ask(t.Context(), askToRun("ls")))(t, api.Unusable)
}

func TestAnApprovalIsOfOneRequestAsItStands(t *testing.T) {
	t.Parallel()
	g, ctx := newAsking(t, func(c *server.Config) { c.MaxWaitingInRun = 2 }), t.Context()
	g.setSecret("", "KEY")
	first, second := g.ask("git push s3cr3t-value").Waits, g.ask("git push s3cr3t-value").Waits
	refused(g.agent.Ask(ctx, askToRun("git push")))(t, api.TooMany)
	testkit.Holds(t, g.get(first).AskText(), "command:\n  git push [secret]")

	refused(g.agent.Approve(ctx, first, api.Approval{}))(t, api.Forbidden)
	refused(g.ann.Approve(ctx, first, api.Approval{Changes: []byte(`{"input": {"command": "ls"}}`)}))(t, api.InvalidInput)
	neighbour := g.as(must(g.ann.StartRun(ctx, api.NewRun{Station: "dev"}))(t).Token)
	refused(0, neighbour.WithdrawAsk(ctx, first))(t, api.NotFound)

	must(g.ann.Approve(ctx, first, api.Approval{}))(t)
	refused(g.ann.Approve(ctx, first, api.Approval{}))(t, api.Conflict)
	testkit.Must(t, g.agent.WithdrawAsk(ctx, first))
	testkit.Equal(t, must(g.agent.AwaitAsk(ctx, first))(t).State, api.Done)
	testkit.Equal(t, g.get(second).State, api.Waiting)
	g.sent()
}

func TestARequestWaitsOnlyWhileItsHookDoes(t *testing.T) {
	t.Parallel()
	stopping := make(chan struct{})
	close(stopping) // so that no wait takes time
	g, ctx := newAsking(t, func(c *server.Config) { c.Stopping = stopping }), t.Context()
	kept, dropped, withdrawn := g.ask("git push a").Waits, g.ask("git push b").Waits, g.ask("git push c").Waits
	testkit.Must(t, g.agent.WithdrawAsk(ctx, withdrawn))
	testkit.Equal(t, g.get(withdrawn).State, api.Void)
	for range 2 {
		g.ahead.Add(int64(api.AskLease - 5*time.Second))
		testkit.Equal(t, must(g.agent.AwaitAsk(ctx, kept))(t).State, api.Waiting)
	}
	refused(g.ann.Approve(ctx, dropped, api.Approval{}))(t, api.Conflict)

	testkit.Must(t, g.ann.EndRun(ctx, g.run.ID))
	testkit.Equal(t, len(must(g.ann.Calls(ctx, api.Filter{State: api.Waiting}))(t)), 0)
}

func TestARunCannotWithdrawAToolsCall(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	held := g.hold(`{"id": "1"}`)
	refused(0, g.agent.WithdrawAsk(t.Context(), held.ID))(t, api.NotFound)
	refused(g.agent.AwaitAsk(t.Context(), held.ID))(t, api.NotFound)
}
