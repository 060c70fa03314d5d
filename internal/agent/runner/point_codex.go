package runner

import (
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/spotlight-tools/spotlight/harness"
)

type table = map[string]any

// pointCodex moves CODEX_HOME, the only place outside a repository where Codex reads rules.
// Codex writes auth.json through a link, and takes its lock beside the real file.
func pointCodex(l *launch) error {
	home := l.ownHome("CODEX_HOME", ".codex")
	l.env = append(l.env, "CODEX_HOME="+l.pathOf("codex"))
	if l.starts("codex") {
		_ = os.MkdirAll(home, 0o700) // without it, a first sign-in lasts only for this run
	}
	l.link("codex", home, "auth.json!", "auth.lock", "sessions/", "history.jsonl", "AGENTS.md", "prompts")

	var config, theirs table
	if err := toml.Unmarshal(l.files[harness.CodexConfig], &config); err != nil {
		return err
	}
	l.readUsers(filepath.Join(home, "config.toml"), func(data []byte) error { return toml.Unmarshal(data, &theirs) })
	for _, key := range []string{"model", "model_provider", "model_reasoning_effort", "chatgpt_base_url", "openai_base_url",
		"cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"} {
		if config[key] == nil && theirs[key] != nil {
			config[key] = theirs[key]
		}
	}
	// Only the provider in use, since another's entry may hold a key too.
	name, _ := config["model_provider"].(string)
	if providers, _ := theirs["model_providers"].(table); providers[name] != nil && within(config, "model_providers")[name] == nil {
		within(config, "model_providers")[name] = providers[name]
	}
	// A shared server would outlive the run, and give the next one this one's token and rules.
	within(config, "features")["daemon_auto_start"] = false
	shield(config, filepath.Join(l.dir, filepath.Dir(stateFolder)))
	data, err := toml.Marshal(config)
	if err != nil {
		return err
	}
	return l.lend(harness.CodexConfig, data)
}

// shield has Codex's sandbox keep commands from writing in a folder, which only a permission
// profile can say. It leaves a sandbox that is read-only already, or that native settings shape
// in any way but its network.
func shield(config table, folder string) {
	shape, _ := config["sandbox_workspace_write"].(table)
	network := shape["network_access"]
	if config["sandbox_mode"] == "workspace-write" && config["default_permissions"] == nil && (len(shape) == 0 || len(shape) == 1 && network != nil) {
		if network != nil {
			within(config, "permissions", "spotlight", "network")["enabled"] = network
		}
		delete(config, "sandbox_mode")
		config["default_permissions"], within(config, "permissions", "spotlight")["extends"] = "spotlight", ":workspace"
	}
	if config["default_permissions"] == "spotlight" && within(config, "permissions", "spotlight")["extends"] == ":workspace" {
		within(config, "permissions", "spotlight", "filesystem")[folder] = "read"
	}
}

// within returns the table at a path, and makes it if need be.
func within(t table, path ...string) table {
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
