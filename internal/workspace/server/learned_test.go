package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestNothingIsLearnedFromAPersonsOwnAccount(t *testing.T) {
	t.Parallel()
	folders := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"resignation": true}`)
	}))
	t.Cleanup(folders.Close)
	const form = `{"integration": "acme",
		"connection": {"holder": %q, "oauth2": {"authorize": "%[2]s/authorize", "token": "%[2]s/token",
			"clientId": "a", "resource": "%[2]s/mcp"}},
		"openapi": {"baseUrl": %[3]q, "auth": {"oauth2": {"connection": true}},
			"document": {"openapi": "3.1.0", "paths": {"/folders": {"get": {"operationId": "folders"}}}}}}`
	for holder, want := range map[string]string{"team": "{resignation: boolean}", "requester": ""} {
		l, ctx := newLinked(t, teamHeld), t.Context()
		definition := fmt.Appendf(nil, form, holder, l.acme.URL, folders.URL)
		must(l.ann.Apply(ctx, api.Apply{Hosts: []string{"127.0.0.1"}, Definition: definition}))(t)
		l.connect(l.ann, "ann")
		testkit.Holds(t, outcome(l.ann.Call(ctx, api.NewCall{Tool: "acme.folders"})), "resignation")
		testkit.Equal(t, must(l.ann.Tool(ctx, "acme.folders"))(t).Learned, want)
	}
}
