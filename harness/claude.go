package harness

import (
	"slices"
	"strings"
)

// claudeTools returns Claude Code's tools of a kind. Patterns are written for the first.
func claudeTools(kind Kind) []string {
	return map[Kind][]string{
		Read:    {"Read", "Glob", "Grep", "LSP"},
		Edit:    {"Edit", "Write", "NotebookEdit"},
		Execute: {"Bash", "PowerShell", "Monitor"},
	}[kind]
}

// claude writes lists that are strict by themselves. PreToolUse then tightens them
// for what they cannot see, and PermissionRequest answers each prompt by the profile.
func (r *renderer) claude() error {
	r.harness = ClaudeCode
	lists := r.claudeLists()
	var watched []string
	for _, kind := range kinds() {
		watched = append(watched, claudeTools(kind)...)
	}
	lists.add(Allow, "WebFetch", "WebSearch")
	for _, s := range r.servers {
		lists.add(Allow, "mcp__"+s.Name)
	}
	if len(r.Tools) > 0 {
		lists.add(Allow, "mcp__"+toolsServer)
	}
	permissions := lists.table(Allow, Ask, Deny)
	permissions["defaultMode"] = "default"
	settings := table{"permissions": permissions}
	var pins []pin
	if r.hooked() {
		settings["hooks"] = table{"PreToolUse": []any{r.hookGroup(strings.Join(watched, "|"))}, "PermissionRequest": []any{r.hookGroup("")}}
		settings["disableAllHooks"] = false // outranks a repository's own settings
		for _, path := range []string{"disableAllHooks", "allowManagedHooksOnly", "env.CLAUDE_CODE_SIMPLE", "env.CLAUDE_CODE_SAFE_MODE",
			"env.CLAUDE_CODE_SHELL_PREFIX", "env.SPOTLIGHT_URL", "env.SPOTLIGHT_TOKEN"} {
			pins = append(pins, pin{path, "it would cut off the permission hook", oneOf(false)})
		}
	}
	if err := r.writeJSON(ClaudeSettings, r.merged(settings, pins)); err != nil {
		return err
	}
	return r.writeServers(ClaudeServers, "${%s}")
}

func (r *renderer) claudeLists() ruleLists {
	lists := ruleLists{}
	for _, kind := range kinds() {
		r.claudeKind(r.rules[kind], lists)
	}
	return lists
}

func (r *renderer) claudeKind(set *ruleSet, lists ruleLists) {
	bare, exceptions := set.bare.verdict, set.exceptions()
	tools := claudeTools(set.bare.kind)
	if r.hooked() && len(exceptions) > 0 {
		bare = Ask // the hook answers the prompt, and without it nothing runs unasked
	}
	if bare == Allow && set.strict() && set.bare.kind != Edit {
		tools = tools[:1] // the others might not heed the patterns
	}
	lists.add(bare, tools...)
	for _, rule := range exceptions {
		if r.hooked() {
			r.warn(HookOnly, rule, "%s is an exception to %s %s, which Claude Code's rules cannot express. "+
				"The permission hook holds both; where hooks are off, Claude Code prompts for the whole kind.", set.bare.verdict, set.bare.text)
		} else {
			r.warn(Stricter, rule, "%s never applies in Claude Code, where %s %s outranks it.", set.bare.verdict, set.bare.text)
		}
	}
	for _, rule := range set.all() {
		if rule.verdict == Ask && !r.hooked() {
			r.warn(OwnPrompt, rule, "%s is asked by Claude Code's own prompt, and not in the inbox.")
		}
		if rule.kind == Read && rule.verdict == Deny && !r.editDenied(rule) && (!rule.bare() || bare == Deny) {
			r.warn(Stricter, rule, "%s also stops Claude Code from editing what it may not read. It does not stop a program, such as grep -r, from opening a file.")
		}
		if rule.bare() {
			continue
		}
		spell := r.claudePath
		if rule.kind == Execute {
			spell = r.claudeCommand
		}
		if pattern := spell(rule); pattern != "" {
			lists.add(rule.verdict, tools[0]+"("+strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(pattern)+")")
		}
	}
}

// editDenied reports whether the profile denies edits wherever a read rule applies.
func (r *renderer) editDenied(read rule) bool {
	edits := r.rules[Edit]
	read.kind = Edit
	return edits.bare.verdict == Deny && len(edits.exceptions()) == 0 ||
		slices.ContainsFunc(edits.all(), func(e rule) bool { return e.verdict == Deny && e.identity() == read.identity() })
}

// claudeCommand spells a pattern, or gives "" for one that must be left out.
func (r *renderer) claudeCommand(rule rule) string {
	pattern := rule.command.text
	if !strings.ContainsAny(pattern, `"'\`) {
		pattern = strings.Join(strings.Fields(pattern), " ")
	}
	switch {
	case rule.command.beyondWords() && rule.strict():
		r.beyondRules(rule, "Claude Code's rules see the words of one command at a time")
		return ""
	case rule.command.beyondWords(), strings.Contains(pattern, ":*") && !rule.strict():
		return ""
	case strings.Contains(pattern, ":*"):
		pattern = strings.ReplaceAll(pattern, ":*", "*")
		r.warn(Stricter, rule, "%s is written as Bash(%s), since Claude Code gives :* a meaning of its own.", pattern)
	}
	if rule.strict() && !r.hooked() {
		r.warn(NotHeld, rule, "%s is not held by Claude Code inside sh -c, or where the command is spelled another way.")
	}
	return pattern
}

// claudePath spells a pattern, or gives "" for one that must be left out.
// One slash would start it at the settings file, so the root takes two.
func (r *renderer) claudePath(rule rule) string {
	p, glob := rule.path, rule.path.glob()
	negated := func(token string) bool { return strings.HasPrefix(token, "[!") || strings.HasPrefix(token, "[^") }
	if widened := p.widened(negated); !slices.Equal(widened, p.segments) { // Claude Code reads [!a] as ! or a
		if !rule.strict() {
			return ""
		}
		p = &pathPattern{p.anchor, widened}
		glob = p.glob()
		r.warn(Stricter, rule, "%s is widened to %s, since Claude Code has no negated [...].", glob)
	}
	special := strings.ContainsAny(glob[:1], "!#~")
	switch {
	case p.climbs():
		if rule.strict() {
			r.beyondRules(rule, "Claude Code's patterns cannot start above their folder")
		}
		return ""
	case p.anchor == inRoot:
		return "//" + glob
	case p.anchor == inHome:
		return "~/" + glob
	case p.anchor == anyDepth && (special || len(p.segments) > 1):
		return "**/" + glob
	case p.anchor == anyDepth || glob == "**":
		return glob
	case !rule.strict() && (special || len(p.segments) == 1):
		return "" // it would match at any depth
	case special || len(p.segments) == 1 || rule.strict() && len(p.segments) == 2 && p.segments[1] == "**":
		if rule.verdict == Deny || !r.hooked() { // the hook would answer a needless prompt
			r.warn(Stricter, rule, "%s applies in Claude Code at any depth, and not only in the working directory.")
		}
		if special {
			return "**/" + glob
		}
	}
	return glob
}

// A match is the entry of a harness's rules that decides a request.
type match struct {
	verdict Verdict
	entry   string
}

// claudeMatch judges one command or path by the lists, as Claude Code does: deny, then ask, then allow.
func claudeMatch(lists ruleLists, kind Kind, a action, at Place) (match, bool) {
	for _, verdict := range []Verdict{Deny, Ask, Allow} {
		for _, entry := range lists[verdict] {
			tool, pattern, patterned := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
			pattern = strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")").Replace(pattern)
			applies := tool == claudeTools(kind)[0] || kind == Edit && tool == "Read" && verdict == Deny
			if applies && (!patterned || pattern != "" && claudePatternMatches(pattern, verdict, kind, a, at)) {
				return match{verdict, entry}, true
			}
		}
	}
	return match{}, false
}

func claudePatternMatches(pattern string, verdict Verdict, kind Kind, a action, at Place) bool {
	if kind == Execute {
		if start, ok := strings.CutSuffix(pattern, ":*"); ok {
			pattern = start + " *"
		}
		p := parseCommandPattern(pattern)
		return slices.ContainsFunc(a.forms, func(f form) bool {
			return (f.grants || verdict != Allow && !f.obscure) && p.matches(0, f, plainly)
		})
	}
	p, err := parsePathPattern(strings.TrimPrefix(pattern, "./"))
	if err != nil {
		return false
	}
	if verdict != Allow && p.anchor == inDir && len(p.segments) == 2 && p.segments[1] == "**" {
		p.anchor = anyDepth
	}
	return p.matches(at.resolve(a.file.text, at.Dir), at, plainly)
}
