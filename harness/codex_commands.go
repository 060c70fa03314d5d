package harness

import (
	"fmt"
	"slices"
	"strings"
)

// A prefixRule is one rule of Codex's execpolicy. It matches each command that starts with its words.
type prefixRule struct {
	words []string
	// from is the profile's rule that it holds.
	from rule
}

// prefixRules returns the asks and denies that Codex's rules can hold. An allow is never
// written: it would run the command outside the sandbox, and inside it none is needed.
func prefixRules(set *ruleSet) []prefixRule {
	var rules []prefixRule
	for _, r := range set.patterns {
		words, _ := r.command.prefix()
		if r.restricts() && len(words) > 0 {
			rules = append(rules, prefixRule{words: words, from: r})
		}
	}
	return rules
}

// decision returns Codex's word for the rule's verdict.
func (p prefixRule) decision() string {
	return map[Verdict]string{Ask: "prompt", Deny: "forbidden"}[p.from.verdict]
}

// starlark returns the rule as a line of Codex's rules file.
func (p prefixRule) starlark() string {
	quoted := make([]string, len(p.words))
	for i, w := range p.words {
		quoted[i] = compactJSON(w)
	}
	reason := Part{Verdict: p.from.verdict, Rule: p.from.text}.reason()
	return fmt.Sprintf("prefix_rule(pattern = [%s], decision = %q, justification = %s)\n",
		strings.Join(quoted, ", "), p.decision(), compactJSON(reason))
}

func (p prefixRule) matches(command []string) bool {
	return len(command) >= len(p.words) && slices.Equal(command[:len(p.words)], p.words)
}

// addCodexCommands writes the rules file, and returns the settings that would undo an execute rule.
func (r *renderer) addCodexCommands(config table) []lockedSetting {
	set := r.rules[Execute]
	file := []byte("# Written by Spotlight from a harness profile.\n")
	for _, p := range prefixRules(set) {
		file = append(file, p.starlark()...)
	}
	r.files[CodexRules] = file

	// A bare deny leaves Codex no shell, unless it has exceptions that the hook can let through.
	exceptions := set.exceptions()
	if set.bare.verdict == Deny && (!r.hasHook() || len(exceptions) == 0) {
		config["features"] = table{"shell_tool": false}
		r.warn(Stricter, set.bare, "is held by switching off Codex's shell, with which it also reads files.")
		for _, rule := range exceptions {
			r.warn(Stricter, rule, "never applies in Codex, whose shell is switched off.")
		}
		return []lockedSetting{{path: "features.shell_tool", because: "it would undo deny " + set.bare.text}}
	}

	if set.bare.restricts() {
		r.warnInexpressible(set.bare, "Codex has no rule for every command")
	}
	for _, rule := range set.patterns {
		if rule.restricts() {
			r.warnOfCodexCommand(rule)
		}
	}
	return nil
}

// warnOfCodexCommand says how Codex departs from an ask or a deny of a command.
func (r *renderer) warnOfCodexCommand(rule rule) {
	words, whole := rule.command.prefix()
	if len(words) == 0 {
		r.warnInexpressible(rule, "each of Codex's rules is the first words of one command")
		return
	}
	if !whole {
		r.warn(Stricter, rule, "applies in Codex to every command that starts with %q, since its rules are prefixes.",
			strings.Join(words, " "))
	}
	if !r.hasHook() {
		r.warn(NotHeld, rule,
			"is not held by Codex behind a wrapper, or in a script with a redirection, a variable or control flow.")
	}
	if rule.verdict != Ask {
		return
	}
	if r.hasHook() {
		r.warn(OwnPrompt, rule, "reaches the inbox only while Codex trusts the permission hook. "+
			"Otherwise Codex's own prompt asks, and only where the command is not behind a wrapper or in a script.")
	} else {
		r.warn(OwnPrompt, rule, "is asked by Codex's own prompt, and not in the inbox.")
	}
}

// codexMatch judges a command line by the rules, as Codex does, and returns the strictest that matches.
func codexMatch(rules []prefixRule, line string) (strictest ruling, matched bool) {
	for _, command := range commandsSeenByCodex(line) {
		for _, p := range rules {
			if p.matches(command) && p.from.verdict.stricterThan(strictest.verdict) {
				strictest = ruling{verdict: p.from.verdict, because: p.decision() + " " + compactJSON(p.words)}
				matched = true
			}
		}
	}
	return strictest, matched
}

// commandsSeenByCodex returns the words of each command that Codex's rules see in a line. They see
// into a chain that has no assignment, expansion, redirection or escape anywhere, and into no other script.
func commandsSeenByCodex(line string) [][]string {
	const special = "$`\\*?[]{}~^#!<>" + separator
	hasSpecial := strings.ContainsAny(line, special) || strings.Contains(line, "|&") || strings.Contains(line, " =")
	if len(line) > maxScript || hasSpecial {
		return nil
	}
	file, err := parseShell(line)
	if err != nil {
		return nil
	}
	commands, _ := splitChain(file, line)
	declarations := []string{"export", "declare", "local", "readonly", "typeset", "nameref", "let"}
	for _, words := range commands {
		assigns := slices.Contains(declarations, words[0]) || strings.ContainsAny(words[0], "=(")
		if assigns || slices.Contains(words, "") {
			return nil
		}
	}
	return commands
}
