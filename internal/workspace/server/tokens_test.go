package server_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

func scopesOf(t *testing.T, c *apiclient.Client) string {
	return fmt.Sprint(must(c.Me(t.Context()))(t).Scopes)
}

// atOnce returns how many of n tries, made together, succeed.
func atOnce(n int, try func(i int) error) int {
	var all sync.WaitGroup
	var succeeded atomic.Int64
	for i := range n {
		all.Go(func() {
			if try(i) == nil {
				succeeded.Add(1)
			}
		})
	}
	all.Wait()
	return int(succeeded.Load())
}

func TestNoTokenGivesMoreThanItHas(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	strong, approve := g.token(api.ScopeApprove), []api.Scope{api.ScopeApprove}
	g.person("default", "cat", api.ScopeApprove)
	for _, scopes := range [][]api.Scope{nil, {api.ScopeConfigure, api.ScopeAdmin}} {
		weak := g.as(g.token(scopes...).Value)
		refused(weak.CreateToken(ctx, api.NewToken{Scopes: approve}))(t, api.Forbidden)
		refused(weak.PutPerson(ctx, api.Person{Name: "dan", Scopes: approve}, true))(t, api.Forbidden)
		refused(0, weak.RevokeToken(ctx, strong.ID))(t, api.Forbidden)
		refused(weak.RemovePerson(ctx, "cat"))(t, api.Forbidden)
		session := must(weak.SignIn(ctx, must(weak.Link(ctx, api.Owner))(t).Value))(t)
		testkit.Equal(t, scopesOf(t, g.as(session)), scopesOf(t, weak))
	}
	refused(g.as(strong.Value).Link(ctx, "cat"))(t, api.Forbidden)
	refused(g.ann.RemovePerson(ctx, api.Owner))(t, api.Conflict)

	brief := g.as(must(g.ann.CreateToken(ctx, api.NewToken{Scopes: api.Scopes(), ExpiresAt: time.Now().Add(time.Hour)}))(t).Value)
	refused(brief.Link(ctx, api.Owner))(t, api.Forbidden)
	child, run := must(brief.CreateToken(ctx, api.NewToken{}))(t), must(brief.StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	g.ahead.Store(int64(time.Hour))
	for _, ended := range []*apiclient.Client{brief, g.as(child.Value), g.as(run.Token)} {
		refused(ended.Me(ctx))(t, api.Unauthorized)
	}
}

func TestALinkWorksOnce(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	code, late := must(g.ann.Link(ctx, api.Owner))(t).Value, must(g.ann.Link(ctx, api.Owner))(t).Value
	testkit.Equal(t, atOnce(8, func(int) error { _, err := g.ann.SignIn(ctx, code); return err }), 1)
	refused(g.ann.Redeem(ctx, g.run.Token))(t, api.Unauthorized)
	g.ahead.Store(int64(25 * time.Hour))
	refused(g.ann.SignIn(ctx, late))(t, api.Unauthorized)
}

func TestTokensFollowTheirPerson(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	cat := g.as(g.person("other", "cat", api.ScopeCall, api.ScopeApprove, api.ScopeAdmin))
	abroad := g.as(must(cat.InTeam("default").CreateToken(ctx, api.NewToken{}))(t).Value)
	testkit.Equal(t, must(abroad.Me(ctx))(t).Team, "default")
	must(g.ann.InTeam("other").PutPerson(ctx, api.Person{Name: "cat", Scopes: []api.Scope{api.ScopeCall}}, false))(t)
	testkit.Equal(t, scopesOf(t, cat), "[read call]")
	refused(abroad.Me(ctx))(t, api.Unauthorized)
	must(g.ann.InTeam("other").RemovePerson(ctx, "cat"))(t)
	refused(cat.Me(ctx))(t, api.Unauthorized)
}

func TestOnlyItsCallerAndApproversReadACall(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	cat, dan := g.as(g.person("default", "cat", api.ScopeCall)), g.as(g.person("default", "dan", api.ScopeCall))
	hers, his := must(cat.Call(ctx, pay(`{"id": "1"}`)))(t), must(dan.Call(ctx, pay(`{"id": "1"}`)))(t)
	refused(dan.Await(ctx, hers.ID, 0))(t, api.NotFound)
	refused(0, dan.EndRun(ctx, g.run.ID))(t, api.NotFound)
	if listed := must(dan.Calls(ctx, api.Filter{Caller: "cat"}))(t); len(listed) > 1 || len(listed) == 1 && listed[0].ID != his.ID {
		t.Errorf("dan lists %v", listed)
	}
	testkit.Equal(t, len(must(dan.Runs(ctx, api.RunFilter{}))(t)), 0)
	testkit.Equal(t, len(must(g.ann.Calls(ctx, api.Filter{}))(t)), 2)
}

func TestARunHasItsStationsToolsUntilItEnds(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	for _, id := range []string{"bank.get-payment", "bank.absent", "BANK.pay", ""} {
		refused(g.agent.Call(ctx, api.NewCall{Tool: id, Inputs: []byte(`{"id": "1"}`)}))(t, api.NotOffered)
		refused(g.agent.Preview(ctx, api.NewCall{Tool: id}))(t, api.NotOffered)
	}
	refused(g.agent.Tool(ctx, "bank.get-payment"))(t, api.NotOffered)
	refused(g.agent.Outlines(ctx, "absent"))(t, api.NotOffered)
	testkit.Equal(t, testkit.Names(must(g.agent.Outlines(ctx, ""))(t)[0]), "pay!")
	for _, pattern := range []string{"bank.get-*", "getPayment", "method:GET", "bank.method:GET", "*.get-payment"} {
		run := must(g.ann.StartRun(ctx, api.NewRun{Tools: []string{pattern}}))(t)
		testkit.Equal(t, testkit.Names(must(g.as(run.Token).Outlines(ctx, ""))(t)[0]), "get-payment")
	}
	refused(g.ann.StartRun(ctx, api.NewRun{Tools: []string{"bank.pay", "bank."}}))(t, api.NoTool)
	testkit.Must(t, g.ann.RemoveStation(ctx, "main", "desk"))
	refused(g.agent.Call(ctx, pay(`{"id": "1"}`)))(t, api.NotOffered)
	g.sent()

	starter := g.token(api.ScopeCall)
	leased := must(g.ann.StartRun(ctx, api.NewRun{Tools: []string{"bank"}, Leased: true}))(t)
	orphan := must(g.as(starter.Value).StartRun(ctx, api.NewRun{Tools: []string{"bank"}}))(t)
	testkit.Must(t, g.ann.RevokeToken(ctx, starter.ID))
	testkit.Must(t, g.ann.EndRun(ctx, g.run.ID))
	g.ahead.Store(int64(api.RunLease))
	for run, renewal := range map[*api.Run]int{g.run: http.StatusConflict, orphan: http.StatusConflict, leased: http.StatusOK} {
		refused(g.as(run.Token).Me(ctx))(t, api.Unauthorized)
		status, _ := g.raw(g.token(api.ScopeCall).Value, "", "POST /v1/runs/"+run.ID+"/lease", "")
		testkit.Equal(t, status, renewal)
	}
	must(g.as(leased.Token).Me(ctx))(t)
}

func TestATokenThatReadsUsesSecretsOnlyOnAnAppliedSource(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, bank)
	}), t.Context()
	must(g.ann.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}))(t)
	proposal := func(path, more string) api.Proposal {
		return api.Proposal{Apply: api.Apply{Hosts: []string{"127.0.0.1"}, Definition: []byte(
			`{"integration": "private", "openapi": {"url": "` + g.bankURL + path + `", "auth": {"secrets": ["secret.KEY"]}` + more + `}}`)}}
	}
	must(g.ann.ApplyPlan(ctx, proposal("/openapi.json", "")))(t)
	reader := g.as(g.token().Value)
	testkit.Equal(t, len(must(reader.Plan(ctx, proposal("/openapi.json", `, "tools": {"include": ["pay"]}`)))(t).Summary.Tools), 1)
	if plan := must(reader.Plan(ctx, proposal("/payments/1", "")))(t); !plan.Withheld || plan.Summary != nil || !strings.Contains(plan.Problem, "401") {
		t.Errorf("a plan for another source gave %+v", plan)
	}
}

func TestConfiguringDoesNotSendAWaitingCall(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	held, configurer := g.hold(`{"id": "1"}`), g.as(g.token(api.ScopeConfigure).Value)
	testkit.Equal(t, fmt.Sprint(must(configurer.Apply(ctx, applyBank(g.bankURL, `, "tools": {"approval": {"pay": false}}`)))(t).Changes.Freed), "[pay]")
	refused(configurer.Call(ctx, pay(`{"id": "1"}`)))(t, api.Forbidden)
	if g.sent(); g.get(held.ID).Decision != "" {
		t.Errorf("the call is %s", g.get(held.ID).Decision)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil, func(c *server.Config) { c.MaxWaiting, c.MaxWaitingInRun, c.MaxBody = 5, 2, 1000 }), t.Context()
	first := g.hold(`{"id": "a"}`)
	g.hold(`{"id": "b"}`)
	refused(g.agent.Call(ctx, pay(`{"id": "c"}`)))(t, api.TooMany)
	testkit.Equal(t, g.hold(`{"id": "a"}`).ID, first.ID)
	testkit.Equal(t, atOnce(10, func(i int) error { _, err := g.ann.Call(ctx, pay(fmt.Sprintf(`{"id": "%d"}`, i))); return err }), 3)
	refused(g.agent.Call(ctx, pay(`{"id": "`+strings.Repeat("x", 1000)+`"}`)))(t, api.TooLarge)
}

func TestTwoServersSendAnApprovedCallOnce(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	g.serve()
	servers := []*apiclient.Client{g.ann, g.as(g.token(api.Scopes()...).Value)}
	var want []string
	for n := range 10 {
		id := g.hold(fmt.Sprintf(`{"id": "%d"}`, n)).ID
		testkit.Equal(t, atOnce(6, func(i int) error { _, err := servers[i%2].Approve(ctx, id, api.Approval{}); return err }), 1)
		want = append(want, fmt.Sprintf("POST /payments/%d", n))
	}
	g.sent(want...)
	// Reads that share a commit are each journalled.
	atOnce(40, func(i int) error {
		_, err := servers[i%2].Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)})
		return err
	})
	testkit.Equal(t, len(must(g.ann.Calls(ctx, api.Filter{State: api.Done, Decision: api.Allowed}))(t)), 40)
}
