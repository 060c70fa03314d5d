package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
)

// pointClaude prefers flags, which outrank a repository's settings and move nothing of the
// user's. Only the environment reaches a Claude Code that some other command starts.
func pointClaude(l *launch) error {
	if l.starts("claude") {
		// After a space, --mcp-config would take the prompt for another file.
		l.addFlags("--settings="+l.pathOf(harness.ClaudeSettings), "--mcp-config="+l.pathOf(harness.ClaudeServers))
		return nil
	}
	moved, home := l.getenv("CLAUDE_CONFIG_DIR"), l.ownHome("CLAUDE_CONFIG_DIR", ".claude")
	// Empty, it keeps the credentials where they are by default, in the keychain too.
	l.setDefault("CLAUDE_SECURESTORAGE_CONFIG_DIR", moved)
	l.env = append(l.env, "CLAUDE_CONFIG_DIR="+l.pathOf("claude"))

	type object = map[string]json.RawMessage
	account, err := usersOwn[object](filepath.Join(cmp.Or(moved, filepath.Dir(home)), ".claude.json"), json.Unmarshal,
		"oauthAccount", "primaryApiKey", "customApiKeyResponses", "userID", "hasCompletedOnboarding", "lastOnboardingVersion", "theme")
	if err != nil {
		return err
	}
	settings, err := usersOwn[object](filepath.Join(home, "settings.json"), json.Unmarshal,
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "forceLoginMethod", "forceLoginOrgUUID", "env", "model", "theme")
	if err == nil {
		err = errors.Join(json.Unmarshal(l.files[harness.ClaudeServers], &account), json.Unmarshal(l.files[harness.ClaudeSettings], &settings), freeze(settings))
	}
	if err != nil {
		return err
	}
	return errors.Join(lend(l, "claude/.claude.json", account, indentedJSON), lend(l, harness.ClaudeSettings, settings, indentedJSON),
		l.link("claude", home, "projects/", "history.jsonl", "CLAUDE.md", "agents", "commands", "skills"))
}

// freeze keeps a session on the settings that it started with. It would reload those in its own folder when they change.
func freeze(settings map[string]json.RawMessage) (err error) {
	var hooks map[string][]json.RawMessage
	if err := json.Unmarshal(settings["hooks"], &hooks); err != nil {
		return err
	}
	hooks["ConfigChange"] = append(hooks["ConfigChange"], json.RawMessage(`{"hooks": [{"type": "command", "command": "exit 2"}]}`))
	settings["hooks"], err = json.Marshal(hooks)
	return err
}

func indentedJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(value)
	return out.Bytes(), err
}
