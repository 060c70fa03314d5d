package harness_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func parse(t testing.TB, text string) *harness.Profile {
	t.Helper()
	p, err := harness.Parse([]byte(text))
	testkit.Must(t, err)
	return p
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`[]`:                              "must be an object",
		`permission: {}`:                  `permission: unknown key; did you mean "permissions"?`,
		`key: Careful!`:                   "key: must be 1 to 64 lowercase",
		`permissions: {denny: [read]}`:    `permissions.denny: unknown key; did you mean "deny"?`,
		`permissions: {defaultMode: x}`:   "the keys here are allow, ask, deny",
		`permissions: {deny: read}`:       "permissions.deny: must be a",
		`permissions: {deny: [null]}`:     "permissions.deny.0: must be",
		`permissions: {deny: [""]}`:       "names no kind",
		`permissions: {deny: [fetch]}`:    "the kinds are read, edit and execute",
		`permissions: {deny: [Bash(ls)]}`: `did you mean "execute"?`,
		`permissions: {deny: [exceute]}`:  `did you mean "execute"?`,
		`permissions: {deny: [read()]}`:   "empty pattern",
		`permissions: {deny: [read(  )]}`: "empty pattern",
		`permissions: {deny: [read(a]}`:   "must end with the parenthesis",
		`permissions: {deny: [read(a)b]}`: "must end with the parenthesis",

		`permissions: {deny: ["read([a)"]}`:                                      "[ that is not closed",
		`permissions: {deny: ["execute(a\nb)"]}`:                                 "line break",
		`permissions: {allow: [read], deny: [READ]}`:                             "at most one bare rule",
		`permissions: {deny: [read(a), read(a)]}`:                                "permissions.deny.1: \"read(a)\" is already in deny",
		`permissions: {ask: ["execute(a b *)"], deny: ["Execute ( a  'b' * )"]}`: "is already in ask",
		`permissions: {allow: ["edit(./a/b)"], deny: ["edit(a//b/)"]}`:           "is already in allow",
		`permissions: {allow: ["edit(**/a)"], deny: ["edit(a)"]}`:                "is already in allow",

		`mcp_servers: [{command: x}]`:                                 "mcp_servers.0.name: is required",
		`mcp_servers: [{name: a}]`:                                    "mcp_servers.0.command: is required",
		`mcp_servers: [{name: a, url: "https://a/sse", command: x}]`:  "mcp_servers.0.command: cannot stand beside url",
		`mcp_servers: [{name: a, url: "https://a/sse", env: {A: b}}]`: "mcp_servers.0.env: cannot stand beside url",
		`mcp_servers: [{name: a, url: a.example/sse}]`:                "url: must be a whole http or https URL",
		`mcp_servers: [{name: a, url: "https://u:p@a/sse"}]`:          "url: must not hold a user",
		`mcp_servers: [{name: a, url: "https://a/?k=${KEY}"}]`:        "url: must not hold ${",
		`mcp_servers: [{name: a, url: "https://a", transport: ws}]`:   "transport: must be sse or http",
		`mcp_servers: [{name: a, command: x, transport: sse}]`:        "transport: is only for",
		`mcp_servers: [{name: a.b, command: x}]`:                      "must be 1 to 64 letters",
		`mcp_servers: [{name: spotlight__a, command: x}]`:             "single underscores",
		`mcp_servers: [{name: Spotlight, command: x}]`:                "the station's tools",
		`mcp_servers: [{name: workspace, command: x}]`:                "reserved by Claude Code",
		`mcp_servers: [{name: a, command: x}, {name: A, command: y}]`: "also the name of mcp_servers.0",
		`mcp_servers: [{name: a, command: x, env: {A=B: c}}]`:         "a variable's name",
		`mcp_servers: [{name: a, command: x, env: {A: [b]}}]`:         "env.A: must be",
		`mcp_servers: [{name: a, command: x, env: {A: secret.}}]`:     "a secret's name",
		`mcp_servers: [{name: a, command: x, env: {A: secret.A-B}}]`:  "a secret's name",
		`mcp_servers: [{name: a, command: x, args: ["\0"]}]`:          "NUL",

		`native: {claude_code: {}}`:       `did you mean "claude-code"?`,
		`native: {gemini: {}}`:            "the keys here are claude-code, codex, cursor",
		`native: {claude-code: "{}"}`:     "native.claude-code: must be an object",
		`native: {cursor: []}`:            "native.cursor: must be an object",
		`native: {codex: {a: b}}`:         "native.codex: must be",
		`native: {codex: "a = 1\nb = "}`:  "native.codex: is not TOML: its line 2",
		`native: {codex: "a = 1\na = 2"}`: "is not TOML",
	} {
		_, err := harness.Parse([]byte(text))
		if refusal, ok := errors.AsType[*harness.Error](err); !ok || len(refusal.Problems) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want only %q", text, err, want)
		}
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	t.Parallel()
	_, err := harness.ParseFile("p.yaml", []byte("permissions:\n  deny:\n    - read()\n  alow: []\nmcp_servers:\n  - name: a\n"))
	testkit.Says(t, err, "has 3 problems", "p.yaml:3: permissions.deny.0", "p.yaml:4: permissions.alow", "p.yaml:6: mcp_servers.0.command")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	_, err := harness.Parse(make([]byte, harness.MaxBytes+1))
	testkit.Says(t, err, "at most 1048576 bytes")
	p := harness.Profile{Permissions: harness.Permissions{Deny: make([]string, 1001)}}
	_, err = p.Check()
	testkit.Says(t, err, "the limit is 1000")
}

func TestValuesStayAsWritten(t *testing.T) {
	t.Parallel()
	p := parse(t, "\ufeffteam_id: core\r\nmcp_servers:\r\n- {name: a, command: true, args: [1.10, 0x1F, no, True], env: {B: secret.B, A: secret.B, C: secret.a.com, D: 007, E: secret.A}}\r\n")
	testkit.Equal(t, fmt.Sprint(p.MCPServers, p.Secrets()), "[{a true [1.10 0x1F no True] map[A:secret.B B:secret.B C:secret.a.com D:007 E:secret.A]  }] [A B]")
	stored, err := json.Marshal(p)
	testkit.Must(t, err)
	again := parse(t, string(stored))
	testkit.Equal(t, again.TeamID, p.TeamID)
	testkit.Equal(t, reflect.DeepEqual(again.MCPServers, p.MCPServers), true)
}

func FuzzRule(f *testing.F) {
	for _, rule := range []string{"read", "edit(~/a/**/[!b]*)", "read(../..)", "read(**/..)", "execute(a 'b c' * | d)", "execute('')", "execute(A=$(b) c:*)"} {
		f.Add(rule, "a b")
	}
	f.Fuzz(func(t *testing.T, rule, subject string) {
		for _, permissions := range []harness.Permissions{{Deny: []string{rule}}, {Allow: []string{rule}, Ask: []string{"read", "edit", "execute"}}} {
			p := harness.Profile{Permissions: permissions}
			if _, err := p.Check(); err != nil {
				if _, refused := errors.AsType[*harness.Error](err); !refused {
					t.Fatal(err)
				}
				continue
			}
			for _, kind := range []harness.Kind{harness.Read, harness.Edit, harness.Execute} {
				_, err := p.Explain(kind, subject, here, harness.Options{})
				testkit.Must(t, err)
			}
		}
	})
}
