package harness_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var inRun = harness.Options{Tools: []string{"spotlight", "mcp"}, Hook: []string{"spotlight", "hook"}, State: "/repo/.spotlight/state"}

func render(t *testing.T, profile string, opts harness.Options) *harness.Rendering {
	t.Helper()
	rendering, err := parse(t, profile).Render(opts)
	testkit.Must(t, err)
	return rendering
}

func TestGoldens(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"../examples/profiles/careful.yaml", "testdata/locked.yaml", "testdata/awkward.yaml"} {
		text, err := os.ReadFile(file)
		testkit.Must(t, err)
		for ending, opts := range map[string]harness.Options{".golden": inRun, ".standalone.golden": {}} {
			rendering := render(t, string(text), opts)
			got := "-- warnings --\n"
			for _, w := range rendering.Warnings {
				got += fmt.Sprintf("[%s] %s: %s\n", w.Harness, w.Code, w.Message)
				testkit.Holds(t, w.Message, w.Rule)
			}
			for _, name := range slices.Sorted(maps.Keys(rendering.Files)) {
				got += fmt.Sprintf("-- %s --\n%s", name, rendering.Files[name])
			}
			golden := filepath.Join("testdata", strings.TrimSuffix(filepath.Base(file), ".yaml")+ending)
			if *update {
				testkit.Must(t, os.WriteFile(golden, []byte(got), 0o600))
			}
			if want, _ := os.ReadFile(golden); string(want) != got {
				t.Errorf("%s differs; run with -update and read the diff", golden)
			}
		}
	}
}

func TestServersGetTheirTextAsWritten(t *testing.T) {
	t.Parallel()
	const text = "${HOME} $${a:-b} 'c' \"d\" `e`\n\\"
	p := harness.Profile{MCPServers: []harness.Server{{
		Name: "a", Command: "sh", Args: []string{"-c", `printf '%s|' "$0" "$TEXT" "$KEY" "$PROXY"`, text},
		Env: map[string]string{"TEXT": text, "KEY": "secret.K", "PROXY": "mine"},
	}}}
	rendering, err := p.Render(harness.Options{
		StandIn: func(server, secret string) string { return server + "/" + secret },
		Env:     func(s harness.Server) map[string]string { return map[string]string{"PROXY": s.Secrets()[0]} },
	})
	testkit.Must(t, err)
	for _, file := range []string{harness.ClaudeServers, harness.CursorServers} {
		testkit.Equal(t, strings.Contains(string(rendering.Files[file]), "${"), false)
		var config struct{ MCPServers map[string]harness.Server }
		testkit.Must(t, json.Unmarshal(rendering.Files[file], &config))
		s := config.MCPServers["a"]
		cmd := exec.CommandContext(t.Context(), s.Command, s.Args...)
		for name, value := range s.Env {
			cmd.Env = append(cmd.Environ(), name+"="+value)
		}
		out, err := cmd.Output()
		testkit.Must(t, err)
		testkit.Equal(t, string(out), text+"|"+text+"|a/K|K|")
	}
}

func TestTheHookCommandStaysTextAndFailsClosed(t *testing.T) {
	t.Parallel()
	rendering := render(t, "{}", harness.Options{Hook: []string{"sh", "-c", `printf '%s|' "$0" "$1"; exit 1`, "it's $(a) b"}})
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	testkit.Must(t, json.Unmarshal(rendering.Files[harness.ClaudeSettings], &settings))
	cmd := exec.CommandContext(t.Context(), "sh", "-c", settings.Hooks["PreToolUse"][0].Hooks[0].Command)
	out, _ := cmd.Output()
	testkit.Equal(t, fmt.Sprint(string(out), cmd.ProcessState.ExitCode()), "it's $(a) b|claude-code|2")
}

func TestNativeSettingsCannotUndoARule(t *testing.T) {
	t.Parallel()
	for native, want := range map[string][2]string{
		`claude-code: {permissions: []}`:                        {harness.ClaudeSettings, `"Bash"`},
		`claude-code: {permissions: {deny: [], ask: []}}`:       {harness.ClaudeSettings, `"deny": [ "Edit",`},
		`claude-code: {hooks: {PermissionRequest: false}}`:      {harness.ClaudeSettings, `"PermissionRequest": [`},
		`codex: "features.shell_tool = true"`:                   {harness.CodexConfig, "shell_tool = false"},
		`codex: "features = 1"`:                                 {harness.CodexConfig, "shell_tool = false"},
		`codex: "sandbox_mode = 'workspace-write'"`:             {harness.CodexConfig, "sandbox_mode = 'read-only'"},
		`codex: "sandbox_mode = ['workspace-write']"`:           {harness.CodexConfig, "sandbox_mode = 'read-only'"},
		`cursor: {permissions: {deny: ["Read(x)"], allow: []}}`: {harness.CursorConfig, `"Shell(*)", "Read(x)" ]`},
	} {
		rendering := render(t, "permissions: {deny: [edit, execute]}\nnative: {"+native+"}", inRun)
		testkit.Holds(t, strings.Join(strings.Fields(string(rendering.Files[want[0]])), " "), want[1])
	}
}

func TestCodexKeepsANativeDeny(t *testing.T) {
	t.Parallel()
	const mine = `
native:
  codex: |
    default_permissions = "mine"
    permissions.mine.filesystem = {":workspace_roots" = {keys = "deny", ".env" = "write"}}`
	config := string(render(t, mine, inRun).Files[harness.CodexConfig])
	testkit.Equal(t, strings.Contains(config, "sandbox_mode"), false) // it would switch the native profile off
	config = string(render(t, "permissions: {deny: [read(./.env)]}"+mine, inRun).Files[harness.CodexConfig])
	testkit.Holds(t, config, "default_permissions = 'spotlight'", "spotlight.filesystem.':workspace_roots']\n'.env' = 'deny'\nkeys = 'deny'")
	config = string(render(t, `{permissions: {deny: [read(.env)]}, native: {codex: "sandbox_mode = 'read-only'"}}`, inRun).Files[harness.CodexConfig])
	testkit.Holds(t, config, "extends = ':read-only'")
}

func TestCodexKeepsNativeNetworkAccess(t *testing.T) {
	t.Parallel()
	const native = `native: {codex: "sandbox_workspace_write = {network_access = true, writable_roots = ['/data']}"}`
	rendering := render(t, "permissions: {deny: [read(.env)]}\n"+native, inRun)
	testkit.Holds(t, string(rendering.Files[harness.CodexConfig]), "[permissions.spotlight.network]\nenabled = true")
	testkit.Holds(t, fmt.Sprint(rendering.Warnings), "native.codex.sandbox_workspace_write.writable_roots has no effect")
	testkit.Equal(t, len(render(t, native, inRun).Warnings), 0)
}

func TestCodexIsNotSentToSearchTheWholeDisk(t *testing.T) {
	t.Parallel()
	rendering := render(t, `permissions: {deny: ["read(/**/.env)"]}`, inRun)
	testkit.Equal(t, strings.Contains(string(rendering.Files[harness.CodexConfig]), ".env"), false)
	warned := slices.ContainsFunc(rendering.Warnings, func(w harness.Warning) bool {
		return w.Code == harness.NotHeld && w.Harness == harness.Codex && w.Rule == "read(/**/.env)"
	})
	testkit.Equal(t, warned, true)

	// The root itself needs no search.
	rendering = render(t, `permissions: {deny: ["read(/)"]}`, inRun)
	testkit.Holds(t, string(rendering.Files[harness.CodexConfig]), "'/' = 'deny'")
}

func TestExplainReadsTheRenderedRules(t *testing.T) {
	t.Parallel()
	const profile = `permissions: {ask: ["execute(git push *)"], deny: ["read(.env)", "execute(rm -rf /)", "edit(./vendor)"]}`
	for _, c := range []struct {
		native       string
		kind         harness.Kind
		subject      string
		inRun, alone string // the profile, Claude Code, Codex and Cursor; ! is the inbox
	}{
		{"", harness.Execute, "git push", "ask ask! ask! ask", "ask ask ask ask"},
		{"", harness.Execute, "sh -c 'git push'", "ask ask! ask! ask", "ask allow allow ask"},
		{"", harness.Execute, "rm -rf / x", "allow allow deny deny", "allow allow deny deny"},
		{"", harness.Execute, "ls", "allow allow allow ask", "allow allow allow ask"},
		{"", harness.Read, "a/.env", "deny deny deny deny", "deny deny deny deny"},
		{"", harness.Edit, ".env", "allow deny deny allow", "allow deny deny allow"},
		{"", harness.Edit, "vendor/a", "deny deny deny deny", "deny deny ask deny"},
		{"", harness.Edit, ".git/config", "allow ask ask allow", "allow ask ask allow"},
		{`claude-code: {permissions: {ask: ["Bash(ls:*)"]}}, cursor: {permissions: {deny: [Shell(ls)]}}`, harness.Execute, "ls", "allow ask allow deny", "allow ask allow deny"},
		{`codex: "approval_policy = 'never'"`, harness.Execute, "git push", "ask ask! deny ask", "ask ask deny ask"},
	} {
		for i, opts := range []harness.Options{inRun, {}} {
			e, err := parse(t, profile+"\nnative: {"+c.native+"}").Explain(c.kind, c.subject, here, opts)
			testkit.Must(t, err)
			got := string(e.Verdict)
			for _, outcome := range e.Harnesses {
				got += " " + string(outcome.Verdict) + map[bool]string{true: "!"}[outcome.Inbox]
			}
			if want := []string{c.inRun, c.alone}[i]; got != want {
				t.Errorf("%s %s: %s, want %s: %v", c.kind, c.subject, got, want, e.Harnesses)
			}
		}
	}
}

func TestExplainTakesAKindInAnyLetterCase(t *testing.T) {
	t.Parallel()
	e, err := parse(t, "permissions: {deny: [read]}").Explain("Read", "a", here, inRun)
	testkit.Must(t, err)
	testkit.Equal(t, e.Verdict, harness.Deny)
}

// No harness's rendered rules allow what the profile denies or asks, unless a warning says that the rule is not held.
func TestNothingIsLoosenedInSilence(t *testing.T) {
	t.Parallel()
	paths := []string{"a", "a/b", "a/b/c.md", "c.md", "b/a", "b/.env", "/etc/a", "~/a"}
	pathPatterns := []string{"", "(a)", "(./a)", "(a/**)", "(a/b)", "(*.md)", "(a/*/*.md)", "(.env)", "(/etc/**)", "(~/a)", "(**)", "(b/[!x])"}
	patterns := map[harness.Kind][]string{harness.Read: pathPatterns, harness.Edit: pathPatterns,
		harness.Execute: {"", "(*)", "(a)", "(a *)", "(a b *)", "(a b)", "(a * c)", "(* c)", "(a*)", "(b *)", "(a b:*)", "(a * > c)"}}
	subjects := map[harness.Kind][]string{harness.Read: paths, harness.Edit: paths, harness.Execute: {"a", "a b", "a b c", "ab", "b c", "b && a b", "a b:c", "sudo a b", "sh -c 'b c'", "a b > c"}}
	random := rand.New(rand.NewPCG(9, 9))
	for range 600 {
		kind := []harness.Kind{harness.Read, harness.Edit, harness.Execute}[random.IntN(3)]
		var p harness.Profile
		lists := []*[]string{&p.Permissions.Allow, &p.Permissions.Ask, &p.Permissions.Deny}
		for _, i := range random.Perm(len(patterns[kind]))[:4] {
			list := lists[random.IntN(3)]
			*list = append(*list, string(kind)+patterns[kind][i])
		}
		opts := []harness.Options{inRun, {}}[random.IntN(2)]
		rendering, err := p.Render(opts)
		if err != nil { // ./a and a/** are one rule
			testkit.Says(t, err, "only once")
			continue
		}
		for _, subject := range subjects[kind] {
			e, err := p.Explain(kind, subject, here, opts)
			testkit.Must(t, err)
			for _, outcome := range e.Harnesses {
				if e.Verdict != harness.Allow && outcome.Verdict == harness.Allow && !slices.ContainsFunc(rendering.Warnings, func(w harness.Warning) bool {
					return w.Harness == outcome.Harness && w.Rule == e.Deciding().Rule && w.Code == harness.NotHeld
				}) {
					t.Errorf("%+v: %s allows %s by %s, against %s", p.Permissions, outcome.Harness, subject, outcome.Because, e.Deciding().Rule)
				}
			}
		}
	}
}
