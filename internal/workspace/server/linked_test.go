package server_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

const (
	teamHeld      = `{"oauth2": {"discover": true}}`
	requesterHeld = `{"holder": "requester", "oauth2": {"discover": true}}`
	wayBack       = "http://127.0.0.1:1/oauth/callback" // only ever read, never visited
)

// A linked is a workspace with acme applied, and the service behind it.
type linked struct {
	*guarded
	acme *workspacetest.Service
}

func newLinked(t *testing.T, connection string, changes ...func(*server.Config)) *linked {
	t.Helper()
	l := &linked{newGuarded(t, nil, changes...), workspacetest.NewService(t)}
	if applied := must(l.ann.Apply(t.Context(), l.acme.Apply(connection)))(t); !applied.Stored || !applied.AwaitsConnection || applied.Tools != 0 {
		t.Fatalf("a 401 gave %+v", applied)
	}
	return l
}

func (l *linked) begin(as *apiclient.Client) (*api.Attempt, error) {
	return as.BeginConnection(l.Context(), "acme", api.NewAttempt{Redirect: wayBack})
}

func (l *linked) callback(as *apiclient.Client, account string) api.Callback {
	l.Helper()
	return api.CallbackOf(l.acme.SignIn(must(l.begin(as))(l).URL, account).Query())
}

func (l *linked) connect(as *apiclient.Client, account string) *api.Finished {
	l.Helper()
	finished := must(as.FinishConnection(l.Context(), l.callback(as, account)))(l)
	testkit.Equal(l, finished.Unlisted, "")
	return finished
}

// outcome is a call's answer, or what was wrong.
func outcome(call *api.Call, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case call.State == api.Done:
		return string(call.Answer.Body)
	}
	return string(call.State) + " " + call.Problem
}

func (l *linked) whoami(as *apiclient.Client) string {
	return outcome(as.Call(l.Context(), api.NewCall{Tool: "acme.whoami"}))
}

func (l *linked) post(as *apiclient.Client, text string) (*api.Call, error) {
	return as.Call(l.Context(), api.NewCall{Tool: "acme.post", Inputs: fmt.Appendf(nil, `{"text": %q}`, text)})
}

func (l *linked) state(as *apiclient.Client) api.ConnectionState {
	return must(as.Connections(l.Context()))(l)[0].State
}

func (l *linked) renewals() int {
	return strings.Count(strings.Join(l.acme.Requests("/token"), " "), "grant_type=refresh_token")
}

func answers(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// bank returns acme as an OpenAPI source, for a holder.
func (l *linked) bank(holder string) api.Apply {
	return api.Apply{Hosts: []string{"127.0.0.1"}, Definition: []byte(strings.ReplaceAll(`{"integration": "acme",
		"connection": {"holder": "`+holder+`", "oauth2": {"authorize": "URL/authorize", "token": "URL/token", "clientId": "ours"}},
		"openapi": {"document": `+bank+`, "baseUrl": "URL/", "auth": {"oauth2": {"connection": true}}}}`, "URL", l.acme.URL))}
}
