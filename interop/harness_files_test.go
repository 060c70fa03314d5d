//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// renderedProfiles has the command render each sample profile, and gives the folders by the samples' names.
func renderedProfiles(t *testing.T) map[string]string {
	dirs := map[string]string{}
	for _, file := range []string{"../examples/profiles/careful.yaml", "../harness/testdata/locked.yaml", "../harness/testdata/awkward.yaml"} {
		dir := t.TempDir()
		if out, err := exec.CommandContext(t.Context(), binary, "profile", "render", file, "-o", dir).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		dirs[strings.TrimSuffix(filepath.Base(file), ".yaml")] = dir
	}
	return dirs
}

// execpolicy returns the real Codex's decision on a command, or "" when no rule matches.
func execpolicy(t *testing.T, dir string, command ...string) string {
	t.Helper()
	out, err := harnessCommand(t, "codex", append([]string{"execpolicy", "check", "--rules", filepath.Join(dir, harness.CodexRules), "--"}, command...)...).Output()
	testkit.Must(t, err)
	var verdict struct{ Decision string }
	testkit.Must(t, json.Unmarshal(out, &verdict))
	return verdict.Decision
}

func TestCodexReadsTheRules(t *testing.T) {
	t.Parallel()
	dirs := renderedProfiles(t)
	testkit.Equal(t, execpolicy(t, dirs["careful"], "git", "push", "origin"), "prompt")
	testkit.Equal(t, execpolicy(t, dirs["careful"], "npm", "test"), "") // an allow would leave the sandbox
	testkit.Equal(t, execpolicy(t, dirs["awkward"], "say", `a "b" \c`, "é", "more"), "forbidden")
	testkit.Equal(t, execpolicy(t, dirs["awkward"], "say", "a"), "")
}

func TestCodexListsTheServers(t *testing.T) {
	t.Parallel()
	for name, dir := range renderedProfiles(t) {
		cmd := harnessCommand(t, "codex", "mcp", "list", "--json")
		cmd.Env = append(cmd.Env, "CODEX_HOME="+filepath.Join(dir, "codex"))
		out, err := cmd.Output()
		testkit.Must(t, err)
		var servers []struct {
			Name      string
			Transport struct {
				Command string
				Args    []string
				Env     map[string]string
				Forward []string `json:"env_vars"`
			}
		}
		testkit.Must(t, json.Unmarshal(out, &servers))
		testkit.Equal(t, fmt.Sprint(servers), "["+map[string]string{
			"careful": "{acme {npx [-y acme-mcp] map[ACME_API_KEY:stand-in-for-ACME_API_KEY] []}} ",
			"awkward": "{odd {./my server [--port 8080 1.10 true it's] map[HOST:secret.example.com KEY:stand-in-for-ODD_KEY TEMPLATE:${HOME} \"x\"\nline] []}} ",
		}[name]+"{spotlight {spotlight [mcp] map[] [SPOTLIGHT_URL SPOTLIGHT_TOKEN]}}]")
	}
}

func TestClaudeDoctorTakesTheSettings(t *testing.T) {
	t.Parallel()
	dirs := renderedProfiles(t)
	// It exits 0 whatever it finds, so two faulty files show that its complaint would be seen.
	faulty := map[string]string{"bad mode": `{"permissions": {"defaultMode": "x"}}`, "bad rule": `{"permissions": {"deny": ["Bash(a"]}}`}
	for name, settings := range faulty {
		dirs[name] = t.TempDir()
		writeTree(t, dirs[name], map[string][]byte{harness.ClaudeSettings: []byte(settings)})
	}
	for name, dir := range dirs {
		cmd := harnessCommand(t, "claude", "doctor")
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(dir, "claude"))
		out, err := cmd.CombinedOutput()
		if err != nil || strings.Contains(string(out), "Invalid settings") != (faulty[name] != "") {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestTheSchemasTakeTheSettings(t *testing.T) {
	t.Parallel()
	dirs := renderedProfiles(t)
	for file, schemaFile := range map[string]string{harness.ClaudeSettings: "claude-code-settings", harness.CodexConfig: "codex-config"} {
		schema, err := jsonschema.Compile(filepath.Join(corpusDir, "../schemas", schemaFile+".schema.json"))
		testkit.Must(t, err)
		for name, dir := range dirs {
			data, err := os.ReadFile(filepath.Join(dir, file))
			testkit.Must(t, err)
			var settings map[string]any
			if file == harness.CodexConfig {
				testkit.Must(t, toml.Unmarshal(data, &settings))
				data = []byte(jsonOf(settings))
			}
			testkit.Must(t, json.Unmarshal(data, &settings))
			if err := schema.Validate(settings); err != nil {
				t.Errorf("%s of %s: %#v", file, name, err)
			}
			if settings["hooks"] = 1.0; schema.Validate(settings) == nil {
				t.Errorf("%s takes anything", schemaFile)
			}
		}
	}
}

// Random profiles and commands: the real Codex is at least as strict as the profile, unless a warning says
// that only the hook holds the deciding rule. Then no prefix can express that rule, and the hook does
// hold it. Codex also does just what Explain says of its rules.
func TestCodexAllowsNothingInSilence(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(9, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	strictness := map[string]int{"": 0, "allow": 0, "prompt": 1, "ask": 1, "forbidden": 2, "deny": 2}
	held, warned := 0, 0
	for range 50 {
		rules := map[string]bool{}
		for range 4 {
			pattern := pick("git", "git", "git", "git", "npm", "npm", "*", "g*") + pick("", " push", " push", " test", " * -f", " 'a b'") + pick("", " *", " *", " -f", "*")
			rules[pick("execute", "execute("+pattern+")", "execute("+pattern+")", "execute("+pattern+")", "execute("+pattern+")")] = true
		}
		var p harness.Profile
		for _, rule := range slices.Sorted(maps.Keys(rules)) {
			list := []*[]string{&p.Permissions.Allow, &p.Permissions.Ask, &p.Permissions.Deny}[random.IntN(3)]
			*list = append(*list, rule)
		}
		rendering, err := p.Render(harness.Options{Hook: []string{"hook"}})
		testkit.Must(t, err)
		dir := t.TempDir()
		writeTree(t, dir, rendering.Files)
		shellOff := strings.Contains(string(rendering.Files[harness.CodexConfig]), "shell_tool = false")
		for range 6 {
			words := slices.DeleteFunc([]string{pick("git", "git", "npm", "go"), pick("", "push", "push", "test", "a b"), pick("", "-f", "x"), pick("", "-f")}, func(w string) bool { return w == "" })
			line := "'" + strings.Join(words, "' '") + "'"
			e, err := p.Explain(harness.Execute, line, harness.Place{}, harness.Options{})
			testkit.Must(t, err)
			decision := execpolicy(t, dir, words...)
			if said := e.Harnesses[1]; decision == "allow" || !slices.Contains(p.Permissions.Deny, "execute") && strictness[decision] != strictness[string(said.Verdict)] {
				t.Errorf("%+v: Codex gives %q for %s, and Explain %+v", p.Permissions, decision, line, said)
			}
			switch {
			case e.Verdict == harness.Allow:
			case shellOff || strictness[decision] >= strictness[string(e.Verdict)]:
				held++
			case slices.ContainsFunc(rendering.Warnings, func(w harness.Warning) bool {
				return w.Harness == harness.Codex && w.Code == harness.HookOnly && w.Rule == e.Deciding().Rule
			}):
				warned++
				if rule := e.Deciding().Rule; strings.HasPrefix(rule, "execute(git ") || strings.HasPrefix(rule, "execute(npm ") {
					t.Errorf("%s has a first word, and is left to the hook", rule)
				}
				request, err := harness.ReadRequest(harness.Codex, fmt.Appendf(nil, `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %q}}`, line))
				testkit.Must(t, err)
				if reply := p.Answer(request, harness.Place{}); !reply.Denied && (e.Verdict == harness.Deny || !reply.Waits) {
					t.Errorf("%+v: the hook lets %s through, against %s", p.Permissions, line, e.Deciding().Rule)
				}
			default:
				t.Errorf("%+v: Codex gives %q for %s, against %s", p.Permissions, decision, line, e.Deciding().Rule)
			}
		}
	}
	if t.Logf("%d held by Codex's rules, %d warned of", held, warned); held < 30 || warned < 10 {
		t.Error("too few cases to show anything")
	}
}
