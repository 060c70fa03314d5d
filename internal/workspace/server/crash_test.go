package server_test

import (
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// holdAndApprove is the child process. Each look at the clock and each end of a
// request is a step, and it is killed at the one given.
func holdAndApprove(t *testing.T, home string, fatal int) {
	var steps atomic.Int64
	step := func() {
		if steps.Add(1) == int64(fatal) {
			_ = must(os.FindProcess(os.Getpid()))(t).Kill()
			select {}
		}
	}
	c := config(t, home)
	c.Now = func() time.Time { step(); return time.Now() }
	c.Reach = func(named []string) integration.Options {
		return integration.Options{TrustHosts: named, Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			step()
			defer step()
			return http.DefaultTransport.RoundTrip(r)
		})}
	}
	client := apiclient.InProcess(server.New(c))
	held := must(client.Call(t.Context(), pay(`{"id": "1"}`)))(t)
	_, _ = os.Stdout.WriteString(held.ID)
	must(client.Approve(t.Context(), held.ID, api.Approval{}))(t)
	step()
}

func TestAProcessKilledAtEachStep(t *testing.T) {
	t.Parallel()
	if home := os.Getenv("CRASH_HOME"); home != "" {
		holdAndApprove(t, home, must(strconv.Atoi(os.Getenv("CRASH_STEP")))(t))
		return
	}
	left := map[string]bool{}
	for step := 1; ; step++ {
		w := newWorld(t, nil, func(c *server.Config) { c.Now = func() time.Time { return time.Now().Add(time.Minute) } })
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "CRASH_HOME="+w.home, "CRASH_STEP="+strconv.Itoa(step), "GORACE=atexit_sleep_ms=0")
		told, err := child.Output()
		if err == nil {
			break
		}
		calls := must(w.ann.Calls(t.Context(), api.Filter{}))(t)
		if step > 50 || len(told) > 0 && (len(calls) != 1 || calls[0].ID != string(told)) {
			t.Fatalf("step %d: the agent was told %q, and the journal has %v", step, told, calls)
		}
		if len(calls) == 0 {
			w.sent()
			continue
		}
		left[string(calls[0].State)+", sent "+strconv.Itoa(len(w.got))] = true
		if calls[0].State == api.Waiting {
			must(w.ann.Approve(t.Context(), calls[0].ID, api.Approval{}))(t)
			w.sent("POST /payments/1")
		} else {
			refused(w.ann.Approve(t.Context(), calls[0].ID, api.Approval{}))(t, api.Conflict)
		}
	}
	if len(left) != 4 || !left["waiting, sent 0"] || !left["unknown, sent 0"] || !left["unknown, sent 1"] || !left["done, sent 1"] {
		t.Errorf("the kills left %v", left)
	}
}
