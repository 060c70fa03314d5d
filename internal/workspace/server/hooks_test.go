package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

const signingSecret = "whsec_YSBzaWduaW5nIGtleSBmb3IgdGVzdHMgYWxvbmU="

// A receiver is a hook's URL. It checks each signature with the Standard Webhooks library.
type receiver struct {
	url string
	// status is what it answers, unless that is 0.
	status atomic.Int64

	mu    sync.Mutex
	posts []posted
}

type posted struct {
	api.Payload
	id, body string
	taken    bool
}

// hook sets one, whose receiver first lets any answer have its say.
func (g *guarded) hook(key string, on api.Event, answer http.HandlerFunc, tools ...string) *receiver {
	r, verifier := &receiver{}, must(standardwebhooks.NewWebhook(signingSecret))(g)
	served := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		verify := verifier.Verify
		if g.ahead.Load() > int64(time.Minute) {
			verify = verifier.VerifyIgnoringTimestamp
		}
		status := int(r.status.Load())
		p := posted{id: req.Header.Get("webhook-id"), body: string(body), taken: status == 0}
		if err := verify(body, req.Header); err != nil || api.Unmarshal(body, &p.Payload) != nil || req.RequestURI != "/t0ken?k=t0ken" {
			g.Errorf("%s got %s: %v", req.RequestURI, body, err)
		}
		r.mu.Lock()
		r.posts = append(r.posts, p)
		if r.mu.Unlock(); answer != nil {
			answer(w, req)
		}
		w.WriteHeader(max(status, http.StatusOK))
	}))
	g.Cleanup(served.Close)
	r.url = served.URL + "/t0ken?k=t0ken"
	must(g.ann.PutHook(g.Context(), key, r.settings(on, tools...), true))(g)
	return r
}

func (r *receiver) settings(on api.Event, tools ...string) api.NewHook {
	return api.NewHook{Watch: api.Watch{On: on, Match: api.Match{Tools: tools}}, URL: r.url, Secret: signingSecret}
}

func (r *receiver) all() []posted {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.posts)
}

// taken gives the call of each post that it answered with 200.
func (r *receiver) taken() (calls []string) {
	for _, p := range r.all() {
		if p.taken {
			calls = append(calls, p.Data.ID)
		}
	}
	return calls
}

func (g *guarded) delivery(key string) api.Delivery {
	return must(g.ann.Hook(g.Context(), key))(g).Delivery
}

func (g *guarded) drained(keys ...string) {
	g.Helper()
	for _, key := range keys {
		eventually(g, key+" has taken its events", func() bool { return g.delivery(key).Pending == 0 })
	}
}

func (g *guarded) look(id string) string {
	return must(g.ann.Call(g.Context(), api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "` + id + `"}`)}))(g).ID
}

func TestHooksAreToldOfCallsThatAreSent(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/bad") {
			w.WriteHeader(http.StatusTeapot)
		}
	}), t.Context()
	g.look("before any hook")
	using, used, writes := g.hook("using", api.ToolUsing, nil), g.hook("used", api.ToolUsed, nil, "bank"), g.hook("writes", api.ToolUsed, nil, "method:POST")
	none := g.hook("none", api.ToolUsed, nil, "other.*", "bank.refund")
	must(g.ann.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t-value", Bindings: []integration.Binding{{Host: "bank.example"}}}))(t)

	approved, dismissed := g.hold(`{"id": "1", "note": "s3cr3t-value", "amount": 9007199254740993}`), g.hold(`{"id": "2"}`)
	g.hold(`{"id": "to be void"}`)
	g.look("3")
	g.look("bad")
	refused(g.agent.Call(ctx, pay(`{}`)))(t, api.InvalidInput)
	must(g.ann.Dismiss(ctx, dismissed.ID, api.Dismissal{}))(t)
	must(g.ann.Approve(ctx, approved.ID, api.Approval{}))(t)
	must(g.ann.RemoveIntegration(ctx, "bank"))(t)
	g.work()
	g.drained("using", "used", "writes", "none")

	told := func(r *receiver) (text string) {
		for _, p := range r.all() {
			text += fmt.Sprintf("\n%s %s/%s %s %s %s %d %s", p.Type, p.Data.Team, p.Data.Hook, p.Data.Tool, p.Data.Decision, p.Data.State, p.Data.Status, p.Data.Inputs)
		}
		return text
	}
	testkit.Equal(t, told(using)+told(used)+told(writes)+told(none), `
tool.using default/using bank.get-payment allowed sending 0 {"id":"3"}
tool.using default/using bank.get-payment allowed sending 0 {"id":"bad"}
tool.using default/using bank.pay approved sending 0 {"id":"1","note":"[secret]","amount":9007199254740993}
tool.used default/used bank.get-payment allowed done 200 {"id":"3"}
tool.used default/used bank.get-payment allowed failed 418 {"id":"bad"}
tool.used default/used bank.pay approved done 200 {"id":"1","note":"[secret]","amount":9007199254740993}
tool.used default/writes bank.pay approved done 200 {"id":"1","note":"[secret]","amount":9007199254740993}`)
	last, ended := writes.all()[0], g.get(approved.ID)
	testkit.Equal(t, last.id+" "+last.Data.Run+" "+last.Data.DecidedBy, "msg_"+approved.ID+"_used_writes "+g.run.ID+" owner")
	testkit.Equal(t, last.Timestamp.Equal(ended.EndedAt) && using.all()[2].Timestamp.Equal(ended.DecidedAt), true)
	testkit.Equal(t, g.delivery("used").Delivered, 3)
}

func TestEveryEventArrivesOnceAndInOrderFromSeveralServers(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	var inside atomic.Int64
	r := g.hook("audit", api.ToolUsed, func(http.ResponseWriter, *http.Request) {
		if inside.Add(1) > 1 {
			t.Error("two posts at once")
		}
		time.Sleep(time.Millisecond)
		inside.Add(-1)
	})
	token, made := g.token(api.ScopeCall).Value, make([][]string, 6)
	var callers sync.WaitGroup
	for i := range made {
		if i%2 == 0 {
			g.work()
			g.serve()
		}
		client := g.as(token)
		callers.Go(func() {
			for range 25 {
				call, err := client.Call(t.Context(), api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)})
				if err != nil {
					t.Error(err)
					return
				}
				made[i] = append(made[i], call.ID)
			}
		})
	}
	callers.Wait()
	g.drained("audit")
	for _, own := range made {
		testkit.Equal(t, fmt.Sprint(slices.DeleteFunc(r.taken(), func(id string) bool { return !slices.Contains(own, id) })), fmt.Sprint(own))
	}
}

func TestAStalledHookDelaysNothingAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	var mended atomic.Bool
	stalled := g.hook("stalled", api.ToolUsing, func(_ http.ResponseWriter, r *http.Request) {
		if !mended.Load() {
			<-r.Context().Done()
		}
	})
	sound := g.hook("sound", api.ToolUsing, nil)
	stop := g.work()
	first := g.look("1")
	eventually(t, "the hook is posted to", func() bool { return len(stalled.all()) == 1 })
	second := g.look("2")
	g.drained("sound")
	testkit.Equal(t, fmt.Sprint(sound.taken(), g.delivery("stalled").Pending), fmt.Sprint([]string{first, second}, 2))

	stop()
	testkit.Equal(t, g.delivery("stalled").Failures, 0)
	mended.Store(true)
	g.work()
	g.drained("stalled")
	posts := stalled.all()
	testkit.Equal(t, fmt.Sprint(stalled.taken(), posts[0].id, posts[0].body), fmt.Sprint([]string{first, first, second}, posts[1].id, posts[1].body))
}

// attempt lets time pass until a hook is due, and then until it has failed once more. It returns the next pause.
func (g *guarded) attempt(c server.Config, key string) time.Duration {
	g.Helper()
	before := g.delivery(key)
	if !before.RetryAt.IsZero() {
		g.pass(before.RetryAt.Sub(c.Now()))
	}
	ctx, cancel := context.WithCancel(g.Context())
	var delivering sync.WaitGroup
	delivering.Go(func() { _ = server.CatchUp(ctx, c) }) // it is cut short
	eventually(g, key+" fails", func() bool { return g.delivery(key).Failures > before.Failures })
	cancel()
	delivering.Wait()
	return g.delivery(key).RetryAt.Sub(c.Now())
}

func TestAFailingHookIsTriedLessOftenAndAtLastGivenUp(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	c, r := g.serve(), g.hook("audit", api.ToolUsed, nil)
	r.status.Store(http.StatusInternalServerError)
	calls := []string{g.look("1"), g.look("2"), g.look("3")}
	for g.delivery("audit").Failures < 20 {
		pause := g.attempt(c, "audit")
		if want := min(time.Second<<(g.delivery("audit").Failures-1), 10*time.Minute); pause > want+want/10 || want > time.Minute && pause < want-time.Minute {
			t.Fatalf("the pause is %s, and should be about %s", pause, want)
		}
	}
	for _, p := range r.all() {
		testkit.Equal(t, p.id, "msg_"+calls[0]+"_used_audit")
	}
	state := func() string { d := g.delivery("audit"); return fmt.Sprint(d.Pending, d.Dropped, " ", d.Problem) }
	testkit.Equal(t, state(), "3 0 it answered 500 Internal Server Error")

	g.pass(72 * time.Hour)
	fresh := g.look("4")
	testkit.Must(t, server.CatchUp(t.Context(), c))
	testkit.Equal(t, state(), "3 1 it answered 500 Internal Server Error")
	g.attempt(c, "audit")
	g.attempt(c, "audit")
	testkit.Equal(t, state(), "1 3 it answered 500 Internal Server Error")

	r.status.Store(0)
	g.pass(time.Hour)
	testkit.Must(t, server.CatchUp(t.Context(), c))
	testkit.Equal(t, fmt.Sprint(r.taken(), state(), g.delivery("audit").Failures), "["+fresh+"]0 3 0")
}

func TestAHooksAnswerIsHeeded(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	var retryAfter atomic.Value
	c, r := g.serve(), g.hook("audit", api.ToolUsed, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter.Load().(string))
		w.Header().Set("Location", "/elsewhere")
	})
	first := g.look("1")
	r.status.Store(http.StatusTooManyRequests)
	for _, asked := range []struct {
		header string
		want   time.Duration
	}{{time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), time.Hour}, {"7200", 2 * time.Hour}, {"99999999999999", 24 * time.Hour}, {"soon", 0}} {
		retryAfter.Store(asked.header)
		testkit.Equal(t, g.attempt(c, "audit").Round(time.Minute), asked.want)
	}
	r.status.Store(http.StatusTemporaryRedirect)
	g.attempt(c, "audit")
	testkit.Holds(t, g.delivery("audit").Problem, "307", "no redirect is followed")

	r.status.Store(http.StatusGone)
	g.attempt(c, "audit")
	r.status.Store(0)
	g.look("while it is stopped")
	g.pass(time.Hour)
	testkit.Must(t, server.CatchUp(ctx, c))
	testkit.Equal(t, fmt.Sprint(g.delivery("audit").Stopped, r.taken()), "true []")

	must(g.ann.PutHook(ctx, "audit", r.settings(api.ToolUsed), false))(t)
	next := g.look("2")
	testkit.Must(t, server.CatchUp(ctx, c))
	testkit.Equal(t, fmt.Sprint(r.taken()), fmt.Sprint([]string{first, next}))
}

func TestALostCallIsUsedOnce(t *testing.T) {
	t.Parallel()
	reached, answer := make(chan struct{}), make(chan struct{})
	g := newGuarded(t, func(http.ResponseWriter, *http.Request) { close(reached); <-answer })
	c, r, held := g.serve(), g.hook("audit", api.ToolUsed, nil, "bank.pay"), g.hold(`{"id": "1"}`)
	var sender sync.WaitGroup
	sender.Go(func() { _, _ = g.ann.Approve(t.Context(), held.ID, api.Approval{}) })
	<-reached
	eventually(t, "the call counts as lost", func() bool {
		g.pass(time.Minute)
		testkit.Must(t, server.CatchUp(t.Context(), c))
		return len(r.all()) > 0
	})
	close(answer)
	sender.Wait()
	testkit.Must(t, server.CatchUp(t.Context(), c))
	testkit.Equal(t, fmt.Sprint(len(r.all()), r.all()[0].Data.State, " ", g.get(held.ID).State), "1unknown done")
}

func TestAHookIsTheTeamsAndOutlastsItsSetter(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	c, r := g.serve(), g.hook("audit", api.ToolUsed, nil)
	refused(g.as(g.token(api.ScopeConfigure, api.ScopeApprove).Value).PutHook(ctx, "audit", r.settings(api.ToolUsed), false))(t, api.Forbidden)
	must(g.as(g.person("default", "bea", api.ScopeConfigure, api.ScopeSecrets)).PutHook(ctx, "audit", r.settings(api.ToolUsed), false))(t)
	must(g.as(g.person("other", "cy", api.ScopeConfigure, api.ScopeSecrets)).PutHook(ctx, "theirs", r.settings(api.ToolUsed), false))(t)
	must(g.ann.RemovePerson(ctx, "bea"))(t)
	call := g.look("1")
	testkit.Must(t, server.CatchUp(ctx, c))
	testkit.Equal(t, fmt.Sprint(r.taken()), "["+call+"]")
	testkit.Says(t, g.ann.RemoveTeam(ctx, "other"), "the hook theirs")
}

func TestAHookIsCheckedAndKeptSecret(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	start := g.latest().ID
	r := g.hook("audit", api.ToolUsed, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "bank.*")
	for problem, change := range map[string]func(*api.NewHook){
		"tool.using or tool.used": func(h *api.NewHook) { h.On = "tool.use" },
		"24 to 64":                func(h *api.NewHook) { h.Secret = "whsec_dG9vIHNob3J0" },
		"random bytes":            func(h *api.NewHook) { h.Secret = "whsec_" + strings.Repeat("QUJD", 22) },
		"base64":                  func(h *api.NewHook) { h.Secret = "a t0ken of some length, that is in no code" },
		"whole https URL":         func(h *api.NewHook) { h.URL = "audit.example/t0ken" },
		"or on loopback":          func(h *api.NewHook) { h.URL = "http://audit.example/t0ken" },
		"cannot be empty":         func(h *api.NewHook) { h.Match.Tools = []string{" "} },
	} {
		asked := r.settings(api.ToolUsed)
		change(&asked)
		_, err := g.ann.PutHook(ctx, "audit", asked, false)
		if testkit.Says(t, err, problem); strings.Contains(err.Error(), "t0ken") {
			t.Errorf("%v quotes what was given", err)
		}
	}
	refused(g.ann.PutHook(ctx, "audit", r.settings(api.ToolUsed), true))(t, api.Exists)
	g.look("1")
	g.attempt(g.serve(), "audit")
	_, listed := g.raw(g.token().Value, "", "GET /v1/hooks", "")
	if text := string(listed) + history(t, g.ann, start); strings.Contains(text, "t0ken") || strings.Contains(text, signingSecret[6:20]) || !strings.Contains(text, "EOF") {
		t.Errorf("got %s", text)
	}

	// A server that does not allow the host neither takes such a hook, nor posts to one that is stored.
	token, posts := g.token(api.Scopes()...).Value, len(r.all())
	strict := g.serve(func(c *server.Config) { c.Reach = func([]string) integration.Options { return integration.Options{} } })
	refused(g.as(token).PutHook(ctx, "other", r.settings(api.ToolUsed), false))(t, api.NotAllowed)
	g.attempt(strict, "audit")
	testkit.Holds(t, g.delivery("audit").Problem, "not allowed")
	testkit.Equal(t, len(r.all()), posts)

	testkit.Equal(t, fmt.Sprint(must(g.ann.PutHook(ctx, "audit", r.settings(api.ToolUsing, "pay", "bank.pya"), false))(t).Unmatched), "[bank.pya]")
	testkit.Must(t, g.ann.RemoveHook(ctx, "audit"))
	testkit.Equal(t, api.CodeOf(g.ann.RemoveHook(ctx, "audit")), api.NotFound)
	testkit.Equal(t, strings.ReplaceAll(history(t, g.ann, start), strings.TrimSuffix(r.url, "/t0ken?k=t0ken"), "ORIGIN"), `
owner set hook audit {"note":"tool.used of bank.* goes to ORIGIN"}
owner set hook audit {"note":"tool.using of pay, bank.pya goes to ORIGIN"}
owner removed hook audit {}`)
}
