//go:build unix

package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/agent/runner"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A fixture is a workspace on loopback, whose station dev has a profile and whose station plain has none.
// The test runs in an empty working directory, with an empty home.
type fixture struct {
	t     *testing.T
	owner *apiclient.Client
	url   string
	dir   string
	home  string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: realTempDir(t), home: realTempDir(t)}
	t.Chdir(f.dir)
	t.Setenv("HOME", f.home)
	owner, url, done, err := workspace.Settings{Home: t.TempDir()}.Expose(t.Context())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, done()) })
	f.owner = owner
	f.url = url

	profile := &harness.Profile{
		Key:         "careful",
		Permissions: harness.Permissions{Ask: []string{"execute(git push *)"}, Deny: []string{"edit(.env)"}},
	}
	_, err = f.owner.PutProfile(t.Context(), profile, true)
	testkit.Must(t, err)
	for _, station := range []api.Station{{Key: "dev", Profile: "careful"}, {Key: "plain"}} {
		_, err = f.owner.PutStation(t.Context(), "main", station)
		testkit.Must(t, err)
	}
	return f
}

func realTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	return dir
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	testkit.Must(t, os.WriteFile(name, []byte(text), 0o700))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	testkit.Must(t, err)
	return string(data)
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func (f *fixture) job(station string, command ...string) runner.Job {
	return runner.Job{
		Client:  f.owner,
		URL:     f.url,
		Station: station,
		Command: command,
		Env:     []string{"PATH=" + os.Getenv("PATH")},
		Err:     new(strings.Builder),
	}
}

// output runs a job that must succeed, and returns its standard output.
func (f *fixture) output(job runner.Job) string {
	f.t.Helper()
	var out strings.Builder
	job.Out = &out
	status, err := job.Run(f.t.Context())
	testkit.Must(f.t, err)
	testkit.Equal(f.t, status, 0)
	return out.String()
}

func (f *fixture) shell(station, script string) string {
	f.t.Helper()
	return f.output(f.job(station, "sh", "-c", script))
}

func TestTheStatusIsThatOfAShell(t *testing.T) {
	f := newFixture(t)
	testkit.Must(t, os.WriteFile("not-a-program", nil, 0o600))
	for _, c := range []struct {
		job    runner.Job
		status int
		fails  bool
	}{
		{job: f.job("plain", "sh", "-c", "exit 3"), status: 3},
		{job: f.job("plain", "sh", "-c", "kill -TERM $$"), status: 143},
		{job: f.job("plain", "./missing"), status: 127, fails: true},
		{job: f.job("plain", "./not-a-program"), status: 126, fails: true},
		{job: f.job("no-such-station", "true"), status: 0, fails: true},
	} {
		status, err := c.job.Run(t.Context())
		if status != c.status || (err != nil) != c.fails {
			t.Errorf("%q gave %d and %v, want %d", c.job.Command, status, err, c.status)
		}
	}
}

func TestTheCommandGetsOnlyTheRunsToken(t *testing.T) {
	f := newFixture(t)
	const private = "a-private-value-of-some-length"
	job := f.job("plain", "env")
	job.Private = []string{private, "short"}
	job.Env = append(job.Env, "SPOTLIGHT_KEY=the-key", "COPY=x"+private, "KEPT=short")
	env := f.output(job)
	testkit.Holds(t, env, "KEPT=short", "SPOTLIGHT_URL="+f.url, "SPOTLIGHT_RUN=", "SPOTLIGHT_TOKEN=")
	lacks(t, env, "the-key", private)

	token := f.shell("plain", `printf %s "$SPOTLIGHT_TOKEN"`)
	_, err := f.owner.WithToken(token).Me(t.Context())
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
}

func TestTheUsersSettingsLastOnlyForTheRun(t *testing.T) {
	f := newFixture(t)
	writeFile(t, f.home+"/.claude/settings.json", `{"model": "my-claude", "env": {"SPOTLIGHT_TOKEN": "my-token"}}`)
	writeFile(t, f.home+"/.cursor/cli-config.json", `{"model": "my-cursor"}`)
	writeFile(t, f.home+"/.codex/config.toml", `model = "my-codex"
model_provider = "used"
model_providers = {used = {key = "used-key"}, other = {key = "other-key"}}`)

	during := f.shell("dev", `cat "$CLAUDE_CONFIG_DIR/settings.json" "$CODEX_HOME/config.toml"
cat "$CURSOR_CONFIG_DIR/cli-config.json"
printf signed-in > "$CODEX_HOME/auth.json"`)
	testkit.Holds(t, during, "my-claude", "my-codex", "my-cursor", "used-key", "Bash(git push *)", "ConfigChange")
	lacks(t, during, "my-token", "other-key")
	testkit.Equal(t, readFile(t, f.home+"/.codex/auth.json"), "signed-in")

	for _, name := range []string{harness.ClaudeSettings, harness.CodexConfig, harness.CursorConfig} {
		lacks(t, readFile(t, filepath.Join(harness.StateFolder, name)), "my-claude", "my-codex", "my-cursor", "used-key")
	}
	_, err := os.Lstat(harness.StateFolder + "/codex/auth.json")
	testkit.Equal(t, os.IsNotExist(err), true)

	// A run without a profile must not seem to have the last one's.
	f.shell("plain", "test ! -e "+harness.StateFolder+"/claude")
}

func TestAHarnessIsGivenFlags(t *testing.T) {
	f := newFixture(t)
	state := filepath.Join(f.dir, harness.StateFolder)
	for _, program := range []string{"claude", "cursor-agent"} {
		writeFile(t, "bin/"+program, "#!/bin/sh\nprintf %s \"$*\"")
	}
	testkit.Equal(t, f.output(f.job("dev", "bin/claude", "hello")),
		"--settings="+state+"/claude/settings.json --mcp-config="+state+"/claude/mcp.json hello")
	_, err := f.job("dev", "bin/claude", "--settings", "mine.json").Run(t.Context())
	testkit.Says(t, err, "claude takes one --settings")

	testkit.Equal(t, f.output(f.job("dev", "bin/cursor-agent")), "--plugin-dir "+state+"/cursor --approve-mcps")
	writeFile(t, ".cursor/mcp.json", "{}")
	testkit.Equal(t, f.output(f.job("dev", "bin/cursor-agent")), "--plugin-dir "+state+"/cursor")
}

func TestALinkIsNotTakenForTheStateFolder(t *testing.T) {
	f := newFixture(t)
	writeFile(t, "mine/state/claude/notes", "kept")
	testkit.Must(t, os.Symlink("mine", ".spotlight"))
	_, err := f.job("dev", "true").Run(t.Context())
	testkit.Says(t, err, "is a link or a file")
	testkit.Equal(t, readFile(t, "mine/state/claude/notes"), "kept")
}
