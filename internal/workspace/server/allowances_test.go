package server_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

var forRun = api.Approval{ForRun: true}

// allowPay has a person approve a payment of the world's run, and allow its tool.
func (g *guarded) allowPay(by *apiclient.Client, id string) {
	g.Helper()
	call := must(by.Approve(g.Context(), g.hold(`{"id": "`+id+`"}`).ID, forRun))(g)
	testkit.Equal(g, fmt.Sprintf("%s %s %t", call.State, call.Decision, call.ForRun), "done approved true")
}

// pays asserts that a payment of the world's run is sent under an allowance.
func (g *guarded) pays(inputs string) *api.Call {
	g.Helper()
	call := must(g.agent.Call(g.Context(), pay(inputs)))(g)
	testkit.Equal(g, fmt.Sprintf("%s %s", call.State, call.Decision), "done allowed-for-run")
	return call
}

func TestAToolIsAllowedForOneRun(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	bob := g.as(g.person("default", "bob", api.ScopeApprove))
	earlier := g.hold(`{"id": "earlier"}`)
	must(bob.Dismiss(ctx, g.hold(`{"id": "unwanted"}`).ID, api.Dismissal{}))(t)
	g.allowPay(bob, "1")

	testkit.Equal(t, must(g.agent.Preview(ctx, pay(`{"id": "2"}`)))(t).Because, "")
	second := g.pays(`{"id": "2"}`)
	listed := must(g.ann.Calls(ctx, api.Filter{Decision: api.AllowedForRun}))(t)
	testkit.Equal(t, fmt.Sprintf("%d %s", len(listed), listed[0].DecidedBy), "1 bob")
	testkit.Holds(t, g.get(second.ID).Request.URL, "/payments/2")
	allowed := must(g.ann.Run(ctx, g.run.ID))(t).Allowed
	testkit.Equal(t, allowed[0].Tool+" "+allowed[0].By, "bank.pay bob")

	// What was sent, still waits or was dismissed is put to a person again.
	testkit.Holds(t, must(g.agent.Preview(ctx, pay(`{"id": "2"}`)))(t).Because, "changes data")
	g.hold(`{"id": "1"}`)
	testkit.Equal(t, g.get(g.hold(`{"id": "2"}`).ID).Repeats.ID, second.ID)
	testkit.Equal(t, g.hold(`{"id": "earlier"}`).ID, earlier.ID)
	g.hold(`{"id": "unwanted"}`)

	another := g.as(must(g.ann.StartRun(ctx, api.NewRun{Station: "desk"}))(t).Token)
	for _, caller := range []*apiclient.Client{another, g.ann} {
		testkit.Equal(t, must(caller.Call(ctx, pay(`{"id": "3"}`)))(t).State, api.Waiting)
	}
	g.sent("POST /payments/1", "POST /payments/2")
}

func TestOfIdenticalAllowedCallsOneIsSent(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	g.allowPay(g.ann, "1")
	g.serve()
	var calls sync.WaitGroup
	for range 4 {
		for _, agent := range []*apiclient.Client{g.agent, g.as(g.run.Token)} {
			calls.Go(func() {
				if _, err := agent.Call(t.Context(), pay(`{"id": "2"}`)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	calls.Wait()
	g.sent("POST /payments/1", "POST /payments/2")
	testkit.Equal(t, inboxOf(t, g.ann), 1)
}

func TestAnAllowanceThatCannotBeGivenSendsNothing(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	held := g.hold(`{"id": "1"}`)
	own := must(g.ann.Call(ctx, pay(`{"id": "2"}`)))(t)
	refused(g.agent.Approve(ctx, held.ID, forRun))(t, api.Forbidden)
	refused(g.as(g.token(api.ScopeCall).Value).Approve(ctx, held.ID, forRun))(t, api.Forbidden)
	refused(g.ann.Approve(ctx, own.ID, forRun))(t, api.BadRequest)
	testkit.Must(t, g.ann.EndRun(ctx, g.run.ID))
	refused(g.ann.Approve(ctx, held.ID, forRun))(t, api.BadRequest)
	testkit.Equal(t, inboxOf(t, g.ann), 2)
	g.sent()

	asking := newAsking(t)
	refused(asking.ann.Approve(ctx, asking.ask("git push").Waits, forRun))(t, api.BadRequest)
}

func TestAnAllowanceEndsWithItsGiversAuthority(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	for name, end := range map[string]func(name string, them *apiclient.Client){
		"revoked": func(_ string, them *apiclient.Client) {
			testkit.Must(t, g.ann.RevokeToken(ctx, must(them.Me(ctx))(t).Token))
		},
		"demoted": func(name string, _ *apiclient.Client) {
			must(g.ann.PutPerson(ctx, api.Person{Name: name, Scopes: []api.Scope{api.ScopeCall}}, false))(t)
		},
		"removed": func(name string, _ *apiclient.Client) {
			must(g.ann.RemovePerson(ctx, name))(t)
			g.person("default", name, api.ScopeApprove)
		},
	} {
		them := g.as(g.person("default", name, api.ScopeApprove))
		g.allowPay(them, name)
		g.pays(`{"id": "before-` + name + `"}`)
		end(name, them)
		g.hold(`{"id": "after-` + name + `"}`)
		testkit.Equal(t, len(must(g.ann.Run(ctx, g.run.ID))(t).Allowed), 0)
	}
}

func TestAnAllowanceEndsWhenItsToolChanges(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	g.allowPay(g.ann, "first")
	must(g.ann.Apply(ctx, applyBank(g.bankURL, "", "Pays.", "Pays at once.")))(t)
	g.pays(`{"id": "reworded"}`)
	for name, changed := range map[string]api.Apply{
		"schema": applyBank(g.bankURL, "", `"integer"`, `"number"`),
		"rule":   applyBank(g.bankURL, `, "tools": {"approval": {"pay": {"unless": {"amount": {"maximum": 5}}}}}`),
		"routes": applyBank(g.bankURL, "", `"paths": {`, `"paths": {"/payments/all": {"post": {}},`),
		"gone":   applyBank(g.bankURL, `, "tools": {"exclude": ["pay"]}`),
	} {
		must(g.ann.Apply(ctx, changed))(t)
		must(g.ann.Apply(ctx, applyBank(g.bankURL, "")))(t)
		g.allowPay(g.ann, name) // It waited again, though the tool is as it was.
	}
}

func TestAnAllowedToolReachesNoOtherOperation(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	others := `"paths": {"/payments/all": {"post": {"operationId": "payAll"}},
		"/payments/wipe": {"post": {"operationId": "wipe"}},
		"/payments/narrowed": {"post": {"operationId": "narrowed"}},
		"/payments/{id}/refund": {"post": {"operationId": "refund"}},`
	apply := applyBank(g.bankURL, `, "tools": {"exclude": ["wipe"]}`, `"paths": {`, others)
	apply.Include = []string{"pay", "pay-all", "refund"}
	must(g.ann.Apply(ctx, apply))(t)
	g.allowPay(g.ann, "1")
	for _, id := range []string{"all", "ALL", "wipe", "narrowed", "1/refund"} {
		g.hold(`{"id": "` + id + `"}`)
	}
	g.pays(`{"id": "allan"}`)
	g.sent("POST /payments/1", "POST /payments/allan")
}

func TestWithoutItsDescriptionAToolIsAllowedOnlyAtTheSameURL(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	var saved strings.Builder
	def := must(integration.Import(applyBank(g.bankURL, "").Definition, ""))(t)
	set := must(integration.Generate(t.Context(), def, integration.Options{}))(t)
	testkit.Must(t, set.WriteJSON(&saved))
	must(g.ann.Apply(t.Context(), api.Apply{Set: []byte(saved.String()), Hosts: []string{"127.0.0.1"}}))(t)
	g.allowPay(g.ann, "1")
	g.pays(`{"id": "1", "amount": 2}`)
	g.hold(`{"id": "2"}`)
}

func TestAPersonsOwnRuleOutranksAnAllowance(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	dana, run := l.member("dana", api.ScopeCall)
	must(l.ann.Approve(ctx, must(l.post(run, "one"))(t).ID, forRun))(t)
	testkit.Equal(t, must(l.post(run, "two"))(t).Decision, api.AllowedForRun)

	must(dana.SetRule(ctx, "acme.post", approvaldefaults.AskMeFirst))(t)
	held := must(l.post(run, "three"))(t)
	testkit.Equal(t, held.PutTo, "dana")
	refused(dana.Approve(ctx, held.ID, forRun))(t, api.Forbidden)
	must(dana.SetRule(ctx, "acme.post", approvaldefaults.Block))(t)
	refused(l.post(run, "four"))(t, api.Blocked)
}
