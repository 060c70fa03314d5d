package harness

import (
	"slices"
	"strings"
)

// cursorCannotAsk is the warning for an ask before a read.
const cursorCannotAsk = "is denied in Cursor, which cannot ask before a read."

func cursorTool(kind Kind) string {
	return map[Kind]string{Read: "Read", Edit: "Write", Execute: "Shell"}[kind]
}

func cursorEntry(kind Kind, pattern string) string { return cursorTool(kind) + "(" + pattern + ")" }

// cursorWholeKind returns the entries that cover a whole kind.
func cursorWholeKind(kind Kind) []string {
	if kind == Execute {
		return []string{cursorEntry(kind, "*")}
	}
	// A relative pattern covers only Cursor's workspace.
	return []string{cursorEntry(kind, "**"), cursorEntry(kind, "/**")}
}

// renderCursor writes Cursor's allow and deny lists. Cursor has no ask list:
// it prompts for a command or a write that no entry allows, and never for a read.
func (r *renderer) renderCursor() error {
	r.harness = Cursor
	lists := ruleLists{}
	var promptedTools []string
	for _, kind := range ruleKinds() {
		needsPrompt := r.addCursorRules(lists, r.rules[kind])
		if needsPrompt {
			promptedTools = append(promptedTools, cursorTool(kind))
		}
	}
	lists.add(Allow, "WebFetch(*)", "Mcp(*:*)")
	config := table{
		"version":      1,
		"editor":       table{"vimMode": false},
		"approvalMode": "allowlist",
		"permissions":  lists.table(Allow, Deny),
	}
	r.mergeNative(config, cursorLockedSettings(promptedTools))
	if err := r.writeJSON(CursorConfig, config); err != nil {
		return err
	}
	return r.writeServers(CursorServers, "${env:%s}")
}

// cursorLockedSettings returns the settings that would stop Cursor from prompting for the tools.
func cursorLockedSettings(promptedTools []string) []lockedSetting {
	if len(promptedTools) == 0 {
		return nil
	}
	forAnotherTool := func(item any) bool {
		entry, _ := item.(string)
		tool, _, _ := strings.Cut(entry, "(")
		return !slices.Contains(promptedTools, strings.TrimSpace(tool))
	}
	const because = "Cursor would no longer prompt where the profile needs it to"
	return []lockedSetting{
		{path: "approvalMode", because: because},
		{path: "permissions.allow", because: because, permits: forAnotherTool},
	}
}

// addCursorRules adds the entries for the rules of one kind, and reports whether a rule relies on Cursor's prompt.
func (r *renderer) addCursorRules(lists ruleLists, set *ruleSet) (needsPrompt bool) {
	kind := set.bare.kind
	if set.bare.verdict == Deny || set.bare.verdict == Ask && kind == Read {
		r.denyKindInCursor(lists, set)
		return false
	}

	// These rules hold only while no allow covers what they match.
	var prompted []rule
	for _, rule := range set.written() {
		if !rule.restricts() {
			continue
		}
		held := r.addCursorRestriction(lists, rule)
		if !held {
			prompted = append(prompted, rule)
		}
	}
	if len(prompted) == 0 {
		lists.add(Allow, cursorWholeKind(kind)...)
		return false
	}

	for _, rule := range set.patterns {
		if rule.restricts() {
			continue
		}
		entries, exact := cursorEntries(rule)
		if exact && !slices.ContainsFunc(prompted, rule.overlaps) {
			lists.add(Allow, entries...)
			continue
		}
		r.warn(Stricter, rule,
			"is left out of Cursor's allow list, where it would allow more than it says, so Cursor prompts for it.")
	}
	return true
}

func (r *renderer) denyKindInCursor(lists ruleLists, set *ruleSet) {
	lists.add(Deny, cursorWholeKind(set.bare.kind)...)
	for _, rule := range set.written() {
		if rule.verdict == Ask && rule.kind == Read {
			r.warn(Stricter, rule, cursorCannotAsk)
		} else if rule.verdict != Deny {
			r.warn(Stricter, rule, "never applies in Cursor, where the deny of the whole kind outranks it.")
		}
	}
}

// addCursorRestriction adds a deny or an ask, and reports whether it holds without Cursor's prompt.
func (r *renderer) addCursorRestriction(lists ruleLists, rule rule) (held bool) {
	noun := map[Kind]string{Edit: "write", Execute: "command"}[rule.kind]
	if rule.verdict == Ask && rule.kind != Read {
		r.warn(OwnPrompt, rule, "is asked by Cursor's own prompt, and not in the inbox. "+
			"Cursor has no ask list, so it prompts for every %s that no entry allows.", noun)
		return false
	}
	entries, exact := cursorEntries(rule)
	lists.add(Deny, entries...)
	switch {
	case entries == nil:
		r.warn(NotHeld, rule, "cannot be held as a deny in Cursor, whose patterns cannot express it. "+
			"Cursor prompts instead, for every %s that no entry allows.", noun)
		return false
	case !exact && rule.kind == Execute:
		r.warn(NotHeld, rule, "is written as %s, and Cursor may not match past a command's first word. "+
			"So it also prompts for every command that no entry allows.", entries[0])
		return false
	case rule.kind == Execute:
		r.warn(NotHeld, rule,
			"is held by Cursor only as a command's first word, and not behind a wrapper such as sudo or sh -c.")
	case rule.verdict == Ask:
		r.warn(Stricter, rule, cursorCannotAsk)
	case !exact:
		r.warn(Stricter, rule,
			"is written as %s, which denies more, since Cursor's patterns cannot express it.", entries[0])
	}
	return true
}

// cursorEntries returns a rule's pattern in Cursor's terms, or nil if Cursor cannot express it.
// Entries that are not exact match more than the rule does, or cannot be relied on to match.
func cursorEntries(r rule) (entries []string, exact bool) {
	if r.kind == Execute {
		return cursorCommandEntries(r.command)
	}
	return cursorPathEntries(r.kind, r.path)
}

func cursorCommandEntries(p *commandPattern) (entries []string, exact bool) {
	words, whole := p.prefix()
	switch {
	case whole && len(words) == 0:
		return cursorWholeKind(Execute), true
	case len(words) == 0 || words[0] == "" || strings.ContainsAny(words[0], `: ()?[]{}\`):
		return nil, false
	case whole && len(words) == 1:
		return []string{cursorEntry(Execute, words[0])}, true
	}
	args := strings.Join(p.steps[0][1:], " ")
	args = strings.TrimSuffix(args, " *")
	args = strings.TrimSuffix(args, "*")
	return []string{cursorEntry(Execute, words[0]+":"+args+"*")}, false
}

func cursorPathEntries(kind Kind, p *pathPattern) (entries []string, exact bool) {
	segments := p.widened(func(token string) bool { return strings.ContainsAny(token, `[\{}()!`) })
	exact = slices.Equal(segments, p.segments)
	start := map[anchor]string{anyDepth: "**/", inRoot: "/"}[p.anchor]
	if p.anchor == inHome || p.startsAbove() {
		// Cursor's patterns have neither ~ nor .., so the rest is looked for under every folder.
		start = "/**/"
		segments = slices.DeleteFunc(segments, func(s string) bool { return s == ".." })
		exact = false
	}
	for _, glob := range withContents(start + strings.Join(segments, "/")) {
		entries = append(entries, cursorEntry(kind, glob))
	}
	return entries, exact
}

// cursorMatch judges one action by the lists, as Cursor does: deny, then allow.
func cursorMatch(lists ruleLists, a action, at Place) (ruling, bool) {
	for _, verdict := range []Verdict{Deny, Allow} {
		for _, entry := range lists[verdict] {
			if cursorEntryMatches(entry, a, at) {
				return ruling{verdict: verdict, because: entry}, true
			}
		}
	}
	return ruling{}, false
}

func cursorEntryMatches(entry string, a action, at Place) bool {
	tool, pattern, _ := splitEntry(entry)
	if tool != cursorTool(a.kind) || pattern == "" {
		return false
	}
	if a.kind == Execute {
		return cursorCommandMatches(pattern, a)
	}
	p, err := parsePathPattern(pattern)
	if err != nil {
		return false
	}
	if !strings.Contains(pattern, "/") {
		p.anchor = inDir
	}
	return p.matches(at.resolve(a.file.text, at.Dir), at, matchExact)
}

// cursorCommandMatches looks only at a command's outermost form, since Cursor does not look through wrappers.
func cursorCommandMatches(pattern string, command action) bool {
	programGlob, argsGlob, hasArgs := strings.Cut(pattern, ":")
	program, args, _ := strings.Cut(command.forms[0].text, separator)
	if !matchGlob(programGlob, program, false) {
		return false
	}
	return !hasArgs || matchGlob(argsGlob, strings.ReplaceAll(args, separator, " "), false)
}
