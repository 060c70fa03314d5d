package runner

import (
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/spotlight-tools/spotlight/harness"
)

// A table is a TOML table of Codex's config.
type table = map[string]any

// configureCodex moves CODEX_HOME, the only place outside a repository where Codex reads rules.
func configureCodex(l *launch) error {
	userFolder := l.userFolder("CODEX_HOME", ".codex")
	l.setenv("CODEX_HOME", l.state.pathOf("codex"))
	if l.runsProgram("codex") {
		_ = os.MkdirAll(userFolder, 0o700) // If this fails, a first sign-in lasts only for this run.
	}
	l.linkUserFiles("codex", userFolder, []sharedFile{
		// Codex writes auth.json through a link, and takes its lock beside the real file.
		{name: "auth.json", evenIfMissing: true},
		{name: "auth.lock"},
		{name: "sessions", makeFolder: true},
		{name: "history.jsonl"},
		{name: "AGENTS.md"},
		{name: "prompts"},
	})

	var config, userConfig table
	if err := toml.Unmarshal(l.rendered[harness.CodexConfig], &config); err != nil {
		return err
	}
	l.readUserFile(filepath.Join(userFolder, "config.toml"), func(data []byte) error {
		return toml.Unmarshal(data, &userConfig)
	})
	copyModelAndSignIn(config, userConfig)
	// A shared server would outlive the run, and give the next run this one's token and rules.
	ensureTable(config, "features")["daemon_auto_start"] = false
	makeReadOnly(config, filepath.Join(l.dir, filepath.Dir(harness.StateFolder)))
	data, err := toml.Marshal(config)
	if err != nil {
		return err
	}
	return l.writeTemporary(harness.CodexConfig, data)
}

// copyModelAndSignIn adds the user's settings for the model and for signing in, where the profile has none.
func copyModelAndSignIn(config, userConfig table) {
	keys := []string{
		"model", "model_provider", "model_reasoning_effort", "chatgpt_base_url", "openai_base_url",
		"cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id",
	}
	for _, key := range keys {
		if config[key] == nil && userConfig[key] != nil {
			config[key] = userConfig[key]
		}
	}
	// Only the provider in use is copied, since another's entry may hold a key too.
	name, _ := config["model_provider"].(string)
	userProviders, _ := userConfig["model_providers"].(table)
	if userProviders[name] == nil {
		return
	}
	providers := ensureTable(config, "model_providers")
	if providers[name] == nil {
		providers[name] = userProviders[name]
	}
}

// makeReadOnly has Codex's sandbox keep commands from writing in a folder, which only a permission profile can say.
// It leaves alone a sandbox that is read-only already, or that native settings change in any way but its network.
func makeReadOnly(config table, folder string) {
	options, _ := config["sandbox_workspace_write"].(table)
	network := options["network_access"]
	onlyNetwork := len(options) == 0 || len(options) == 1 && network != nil
	if config["sandbox_mode"] == "workspace-write" && config["default_permissions"] == nil && onlyNetwork {
		// Replace the mode with the permission profile that means the same.
		delete(config, "sandbox_mode")
		config["default_permissions"] = "spotlight"
		profile := ensureTable(config, "permissions", "spotlight")
		profile["extends"] = ":workspace"
		if network != nil {
			ensureTable(profile, "network")["enabled"] = network
		}
	}
	if config["default_permissions"] != "spotlight" {
		return
	}
	profile := ensureTable(config, "permissions", "spotlight")
	if profile["extends"] == ":workspace" {
		ensureTable(profile, "filesystem")[folder] = "read"
	}
}

// ensureTable returns the table at a path, and makes it if there is none.
func ensureTable(t table, path ...string) table {
	for _, key := range path {
		next, _ := t[key].(table)
		if next == nil {
			next = table{}
		}
		t[key] = next
		t = next
	}
	return t
}
