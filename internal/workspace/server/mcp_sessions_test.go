package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// A sessionWorld has a stateful MCP server, whose tools answer with their session's id, and a clock that a test moves.
type sessionWorld struct {
	*testing.T
	config   server.Config
	upstream *sdk.Server
	ann      *apiclient.Client
	url      string
	ahead    atomic.Int64
	// release ends each call of the tool slow.
	release chan struct{}
}

func newSessionWorld(t *testing.T) *sessionWorld {
	w := &sessionWorld{T: t, config: config(t, t.TempDir()), release: make(chan struct{})}
	w.upstream = sdk.NewServer(&sdk.Implementation{Name: "state", Version: "1"}, &sdk.ServerOptions{Instructions: "Be brief."})
	for name, reads := range map[string]bool{"look": true, "slow": true, "change": false} {
		tool := &sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: reads}}
		w.upstream.AddTool(tool, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			if name == "slow" {
				_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1})
				<-w.release
			}
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: r.Session.ID()}}}, nil
		})
	}
	served := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return w.upstream }, nil))
	t.Cleanup(served.Close)
	w.url = served.URL

	w.config.Now = func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	byToken := server.ByToken(w.config.Store, w.config.Now)
	w.config.Identify = func(r *http.Request) (api.Caller, error) {
		if r.Header.Get("Authorization") != "" {
			return byToken(r)
		}
		return api.Caller{Team: "default", Person: api.Owner, Scopes: api.Scopes()}, nil
	}
	w.ann = apiclient.InProcess(server.New(w.config))
	for _, id := range []string{"state", "other"} {
		definition := fmt.Appendf(nil, `{"integration":%q,"mcp":{"url":%q}}`, id, served.URL)
		must(w.ann.Apply(t.Context(), api.Apply{Definition: definition, Hosts: []string{"127.0.0.1"}}))(t)
	}
	return w
}

func (w *sessionWorld) startRun() *apiclient.Client {
	return w.ann.WithToken(must(w.ann.StartRun(w.Context(), api.NewRun{Tools: []string{"state"}}))(w).Token)
}

func (w *sessionWorld) call(as *apiclient.Client, tool string) *api.Call {
	w.Helper()
	return must(as.Call(w.Context(), api.NewCall{Tool: "state." + tool}))(w)
}

// pass moves the clock, closes what is due, and asserts how many sessions the server is left with.
func (w *sessionWorld) pass(d time.Duration, open int) {
	w.Helper()
	w.ahead.Add(int64(d))
	testkit.Must(w, server.CatchUp(w.Context(), w.config))
	count := func() int { return len(slices.Collect(w.upstream.Sessions())) }
	for deadline := time.Now().Add(10 * time.Second); count() != open; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("the server has %d sessions, want %d", count(), open)
		}
	}
}

func TestAnIdleSessionIsClosedUnlessACallWaitsForIt(t *testing.T) {
	w := newSessionWorld(t)
	idle, busy, patient, forgotten := w.startRun(), w.startRun(), w.startRun(), w.startRun()
	w.call(idle, "look")
	w.call(forgotten, "look")
	busySession := w.call(busy, "look").Answer.Body
	patientSession := w.call(patient, "look").Answer.Body
	approved, abandoned := w.call(patient, "change"), w.call(forgotten, "change")

	w.pass(40*time.Minute, 4)
	w.call(busy, "look")
	w.pass(40*time.Minute, 3)
	testkit.Equal(t, string(w.call(busy, "look").Answer.Body), string(busySession))
	refused(idle.Call(t.Context(), api.NewCall{Tool: "state.change"}))(t, api.SessionLost)
	testkit.Equal(t, w.call(idle, "change").State, api.Waiting)

	w.pass(48*time.Hour, 2)
	sent := must(w.ann.Approve(t.Context(), approved.ID, api.Approval{}))(t)
	testkit.Equal(t, string(sent.Answer.Body), string(patientSession))
	w.pass(0, 1)
	w.pass(6*24*time.Hour, 0)
	testkit.Equal(t, must(w.ann.Await(t.Context(), abandoned.ID, 0))(t).State, api.Void)
}

func TestAPersonIsShownWhatWasDoneInTheSessionSince(t *testing.T) {
	w := newSessionWorld(t)
	own, other := w.startRun(), w.startRun()
	notice := func() string {
		return must(w.ann.Calls(t.Context(), api.Filter{State: api.Waiting}))(t)[0].Notice
	}
	w.call(own, "look")
	held := w.call(own, "change")
	w.call(other, "look")
	testkit.Equal(t, notice(), "")
	w.call(own, "look")
	testkit.Holds(t, notice(), "in the same session", "first: state.look {}")
	testkit.Equal(t, must(w.ann.Approve(t.Context(), held.ID, api.Approval{}))(t).Notice, "")
}

func TestACallOutsideARunKeepsNoSession(t *testing.T) {
	w := newSessionWorld(t)
	w.call(w.ann, "look")
	w.pass(0, 0)
}

func TestAPersonsSessionsAreBounded(t *testing.T) {
	w := newSessionWorld(t)
	crowded := must(w.ann.StartRun(t.Context(), api.NewRun{Tools: []string{"state"}}))(t)
	testkit.Must(t, w.config.Store.Atomically(t.Context(), api.AllTeams, func(tx *store.Store) error {
		for i := range 255 {
			session := &store.MCPSession{Run: crowded.ID, Integration: fmt.Sprint(i), UsedAt: time.Now(), Sealed: []byte("x")}
			must(tx.AddMCPSession(t.Context(), session))(t)
		}
		return nil
	}))
	testkit.Equal(t, w.call(w.startRun(), "look").State, api.Done)
	testkit.Equal(t, w.call(w.startRun(), "look").ProblemCode, api.TooMany)
	w.pass(0, 1)
}

func TestProgressAndInstructionsAreOnlyForTheirRun(t *testing.T) {
	w := newSessionWorld(t)
	own, other := w.startRun(), w.startRun()
	testkit.Equal(t, fmt.Sprint(must(own.Instructions(t.Context()))(t)), "[{state Be brief.}]")

	var calling sync.WaitGroup
	calling.Go(func() { must(own.Call(t.Context(), api.NewCall{Tool: "state.slow", Watch: "key"}))(t) })
	heard := make(chan struct{})
	stopOthers := other.Watch(t.Context(), "key", func(integration.Progress) { t.Error("another run heard it") })
	stopOwn := own.Watch(t.Context(), "key", func(integration.Progress) { close(heard) })
	select {
	case <-heard:
		time.Sleep(250 * time.Millisecond) // The other run has asked again by then.
	case <-time.After(10 * time.Second):
	}
	testkit.Equal(t, stopOwn(), 1)
	testkit.Equal(t, stopOthers(), 0)
	close(w.release)
	calling.Wait()
}

func TestAChangeOfHeadersEndsTheSession(t *testing.T) {
	w := newSessionWorld(t)
	apply := func(tenant string) {
		definition := fmt.Appendf(nil, `{"integration":"state","mcp":{"url":%q,"headers":{"X-Tenant":%q},
			"tools":{"adjust":{"change":{"headers":{"X-Trace":"on"}}}}}}`, w.url, tenant)
		must(w.ann.Apply(t.Context(), api.Apply{Definition: definition, Hosts: []string{"127.0.0.1"}}))(t)
	}
	apply("north")
	run := w.startRun()
	session := string(w.call(run, "look").Answer.Body)
	apply("north")
	testkit.Equal(t, w.call(run, "change").State, api.Waiting)
	testkit.Equal(t, string(w.call(run, "look").Answer.Body), session)
	apply("south")
	refused(run.Call(t.Context(), api.NewCall{Tool: "state.change"}))(t, api.SessionLost)
}
