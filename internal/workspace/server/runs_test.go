package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestRunsArePagedAndTheLiveOnesFound(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	g.hold(`{"id": "1"}`)
	refused(g.agent.Call(ctx, pay(`{}`)))(t, api.InvalidInput)
	var ended []string
	for range 3 {
		ended = append(ended, must(g.ann.StartRun(ctx, api.NewRun{Station: "desk"}))(t).ID)
		testkit.Must(t, g.ann.EndRun(ctx, ended[len(ended)-1]))
	}
	page, next, err := g.ann.PageOfRuns(ctx, api.RunFilter{State: api.EndedRun, Limit: 2})
	testkit.Must(t, err)
	testkit.Equal(t, page[0].ID+next+page[0].EndedBy, ended[2]+ended[1]+"owner")
	page, next, err = g.ann.PageOfRuns(ctx, api.RunFilter{State: api.EndedRun, Before: next, Limit: 2})
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprintf("%d %s %q", len(page), page[0].ID, next), `1 `+ended[0]+` ""`)
	live := must(g.ann.Runs(ctx, api.RunFilter{State: api.LiveRun}))(t)
	testkit.Equal(t, fmt.Sprintf("%d %s %d %d", len(live), live[0].ID, live[0].Calls, live[0].Waiting), "1 "+g.run.ID+" 2 1")

	refused(g.ann.Runs(ctx, api.RunFilter{Before: "mistyped"}))(t, api.NotFound)
	refused(g.ann.Runs(ctx, api.RunFilter{State: "open"}))(t, api.BadRequest)
	refused(g.as(g.person("default", "dan", api.ScopeCall)).Run(ctx, g.run.ID))(t, api.NotFound)
}

func TestARevokedRunKeepsItsEndTime(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	token := g.token(api.ScopeCall)
	byToken := must(g.as(token.Value).StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	byDan := must(g.as(g.person("default", "dan", api.ScopeCall)).StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	testkit.Must(t, g.ann.RevokeToken(ctx, token.ID))
	must(g.ann.RemovePerson(ctx, "dan"))(t)
	for _, id := range []string{byToken.ID, byDan.ID} {
		before := must(g.ann.Run(ctx, id))(t)
		g.ahead.Add(int64(time.Minute))
		testkit.Must(t, g.ann.EndRun(ctx, id))
		after := must(g.ann.Run(ctx, id))(t)
		testkit.Equal(t, fmt.Sprint(before.Live(), after.EndedAt.Equal(before.EndedAt), after.EndedBy == ""), "false true true")
	}
}

func TestWhoeverHoldsARunIsToldThatItWasEnded(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	bob := g.as(g.person("default", "bob", api.ScopeApprove))
	for want, meanwhile := range map[string]func(run, token string) error{
		"":                                     func(string, string) error { return nil },
		"ended by bob":                         func(run, _ string) error { return bob.EndRun(ctx, run) },
		"ended with the token that started it": func(_, token string) error { return g.ann.RevokeToken(ctx, token) },
	} {
		token := g.token(api.ScopeCall)
		var told string
		run, end, err := g.as(token.Value).HoldRun(ctx, api.NewRun{Station: "desk"}, func(why string) { told += why })
		testkit.Must(t, err)
		testkit.Must(t, meanwhile(run.ID, token.ID))
		testkit.Must(t, end())
		testkit.Equal(t, strings.TrimPrefix(told, "the run "+run.ID+" was "), want)
	}
}

func TestATryOutsideTheStationIsJournalled(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	for tool, want := range map[string]string{
		"bank.get-payment":        "bank.get-payment",
		"nowhere.nothing":         "nowhere.nothing",
		"profile.execute":         api.RequestTool,
		"<b>\x1b":                 api.RequestTool,
		g.run.Token:               api.RequestTool,
		strings.Repeat("a", 9999): api.RequestTool,
	} {
		try := api.NewCall{Tool: tool, Intent: "Look around.", Inputs: []byte(`{"pin": "4711"}`)}
		refused(g.agent.Call(ctx, try))(t, api.NotOffered)
		entry := must(g.ann.Calls(ctx, api.Filter{Run: g.run.ID, Limit: 1}))(t)[0]
		testkit.Equal(t, fmt.Sprintf("%s %s %s %s", entry.Tool, entry.Decision, entry.ProblemCode, entry.Intent),
			want+" refused not-offered Look around.")
		text := string(must(api.Marshal(entry))(t))
		testkit.Equal(t, strings.Contains(text, `"pin"`) || strings.Contains(text, g.run.Token) || len(text) > 5000, false)
	}
	g.sent()
}

func TestAReadsRequestIsShownOnlyWhileItIsCertain(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	read, long := g.look("1"), g.look(strings.Repeat("9", 2000))
	testkit.Equal(t, g.get(read).Request.URL, g.bankURL+"/payments/1")
	testkit.Equal(t, g.get(read).AnswerNotKept(), true)
	testkit.Equal(t, g.get(long).Request == nil, true)
	must(g.ann.Apply(t.Context(), applyBank(g.bankURL+"/v2", "")))(t)
	testkit.Equal(t, g.get(read).Request == nil, true)
}

func TestChangesNameWhatWasTakenAndDisconnected(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	latest := func() api.ChangeDetails { return must(l.ann.Changes(ctx, 0, 1))(t)[0].Details }
	must(l.ann.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"bank.get-payment"}}))(t)
	testkit.Equal(t, fmt.Sprint(latest().Added, latest().Taken), "[bank.get-payment] [bank.pay]")

	l.member("bob", api.ScopeCall)
	must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t)
	testkit.Equal(t, fmt.Sprint(latest().Accounts()), "[bob's account]")
	l.connect(l.ann, "robot")
	must(l.ann.RemoveIntegration(ctx, "acme"))(t)
	testkit.Equal(t, fmt.Sprint(latest().Accounts()), "[the team's account]")
}
