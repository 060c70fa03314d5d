// Package workspacetest gives the tests of a workspace's clients a real workspace, and an API behind it.
package workspacetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// Workspace is an embedded workspace that ends with the test.
type Workspace struct {
	Owner *apiclient.Client

	t        testing.TB
	upstream *httptest.Server
	mu       sync.Mutex
	sent     []string
}

// New returns a workspace whose integrations call the handler.
func New(t testing.TB, upstream http.HandlerFunc) *Workspace {
	owner, done, err := workspace.Settings{Home: t.TempDir()}.Connect(t.Context())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, done()) })
	w := &Workspace{Owner: owner, t: t}
	w.upstream = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails the test that reads Sent
		line := r.Method + " " + r.RequestURI + " " + r.Header.Get("Authorization") + string(body)
		w.mu.Lock()
		w.sent = append(w.sent, strings.TrimSpace(line))
		w.mu.Unlock()
		upstream(rw, r)
	}))
	t.Cleanup(w.upstream.Close)
	return w
}

// Apply adds an integration, from the JSON of an OpenAPI description's paths.
func (w *Workspace) Apply(id, paths string) {
	w.t.Helper()
	const form = `{"integration":%q,"openapi":{"baseUrl":%q,"document":{"openapi":"3.1.0","paths":%s}}}`
	definition := fmt.Appendf(nil, form, id, w.upstream.URL, paths)
	_, err := w.Owner.Apply(w.t.Context(), api.Apply{Hosts: []string{"127.0.0.1"}, Definition: definition})
	testkit.Must(w.t, err)
}

// Run starts a run with the tools that match.
func (w *Workspace) Run(patterns ...string) *api.Run {
	w.t.Helper()
	run, err := w.Owner.StartRun(w.t.Context(), api.NewRun{Tools: patterns})
	testkit.Must(w.t, err)
	return run
}

// Sent returns a line for each request since it was last asked: the method, target, any credential and the body.
func (w *Workspace) Sent() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	sent := strings.Join(w.sent, "\n")
	w.sent = nil
	return sent
}
