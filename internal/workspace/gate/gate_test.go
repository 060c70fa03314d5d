package gate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

const (
	pin = "482913"
	// doors has a read, a write, and a write whose action holds the PIN.
	doors = `{"integration": "doors",
	"openapi": {"baseUrl": "$URL", "document": {"openapi": "3.0.3", "paths": {"/doors": {
		"parameters": [{"name": "name", "in": "query"}, {"name": "password", "in": "query"}],
		"get": {"operationId": "look"}, "post": {"operationId": "open"}}}}},
	"tools": {"unlock": {"does": "unlock", "description": "Unlocks.", "approval": true}},
	"actions": {"unlock": {"request": {"method": "POST", "url": "$URL/unlock", "body": {"code": "` + pin + `"}}}}}`
)

var (
	// Ann decides calls, and is not trusted with secrets. Bob's agent is a run.
	ann   = api.Caller{Team: api.DefaultTeam, Person: "ann", Scopes: []api.Scope{api.ScopeCall, api.ScopeApprove}}
	agent = api.Caller{Team: api.DefaultTeam, Person: "bob", Run: "run1", Tools: []string{"doors.look", "doors.open", "doors.unlock"}}
)

// A fixture is a gate before an API that counts its requests.
type fixture struct {
	*gate.Gate
	t    *testing.T
	sent atomic.Int64
}

func newFixture(t *testing.T, answer http.HandlerFunc) *fixture {
	t.Parallel()
	f := &fixture{t: t}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.sent.Add(1)
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(upstream.Close)

	ctx := t.Context()
	settings := workspace.Settings{Home: t.TempDir(), Key: "a key for tests alone"}
	owner, done, err := settings.Connect(ctx)
	testkit.Must(t, err)
	_, err = owner.Apply(ctx, api.Apply{Definition: []byte(strings.ReplaceAll(doors, "$URL", upstream.URL))})
	testkit.Must(t, err)
	_, err = owner.SetSecret(ctx, "PIN", api.NewSecret{Value: pin, Bindings: []integration.Binding{{Host: "other.example"}}})
	testkit.Must(t, errors.Join(err, done()))

	db, err := store.Open(ctx, filepath.Join(settings.Home, "spotlight.db"))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, db.Close()) })
	keys := vault.New(settings.Key, "")
	sealed := db.SealedBy(keys)
	f.Gate = &gate.Gate{
		Store:    sealed,
		Vault:    keys,
		Accounts: &oauth.Keeper{Store: sealed, Vault: keys, Now: time.Now},
		Reach:    func([]string) integration.Options { return integration.Options{TrustHosts: []string{"127.0.0.1"}} },
		Now:      time.Now,
		Limits:   gate.NewLimits(100, 10, 1<<20),
		Using:    func(context.Context, string, string) {},
	}
	return f
}

func (f *fixture) must(call *api.Call, err error) *api.Call {
	f.t.Helper()
	testkit.Must(f.t, err)
	return call
}

func (f *fixture) call(caller api.Caller, tool, inputs string) *api.Call {
	f.t.Helper()
	return f.must(f.Call(f.t.Context(), caller, api.NewCall{Tool: "doors." + tool, Inputs: []byte(inputs)}))
}

// seenBy returns all that a reader is shown of a call.
func (f *fixture) seenBy(reader api.Caller, id string) string {
	f.t.Helper()
	text, err := api.Marshal(f.must(f.Get(f.t.Context(), reader, id)))
	testkit.Must(f.t, err)
	return string(text)
}

func TestAWriteWaitsAndIsSentOnceHoweverManyApprove(t *testing.T) {
	f := newFixture(t, nil)
	held := f.call(agent, "open", `{"name": "front"}`)
	testkit.Equal(t, held.State, api.Waiting)
	testkit.Equal(t, f.call(agent, "open", `{"name": "front"}`).ID, held.ID)
	_, err := f.Approve(t.Context(), agent, held.ID, api.Approval{})
	testkit.Equal(t, api.CodeOf(err), api.Forbidden)
	testkit.Equal(t, f.sent.Load(), 0)

	var approvers sync.WaitGroup
	for range 8 {
		approvers.Go(func() {
			if _, err := f.Approve(t.Context(), ann, held.ID, api.Approval{}); err != nil && api.CodeOf(err) != api.Conflict {
				t.Error(err)
			}
		})
	}
	approvers.Wait()
	testkit.Equal(t, f.sent.Load(), 1)
	testkit.Equal(t, f.must(f.Get(t.Context(), agent, held.ID)).State, api.Done)
}

func TestARefusalSaysWhichInputsAreWrongAndIsJournalled(t *testing.T) {
	f := newFixture(t, nil)
	_, err := f.Call(t.Context(), agent, api.NewCall{Tool: "doors.open", Inputs: []byte(`{"nam": "a"}`), NeedsIntent: true})
	inputs := api.AsProblem(err).Inputs
	testkit.Equal(t, len(inputs), 2)
	testkit.Equal(t, inputs[0].Code, diagnostic.UnknownKey)
	testkit.Holds(t, inputs[0].String(), "nam: ", "name")
	testkit.Equal(t, inputs[1].Code, diagnostic.Missing)

	journal, err := f.List(t.Context(), ann, api.Filter{Decision: api.Refused})
	testkit.Must(t, err)
	testkit.Equal(t, journal[0].Run, agent.Run)
}

func TestDecidingACallDoesNotUnmaskAShortSecretInIt(t *testing.T) {
	f := newFixture(t, nil)
	typed := f.call(agent, "open", `{"name": "`+pin+`", "password": "hunter2"}`)
	f.must(f.Dismiss(t.Context(), ann, typed.ID, "hunter2 is weak"))
	approved := f.must(f.Approve(t.Context(), ann, f.call(agent, "open", `{"name": "`+pin+`"}`).ID, api.Approval{}))
	defined := f.call(agent, "unlock", `{}`)
	own := f.call(ann, "unlock", `{}`)

	seen := f.seenBy(ann, typed.ID) + f.seenBy(ann, own.ID) + f.seenBy(agent, defined.ID) + string(approved.Inputs)
	testkit.Equal(t, strings.Contains(seen, pin), false)
	testkit.Holds(t, seen, `"reason":"[secret] is weak"`, `{\"code\":\"[secret]\"}`)
}

func TestAnEditCannotProbeForASecret(t *testing.T) {
	f := newFixture(t, nil)
	for _, guess := range []string{"111111", pin} {
		held := f.call(ann, "open", `{"name": "`+guess+`"}`)
		_, err := f.Approve(t.Context(), ann, held.ID, api.Approval{Changes: []byte(`{"password": "[secret]"}`)})
		testkit.Equal(t, api.CodeOf(err), api.InvalidInput)

		held = f.call(agent, "open", `{}`)
		f.must(f.Approve(t.Context(), ann, held.ID, api.Approval{Changes: []byte(`{"name": "` + guess + `"}`)}))
		testkit.Holds(t, f.seenBy(ann, held.ID), guess)
	}
}

func TestAWritesAnswerNeverWaitsForMemory(t *testing.T) {
	large := strings.Repeat("x", 900<<10)
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, large) })
	// Each read holds its memory until its context ends, which is with the test.
	for i := range 3 {
		reader := agent
		reader.Run = fmt.Sprint("reader", i)
		testkit.Equal(t, len(f.call(reader, "look", `{}`).Answer.Body), len(large))
	}
	done := f.must(f.Approve(t.Context(), ann, f.call(agent, "open", `{}`).ID, api.Approval{}))
	testkit.Equal(t, done.State, api.Done)
	testkit.Equal(t, len(done.Answer.Body), len(large))
}
