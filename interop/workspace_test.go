//go:build interop

package interop_test

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A home is an embedded workspace, used through the built command.
type home struct {
	testing.TB
	dir string
}

func (h home) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), binary, args...)
	cmd.Env = append(os.Environ(), "SPOTLIGHT_HOME="+h.dir, "SPOTLIGHT_URL=", "SPOTLIGHT_TOKEN=")
	return cmd
}

func (h home) run(status int, args ...string) []byte {
	h.Helper()
	cmd := h.command(args...)
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		h.Fatalf("%v: %v, want exit status %d", args, err, status)
	}
	return out
}

func (h home) journal() (calls []api.Call) {
	h.Helper()
	if err := json.Unmarshal(h.run(0, "journal", "--limit", "0"), &calls); err != nil {
		h.Fatal(err)
	}
	return calls
}

// together runs a command in twenty processes at once, and counts their exit statuses.
func (h home) together(args ...string) map[int]int {
	var commands []*exec.Cmd
	for range 20 {
		cmd := h.command(args...)
		if err := cmd.Start(); err != nil {
			h.Fatal(err)
		}
		commands = append(commands, cmd)
	}
	statuses := map[int]int{}
	for _, cmd := range commands {
		_ = cmd.Wait()
		statuses[cmd.ProcessState.ExitCode()]++
	}
	return statuses
}

func TestTwentyProcessesApproveOneCall(t *testing.T) {
	var sent atomic.Int32
	petstore := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { sent.Add(1) }))
	defer petstore.Close()
	h := home{t, filepath.Join(t.TempDir(), "new")}
	// They also make the database, its key and the call at once.
	if statuses := h.together("apply", "../fixtures/petstore.spotlight.yaml", "--base-url", petstore.URL); statuses[0] != 20 {
		t.Fatalf("apply exited %v", statuses)
	}
	statuses, calls := h.together("petstore", "add-pet", "--name", "Rex"), h.journal()
	if statuses[3] != 20 || len(calls) != 1 {
		t.Fatalf("the calls exited %v, and %d wait", statuses, len(calls))
	}
	if statuses := h.together("inbox", "approve", calls[0].ID); statuses[0] != 1 || statuses[1] != 19 || sent.Load() != 1 {
		t.Errorf("approve exited %v, and the call was sent %d times", statuses, sent.Load())
	}
}

// The kills fall all over the life of a process, commits included. The
// workspace's own tests kill one at each step in turn.
func TestProcessesKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	const rounds = 200
	var mu sync.Mutex
	sent := map[string]int{}
	petstore := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		sent[path.Base(r.URL.Path)]++
		mu.Unlock()
		time.Sleep(2 * time.Millisecond)
	}))
	defer petstore.Close()
	h := home{t, t.TempDir()}
	h.run(0, "apply", "../fixtures/petstore.spotlight.yaml", "--base-url", petstore.URL)

	// The delay follows the machine's speed: it grows after a kill, and shrinks after a miss.
	random, delay, kills := rand.New(rand.NewPCG(1, 2)), 20*time.Millisecond, 0
	killed := func(args ...string) (out []byte) {
		cmd := h.command(args...)
		pipe, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start the command")
		}
		timer := time.AfterFunc(delay/2+time.Duration(random.Int64N(int64(delay))), func() { _ = cmd.Process.Kill() })
		defer timer.Stop()
		out, _ = io.ReadAll(pipe)
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			delay -= delay / 10
		} else {
			delay, kills = delay+delay/40, kills+1
		}
		return out
	}
	pets := map[string]string{} // by the id of its call
	for round := 0; round < rounds || kills < rounds; round++ {
		pet := strconv.Itoa(round + 1)
		var told, held api.Call
		_ = json.Unmarshal(killed("petstore", "delete-pet", "--pet-id", pet), &told)
		if err := json.Unmarshal(h.run(3, "petstore", "delete-pet", "--pet-id", pet), &held); err != nil || told.ID != "" && told.ID != held.ID {
			t.Fatalf("the agent was told %q, and now %q: %v", told.ID, held.ID, err)
		}
		pets[held.ID] = pet
		killed("inbox", "approve", held.ID)
		_ = h.command("inbox", "approve", held.ID).Run() // which must send only what still waits
	}
	for _, call := range h.journal() {
		if call.State == api.Sending {
			h.run(1, "calls", "wait", call.ID, "--timeout", "1m")
		}
	}
	calls, states := h.journal(), map[api.State]int{}
	mu.Lock()
	defer mu.Unlock()
	for _, call := range calls {
		states[call.State]++
		if n := sent[pets[call.ID]]; call.State == api.Done && n != 1 || call.State != api.Done && (call.State != api.Unknown || n > 1) {
			t.Errorf("%s is %s, and was sent %d times", call.ID, call.State, n)
		}
	}
	if t.Logf("%d kills left %v", kills, states); len(calls) != len(pets) || states[api.Unknown] == 0 {
		t.Errorf("of %d calls the journal has %v", len(pets), states)
	}
}

// BenchmarkReadThroughTheCommand shows that a call costs the same among 11,000 tools as among 19.
func BenchmarkReadThroughTheCommand(b *testing.B) {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id": 1}`) }))
	defer standIn.Close()
	for _, c := range []struct {
		name, description string
		call              []string
	}{
		{"petstore", "standard/petstore3.yaml", []string{"get-pet-by-id", "--pet-id", "1"}},
		{"graph", "large/microsoft-graph.json.gz", []string{"users-user-get-user", "--user-id", "1"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			h := home{b, b.TempDir()}
			file := filepath.Join(b.TempDir(), "description")
			if err := os.WriteFile(file, read(b, c.description), 0o600); err != nil {
				b.Fatal(err)
			}
			h.run(0, "apply", file, "--integration", c.name, "--base-url", standIn.URL)
			for b.Loop() {
				h.run(0, append([]string{c.name}, c.call...)...)
			}
		})
	}
}
