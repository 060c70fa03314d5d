package runner

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// blockReloadHook keeps Claude Code from reloading its settings, which a command of the agent's may have rewritten.
const blockReloadHook = `{"matcher": "user_settings|project_settings|local_settings", ` +
	`"hooks": [{"type": "command", "command": "exit 2"}]}`

// configureClaude prefers flags, which outrank a repository's settings and move nothing of the user's.
// But only the environment reaches a Claude Code that some other command starts.
func configureClaude(l *launch) error {
	var userSettings api.Object
	var err error
	if l.runsProgram("claude") {
		err = configureClaudeByFlags(l)
	} else {
		userSettings, err = configureClaudeByEnvironment(l)
	}
	if err != nil {
		return err
	}
	settings, err := withListItem(l.rendered[harness.ClaudeSettings], "hooks", "ConfigChange", blockReloadHook)
	if err != nil {
		return err
	}
	return l.writeOverUserSettings(harness.ClaudeSettings, settings, userSettings)
}

func configureClaudeByFlags(l *launch) error {
	for _, arg := range l.command {
		if arg == "--settings" || strings.HasPrefix(arg, "--settings=") {
			return errors.New("claude takes one --settings, and yours would replace the profile; " +
				"put those settings under the profile's native.claude-code")
		}
	}
	// Each value follows an equals sign, because after a space --mcp-config would take the prompt for another file.
	l.addFlags(
		"--settings="+l.state.pathOf(harness.ClaudeSettings),
		"--mcp-config="+l.state.pathOf(harness.ClaudeServers),
	)
	return nil
}

// configureClaudeByEnvironment moves Claude Code's folder, and returns the user's settings that the run must keep.
func configureClaudeByEnvironment(l *launch) (api.Object, error) {
	warnIfHooksDisabled(l)
	customFolder := l.getenv("CLAUDE_CONFIG_DIR")
	userFolder := l.userFolder("CLAUDE_CONFIG_DIR", ".claude")
	// Even when it is empty, this variable keeps the credentials where they were, in the keychain too.
	const credentialsVariable = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
	if _, set := l.lookupEnv(credentialsVariable); !set {
		l.setenv(credentialsVariable, customFolder)
	}
	l.setenv("CLAUDE_CONFIG_DIR", l.state.pathOf("claude"))
	l.linkUserFiles("claude", userFolder, []sharedFile{
		{name: "projects", makeFolder: true},
		{name: "history.jsonl"},
		{name: "CLAUDE.md"},
		{name: "agents"},
		{name: "commands"},
		{name: "skills"},
	})

	account := l.readUserJSON(filepath.Join(cmp.Or(customFolder, l.home), ".claude.json"),
		"oauthAccount", "primaryApiKey", "customApiKeyResponses", "userID",
		"hasCompletedOnboarding", "lastOnboardingVersion", "theme")
	servers, err := api.ParseObject(l.rendered[harness.ClaudeServers])
	if err != nil {
		return nil, err
	}
	// Claude Code keeps copies of .claude.json in this folder.
	l.temporary = append(l.temporary, "claude/backups")
	if err := l.writeTemporary("claude/.claude.json", account.Merge(servers).JSON()); err != nil {
		return nil, err
	}
	return userClaudeSettings(l, userFolder), nil
}

// userClaudeSettings returns the user's settings for signing in, the model and the theme, without Spotlight's tokens.
func userClaudeSettings(l *launch, userFolder string) api.Object {
	settings := l.readUserJSON(filepath.Join(userFolder, "settings.json"),
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh",
		"forceLoginMethod", "forceLoginOrgUUID", "env", "model", "theme")
	env, err := api.ParseObject(settings.Get("env"))
	if err != nil || env == nil {
		return settings
	}
	env = slices.DeleteFunc(env, func(m api.Member) bool {
		return strings.HasPrefix(m.Name, "SPOTLIGHT_") || api.HoldsToken(m.Value)
	})
	return append(settings.Without("env"), api.Member{Name: "env", Value: env.JSON()})
}

// warnIfHooksDisabled warns if the repository's settings, which outrank the environment's, would cut off the hook.
func warnIfHooksDisabled(l *launch) {
	if l.runsProgram("codex") || l.runsProgram("cursor-agent") {
		return
	}
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		settings := l.readUserJSON(filepath.Join(l.dir, name), "disableAllHooks")
		if string(settings.Get("disableAllHooks")) == "true" {
			l.warn("%s sets disableAllHooks, so a Claude Code that this command starts will not ask in the inbox, "+
				`unless it is given --settings "$CLAUDE_CONFIG_DIR/settings.json"`, name)
		}
	}
}
