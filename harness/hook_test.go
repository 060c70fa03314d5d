package harness_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func request(t *testing.T, h harness.Name, event, tool, input string) *harness.Request {
	t.Helper()
	r, err := harness.ReadRequest(h, fmt.Appendf(nil, `{"hook_event_name":%q,"cwd":"/home/me/repo/sub","tool_name":%q,"tool_input":%s}`, event, tool, input))
	testkit.Must(t, err)
	return r
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	p := parse(t, `
permissions: {ask: ["execute(git push *)", "read(sub/private/**)", "edit(*.md)"], deny: ["execute(rm *)", "read(.env)", "read(~/.ssh/**)", "read(../next/**)"]}
native: {claude-code: {permissions: {ask: ["Bash(make *)", mcp__bank, "Read(*.log)", "Edit(*.lock)"]}}}`)
	const claude, codex = harness.ClaudeCode, harness.Codex
	for _, c := range []struct {
		harness     harness.Name
		tool, input string
		want        string // before the tool, then at a prompt; ! is a person's answer, and - is silence
	}{
		{claude, "Bash", `{"command":"ls"}`, "allow allow"},
		{claude, "Bash", `{"command":"ls; rm a"}`, "deny deny"},
		{claude, "Bash", `{"command":"A=1 git push"}`, "ask allow!"},
		{claude, "Bash", `{"command":"git -C . push"}`, "allow! allow!"},
		{claude, "Bash", `{"command":"cat .env"}`, "deny deny"},
		{claude, "Bash", `{"command":"cat $HOME/.ssh/id"}`, "deny deny"},
		{claude, "Bash", `{"command":"grep -e a .env"}`, "deny deny"},
		{claude, "Bash", `{"command":"cd $X; sed -n 1p .env"}`, "deny deny"},
		{claude, "Bash", `{"command":"grep -n .env .gitignore; jq .env a.json; cat $A *.go"}`, "allow allow"},
		{claude, "Bash", `{"command":"cd private && cat a"}`, "allow! allow!"},
		{claude, "Bash", `{"command":"make all"}`, "- -"},
		{claude, "Bash", `{"command":"tail a.log"}`, "- -"},
		{claude, "Bash", `{"command":"echo > go.lock"}`, "- -"},
		{claude, "Write", `{"file_path":"/home/me/repo/.spotlight/state/claude/settings.json"}`, "deny deny"},
		{claude, "Bash", `{"command":"echo > ../.spotlight/state/codex/config.toml"}`, "deny deny"},
		{claude, "Grep", `{"pattern":"a","output_mode":"content","path":"/home/me"}`, "deny deny"},
		{claude, "Read", `{"file_path":"private/a"}`, "ask allow!"},
		{claude, "Grep", `{"pattern":"a","output_mode":"content"}`, "allow! allow!"},
		{claude, "Grep", `{"pattern":"a","output_mode":"content","path":"../src"}`, "allow allow"},
		{claude, "Glob", `{"pattern":"*"}`, "allow allow"},
		{claude, "NotebookEdit", `{"notebook_path":"/home/me/repo/a.md"}`, "ask allow!"},
		{claude, "Write", `{"file_path":"/home/me/repo/.claude/settings.json"}`, "- -"},
		{claude, "WebFetch", `{"url":"https://example.com"}`, "allow allow"},
		{claude, "mcp__acme__run", `{"command":["rm"]}`, "allow allow"},
		{claude, "mcp__bank__pay", `{}`, "- -"},
		{claude, "AskUserQuestion", `{}`, "- -"},
		{codex, "Bash", `{"command":"ls"}`, "- -"},
		{codex, "Bash", `{"command":"rm a > b"}`, "deny deny"},
		{codex, "Bash", `{"command":"ls && git push"}`, "- allow!"},
		{codex, "Bash", `{"command":"git push 2>&1"}`, "-! allow!"},
		{codex, "Bash", `{"command":"git push $A"}`, "-! allow!"},
		{codex, "apply_patch", `{"command":"*** Update File: a\n*** Move to: b.md\n"}`, "- allow!"},
		{codex, "apply_patch", `{"command":"*** Add File: a\n+*** Add File: b.md\n"}`, "- allow"},
		{codex, "apply_patch", `{"command":"*** Add File: /etc/a\n"}`, "- -"},
		{codex, "apply_patch", `{"command":"*** Add File: .env\n"}`, "deny deny"},
	} {
		got := ""
		for _, event := range []string{"PreToolUse", "PermissionRequest"} {
			answer := p.Answer(request(t, c.harness, event, c.tool, c.input), here)
			out, asked := answer.Output, map[bool]string{true: "!"}[answer.Waits]
			var reply struct {
				HookSpecificOutput struct {
					HookEventName, PermissionDecision string
					Decision                          struct{ Behavior string }
				}
			}
			verdict := "-"
			if out != nil {
				testkit.Must(t, json.Unmarshal(out, &reply))
				testkit.Equal(t, reply.HookSpecificOutput.HookEventName, event)
				verdict = reply.HookSpecificOutput.PermissionDecision + reply.HookSpecificOutput.Decision.Behavior
			}
			testkit.Equal(t, answer.Denied, verdict == "deny")
			got += " " + verdict + asked
		}
		if got[1:] != c.want {
			t.Errorf("%s %s %s:%s, want %s", c.harness, c.tool, c.input, got, c.want)
		}
	}
}

func TestADismissalGivesItsReason(t *testing.T) {
	t.Parallel()
	r := request(t, harness.ClaudeCode, "PermissionRequest", "Bash", `{"command":"ls"}`)
	testkit.Equal(t, string(r.Refusal(`Not "now".`)), `{"hookSpecificOutput":{"decision":{"behavior":"deny","message":"Not \"now\"."},"hookEventName":"PermissionRequest"}}`+"\n")
}

func TestUnreadableRequests(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		``:                                 "not the JSON",
		`{"hook_event_name":"Stop"}`:       `not "Stop"`,
		`{"hook_event_name":"PreToolUse"}`: "names no tool",
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{}}`:                 "no command or file",
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":["ls"]}}`: "for Bash",
	} {
		_, err := harness.ReadRequest(harness.ClaudeCode, []byte(data))
		testkit.Says(t, err, want)
	}
	_, err := harness.ReadRequest(harness.Cursor, nil)
	testkit.Says(t, err, "not a harness with a permission hook")
}
