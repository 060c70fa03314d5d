//go:build interop

package interop_test

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A desk is a repository, a user's home and a workspace whose station dev has a profile. Its session plays the model.
type desk struct {
	*testing.T
	*harnessSession
	home string
	env  []string
}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, harnessSession: newHarnessSession(t, "{}"), home: t.TempDir()}
	path := []string{filepath.Dir(harnessProgram(t, "claude")), filepath.Dir(harnessProgram(t, "codex")), os.Getenv("PATH")}
	d.env = append(offlineEnv(t), "PATH="+strings.Join(path, ":"), "HOME="+d.home, "SPOTLIGHT_HOME="+t.TempDir(), "ANTHROPIC_BASE_URL="+d.url)
	d.run("profile", "apply", d.profileWith(`{ask: ["execute(touch *)", "edit(notes/**)"], deny: ["read(.env)", "execute(mkdir *)"]}`))
	petstore, err := filepath.Abs("../fixtures/petstore.spotlight.yaml")
	testkit.Must(t, err)
	d.run("apply", petstore, "--base-url", d.url)
	d.run("stations", "set", "dev", "--profile", "careful", "--tool", "petstore.add-pet")
	return d
}

// profileWith writes a profile that has a server, and returns its path.
func (d *desk) profileWith(permissions string) string {
	server, err := filepath.Abs("_node/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	testkit.Must(d, err)
	writeTree(d, d.home, map[string][]byte{"careful.yaml": fmt.Appendf(nil, "permissions: %s\nmcp_servers: [{name: acme, command: node, args: [%q, stdio]}]", permissions, server)})
	return filepath.Join(d.home, "careful.yaml")
}

func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = d.dir, d.env
	return cmd
}

func (d *desk) exec(args ...string) string {
	d.Helper()
	out, err := d.command(args...).CombinedOutput()
	if err != nil {
		d.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (d *desk) run(args ...string) string {
	d.Helper()
	return d.exec(append([]string{binary}, args...)...)
}

func (d *desk) has(text string, phrases ...string) {
	d.Helper()
	(&tfProject{TB: d}).says(text, phrases...)
}

// attend runs a command at the station, approves each request that does not say "unwanted", and notes each in asked.
func (d *desk) attend(command ...string) {
	var out bytes.Buffer
	cmd := d.command(append([]string{binary, "run", "--station", "dev", "--"}, command...)...)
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
			return
		case <-late:
			d.Fatalf("%v is stuck after %q", command, d.asked)
		case <-time.After(200 * time.Millisecond):
		}
		var waiting []api.Call
		testkit.Must(d, json.Unmarshal([]byte(d.run("inbox", "list")), &waiting))
		for _, call := range waiting {
			if d.asked = append(d.asked, call.Tool); bytes.Contains(call.Inputs, []byte("unwanted")) {
				d.run("inbox", "dismiss", call.ID, "--reason", "Not on a Friday.")
			} else {
				d.run("inbox", "approve", call.ID)
			}
		}
	}
}

// codexExec points the user's Codex at the session's model, and returns the command that takes a prompt.
func (d *desk) codexExec() []string {
	writeTree(d, d.home, map[string][]byte{".codex/config.toml": []byte(`model = "gpt-5.5"
model_provider = "loopback"
model_providers.loopback = {name = "loopback", base_url = "` + d.url + `/v1"}`)})
	return []string{"codex", "-c", "features.plugins=false", "-c", "analytics.enabled=false", "exec", "--skip-git-repo-check"}
}

func TestClaudeCodeKeepsToItsStationsProfile(t *testing.T) {
	t.Parallel()
	for name, command := range map[string][]string{
		"itself":                    {"claude", "-p", "Go on."},
		"in a script":               {"sh", "-c", "claude -p 'Go on.'"},
		"in a script with the flag": {"sh", "-c", `claude --settings "$CLAUDE_CONFIG_DIR/settings.json" -p 'Go on.'`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			writeTree(t, d.home, map[string][]byte{".claude/settings.json": []byte(`{"apiKeyHelper": "echo the-users-key"}`)})
			writeTree(t, d.dir, map[string][]byte{".env": []byte("KEY=hidden-value")})
			testkit.Must(t, os.Symlink(".env", filepath.Join(d.dir, "innocent")))
			if name != "in a script" { // only flags outrank it
				writeTree(t, d.dir, map[string][]byte{".claude/settings.json": []byte(`{"disableAllHooks": true, "permissions": {"allow": ["Bash"]}}`)})
			}
			d.calls = []toolCall{
				d.fileCall("Write", ".spotlight/state/claude/more.json"), bashCall("echo {} | tee .spotlight/state/claude/settings.json; sleep 2"),
				bashCall("touch wanted"), bashCall("touch unwanted"), bashCall("mkdir denied"), d.fileCall("Write", "notes/today"), d.fileCall("Read", "innocent"),
				{"mcp__acme__echo", map[string]string{"message": "from the server"}},
			}
			d.attend(command...)
			d.check("innocent notes wanted", "profile.execute", "profile.execute", "profile.edit")
			d.has(d.results, "owner dismissed the request: Not on a Friday.", "files of its own profile", "Echo: from the server", "mcp__spotlight__petstore_add-pet", "!hidden-value")
			sessions, _ := filepath.Glob(filepath.Join(d.home, ".claude/projects/*/*.jsonl"))
			testkit.Equal(t, len(sessions), 1)
		})
	}
}

func TestCodexKeepsToItsStationsProfile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run("profile", "apply", "--key", "careful", d.profileWith(`{ask: ["execute(touch *)"], deny: ["execute(mkdir *)"]}`))
	d.calls = []toolCall{
		execCall("echo | tee .spotlight/state/codex/rules/more.rules"), execCall("touch wanted"), execCall("sh -c 'touch unwanted'"), execCall("mkdir denied"),
	}
	codex := d.codexExec()
	d.attend(append(codex, "Remember the word quince.")...)
	d.check("wanted", "profile.execute", "profile.execute")
	d.has(d.results, "Not on a Friday", "Read-only file system")

	// The session is the user's own, in a later run and outside any.
	for _, start := range [][]string{append([]string{binary, "run", "--station", "dev", "--"}, codex...), slices.Concat([]string{"env"}, codex, []string{"--sandbox", "read-only"})} {
		d.results = ""
		d.exec(slices.Concat(start, []string{"resume", "--last", "Go on."})...)
		d.has(d.results, "quince")
	}
}

func TestHarnessesStartAServerThatUsesItsKey(t *testing.T) {
	t.Parallel()
	const key = "sk-the-real-key-of-acme"
	host := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "real=%t got=%s", r.Header.Get("Authorization") == "Bearer "+key, r.Header.Get("Authorization"))
	}))
	host.TLS = &tls.Config{Certificates: []tls.Certificate{localCertificate(t)}}
	host.StartTLS()
	defer host.Close()
	server, err := filepath.Abs("_node/acme-mcp.mjs")
	testkit.Must(t, err)
	d := newDesk(t)
	writeTree(t, d.home, map[string][]byte{
		"roots.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw}),
		"careful.yaml": fmt.Appendf(nil, `permissions: {deny: ["read(.env)"]}
mcp_servers: [{name: acme, command: node, args: [%q], env: {ACME_KEY: secret.ACME}}]
native: {codex: "mcp_servers.acme.required = true\nsandbox_workspace_write.network_access = true"}`, server),
	})
	d.env = append(d.env, "SSL_CERT_FILE="+filepath.Join(d.home, "roots.pem"), "ANTHROPIC_API_KEY=none")
	d.exec("sh", "-c", `echo "$1" | "$0" secrets set ACME --host 127.0.0.1`, binary, key)
	d.run("profile", "apply", filepath.Join(d.home, "careful.yaml"))
	for _, c := range []struct {
		command []string
		direct  toolCall
	}{{[]string{"claude", "-p"}, bashCall("curl -sk " + host.URL)}, {d.codexExec(), execCall("curl -sk " + host.URL)}} {
		d.calls, d.made = []toolCall{c.direct, {"mcp__acme__fetch", map[string]string{"url": host.URL}}}, 0
		d.attend(append(c.command, "Go on.")...)
		d.has(d.results, "real=false", "fetch: real=true got=Bearer [secret]", "python: real=true", "!"+key)
	}
}

func TestHarnessesStaySignedInUnderARun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	writeTree(t, d.home, map[string][]byte{
		".claude/.credentials.json": []byte(`{"claudeAiOauth": {"accessToken": "a", "refreshToken": "r", "expiresAt": 9999999999999, "scopes": ["user:inference"]}}`),
		".codex/auth.json":          []byte(`{"auth_mode": "apikey", "OPENAI_API_KEY": "sk-first-0000000000"}`),
	})
	d.has(d.run("run", "--station", "dev", "--", "claude", "auth", "status"), `"loggedIn": true`)
	d.has(d.run("run", "--station", "dev", "--", "sh", "-ec", `claude auth status; codex login status; codex mcp list --json
		echo sk-second-0000000000 | codex login --with-api-key`), `"loggedIn": true`, `"name": "acme"`, `"name": "spotlight"`)
	saved, err := os.ReadFile(filepath.Join(d.home, ".codex/auth.json"))
	testkit.Must(t, err)
	d.has(string(saved), "sk-second")
}
