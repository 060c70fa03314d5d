package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
)

// frozen blocks the reloading of settings, which a command of the agent's may have rewritten.
const frozen = `{"matcher": "user_settings|project_settings|local_settings", "hooks": [{"type": "command", "command": "exit 2"}]}`

// pointClaude prefers flags, which outrank a repository's settings and move nothing of the
// user's. Only the environment reaches a Claude Code that some other command starts.
func pointClaude(l *launch) (err error) {
	settings := object{}
	if l.starts("claude") {
		err = claudeByFlags(l)
	} else {
		settings, err = claudeByEnvironment(l)
	}
	if err == nil {
		err = json.Unmarshal(l.files[harness.ClaudeSettings], &settings)
	}
	if err == nil {
		err = settings.add("hooks", "ConfigChange", frozen)
	}
	if err != nil {
		return err
	}
	return l.lend(harness.ClaudeSettings, settings, indentedJSON)
}

func claudeByFlags(l *launch) error {
	if slices.ContainsFunc(l.command, func(arg string) bool { return strings.HasPrefix(arg+"=", "--settings=") }) {
		return errors.New("claude takes one --settings, and yours would replace the profile; put those settings under the profile's native.claude-code")
	}
	// After a space, --mcp-config would take the prompt for another file.
	l.addFlags("--settings="+l.pathOf(harness.ClaudeSettings), "--mcp-config="+l.pathOf(harness.ClaudeServers))
	return nil
}

// claudeByEnvironment returns the user's settings that the run must keep.
func claudeByEnvironment(l *launch) (object, error) {
	moved, home := l.getenv("CLAUDE_CONFIG_DIR"), l.ownHome("CLAUDE_CONFIG_DIR", ".claude")
	// Even empty, it keeps the credentials where they were, in the keychain too.
	const credentials = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
	if _, set := l.lookup(credentials); !set {
		l.env = append(l.env, credentials+"="+moved)
	}
	l.env = append(l.env, "CLAUDE_CONFIG_DIR="+l.pathOf("claude"))
	l.link("claude", home, "projects/", "history.jsonl", "CLAUDE.md", "agents", "commands", "skills")

	account := usersOwn[object](l, filepath.Join(cmp.Or(moved, l.home), ".claude.json"), json.Unmarshal,
		"oauthAccount", "primaryApiKey", "customApiKeyResponses", "userID", "hasCompletedOnboarding", "lastOnboardingVersion", "theme")
	if err := json.Unmarshal(l.files[harness.ClaudeServers], &account); err != nil {
		return nil, err
	}
	l.lent = append(l.lent, "claude/backups") // of .claude.json
	settings := usersOwn[object](l, filepath.Join(home, "settings.json"), json.Unmarshal,
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "forceLoginMethod", "forceLoginOrgUUID", "env", "model", "theme")
	return settings, l.lend("claude/.claude.json", account, indentedJSON)
}
