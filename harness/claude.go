package harness

import (
	"slices"
	"strings"
)

// claudeTools returns Claude Code's tools of a kind.
func claudeTools(kind Kind) []string {
	switch kind {
	case Read:
		return []string{"Read", "Glob", "Grep", "LSP"}
	case Edit:
		return []string{"Edit", "Write", "NotebookEdit"}
	case Execute:
		return []string{"Bash", "PowerShell", "Monitor"}
	default:
		return nil
	}
}

// claudePatternTool returns the tool that Claude Code's patterns of a kind are written for.
func claudePatternTool(kind Kind) string { return claudeTools(kind)[0] }

// renderClaude writes lists that are safe even without the hook. PreToolUse then tightens them
// for what they cannot see, and PermissionRequest answers each prompt by the profile.
func (r *renderer) renderClaude() error {
	r.harness = ClaudeCode
	lists := r.claudeLists()
	lists.add(Allow, "WebFetch", "WebSearch")
	for _, server := range r.servers {
		lists.add(Allow, "mcp__"+server.Name)
	}
	if server, ok := r.opts.toolsServer(); ok {
		lists.add(Allow, "mcp__"+server.Name)
	}
	permissions := lists.table(Allow, Ask, Deny)
	permissions["defaultMode"] = "default"
	settings := table{"permissions": permissions}

	var locked []lockedSetting
	if r.hasHook() {
		locked = r.addClaudeHooks(settings)
	}
	r.mergeNative(settings, locked)
	if err := r.writeJSON(ClaudeSettings, settings); err != nil {
		return err
	}
	return r.writeServers(ClaudeServers, "${%s}")
}

// addClaudeHooks installs the permission hook, and returns the settings that could switch it off.
func (r *renderer) addClaudeHooks(settings table) []lockedSetting {
	var tools []string
	for _, kind := range ruleKinds() {
		tools = append(tools, claudeTools(kind)...)
	}
	settings["hooks"] = table{
		preToolUse:        []any{hookGroup(strings.Join(tools, "|"), r.hookHandler())},
		permissionRequest: []any{hookGroup("", r.hookHandler())},
	}
	// Saying so here outranks a repository's own settings.
	settings["disableAllHooks"] = false

	paths := []string{
		"disableAllHooks", "allowManagedHooksOnly",
		"env.CLAUDE_CODE_SIMPLE", "env.CLAUDE_CODE_SAFE_MODE", "env.CLAUDE_CODE_SHELL_PREFIX",
	}
	for _, name := range runVariables() {
		paths = append(paths, "env."+name)
	}
	const because = "it would cut off the permission hook"
	var locked []lockedSetting
	for _, path := range paths {
		locked = append(locked, lockedSetting{path: path, because: because, permits: only(false)})
	}
	return locked
}

func (r *renderer) claudeLists() ruleLists {
	lists := ruleLists{}
	for _, kind := range ruleKinds() {
		r.addClaudeRules(lists, r.rules[kind])
	}
	return lists
}

// addClaudeRules adds the entries for the rules of one kind.
func (r *renderer) addClaudeRules(lists ruleLists, set *ruleSet) {
	kind := set.bare.kind
	exceptions := set.exceptions()
	bareVerdict := set.bare.verdict
	if r.hasHook() && len(exceptions) > 0 {
		// The hook answers the prompt. If the hook is off, nothing runs unasked.
		bareVerdict = Ask
	}
	if bareVerdict == Allow && set.restricts() && kind != Edit {
		// The kind's other tools might not heed the patterns, so they are not allowed outright.
		lists.add(Allow, claudePatternTool(kind))
	} else {
		lists.add(bareVerdict, claudeTools(kind)...)
	}

	for _, rule := range exceptions {
		r.warnOfClaudeException(rule, set.bare)
	}
	for _, rule := range set.written() {
		if rule.verdict == Ask && !r.hasHook() {
			r.warn(OwnPrompt, rule, "is asked by Claude Code's own prompt, and not in the inbox.")
		}
		listedAsDeny := rule.verdict == Deny && (!rule.bare() || bareVerdict == Deny)
		if kind == Read && listedAsDeny && !r.alsoDeniesEdits(rule) {
			r.warn(Stricter, rule, "also stops Claude Code from editing what it may not read. "+
				"It does not stop a program, such as grep -r, from opening a file.")
		}
		if !rule.bare() {
			r.addClaudePattern(lists, rule)
		}
	}
}

func (r *renderer) warnOfClaudeException(exception, bare rule) {
	if !r.hasHook() {
		r.warn(Stricter, exception, "never applies in Claude Code, where %s %s outranks it.", bare.verdict, bare.text)
		return
	}
	r.warn(HookOnly, exception, "is an exception to %s %s, which Claude Code's rules cannot express. "+
		"The permission hook holds both; where hooks are off, Claude Code prompts for the whole kind.",
		bare.verdict, bare.text)
}

// alsoDeniesEdits reports whether the profile denies edits wherever a read rule applies.
func (r *renderer) alsoDeniesEdits(read rule) bool {
	edits := r.rules[Edit]
	if edits.bare.verdict == Deny && len(edits.exceptions()) == 0 {
		return true
	}
	asEdit := read
	asEdit.kind = Edit
	return slices.ContainsFunc(edits.written(), func(edit rule) bool {
		return edit.verdict == Deny && edit.identity() == asEdit.identity()
	})
}

func (r *renderer) addClaudePattern(lists ruleLists, rule rule) {
	var pattern string
	if rule.kind == Execute {
		pattern = r.claudeCommandPattern(rule)
	} else {
		pattern = r.claudePathPattern(rule)
	}
	if pattern == "" {
		return
	}
	escaped := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(pattern)
	lists.add(rule.verdict, claudePatternTool(rule.kind)+"("+escaped+")")
}

// claudeCommandPattern returns a rule's pattern in Claude Code's terms, or "" if it must be left out.
func (r *renderer) claudeCommandPattern(rule rule) string {
	if !rule.command.simple() {
		if rule.restricts() {
			r.warnInexpressible(rule, "Claude Code's rules see the words of one command at a time")
		}
		return ""
	}
	pattern := rule.command.text
	if !strings.ContainsAny(pattern, `"'\`) {
		pattern = strings.Join(strings.Fields(pattern), " ")
	}
	if strings.Contains(pattern, ":*") {
		if !rule.restricts() {
			return ""
		}
		pattern = strings.ReplaceAll(pattern, ":*", "*")
		r.warn(Stricter, rule, "is written as Bash(%s), since Claude Code gives :* a meaning of its own.", pattern)
	}
	if rule.restricts() && !r.hasHook() {
		r.warn(NotHeld, rule, "is not held by Claude Code inside sh -c, or where the command is spelled another way.")
	}
	return pattern
}

// claudePathPattern returns a rule's pattern in Claude Code's terms, or "" if it must be left out.
func (r *renderer) claudePathPattern(rule rule) string {
	// Claude Code reads [!a] as ! or a.
	isNegatedClass := func(token string) bool { return strings.HasPrefix(token, "[!") || strings.HasPrefix(token, "[^") }
	p := &pathPattern{anchor: rule.path.anchor, segments: rule.path.widened(isNegatedClass)}
	glob := p.glob()
	if !slices.Equal(p.segments, rule.path.segments) {
		if !rule.restricts() {
			return ""
		}
		r.warn(Stricter, rule, "is widened to %s, since Claude Code has no negated [...].", glob)
	}
	if p.startsAbove() {
		if rule.restricts() {
			r.warnInexpressible(rule, "Claude Code's patterns cannot start above their folder")
		}
		return ""
	}

	// These characters have a meaning of their own at the start of a pattern.
	startsSpecial := strings.ContainsAny(glob[:1], "!#~")
	oneSegment := len(p.segments) == 1
	switch {
	case p.anchor == inRoot:
		// One slash would start the pattern at the settings file.
		return "//" + glob
	case p.anchor == inHome:
		return "~/" + glob
	case p.anchor == anyDepth && (startsSpecial || !oneSegment):
		return "**/" + glob
	case p.anchor == anyDepth || glob == "**":
		return glob
	}

	// The pattern starts in the working directory, but Claude Code matches some such patterns at any depth.
	matchesAnyDepth := startsSpecial || oneSegment || rule.restricts() && p.isFolderContents()
	if !matchesAnyDepth {
		return glob
	}
	if !rule.restricts() {
		return ""
	}
	// An ask needs no warning if there is a hook, which answers each needless prompt.
	if rule.verdict == Deny || !r.hasHook() {
		r.warn(Stricter, rule, "applies in Claude Code at any depth, and not only in the working directory.")
	}
	if startsSpecial {
		return "**/" + glob
	}
	return glob
}

// claudeMatch judges one action by the lists, as Claude Code does: deny, then ask, then allow.
func claudeMatch(lists ruleLists, a action, at Place) (ruling, bool) {
	for _, verdict := range []Verdict{Deny, Ask, Allow} {
		for _, entry := range lists[verdict] {
			if claudeEntryMatches(entry, verdict, a, at) {
				return ruling{verdict: verdict, because: entry}, true
			}
		}
	}
	return ruling{}, false
}

func claudeEntryMatches(entry string, verdict Verdict, a action, at Place) bool {
	tool, pattern, hasPattern := splitEntry(entry)
	// Claude Code does not edit what it may not read.
	readDeniesEdit := a.kind == Edit && tool == "Read" && verdict == Deny
	if tool != claudePatternTool(a.kind) && !readDeniesEdit {
		return false
	}
	if !hasPattern {
		return true
	}
	if pattern == "" {
		return false
	}
	pattern = strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")").Replace(pattern)
	if a.kind == Execute {
		return claudeCommandMatches(pattern, verdict, a)
	}
	return claudePathMatches(pattern, verdict, at.resolve(a.file.text, at.Dir), at)
}

func claudeCommandMatches(pattern string, verdict Verdict, command action) bool {
	if start, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = start + " *"
	}
	p := parseCommandPattern(pattern)
	return slices.ContainsFunc(command.forms, func(f form) bool {
		applies := f.allowable || verdict != Allow && !f.hiddenFromClaude
		return applies && p.matches(0, f.word, matchExact)
	})
}

func claudePathMatches(pattern string, verdict Verdict, name string, at Place) bool {
	p, err := parsePathPattern(strings.TrimPrefix(pattern, "./"))
	if err != nil {
		return false
	}
	if verdict != Allow && p.anchor == inDir && p.isFolderContents() {
		p.anchor = anyDepth
	}
	return p.matches(name, at, matchExact)
}
