//go:build unix

package runner_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/agent/runner"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const gitPush = `{"command": "git push"}`

// hook returns the hook of a new run at the station dev.
func (f *fixture) hook(timeout time.Duration) runner.Hook {
	f.t.Helper()
	run, err := f.owner.StartRun(f.t.Context(), api.NewRun{Station: "dev"})
	testkit.Must(f.t, err)
	return runner.Hook{URL: f.url, Token: run.Token, Dir: f.dir, Harness: harness.ClaudeCode, Timeout: timeout}
}

// answer returns what a hook prints for a request, or its error.
func (f *fixture) answer(hook runner.Hook, tool, input string) string {
	const format = `{"hook_event_name": "PermissionRequest", "cwd": %q, "tool_name": %q, "tool_input": %s}`
	out, err := hook.Answer(f.t.Context(), strings.NewReader(fmt.Sprintf(format, f.dir, tool, input)))
	if err != nil {
		return err.Error()
	}
	return string(out)
}

// decide makes a request that waits, decides it, and returns what the hook prints.
func (f *fixture) decide(decision func(id string) (*api.Call, error)) string {
	f.t.Helper()
	hook := f.hook(time.Minute)
	printed := make(chan string, 1)
	go func() { printed <- f.answer(hook, "Bash", gitPush) }()
	for {
		select {
		case out := <-printed:
			return out
		case <-time.After(5 * time.Millisecond):
		}
		for _, call := range f.waiting() {
			_, err := decision(call.ID)
			testkit.Must(f.t, err)
		}
	}
}

func (f *fixture) waiting() []api.Call {
	f.t.Helper()
	calls, err := f.owner.Calls(f.t.Context(), api.Filter{State: api.Waiting})
	testkit.Must(f.t, err)
	return calls
}

func TestAPersonDecidesAnAsk(t *testing.T) {
	f := newFixture(t)
	approved := f.decide(func(id string) (*api.Call, error) {
		return f.owner.Approve(t.Context(), id, api.Approval{})
	})
	testkit.Holds(t, approved, `"behavior":"allow"`)
	dismissed := f.decide(func(id string) (*api.Call, error) {
		return f.owner.Dismiss(t.Context(), id, api.Dismissal{Reason: "Not today."})
	})
	testkit.Holds(t, dismissed, `"behavior":"deny"`, "dismissed the request: Not today.")
}

func TestAnUndecidedAskIsDeniedAndWithdrawn(t *testing.T) {
	f := newFixture(t)
	testkit.Holds(t, f.answer(f.hook(time.Millisecond), "Bash", gitPush), `"behavior":"deny"`, "No one decided")
	testkit.Equal(t, len(f.waiting()), 0)
}

func TestAHookWithoutARunDenies(t *testing.T) {
	f := newFixture(t)
	const list = `{"command": "ls"}`
	hook := f.hook(time.Minute)
	testkit.Holds(t, f.answer(hook, "Bash", list), `"behavior":"allow"`)
	hook.Token = "wrong"
	testkit.Holds(t, f.answer(hook, "Bash", list), `"behavior":"deny"`, "could not judge")
	hook.Token = ""
	testkit.Holds(t, f.answer(hook, "Bash", list), `"behavior":"deny"`, "belong to a run")
}

func TestALinkIsJudgedByItsTargetToo(t *testing.T) {
	f := newFixture(t)
	hook := f.hook(time.Minute)
	// The target does not exist, and a write through the link would make it.
	testkit.Must(t, os.Symlink(".env", "notes"))
	testkit.Must(t, os.Symlink("loop", "loop"))
	testkit.Holds(t, f.answer(hook, "Write", `{"file_path": "notes"}`), "denies edit(.env)")
	testkit.Holds(t, f.answer(hook, "Write", `{"file_path": "loop"}`), `"behavior":"allow"`)
}
