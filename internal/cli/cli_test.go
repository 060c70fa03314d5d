package cli_test

import (
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/spotlight-tools/spotlight/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"spotlight": func() { os.Exit(cli.Main("")) }})
}

// TestScripts runs testdata/*.txtar. In a script, $FIXTURES is the fixtures
// folder, $SERVER serves the script's own files, and "status N spotlight ..."
// asserts an exit status. See notesAPI for $API, and answersAPI for $ANSWERS.
func TestScripts(t *testing.T) {
	t.Parallel()
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(fileServer(env.WorkDir))
			env.Defer(server.Close)
			env.Setenv("SERVER", server.URL)
			standIn := httptest.NewServer(notesAPI(env.WorkDir))
			env.Defer(standIn.Close)
			env.Setenv("API", standIn.URL)
			answers := httptest.NewServer(answersAPI())
			env.Defer(answers.Close)
			env.Setenv("ANSWERS", answers.URL)
			env.Setenv("FIXTURES", fixtures)
			env.Setenv("SPOTLIGHT_HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GOGC", "400") // The real command's heap package spares it as many collections.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "keep": keep, "sent": sent, "expand": expand, "nowhere": nowhere, "capture": capture},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// fileServer wants a token for what is under /private, and takes a second over what is under /slow.
func fileServer(dir string) http.Handler {
	files := http.FileServer(http.Dir(dir))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/private/") && r.Header.Get("Authorization") != "Bearer s3cr3t" {
			http.Error(w, "sign in", http.StatusUnauthorized)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/slow/") {
			select {
			case <-time.After(1200 * time.Millisecond):
			case <-r.Context().Done():
			}
		}
		files.ServeHTTP(w, r)
	})
}
