package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestCommandsTellOfAGrantThatWasNotRevoked(t *testing.T) {
	t.Parallel()
	acme := workspacetest.NewService(t)
	acme.Override("/revoke", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	home := t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "spotlight", args...)
		cmd.Env = []string{"SPOTLIGHT_HOME=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
		return cmd
	}
	run := func(cmd *exec.Cmd) string {
		out, _ := cmd.CombinedOutput() // The exit status is in the result.
		return fmt.Sprintf("%sexit %d", out, cmd.ProcessState.ExitCode())
	}
	apply := func(holder string) string {
		cmd := command("apply", "-")
		cmd.Stdin = bytes.NewReader(acme.Apply(`{"holder": "` + holder + `", "oauth2": {"discover": true}}`).Definition)
		return run(cmd)
	}
	connect := func() string {
		cmd := command("connect", "acme")
		typed, err := cmd.StdinPipe()
		testkit.Must(t, err)
		stderr, err := cmd.StderrPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		var said strings.Builder
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			said.WriteString(lines.Text())
			if strings.HasPrefix(lines.Text(), acme.URL) {
				_, err := fmt.Fprintln(typed, acme.SignIn(lines.Text(), "robot"))
				testkit.Must(t, err)
			}
		}
		testkit.Must(t, cmd.Wait())
		return said.String()
	}

	const warning = "warning: the team's old grant for acme was not revoked"
	apply("team")
	connect()
	testkit.Holds(t, connect(), warning, "403 Forbidden")
	testkit.Holds(t, run(command("connect", "acme", "--disconnect")), warning, `"next": "refused"`, "exit 1")
	connect()
	testkit.Holds(t, apply("requester"), warning, "exit 0")
	connect()
	testkit.Holds(t, run(command("integrations", "remove", "acme")), "warning: owner's old grant", "exit 1")
	testkit.Holds(t, run(command("changes", "--format", "table")), "grant acme  not-revoked")
}
