package hooks_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/hooks"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

var (
	ann        = api.Caller{Team: api.DefaultTeam, Person: "ann"}
	audit      = store.HookID{Team: ann.Team, Key: "audit"}
	signingKey = []byte("a signing key for tests alone")
)

// journal gives each event a payload that names its call.
type journal struct{}

func (journal) Payload(_ context.Context, _ store.HookID, e store.HookEvent) (*api.Payload, error) {
	return &api.Payload{Type: e.Event, Data: api.PayloadData{Call: api.Call{ID: e.Call}}}, nil
}

func (journal) EndLost(context.Context) error { return nil }

// A fixture is a service with the hook audit, and a clock that stands still until the test moves it.
type fixture struct {
	*hooks.Service
	t   *testing.T
	now time.Time
}

func newFixture(t *testing.T, receiver http.HandlerFunc) *fixture {
	t.Parallel()
	db, keys := workspacetest.NewStore(t)
	served := httptest.NewServer(receiver)
	t.Cleanup(served.Close)

	f := &fixture{t: t, now: time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)}
	f.Service = &hooks.Service{
		Store:   db,
		Vault:   keys,
		Journal: journal{},
		Reach:   func(named []string) integration.Options { return integration.Options{TrustHosts: named} },
		Now:     func() time.Time { return f.now },
		Warn:    func(context.Context, string, error, ...any) {},
	}
	asked := api.NewHook{
		Watch:  api.Watch{On: api.ToolUsed},
		URL:    served.URL + "/private-path",
		Secret: "whsec_" + base64.StdEncoding.EncodeToString(signingKey),
	}
	_, err := f.Set(t.Context(), ann, audit.Key, asked, true)
	testkit.Must(t, err)
	return f
}

func (f *fixture) queue(calls ...string) {
	f.t.Helper()
	ctx := f.t.Context()
	for _, id := range calls {
		call := &store.Call{Team: ann.Team, Call: api.Call{ID: id, State: api.Done, CreatedAt: f.now}}
		testkit.Must(f.t, f.Store.AddCall(ctx, call))
		testkit.Must(f.t, f.Store.AddHookEvent(ctx, audit, store.HookEvent{Call: id, Event: api.ToolUsed, At: f.now}))
	}
}

// deliver delivers as several processes would at once, and returns how the hook then stands.
func (f *fixture) deliver() api.Delivery {
	f.t.Helper()
	var jobs sync.WaitGroup
	for range 3 {
		testkit.Must(f.t, f.DeliverDue(f.t.Context(), &jobs))
	}
	jobs.Wait()
	hook, err := f.Get(f.t.Context(), audit.Team, audit.Key)
	testkit.Must(f.t, err)
	return hook.Delivery
}

func TestEventsArriveSignedOnceAndInOrder(t *testing.T) {
	arrived := make(chan string, 10)
	f := newFixture(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id := r.Header.Get("Webhook-Id")
		signature := hmac.New(sha256.New, signingKey)
		signature.Write([]byte(id + "." + r.Header.Get("Webhook-Timestamp") + "." + string(body)))
		if r.Header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(signature.Sum(nil)) {
			t.Errorf("%s has a wrong signature", id)
		}
		arrived <- id
	})
	f.queue("c", "a", "b")
	testkit.Equal(t, f.deliver(), api.Delivery{Delivered: 3, DeliveredAt: f.now})
	testkit.Equal(t, len(arrived), 3)
	for _, call := range []string{"c", "a", "b"} {
		testkit.Equal(t, <-arrived, "msg_"+call+"_used_audit")
	}
}

func TestAHookIsLeftAloneForAsLongAsItAsksAndStoppedWhenGone(t *testing.T) {
	var requests atomic.Int32
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > 1 {
			w.WriteHeader(http.StatusGone)
			return
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	f.queue("a")
	delivery := f.deliver()
	testkit.Equal(t, delivery.Problem, "it answered 429 Too Many Requests")
	testkit.Equal(t, delivery.RetryAt.Sub(f.now), time.Hour)

	f.now = f.now.Add(59 * time.Minute)
	testkit.Equal(t, f.deliver().Failures, 1)
	f.now = f.now.Add(time.Minute)
	delivery = f.deliver()
	testkit.Equal(t, delivery.Stopped, true)
	testkit.Equal(t, delivery.Pending, 1)
	testkit.Equal(t, requests.Load(), 2)
}

func TestADeadProcessesHookPassesOnWhenItsLeaseEnds(t *testing.T) {
	f := newFixture(t, func(http.ResponseWriter, *http.Request) {})
	f.queue("a")
	_, err := f.Store.LeaseHook(t.Context(), audit, "dead", f.now, f.now.Add(time.Minute))
	testkit.Must(t, err)
	testkit.Equal(t, f.deliver().Delivered, 0)
	f.now = f.now.Add(2 * time.Minute)
	testkit.Equal(t, f.deliver().Delivered, 1)
}
