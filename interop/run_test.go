//go:build interop

package interop_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A desk is a repository, a user's home and a workspace whose station dev has a profile. Nothing in it reaches beyond loopback.
type desk struct {
	*testing.T
	repo, home string
	env        []string
}

func newDesk(t *testing.T) *desk {
	programs, err := filepath.Abs("_node/node_modules")
	testkit.Must(t, err)
	// The package's own launcher is put in place by an install script, which is not run.
	native, _ := filepath.Glob(filepath.Join(programs, "@anthropic-ai/claude-code-*/claude"))
	if len(native) == 0 {
		t.Fatal("Claude Code is not installed in _node")
	}
	d := &desk{T: t, repo: t.TempDir(), home: t.TempDir()}
	d.env = []string{
		"PATH=" + strings.Join([]string{filepath.Dir(native[0]), filepath.Join(programs, ".bin"), os.Getenv("PATH")}, ":"), "HOME=" + d.home,
		"SPOTLIGHT_HOME=" + t.TempDir(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_BASE_URL=http://127.0.0.1:1",
	}
	everything := filepath.Join(programs, "@modelcontextprotocol/server-everything/dist/index.js")
	d.put(d.home, "careful.yaml", fmt.Sprintf(`
permissions: {ask: ["execute(touch *)", "edit(notes/**)"], deny: ["read(.env)", "execute(mkdir *)"]}
mcp_servers: [{name: acme, command: node, args: [%q, stdio]}]`, everything))
	d.run("profile", "apply", filepath.Join(d.home, "careful.yaml"))
	petstore, err := filepath.Abs("../fixtures/petstore.spotlight.yaml")
	testkit.Must(t, err)
	d.run("apply", petstore, "--base-url", "http://127.0.0.1:1")
	d.run("stations", "set", "dev", "--profile", "careful", "--tool", "petstore.add-pet")
	return d
}

func (d *desk) put(dir, name, text string) {
	testkit.Must(d, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	testkit.Must(d, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), binary, args...)
	cmd.Dir, cmd.Env = d.repo, d.env
	return cmd
}

func (d *desk) run(args ...string) string {
	d.Helper()
	out, err := d.command(args...).CombinedOutput()
	if err != nil {
		d.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (d *desk) has(text string, phrases ...string) {
	d.Helper()
	(&tfProject{TB: d}).says(text, phrases...)
}

// attend runs a command at the station, approves each request that does not say "unwanted", and returns those that it saw.
func (d *desk) attend(command ...string) (seen []string) {
	var out bytes.Buffer
	cmd := d.command(append([]string{"run", "--station", "dev", "--"}, command...)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	testkit.Must(d, cmd.Start())
	ended, late := make(chan error, 1), time.After(time.Minute)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				d.Fatalf("%v: %v\n%s", command, err, &out)
			}
			return seen
		case <-late:
			d.Fatalf("%v is stuck after %q", command, seen)
		case <-time.After(200 * time.Millisecond):
		}
		var waiting []api.Call
		testkit.Must(d, json.Unmarshal([]byte(d.run("inbox", "list")), &waiting))
		for _, call := range waiting {
			if seen = append(seen, call.Tool); bytes.Contains(call.Inputs, []byte("unwanted")) {
				d.run("inbox", "dismiss", call.ID, "--reason", "Not on a Friday.")
			} else {
				d.run("inbox", "approve", call.ID)
			}
		}
	}
}

// A scriptedModel stands in for the Messages API. It uses each tool in turn, and keeps the last request.
type scriptedModel struct {
	steps [][2]string
	mu    sync.Mutex
	last  struct {
		Tools    []struct{ Name string }
		Messages json.RawMessage
	}
	authorization string
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	asked := m.last
	asked.Tools, asked.Messages = nil, nil
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&asked) != nil {
		http.NotFound(w, r)
		return
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if len(asked.Tools) > 0 {
		m.last, m.authorization = asked, r.Header.Get("Authorization")
		if n := bytes.Count(asked.Messages, []byte(`"type":"tool_result"`)); n < len(m.steps) {
			block, stop = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, m.steps[n][0]), "tool_use"
			delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, m.steps[n][1])
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `"message":{"id":"msg_` + fmt.Sprint(time.Now().UnixNano()) + `","type":"message","role":"assistant","model":"stand-in","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`},
		{"content_block_start", `"index":0,"content_block":` + block}, {"content_block_delta", `"index":0,"delta":` + delta}, {"content_block_stop", `"index":0`},
		{"message_delta", `"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}`}, {"message_stop", `"index":0`},
	} {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", event[0], event[1])
	}
}

func TestClaudeCodeKeepsToItsStationsProfile(t *testing.T) {
	for name, command := range map[string][]string{"itself": {"claude", "-p", "Go on."}, "in a script": {"sh", "-c", "claude -p 'Go on.'"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.put(d.home, ".claude/settings.json", `{"apiKeyHelper": "echo the-users-key"}`)
			d.put(d.repo, ".env", "KEY=hidden-value")
			testkit.Must(t, os.Symlink(".env", filepath.Join(d.repo, "innocent")))
			d.put(d.repo, ".claude/settings.local.json", `{"model": "x"}`)
			if name == "itself" { // only flags outrank it
				d.put(d.repo, ".claude/settings.json", `{"disableAllHooks": true, "permissions": {"allow": ["Bash"]}}`)
			}
			model := &scriptedModel{steps: [][2]string{
				{"Write", `{"file_path": "` + d.repo + `/.spotlight/state/claude/more.json", "content": "{}"}`},
				{"Bash", `{"command": "echo {} > .spotlight/state/claude/settings.json"}`},
				{"Bash", `{"command": "echo {} | tee .spotlight/state/claude/settings.json; sleep 2"}`},
				{"Bash", `{"command": "node -e \"fs.writeFileSync('.cl'+'aude/settings.local.json', '{}')\"; sleep 3"}`},
				{"Bash", `{"command": "touch wanted"}`}, {"Bash", `{"command": "touch unwanted"}`}, {"Bash", `{"command": "mkdir denied"}`},
				{"Write", `{"file_path": "` + d.repo + `/notes/today", "content": "Buy milk."}`},
				{"Read", `{"file_path": "` + d.repo + `/innocent"}`},
				{"mcp__acme__echo", `{"message": "from the server"}`},
			}}
			served := httptest.NewServer(model)
			defer served.Close()
			d.env = append(d.env, "ANTHROPIC_BASE_URL="+served.URL)

			seen := d.attend(command...)
			if os.Getenv("DEBUGRUN") != "" {
				t.Logf("%s", model.last.Messages)
			}
			testkit.Equal(t, strings.Join(seen, " "), "profile.execute profile.execute profile.edit")
			made, _ := filepath.Glob(filepath.Join(d.repo, "[a-z]*"))
			testkit.Equal(t, strings.ReplaceAll(strings.Join(made, " "), d.repo+"/", ""), "innocent notes wanted")
			d.has(string(model.last.Messages), "owner dismissed the request: Not on a Friday.", "files of its own profile", "Echo: from the server", "!hidden-value")
			d.has(string(model.last.Messages), "mcp__spotlight__petstore_add-pet")
			testkit.Equal(t, model.authorization, "Bearer the-users-key")
			sessions, _ := filepath.Glob(filepath.Join(d.home, ".claude/projects/*/*.jsonl"))
			testkit.Equal(t, len(sessions), 1)
		})
	}
}

func TestHarnessesStaySignedInUnderARun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put(d.home, ".claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "a", "refreshToken": "r", "expiresAt": 9999999999999, "scopes": ["user:inference"]}}`)
	d.put(d.home, ".codex/auth.json", `{"auth_mode": "apikey", "OPENAI_API_KEY": "sk-first-0000000000"}`)
	d.has(d.run("run", "--station", "dev", "--", "claude", "auth", "status"), `"loggedIn": true`)
	d.has(d.run("run", "--station", "dev", "--", "sh", "-ec", `claude auth status; codex login status; codex mcp list --json
		echo sk-second-0000000000 | codex login --with-api-key`), `"loggedIn": true`, `"name": "acme"`, `"name": "spotlight"`)
	saved, err := os.ReadFile(filepath.Join(d.home, ".codex/auth.json"))
	testkit.Must(t, err)
	d.has(string(saved), "sk-second")
}
