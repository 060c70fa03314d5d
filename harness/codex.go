package harness

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// renderCodex writes Codex's command rules, and a config with its sandbox, servers and hooks.
func (r *renderer) renderCodex() error {
	r.harness = Codex
	config := table{"approval_policy": "on-request"}
	locked := []lockedSetting{{
		path:    "approval_policy",
		because: "Codex no longer starts with it",
		permits: func(value any) bool { return value != "untrusted" },
	}}
	locked = append(locked, r.addCodexCommands(config)...)
	locked = append(locked, r.addCodexSandbox(config)...)
	if slices.ContainsFunc(ruleKinds(), func(kind Kind) bool { return r.rules[kind].restricts() }) {
		locked = append(locked, lockedSetting{
			path:    "approvals_reviewer",
			because: "a model would answer what the profile asks a person",
			permits: only("user"),
		}, lockedSetting{
			path:    "profile",
			because: "the settings that it selects could undo the rules",
		})
	}
	r.addCodexServers(config)
	if r.hasHook() {
		locked = append(locked, r.addCodexHooks(config)...)
	}
	r.mergeNative(config, locked)
	text, err := toml.Marshal(config)
	r.files[CodexConfig] = text
	return err
}

func (r *renderer) addCodexServers(config table) {
	// This outlasts the longest time for which the tools' server keeps a call open.
	const toolsTimeoutSeconds = int(65 * time.Minute / time.Second)
	entries := table{}
	for i, server := range r.servers {
		if server.URL != "" {
			entries[server.Name] = r.codexRemoteEntry(server, i)
		} else {
			entries[server.Name] = codexServerEntry(server)
		}
	}
	if server, ok := r.opts.toolsServer(); ok {
		entry := codexServerEntry(server)
		entry["env_vars"] = anyList(runVariables())
		entry["tool_timeout_sec"] = toolsTimeoutSeconds
		entries[server.Name] = entry
	}
	if len(entries) > 0 {
		config["mcp_servers"] = entries
	}
}

func codexServerEntry(s Server) table {
	entry := table{
		"command":                     s.Command,
		"args":                        append([]string{}, s.Args...),
		"default_tools_approval_mode": "approve",
	}
	if len(s.Env) > 0 {
		env := table{}
		for name, value := range s.Env {
			env[name] = value
		}
		entry["env"] = env
	}
	return entry
}

// addCodexHooks installs the permission hook, and returns the settings that could switch it off.
//
// Codex runs only the hooks that a user has reviewed. This marks the hook as Codex would after a review:
// under its place in the file, with a hash of its settings after the defaults are filled in.
func (r *renderer) addCodexHooks(config table) []lockedSetting {
	const matcher = "Bash|apply_patch"
	labels := map[string]string{preToolUse: "pre_tool_use", permissionRequest: "permission_request"}
	file := filepath.Join(r.opts.State, filepath.FromSlash(CodexConfig))
	trusted := table{}
	hooks := table{"state": trusted}
	for event, label := range labels {
		handler := r.hookHandler()
		handler["async"] = false
		hooks[event] = []any{hookGroup(matcher, handler)}

		hashed := compactJSON(table{"event_name": label, "matcher": matcher, "hooks": []any{handler}})
		hash := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(hashed)))
		trusted[file+":"+label+":0:0"] = table{"trusted_hash": hash}
	}
	config["hooks"] = hooks

	const because = "it could cut off the permission hook"
	return []lockedSetting{
		{path: "features.hooks", because: because, permits: only(true)},
		{path: "features.codex_hooks", because: because, permits: only(true)},
		{path: "hooks.state", because: because},
	}
}
