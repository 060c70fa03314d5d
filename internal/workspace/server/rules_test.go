package server_test

import (
	"fmt"
	"strings"
	"testing"

	ad "github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// member adds a person who has connected their own account, and returns them with a run of theirs.
func (l *linked) member(name string, scopes ...api.Scope) (person, run *apiclient.Client) {
	person = l.as(l.person("default", name, scopes...))
	l.connect(person, name)
	return person, l.as(must(person.StartRun(l.Context(), api.NewRun{Tools: []string{"acme"}}))(l).Token)
}

func inboxOf(t *testing.T, person *apiclient.Client) int {
	return len(must(person.Calls(t.Context(), api.Filter{State: api.Waiting, For: api.Me}))(t))
}

func TestEveryPairingOfRulesThroughTheGate(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	bob, run := l.member("bob", api.ScopeCall, api.ScopeApprove)
	carol, carolsRun := l.member("carol", api.ScopeCall, api.ScopeApprove)
	for _, c := range []struct {
		tool string
		rule ad.Rule
		want string
	}{
		{"acme.whoami", ad.Allow, "runs"}, {"acme.whoami", ad.AskMeFirst, "waits for bob"}, {"acme.whoami", ad.Block, "is blocked"},
		{"acme.post", ad.Allow, "waits for anyone"}, {"acme.post", ad.AskMeFirst, "waits for bob"}, {"acme.post", ad.Block, "is blocked"},
	} {
		t.Run(fmt.Sprint(c.tool, " ", c.rule), func(t *testing.T) {
			must(bob.SetRule(ctx, c.tool, c.rule))(t)
			sent := len(l.acme.Requests("tools/call"))
			call, err := run.Call(ctx, api.NewCall{Tool: c.tool})
			switch c.want {
			case "is blocked":
				refused(call, err)(t, api.Blocked)
				testkit.Holds(t, must(run.Preview(ctx, api.NewCall{Tool: c.tool}))(t).Problem, "bob has blocked")
				testkit.Equal(t, len(l.acme.Requests("tools/call")), sent)
				return
			case "waits for anyone":
				call, err = carol.Approve(ctx, call.ID, api.Approval{})
			case "waits for bob":
				testkit.Equal(t, fmt.Sprint(call.PutTo, inboxOf(t, bob), inboxOf(t, carol), inboxOf(t, l.ann)), "bob1 0 0")
				for _, other := range []*apiclient.Client{carol, l.ann, run, l.as(must(bob.CreateToken(ctx, api.NewToken{Scopes: []api.Scope{api.ScopeCall}}))(t).Value)} {
					refused(other.Approve(ctx, call.ID, api.Approval{}))(t, api.Forbidden)
				}
				testkit.Equal(t, len(l.acme.Requests("tools/call")), sent)
				call, err = bob.Approve(ctx, call.ID, api.Approval{})
			}
			testkit.Equal(t, outcome(call, err), "bob with Bearer [secret]")
		})
	}
	testkit.Equal(t, l.whoami(carolsRun), "carol with Bearer [secret]")
	testkit.Equal(t, fmt.Sprint(must(bob.Rules(ctx, ""))(t), must(carol.Rules(ctx, "acme"))(t)),
		"[{acme.post block true} {acme.whoami block false}] [{acme.post allow true} {acme.whoami allow false}]")
}

func TestWhoSetsARuleAndForWhat(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	bob, run := l.member("bob", api.ScopeCall, api.ScopeApprove)
	must(bob.SetRule(ctx, "acme.whoami", ad.Block))(t)
	refused(run.SetRule(ctx, "acme.whoami", ad.Allow))(t, api.Forbidden)
	refused(l.as(must(bob.CreateToken(ctx, api.NewToken{Scopes: []api.Scope{api.ScopeCall}}))(t).Value).SetRule(ctx, "acme.whoami", ad.Allow))(t, api.Forbidden)
	refused(bob.SetRule(ctx, "acme.whoami", "never"))(t, api.BadRequest)
	refused(bob.SetRule(ctx, "bank.pay", ad.Block))(t, api.Unusable)

	// The rule does not touch the team's connection, and holds again when the calls are his.
	must(l.ann.RemoveIntegration(ctx, "acme"))(t)
	must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t)
	l.connect(l.ann, "robot")
	testkit.Equal(t, l.whoami(run), "robot with Bearer [secret]")
	must(l.ann.Apply(ctx, l.acme.Apply(requesterHeld)))(t)
	l.connect(bob, "bob")
	testkit.Holds(t, l.whoami(run), "bob has blocked acme.whoami")
}

func TestARuleReachesCallsThatAlreadyWait(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	bob, run := l.member("bob", api.ScopeCall, api.ScopeApprove)
	held := must(l.post(run, "one"))(t)
	must(bob.SetRule(ctx, "acme.post", ad.AskMeFirst))(t)
	refused(l.ann.Approve(ctx, held.ID, api.Approval{}))(t, api.Forbidden)
	must(bob.SetRule(ctx, "acme.post", ad.Allow))(t)
	testkit.Equal(t, inboxOf(t, l.ann), 1)
	must(bob.SetRule(ctx, "acme.post", ad.Block))(t)
	testkit.Equal(t, outcome(run.Await(ctx, held.ID, 0)), "void bob blocked its tool while it waited")

	must(bob.SetRule(ctx, "acme.whoami", ad.AskMeFirst))(t)
	held = must(run.Call(ctx, api.NewCall{Tool: "acme.whoami", Intent: "Check the account."}))(t)
	testkit.Equal(t, held.Because+" "+held.Intent, ad.AskedReason+" Check the account.")
	must(bob.SetRule(ctx, "acme.whoami", ad.Allow))(t)
	refused(l.ann.Approve(ctx, held.ID, api.Approval{}))(t, api.Forbidden)
	testkit.Equal(t, len(l.acme.Requests("tools/call")), 0)
}

func TestAskingToBeAskedDoesNotGiveTheTeamsWord(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	dana, run := l.member("dana", api.ScopeCall)
	held := must(l.post(run, "one"))(t)
	refused(dana.Approve(ctx, held.ID, api.Approval{}))(t, api.Forbidden)

	must(dana.SetRule(ctx, "acme.post", ad.AskMeFirst))(t)
	changed := api.Approval{Changes: []byte(`{"text": "two"}`)}
	refused(l.ann.Approve(ctx, held.ID, api.Approval{}))(t, api.Forbidden)
	refused(dana.Approve(ctx, held.ID, changed))(t, api.Forbidden)
	for range 2 {
		testkit.Equal(t, outcome(dana.Approve(ctx, held.ID, api.Approval{})), "waiting ")
	}
	testkit.Equal(t, fmt.Sprint(inboxOf(t, l.ann), len(l.acme.Requests("tools/call"))), "1 0")
	refused(l.ann.Approve(ctx, held.ID, changed))(t, api.Forbidden)
	testkit.Equal(t, outcome(l.ann.Approve(ctx, held.ID, api.Approval{})), "dana with Bearer [secret]")
	ended := must(dana.Await(ctx, held.ID, 0))(t)
	testkit.Equal(t, ended.AgreedBy+" "+ended.DecidedBy, "dana owner")

	// What the team lets run is hers alone to decide.
	must(dana.SetRule(ctx, "acme.whoami", ad.AskMeFirst))(t)
	held = must(run.Call(ctx, api.NewCall{Tool: "acme.whoami"}))(t)
	testkit.Equal(t, outcome(dana.Approve(ctx, held.ID, changed)), "dana with Bearer [secret]")
}

func TestALinkThatAnotherMadeDoesNotLeadToAPersonsAccounts(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	bob, run := l.member("bob", api.ScopeCall, api.ScopeApprove)
	must(bob.SetRule(ctx, "acme.whoami", ad.AskMeFirst))(t)
	held := must(run.Call(ctx, api.NewCall{Tool: "acme.whoami"}))(t)
	must(bob.Redeem(ctx, must(bob.Link(ctx, "bob"))(t).Value))(t)
	link := must(l.ann.Link(ctx, "bob"))(t)
	testkit.Equal(t, l.state(bob), api.Connected)

	asBob := l.as(must(l.ann.Redeem(ctx, link.Value))(t).Value)
	testkit.Holds(t, outcome(asBob.Approve(ctx, held.ID, api.Approval{})), "it is void")
	testkit.Equal(t, len(l.acme.Requests("tools/call")), 0)
}

// applyNotes gives acme an OpenAPI description of these paths, called with each person's account.
func (l *linked) applyNotes(paths string) {
	apply := l.acme.Apply("")
	apply.Definition = []byte(strings.ReplaceAll(`{"integration": "acme",
		"connection": {"holder": "requester", "oauth2": {"authorize": "URL/authorize", "token": "URL/token", "registration": "URL/register", "resource": "URL/mcp"}},
		"openapi": {"baseUrl": "URL", "auth": {"oauth2": {"connection": true}}, "document": {"openapi": "3.1.0", "paths": `+paths+`}}}`, "URL", l.acme.URL))
	must(l.ann.Apply(l.Context(), apply))(l)
}

func TestAToolsOwnIntentStaysTheAPIs(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	l.applyNotes(`{"/notes": {"get": {"operationId": "find", "parameters": [{"name": "intent", "in": "query", "schema": {"type": "string"}}]}}}`)
	bob, run := l.member("bob", api.ScopeCall)
	must(bob.SetRule(ctx, "acme.find", ad.AskMeFirst))(t)
	held := must(run.Call(ctx, api.NewCall{Tool: "acme.find", Inputs: []byte(`{"intent": "sale"}`)}))(t)
	testkit.Equal(t, string(held.State)+held.Intent, "waiting")
	must(bob.Approve(ctx, held.ID, api.Approval{}))(t)
	testkit.Holds(t, l.acme.Requests("/notes")[0], "intent=sale")
}

func TestARuleFollowsItsOperationThroughARename(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, requesterHeld), t.Context()
	l.applyNotes(`{"/notes": {"get": {"operationId": "find"}}}`)
	bob, _ := l.member("bob", api.ScopeCall)
	must(bob.SetRule(ctx, "acme.find", ad.Block))(t)
	for paths, want := range map[string]int{
		`{"/notes": {"get": {"operationId": "search"}}, "/tags": {"get": {"operationId": "tags"}}}`:  1,
		`{"/v2/notes": {"get": {"operationId": "find"}}, "/tags": {"get": {"operationId": "find"}}}`: 2,
	} {
		l.applyNotes(paths)
		testkit.Equal(t, strings.Count(fmt.Sprint(must(bob.Rules(ctx, "acme"))(t)), "block"), want)
	}
}
