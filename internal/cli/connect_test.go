package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestConnectAndRenewInSeveralProcesses(t *testing.T) {
	t.Parallel()
	acme, home := workspacetest.NewService(t), t.TempDir()
	acme.Issue(time.Second, 0)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "spotlight", args...)
		cmd.Env = []string{"SPOTLIGHT_HOME=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
		return cmd
	}
	run := func(args ...string) string {
		cmd := command(args...)
		cmd.Stdin = bytes.NewReader(acme.Apply(`{"oauth2": {"discover": true}}`).Definition)
		out, _ := cmd.CombinedOutput()
		return fmt.Sprintf("%sexit %d", out, cmd.ProcessState.ExitCode())
	}
	visit := func(address string) string {
		resp, err := http.Get(address)
		testkit.Must(t, err)
		defer func() { _ = resp.Body.Close() }()
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	connect := func(comeBack func(address string, typed io.Writer)) string {
		var out bytes.Buffer
		cmd := command("connect", "acme", "--format", "table")
		cmd.Stdout = &out
		typed, _ := cmd.StdinPipe()
		said, _ := cmd.StderrPipe()
		testkit.Must(t, cmd.Start())
		var notes strings.Builder
		for lines := bufio.NewScanner(said); lines.Scan(); {
			notes.WriteString(lines.Text() + " ")
			if strings.HasPrefix(lines.Text(), acme.URL) {
				comeBack(acme.SignIn(lines.Text(), "robot").String(), typed)
			}
		}
		_ = cmd.Wait()
		return fmt.Sprintf("%s%sexit %d", &out, &notes, cmd.ProcessState.ExitCode())
	}

	testkit.Holds(t, run("apply", "-"), "warning: acme answered 401", "spotlight connect acme", "exit 0")
	testkit.Holds(t, run("acme", "post"), "no tools until an account is connected", "exit 1")
	testkit.Holds(t, connect(func(address string, _ io.Writer) {
		testkit.Holds(t, visit(strings.Replace(address, "state=", "state=other", 1)), "Not connected")
		testkit.Holds(t, visit(address), "Connected.")
	}), "Connected acme with the team's account: 2 tools", "exit 0")

	// The token expires, and a renewal is slow enough for every process to need it at once.
	time.Sleep(time.Second)
	acme.Issue(time.Hour, 500*time.Millisecond)
	before := len(acme.Requests("/token"))
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			if got := run("acme", "whoami"); got != "robot with Bearer [secret]exit 0" {
				t.Error(got)
			}
		})
	}
	calls.Wait()
	testkit.Equal(t, len(acme.Requests("/token")), before+1)
	testkit.Holds(t, run("connect", "--list"), `"state": "connected"`)

	testkit.Holds(t, run("connect", "acme", "--disconnect"), "not-connected", "exit 0")
	testkit.Holds(t, run("acme", "post"), "spotlight connect acme", "exit 1")
	testkit.Holds(t, connect(func(address string, typed io.Writer) { _, _ = fmt.Fprintln(typed, address) }), "Connected acme", "exit 0")

	testkit.Holds(t, connect(func(address string, _ io.Writer) {
		denied := strings.Replace(address, "code=", "error=access_denied&unused=", 1)
		testkit.Holds(t, visit(denied), "access was denied at the service", "to try again, run: spotlight connect acme")
	}), "access was denied", "exit 1")
	testkit.Holds(t, run("acme", "whoami"), "robot", "exit 0")

	acme.WithholdRefreshTokens()
	testkit.Holds(t, connect(func(address string, _ io.Writer) { visit(address) }),
		"warning: the service gave no refresh token", "connection.oauth2.parameters", "exit 0")
	testkit.Holds(t, run("connect", "--list", "--format", "table"), "has no refresh token")
}
