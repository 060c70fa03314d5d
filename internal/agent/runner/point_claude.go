package runner

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// frozen blocks the reloading of settings, which a command of the agent's may have rewritten.
const frozen = `{"matcher": "user_settings|project_settings|local_settings", "hooks": [{"type": "command", "command": "exit 2"}]}`

// pointClaude prefers flags, which outrank a repository's settings and move nothing of the
// user's. Only the environment reaches a Claude Code that some other command starts.
func pointClaude(l *launch) error {
	point := claudeByEnvironment
	if l.starts("claude") {
		point = claudeByFlags
	}
	theirs, err := point(l)
	if err != nil {
		return err
	}
	return l.amend(harness.ClaudeSettings, theirs, "hooks", "ConfigChange", frozen)
}

func claudeByFlags(l *launch) (api.Object, error) {
	if slices.ContainsFunc(l.command, func(arg string) bool { return strings.HasPrefix(arg+"=", "--settings=") }) {
		return nil, errors.New("claude takes one --settings, and yours would replace the profile; put those settings under the profile's native.claude-code")
	}
	// After a space, --mcp-config would take the prompt for another file.
	l.addFlags("--settings="+l.pathOf(harness.ClaudeSettings), "--mcp-config="+l.pathOf(harness.ClaudeServers))
	return nil, nil
}

// claudeByEnvironment returns the user's settings that the run must keep.
func claudeByEnvironment(l *launch) (api.Object, error) {
	warnOfHooksOff(l)
	moved, home := l.getenv("CLAUDE_CONFIG_DIR"), l.ownHome("CLAUDE_CONFIG_DIR", ".claude")
	// Even empty, it keeps the credentials where they were, in the keychain too.
	const credentials = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
	if _, set := l.lookup(credentials); !set {
		l.env = append(l.env, credentials+"="+moved)
	}
	l.env = append(l.env, "CLAUDE_CONFIG_DIR="+l.pathOf("claude"))
	l.link("claude", home, "projects/", "history.jsonl", "CLAUDE.md", "agents", "commands", "skills")

	account := l.usersJSON(filepath.Join(cmp.Or(moved, l.home), ".claude.json"),
		"oauthAccount", "primaryApiKey", "customApiKeyResponses", "userID", "hasCompletedOnboarding", "lastOnboardingVersion", "theme")
	servers, err := api.ParseObject(l.files[harness.ClaudeServers])
	if err != nil {
		return nil, err
	}
	l.lent = append(l.lent, "claude/backups") // of .claude.json
	settings := l.usersJSON(filepath.Join(home, "settings.json"),
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "forceLoginMethod", "forceLoginOrgUUID", "env", "model", "theme")
	if env, err := api.ParseObject(settings.Get("env")); err == nil && env != nil {
		env = slices.DeleteFunc(env, func(m api.Member) bool { return strings.HasPrefix(m.Name, "SPOTLIGHT_") || api.HoldsToken(m.Value) })
		settings = append(settings.Without("env"), api.Member{Name: "env", Value: env.JSON()})
	}
	return settings, l.lend("claude/.claude.json", account.Merge(servers).JSON())
}

// warnOfHooksOff says when the repository's settings, which outrank the environment's, would cut off the hook.
func warnOfHooksOff(l *launch) {
	if l.starts("codex") || l.starts("cursor-agent") {
		return
	}
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		if string(l.usersJSON(filepath.Join(l.dir, name), "disableAllHooks").Get("disableAllHooks")) == "true" {
			_, _ = fmt.Fprintf(l.warnings, "spotlight: %s sets disableAllHooks, so a Claude Code that this command starts will not ask in the inbox, "+
				"unless it is given --settings \"$CLAUDE_CONFIG_DIR/settings.json\"\n", name)
		}
	}
}
