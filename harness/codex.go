package harness

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A prefixRule is one rule of Codex's execpolicy.
type prefixRule struct {
	words []string
	from  rule
}

// prefixRules gives the asks and denies that Codex's rules can hold. An allow is never
// written: it would run the command outside the sandbox, and inside it none is needed.
func prefixRules(set *ruleSet) []prefixRule {
	var rules []prefixRule
	for _, r := range set.patterns {
		if words, _ := r.command.prefix(); r.strict() && len(words) > 0 {
			rules = append(rules, prefixRule{words, r})
		}
	}
	return rules
}

func (p prefixRule) decision() string {
	return map[Verdict]string{Ask: "prompt", Deny: "forbidden"}[p.from.verdict]
}

// codexMatch judges a command line by the rules, as Codex does: it sees into a plain chain, and no other script.
func codexMatch(rules []prefixRule, command string) (found match, ok bool) {
	for _, words := range plainCommands(command) {
		for _, p := range rules {
			if len(words) >= len(p.words) && slices.Equal(words[:len(p.words)], p.words) && p.from.verdict.exceeds(found.verdict) {
				found, ok = match{p.from.verdict, fmt.Sprintf("%s %s", p.decision(), compact(p.words))}, true
			}
		}
	}
	return found, ok
}

func (r *renderer) codex() error {
	r.harness = Codex
	config := table{"approval_policy": "on-request"}
	pins := []pin{{"approval_policy", "Codex no longer starts with it", func(v any) bool { return v != "untrusted" }}}
	pins = append(pins, r.codexCommands(config)...)
	pins = append(pins, r.codexSandbox(config)...)
	if slices.ContainsFunc(kinds(), func(k Kind) bool { return r.rules[k].strict() }) {
		pins = append(pins, pin{"approvals_reviewer", "a model would answer what the profile asks a person", oneOf("user")},
			pin{path: "profile", because: "the settings that it selects could undo the rules"})
	}
	r.codexServers(config)
	if r.hooked() {
		pins = append(pins, r.codexHooks(config)...)
	}
	text, err := toml.Marshal(r.merged(config, pins))
	r.Files[CodexConfig] = text
	return err
}

func (r *renderer) codexCommands(config table) []pin {
	set := r.rules[Execute]
	file := "# Written by Spotlight from a harness profile.\n"
	for _, p := range prefixRules(set) {
		quoted := make([]string, len(p.words))
		for i, w := range p.words {
			quoted[i] = compact(w)
		}
		why := Decision{p.from.verdict, []Part{{Verdict: p.from.verdict, Rule: p.from.text}}}.Reason()
		file += fmt.Sprintf("prefix_rule(pattern = [%s], decision = %q, justification = %s)\n", strings.Join(quoted, ", "), p.decision(), compact(why))
	}
	r.Files[CodexRules] = []byte(file)

	if r.codexShellOff() {
		config["features"] = table{"shell_tool": false}
		r.warn(Stricter, set.bare, "%s is held by switching off Codex's shell, with which it also reads files.")
		for _, rule := range set.exceptions() {
			r.warn(Stricter, rule, "%s never applies in Codex, whose shell is switched off.")
		}
		return []pin{{path: "features.shell_tool", because: "it would undo deny " + set.bare.text}}
	}
	if set.bare.strict() {
		r.beyondRules(set.bare, "Codex has no rule for every command")
	}
	for _, rule := range set.patterns {
		if rule.strict() {
			r.codexCommandWarnings(rule)
		}
	}
	return nil
}

// codexShellOff reports whether a bare deny is held by leaving Codex no shell.
func (r *renderer) codexShellOff() bool {
	set := r.rules[Execute]
	return set.bare.verdict == Deny && (!r.hooked() || len(set.exceptions()) == 0)
}

func (r *renderer) codexCommandWarnings(rule rule) {
	words, whole := rule.command.prefix()
	switch {
	case len(words) == 0:
		r.beyondRules(rule, "each of Codex's rules is the first words of one command")
		return
	case !whole:
		r.warn(Stricter, rule, "%s applies in Codex to every command that starts with %q, since its rules are prefixes.", strings.Join(words, " "))
	}
	if !r.hooked() {
		r.warn(NotHeld, rule, "%s is not held by Codex behind a wrapper, or in a script with a redirection, a variable or control flow.")
	}
	switch {
	case rule.verdict != Ask:
	case r.hooked():
		r.warn(OwnPrompt, rule, "%s reaches the inbox only while Codex trusts the permission hook. "+
			"Otherwise Codex's own prompt asks, and only where the command is not behind a wrapper or in a script.")
	default:
		r.warn(OwnPrompt, rule, "%s is asked by Codex's own prompt, and not in the inbox.")
	}
}

func (r *renderer) codexServers(config table) {
	servers := table{}
	add := func(s Server) table {
		entry := table{"command": s.Command, "args": append([]string{}, s.Args...), "default_tools_approval_mode": "approve"}
		if len(s.Env) > 0 {
			env := table{}
			for name, value := range s.Env {
				env[name] = value
			}
			entry["env"] = env
		}
		servers[s.Name], config["mcp_servers"] = entry, servers
		return entry
	}
	for _, s := range r.servers {
		add(s)
	}
	if len(r.Tools) > 0 {
		entry := add(Server{Name: toolsServer, Command: r.Tools[0], Args: r.Tools[1:]})
		entry["env_vars"], entry["tool_timeout_sec"] = untyped(forwarded()), toolsTimeout
	}
}

// codexHooks installs the hook, and trusts it as Codex records a user's review: by
// its place in the file, with a hash of its settings after the defaults are filled in.
func (r *renderer) codexHooks(config table) []pin {
	hooks, state := table{}, table{}
	for event, label := range map[string]string{preToolUse: "pre_tool_use", permissionRequest: "permission_request"} {
		group := r.hookGroup("Bash|apply_patch")
		handler := group["hooks"].([]any)[0].(table)
		handler["async"] = false
		identity := compact(table{"event_name": label, "matcher": group["matcher"], "hooks": group["hooks"]})
		hooks[event] = []any{group}
		key := filepath.Join(r.State, filepath.FromSlash(CodexConfig)) + ":" + label + ":0:0"
		state[key] = table{"trusted_hash": fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))}
	}
	hooks["state"], config["hooks"] = state, hooks
	const because = "it could cut off the permission hook"
	return []pin{{"features.hooks", because, oneOf(true)}, {"features.codex_hooks", because, oneOf(true)}, {path: "hooks.state", because: because}}
}

// plainCommands returns the commands of a chain that has no assignment, expansion, redirection or escape anywhere.
func plainCommands(text string) [][]string {
	if len(text) > maxScript || strings.ContainsAny(text, "$`\\*?[]{}~^#!<>"+gap) || strings.Contains(text, "|&") || strings.Contains(text, " =") {
		return nil
	}
	file, err := parseShell(text)
	if err != nil {
		return nil
	}
	commands, _ := chain(file, text)
	if slices.ContainsFunc(commands, func(words []string) bool {
		keyword := slices.Contains(strings.Fields("export declare local readonly typeset nameref let"), words[0])
		return keyword || strings.ContainsAny(words[0], "=(") || slices.Contains(words, "")
	}) {
		return nil
	}
	return commands
}
