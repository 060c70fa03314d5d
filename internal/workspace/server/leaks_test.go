package server_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func spells[T any](t *testing.T, value T, text string) bool {
	return strings.Contains(string(must(api.Marshal(value))(t)), text)
}

func TestNoTokenIsJournalled(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }), t.Context()
	token, link := g.token(api.ScopeSecrets).Value, must(g.ann.Link(ctx, api.Owner))(t).Value
	asked := pay(fmt.Sprintf(`{"id": %q}`, token))
	asked.Intent = "spotlight_run_short, " + link + token
	done := must(g.ann.Approve(ctx, must(g.ann.Call(ctx, asked))(t).ID, api.Approval{}))(t)
	g.sent("POST /payments/" + token)
	testkit.Equal(t, done.Intent, "spotlight_run_short, spotlight_link_[secret]spotlight_api_[secret]")
	testkit.Equal(t, string(g.get(done.ID).Answer.Body), "/payments/spotlight_api_[secret]")
	must(g.ann.Dismiss(ctx, g.hold(`{"id": "1"}`).ID, api.Dismissal{Reason: token}))(t)

	refused(g.agent.Call(ctx, pay(fmt.Sprintf(`{"id": %q}`, g.run.Token))))(t, api.InvalidInput)
	journal := append(must(g.ann.Calls(ctx, api.Filter{}))(t), *done, *g.get(done.ID))
	for _, value := range []string{token, link, g.run.Token} {
		testkit.Equal(t, spells(t, journal, value), false)
	}
}

func TestARunSeesNoHeaderThatADefinitionWrote(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	const pasted = "a-pasted-key"
	must(g.ann.Apply(ctx, applyBank(g.bankURL, `, "headers": {"X-Tenant": "`+pasted+`"}`)))(t)
	held := g.hold(`{"id": "1"}`)
	testkit.Equal(t, spells(t, g.get(held.ID), pasted), true)
	must(g.ann.Approve(ctx, held.ID, api.Approval{}))(t)
	reader := g.as(must(g.ann.StartRun(ctx, api.NewRun{Tools: []string{"bank"}}))(t).Token)
	read := must(reader.Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t)
	testkit.Equal(t, spells(t, []*api.Call{held, read, must(g.agent.Await(ctx, held.ID, 0))(t)}, pasted), false)
	testkit.Equal(t, spells(t, must(g.agent.Preview(ctx, pay(`{"id": "2"}`)))(t), pasted), false)
}

func TestNoOneElseSignsInAsTheOwner(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	refused(g.as(g.person("default", "cat", api.Scopes()...)).Link(t.Context(), api.Owner))(t, api.Forbidden)
}

func TestARunSeesNoKeyThatADefinitionPinnedOrPutInABody(t *testing.T) {
	t.Parallel()
	const pasted = "a-key-that-was-pasted"
	g, ctx := newGuarded(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, pasted) }), t.Context()
	const form = `{"integration": "pager",
		"openapi": {"baseUrl": %[1]q, "tools": {"adjust": {"ring": {"inputs": {
				"api_key": {"value": %[2]q}, "team": {"value": "the-night-shift"}}}}},
			"document": {"openapi": "3.1.0", "paths": {"/ring": {"post": {"operationId": "ring",
				"parameters": [{"name": "api_key", "in": "query"}, {"name": "team", "in": "query"}]}}}}},
		"actions": {"page": {"request": {"method": "POST", "url": "%[1]s/page",
			"body": {"token": %[2]q, "team": "the-night-shift"}}}},
		"tools": {"page": {"does": "page", "description": "Pages.", "approval": true}}}`
	must(g.ann.Apply(ctx, api.Apply{Hosts: []string{"127.0.0.1"}, Definition: fmt.Appendf(nil, form, g.bankURL, pasted)}))(t)
	run := g.as(must(g.ann.StartRun(ctx, api.NewRun{Tools: []string{"pager"}}))(t).Token)
	for _, tool := range []string{"pager.ring", "pager.page"} {
		testkit.Equal(t, spells(t, must(run.Tool(ctx, tool))(t), pasted), false)
		preview := must(run.Preview(ctx, api.NewCall{Tool: tool}))(t)
		testkit.Equal(t, spells(t, preview, pasted), false)
		testkit.Equal(t, spells(t, preview, "the-night-shift"), true)
		held := must(run.Call(ctx, api.NewCall{Tool: tool}))(t)
		must(g.ann.Approve(ctx, held.ID, api.Approval{}))(t)
		done := must(run.Await(ctx, held.ID, 0))(t)
		testkit.Equal(t, spells(t, done, pasted), false)
		testkit.Equal(t, string(done.Answer.Body), "[secret]")
	}
	g.sent("POST /ring?api_key="+pasted+"&team=the-night-shift", `POST /page {"token":"`+pasted+`","team":"the-night-shift"}`)
}
