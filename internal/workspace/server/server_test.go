package server_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func TestTeamsSeeNothingOfEachOther(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	must(0, config(t, w.home).Store.PutTeam(ctx, api.Team{Key: "other"}))(t)
	must(w.ann.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}))(t)
	id, bob := w.hold(`{"id": "1"}`).ID, w.as("other/bob/")

	refused(bob.Await(ctx, id, 0))(t, api.NotFound)
	refused(bob.Approve(ctx, id, api.Approval{}))(t, api.NotFound)
	refused(bob.Dismiss(ctx, id, api.Dismissal{}))(t, api.NotFound)
	refused(bob.Call(ctx, pay(`{"id": "1"}`)))(t, api.NoTool)
	refused(bob.RemoveIntegration(ctx, "bank"))(t, api.NotFound)
	refused(0, bob.RemoveSecret(ctx, "KEY"))(t, api.NotFound)
	if n := len(must(bob.Calls(ctx, api.Filter{}))(t)) + len(must(bob.Secrets(ctx))(t)) + len(must(bob.Outlines(ctx, ""))(t)); n > 0 {
		t.Errorf("another team sees %d things", n)
	}
	// An integration of the same name is their own, and has not the first team's secret.
	must(bob.Apply(ctx, applyBank(w.bankURL, `, "auth": {"secrets": ["secret.KEY"]}`)))(t)
	refused(bob.Call(ctx, pay(`{"id": "1"}`)))(t, api.Unusable)
	if w.sent(); w.get(id).State != api.Waiting {
		t.Errorf("the first team's call is %s", w.get(id).State)
	}
}

func TestARunHasOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	ids := make([]string, 10)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() {
			if call, err := w.agent.Call(ctx, pay(`{"id": "1"}`)); err == nil {
				ids[i] = call.ID
			}
		})
	}
	if all.Wait(); ids[0] == "" || strings.Join(ids, "") != strings.Repeat(ids[0], len(ids)) {
		t.Errorf("one call made ten times has the ids %q", ids)
	}
	second := w.as("default/ann/run2")
	refused(second.Await(ctx, ids[0], 0))(t, api.NotFound)
	refused(second.Apply(ctx, applyBank(w.bankURL, "")))(t, api.Forbidden)
	refused(second.Secrets(ctx))(t, api.Forbidden)
	own := must(second.Call(ctx, pay(`{"id": "1"}`)))(t)
	if listed := must(second.Calls(ctx, api.Filter{Run: "run1"}))(t); own.ID == ids[0] || len(listed) != 1 || listed[0].ID != own.ID {
		t.Errorf("the second run has %s, and lists %v", own.ID, listed)
	}
}

func TestErrorsAreProblems(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	for _, c := range []struct {
		token, method, path, body string
		status                    int
	}{
		{"wrong", "GET", "/v1/calls", "", 401},
		{"default/ann/run1", "GET", "/v1/secrets", "", 403},
		{"default/ann/", "GET", "/v2/calls", "", 404},
		{"default/ann/", "GET", "/v1/calls?limit=-1", "", 400},
		{"default/ann/", "PUT", "/v1/secrets/KEY", `{"value": s3cr3t}`, 400},
		{"default/ann/", "POST", "/v1/calls", `{"tool": "bank.pay"}`, 422},
		{"default/ann/", "POST", "/v1/integrations", `{}`, 400},
		{"default/ann/", "POST", "/v1/integrations", `{"set": {"formatVersion": 1, "integration": "inbox"}}`, 422},
		// Only the files that were sent can be read.
		{"default/ann/", "POST", "/v1/integrations", `{"definition": {"integration": "x", "openapi": {"url": "server.go"}}}`, 422},
	} {
		req := must(http.NewRequestWithContext(t.Context(), c.method, w.url+c.path, strings.NewReader(c.body)))(t)
		req.Header.Set("Authorization", "Bearer "+c.token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		body := must(io.ReadAll(resp.Body))(t)
		_ = resp.Body.Close()
		var p api.Problem
		if api.Unmarshal(body, &p) != nil || resp.StatusCode != c.status || p.Status != c.status || p.Detail == "" ||
			resp.Header.Get("Content-Type") != "application/problem+json" || strings.Contains(p.Detail, "s3cr3t") {
			t.Errorf("%s %s: %s %s", c.method, c.path, resp.Status, body)
		}
	}
}

func TestATokenNeedsHTTPSOrLoopback(t *testing.T) {
	t.Parallel()
	for base, ok := range map[string]bool{
		"https://spotlight.example/team/": true, "http://localhost:1": true, "http://[::1]:1": true,
		"http://spotlight.example": false, "spotlight.example": false, "https://me:pw@spotlight.example": false,
	} {
		if _, err := apiclient.Remote(base, "token"); (err == nil) != ok {
			t.Errorf("%s: %v", base, err)
		}
	}
}
