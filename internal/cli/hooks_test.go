package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestACommandLeavesItsHooksToAnotherProcess(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var got []string
	answer := make(chan struct{})
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var payload api.Payload
		if r.URL.Path != "/hook" || json.NewDecoder(r.Body).Decode(&payload) != nil {
			return
		}
		<-answer
		mu.Lock()
		defer mu.Unlock()
		if got = append(got, string(payload.Data.Inputs)); len(got) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer standIn.Close()
	release := sync.OnceFunc(func() { close(answer) })
	defer release()

	home := t.TempDir()
	spotlight := func(stdin string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "spotlight", args...)
		cmd.Env, cmd.Stdin = append(os.Environ(), "SPOTLIGHT_HOME="+home, "GORACE=atexit_sleep_ms=0"), strings.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v: %s", args, err, out)
		}
		return string(out)
	}
	spotlight(`{"openapi": "3.0.3", "paths": {"/notes/{id}": {"get": {"operationId": "look"}}}}`, "apply", "-", "--integration", "notes", "--base-url", standIn.URL)
	spotlight("whsec_YSBzaWduaW5nIGtleSBmb3IgdGVzdHMgYWxvbmU=\n", "hooks", "set", "audit", "--url", standIn.URL+"/hook")
	spotlight("", "notes", "look", "--id", "1")
	spotlight("", "notes", "look", "--id", "2")
	testkit.Holds(t, spotlight("", "hooks", "list"), `"pending": 2`)

	// No command runs while the hook answers, fails and is tried again.
	release()
	posts := func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(got, " ")
	}
	end := time.Now().Add(30 * time.Second)
	for !strings.Contains(posts(), `"2"`) && time.Now().Before(end) {
		time.Sleep(20 * time.Millisecond)
	}
	testkit.Equal(t, posts(), `{"id":"1"} {"id":"1"} {"id":"2"}`)
	for !strings.Contains(spotlight("", "hooks", "list"), `"pending": 0`) && time.Now().Before(end) {
		time.Sleep(20 * time.Millisecond)
	}
	testkit.Holds(t, spotlight("", "hooks", "list"), `"delivered": 2`)
}
