//go:build interop

package interop_test

import (
	"bytes"
	"cmp"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A realServer is a program that listens on loopback until its test ends.
type realServer struct {
	// url is its origin.
	url string
	// client and header reach it as its administrator, without Spotlight.
	client *http.Client
	header http.Header
}

// unusedAddress returns an address on loopback at which nothing listens.
func unusedAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	testkit.Must(t, listener.Close())
	return listener.Addr().String()
}

// serverCommand returns a command that runs a program from the PATH in dir, which is also its home.
func serverCommand(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "HOME="+dir)
	return cmd
}

// runToEnd runs a step of a server's setup, and returns its standard output.
func runToEnd(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var said bytes.Buffer
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &said)
	}
	return string(out)
}

// start runs the command until the test ends, and returns once a GET of readyPath succeeds.
func (s *realServer) start(t testing.TB, cmd *exec.Cmd, readyPath string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	testkit.Must(t, err)
	cmd.Stdout = log
	cmd.Stderr = log
	// The program's children are in its group, and end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	testkit.Must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		_ = log.Close()
		close(ended)
	}()
	t.Cleanup(func() { <-ended })

	deadline := time.After(3 * time.Minute)
	for {
		status, _, _ := s.try(t, http.MethodGet, readyPath, "")
		if status == http.StatusOK {
			return
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-ended:
		case <-deadline:
		}
		said, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start:\n%s", cmd.Path, said[max(0, len(said)-4000):])
	}
}

// try sends a request as the administrator. A body is JSON.
func (s *realServer) try(t testing.TB, method, path, body string) (status int, answer string, err error) {
	req, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	testkit.Must(t, err)
	for name, values := range s.header {
		req.Header[name] = values
	}
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := cmp.Or(s.client, http.DefaultClient).Do(req)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

// send is try for a request that must succeed.
func (s *realServer) send(t testing.TB, method, path, body string) string {
	t.Helper()
	status, answer, err := s.try(t, method, path, body)
	if err != nil || status/100 != 2 {
		t.Fatalf("%s %s: %d %v %.2000s", method, path, status, err, answer)
	}
	return answer
}

// get returns what the server itself holds at a path.
func (s *realServer) get(t testing.TB, path string) string {
	t.Helper()
	return s.send(t, http.MethodGet, path, "")
}
