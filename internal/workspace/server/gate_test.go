package server_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

func TestARefusalIsJournalledAsAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(rw http.ResponseWriter, _ *http.Request) {
		http.Error(rw, `{"error": "expired"}`+strings.Repeat(" and so on", 10_000), http.StatusUnauthorized)
	})
	call := must(w.agent.Call(t.Context(), api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t)
	entry := must(w.ann.Calls(t.Context(), api.Filter{}))(t)[0]
	for _, c := range []*api.Call{call, &entry} {
		if c.State != api.Failed || c.Status != 401 || !strings.Contains(c.Problem, "expired") || len(c.Problem) > 4000 {
			t.Errorf("%s with status %d, and %d bytes of problem", c.State, c.Status, len(c.Problem))
		}
	}
	if learned := must(w.agent.Tool(t.Context(), "bank.get-payment"))(t).Learned; learned != "" {
		t.Errorf("a refusal was learned as the answer: %s", learned)
	}
}

func TestAnApprovalCannotBeInventedOrReplayed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	id := w.hold(`{"id": "1"}`).ID
	refused(w.ann.Approve(t.Context(), "neverissued", api.Approval{}))(t, api.NotFound)
	refused(w.agent.Approve(t.Context(), id, api.Approval{}))(t, api.Forbidden)
	refused(w.agent.Dismiss(t.Context(), id, api.Dismissal{}))(t, api.Forbidden)
	w.sent()

	var won atomic.Int32
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if _, err := w.ann.Approve(t.Context(), id, api.Approval{}); err == nil {
				won.Add(1)
			} else if api.CodeOf(err) != api.Conflict {
				t.Error(err)
			}
		})
	}
	if all.Wait(); won.Load() != 1 {
		t.Errorf("%d approvals succeeded", won.Load())
	}
	refused(w.ann.Approve(t.Context(), id, api.Approval{}))(t, api.Conflict)
	w.sent("POST /payments/1")
}

func TestWhatWasShownIsWhatIsSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	shown := w.hold(`{"id": "1", "amount": 10}`)
	if other := w.hold(`{"id": "1", "amount": 99}`); other.ID == shown.ID {
		t.Fatal("another amount took the first call's id")
	}
	must(w.ann.Approve(t.Context(), shown.ID, api.Approval{}))(t)
	w.sent("POST /payments/1 " + shown.Request.Body)
	if shown.Request.Body != `{"amount":10}` {
		t.Errorf("the person saw %s", shown.Request.Body)
	}
}

func TestAChangeToTheToolVoidsItsCalls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		base, more   string
		replacements []string
		want         api.State
	}{
		"prose":       {replacements: []string{"Pays.", "Pays out.", "In cents.", "In pence."}, want: api.Waiting},
		"other tool":  {replacements: []string{"getPayment", "readPayment"}, want: api.Waiting},
		"freed":       {more: `, "tools": {"approval": {"pay": false}}`, want: api.Waiting},
		"destination": {base: "/v2", want: api.Void},
		"path":        {replacements: []string{"/payments/", "/refunds/"}, want: api.Void},
		"schema":      {replacements: []string{"integer", "number"}, want: api.Void},
		"pin":         {more: `, "tools": {"adjust": {"pay": {"inputs": {"note": {"value": "x"}}}}}`, want: api.Void},
		"header":      {more: `, "headers": {"Account": "other"}`, want: api.Void},
		"auth":        {more: `, "auth": {"secrets": ["secret.KEY"]}`, want: api.Void},
		"excluded":    {more: `, "tools": {"exclude": ["pay"]}`, want: api.Void},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			id := w.hold(`{"id": "1"}`).ID
			must(w.ann.Apply(t.Context(), applyBank(w.bankURL+c.base, c.more, c.replacements...)))(t)
			if got := w.get(id).State; got != c.want {
				t.Fatalf("the call is %s, want %s", got, c.want)
			}
			if c.want == api.Waiting {
				must(w.ann.Approve(t.Context(), id, api.Approval{}))(t)
				w.sent("POST /payments/1")
				return
			}
			must(w.ann.Apply(t.Context(), applyBank(w.bankURL, "")))(t) // changing it back revives nothing
			refused(w.ann.Approve(t.Context(), id, api.Approval{}))(t, api.Conflict)
			w.sent()
		})
	}
}

func TestACallHeldDuringAnApplyIsVoid(t *testing.T) {
	t.Parallel()
	var during atomic.Pointer[func()]
	w := newWorld(t, nil, func(c *server.Config) {
		reach := c.Reach
		c.Reach = func(named []string) integration.Options { // which a call asks for once it has read its tool
			if do := during.Swap(nil); do != nil {
				(*do)()
			}
			return reach(named)
		}
	})
	apply := func() {
		if _, err := w.ann.Apply(t.Context(), applyBank(w.bankURL+"/v2", "")); err != nil {
			t.Error(err)
		}
	}
	during.Store(&apply)
	id := w.hold(`{"id": "1"}`).ID
	refused(w.ann.Approve(t.Context(), id, api.Approval{}))(t, api.Conflict)
	if w.sent(); w.get(id).State != api.Void {
		t.Errorf("the call is %s", w.get(id).State)
	}
}

func TestAnEditIsCheckedAndReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	const asked = `{"id":"1","amount":9007199254740993}`
	id := w.hold(asked).ID
	for _, changes := range []string{`{"amount": "ten"}`, `{"tool": "bank.get-payment"}`, `[]`} {
		refused(w.ann.Approve(t.Context(), id, api.Approval{Changes: []byte(changes)}))(t, api.InvalidInput)
	}
	must(w.ann.Approve(t.Context(), id, api.Approval{Changes: []byte(`{"id": "2"}`)}))(t)
	w.sent(`POST /payments/2 {"amount":9007199254740993}`)
	told := must(w.agent.Await(t.Context(), id, time.Second))(t)
	if told.Decision != api.Edited || string(told.Asked) != asked || string(told.Inputs) != `{"id":"2","amount":9007199254740993}` {
		t.Errorf("the agent is told %s: %s in place of %s", told.Decision, told.Inputs, told.Asked)
	}
	for _, again := range []string{asked, string(told.Inputs)} {
		if repeat := w.get(w.hold(again).ID).Repeats; repeat == nil || repeat.ID != id {
			t.Errorf("%s is flagged as %v", again, repeat)
		}
	}
}

func TestALostWriteIsUnknownAndNeverSentAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	id := w.hold(`{"id": "1"}`).ID
	if call := must(w.ann.Approve(t.Context(), id, api.Approval{}))(t); call.State != api.Unknown {
		t.Errorf("the call is %s", call.State)
	}
	refused(w.ann.Approve(t.Context(), id, api.Approval{}))(t, api.Conflict)
	if repeat := w.get(w.hold(`{"id": "1"}`).ID).Repeats; repeat == nil || repeat.State != api.Unknown {
		t.Errorf("its repeat is flagged as %v", repeat)
	}
	w.sent("POST /payments/1")
}

func TestAWriteOutlastsItsApproverAndItsLease(t *testing.T) {
	t.Parallel()
	arrived, release := make(chan struct{}), make(chan struct{})
	var ahead atomic.Int64
	w := newWorld(t, func(http.ResponseWriter, *http.Request) { close(arrived); <-release },
		func(c *server.Config) {
			c.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
		})
	id := w.hold(`{"id": "1"}`).ID
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-arrived; hangUp() }()
	if _, err := w.ann.Approve(ctx, id, api.Approval{}); err == nil || !strings.Contains(err.Error(), "whether it acted is unknown") {
		t.Errorf("hanging up gave %v", err)
	}
	before := w.get(id).State
	ahead.Store(int64(time.Minute))
	lapsed := w.get(id).State
	close(release)
	if before != api.Sending || lapsed != api.Unknown {
		t.Errorf("the call was %s, and then %s", before, lapsed)
	}
	for start := time.Now(); w.get(id).State != api.Done; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal("the late answer was not recorded")
		}
	}
	w.sent("POST /payments/1")
}

func TestNoSpellingOfASecretIsStoredOrShown(t *testing.T) {
	t.Parallel()
	const key, other = "k3y/s3cr3t+v", "86753095518675309551"
	w := newWorld(t, func(rw http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			panic(http.ErrAbortHandler)
		}
		rw.Header().Set("Location", r.RequestURI)
		_, _ = fmt.Fprintf(rw, `{"url": %q, "other": %q}`, r.RequestURI, other)
	})
	for name, value := range map[string]string{"KEY": key, "OTHER": other} {
		must(w.ann.SetSecret(t.Context(), name, api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "127.0.0.1", Query: "key"}}}))(t)
	}
	must(w.ann.Apply(t.Context(), applyBank(w.bankURL, `, "auth": {"secrets": ["secret.KEY"]}`)))(t)
	asked := pay(`{"id": "k3y\/s3cr3t\u002bv", "amount": ` + other + `}`)
	asked.Intent = "Use " + key
	held := must(w.agent.Call(t.Context(), asked))(t)
	approved := must(w.ann.Approve(t.Context(), held.ID, api.Approval{}))(t)
	w.sent(`POST /payments/k3y%2Fs3cr3t%2Bv?key=k3y%2Fs3cr3t%2Bv {"amount":` + other + `}`)
	seen := must(api.Marshal([]any{
		held, approved, string(approved.Answer.Body), must(w.agent.Preview(t.Context(), asked))(t),
		must(w.ann.Dismiss(t.Context(), w.hold(`{"id": "2"}`).ID, api.Dismissal{Reason: key}))(t),
		must(w.agent.Call(t.Context(), api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t),
		must(w.ann.Calls(t.Context(), api.Filter{}))(t), must(w.ann.Secrets(t.Context()))(t),
	}))(t)
	for _, file := range must(filepath.Glob(filepath.Join(w.home, "*.db-wal")))(t) { // where every change still is
		seen = append(seen, must(os.ReadFile(file))(t)...)
	}
	for _, spelling := range []string{"s3cr3t", other} {
		if i := bytes.Index(seen, []byte(spelling)); i >= 0 {
			t.Errorf("a secret shows: %q", seen[max(0, i-80):i+len(spelling)])
		}
	}
}

func TestASecretThatIsSetLaterIsHiddenToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	id := w.hold(`{"id": "1", "note": "s3cr3t"}`).ID
	must(w.ann.SetSecret(t.Context(), "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "a.example"}}}))(t)
	if shown := must(api.Marshal(w.get(id)))(t); bytes.Contains(shown, []byte("s3cr3t")) {
		t.Errorf("it shows in %s", shown)
	}
}

func TestTheJournalShortensLongInputs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	note := strings.Repeat("é", 1<<19)
	id := w.hold(`{"id":"1","note":"` + note + `"}`).ID
	if listed := must(w.ann.Calls(t.Context(), api.Filter{}))(t)[0].Inputs; len(listed) > 2000 || !bytes.Contains(listed, []byte("é… (1048576 bytes)")) {
		t.Errorf("the list has %d bytes of inputs", len(listed))
	}
	must(w.ann.Approve(t.Context(), id, api.Approval{}))(t)
	w.sent(`POST /payments/1 {"note":"` + note + `"}`)
}
