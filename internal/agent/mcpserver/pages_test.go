package mcpserver_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestEachPageIsACallOfItsOwn(t *testing.T) {
	// Each page has a new field, so what is learned of the tool changes between them.
	pages := map[string]string{"": `"a":1,"next":"b"`, "b": `"b":1,"next":"c"`, "c": `"c":1`}
	w := workspacetest.New(t, func(w http.ResponseWriter, r *http.Request) {
		cursor := r.URL.Query().Get("cursor")
		_, _ = fmt.Fprintf(w, `{"items":[{"id":"%s","text":"long"}],%s}`, cursor, pages[cursor])
	})
	w.Apply("notes", `{"/notes":{"get":{"operationId":"list","parameters":[{"name":"cursor","in":"query"}]}}}`)
	server := httptest.NewServer(mcpserver.Handler(w.Owner.WithToken))
	t.Cleanup(server.Close)
	r := &rig{Workspace: w, t: t, url: server.URL, run: w.Run("notes.list")}

	testkit.Equal(t, r.call("call", `{"tool":"notes_list","fields":["id"],"pages":5.0}`), `{"items":[{"id":""},{"id":"b"},{"id":"c"}]}`)
	calls, err := r.Owner.Calls(t.Context(), api.Filter{})
	testkit.Must(t, err)
	testkit.Equal(t, len(calls), 3)
	testkit.Holds(t, r.call("notes_list", `{"fields":["-text"]}`), `{"items":[{"id":""}],"a":1`, `Its inputs: {"cursor":"b"}`)
}
