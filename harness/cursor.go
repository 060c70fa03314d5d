package harness

import (
	"slices"
	"strings"
)

func cursorTool(kind Kind) string {
	return map[Kind]string{Read: "Read", Edit: "Write", Execute: "Shell"}[kind]
}

// cursorAll returns the entries for a whole kind. A relative pattern covers only the workspace.
func cursorAll(kind Kind) []string {
	if kind == Execute {
		return []string{"Shell(*)"}
	}
	return []string{cursorTool(kind) + "(**)", cursorTool(kind) + "(/**)"}
}

// cursor has no ask list. A command or a write that no entry allows is prompted for, and a read never is.
func (r *renderer) cursor() error {
	r.harness = Cursor
	lists := ruleLists{}
	var prompted []string // the tools for which a missing allow holds a rule
	for _, kind := range kinds() {
		if r.cursorKind(r.rules[kind], lists) {
			prompted = append(prompted, cursorTool(kind))
		}
	}
	lists.add(Allow, "WebFetch(*)", "Mcp(*:*)")
	config := table{"version": 1, "editor": table{"vimMode": false}, "approvalMode": "allowlist", "permissions": lists.table(Allow, Deny)}
	var pins []pin
	if prompted != nil {
		const because = "Cursor would no longer prompt where the profile needs it to"
		pins = []pin{{path: "approvalMode", because: because}, {"permissions.allow", because, func(item any) bool {
			entry, _ := item.(string)
			tool, _, _ := strings.Cut(entry, "(")
			return !slices.Contains(prompted, strings.TrimSpace(tool))
		}}}
	}
	if err := r.writeJSON(CursorConfig, r.merged(config, pins)); err != nil {
		return err
	}
	return r.writeServers(CursorServers, "${env:%s}")
}

// cursorKind adds one kind's entries, and reports whether it leans on Cursor's prompt.
func (r *renderer) cursorKind(set *ruleSet, lists ruleLists) bool {
	kind := set.bare.kind
	if set.bare.verdict == Deny || set.bare.verdict == Ask && kind == Read {
		lists.add(Deny, cursorAll(kind)...)
		for _, rule := range set.all() {
			if rule.verdict == Ask && kind == Read {
				r.warn(Stricter, rule, "%s is denied in Cursor, which cannot ask before a read.")
			} else if rule.verdict != Deny {
				r.warn(Stricter, rule, "%s never applies in Cursor, where the deny of the whole kind outranks it.")
			}
		}
		return false
	}
	var unlisted []rule // the rules that hold only while no allow covers them
	for _, rule := range set.all() {
		if rule.strict() && !r.cursorStrict(rule, lists) {
			unlisted = append(unlisted, rule)
		}
	}
	if unlisted == nil {
		lists.add(Allow, cursorAll(kind)...)
		return false
	}
	for _, rule := range set.patterns {
		if rule.strict() {
			continue
		}
		entries, exact := cursorEntries(rule)
		if exact && !slices.ContainsFunc(unlisted, rule.overlaps) {
			lists.add(Allow, entries...)
		} else {
			r.warn(Stricter, rule, "%s is left out of Cursor's allow list, where it would allow more than it says, so Cursor prompts for it.")
		}
	}
	return true
}

// overlaps reports whether two patterns of one kind may match the same request.
func (r rule) overlaps(other rule) bool {
	switch {
	case other.bare():
		return false
	case r.kind == Execute:
		return !r.command.disjoint(other.command)
	}
	return !r.path.disjoint(other.path)
}

// cursorStrict adds a deny or an ask, and reports whether it needs no prompt to hold.
func (r *renderer) cursorStrict(rule rule, lists ruleLists) bool {
	unit := map[Kind]string{Edit: "write", Execute: "command"}[rule.kind]
	if rule.verdict == Ask && rule.kind != Read {
		r.warn(OwnPrompt, rule, "%s is asked by Cursor's own prompt, and not in the inbox. Cursor has no ask list, so it prompts for every %s that no entry allows.", unit)
		return false
	}
	entries, exact := cursorEntries(rule)
	lists.add(Deny, entries...)
	switch {
	case entries == nil:
		r.warn(NotHeld, rule, "%s cannot be held as a deny in Cursor, whose patterns cannot express it. Cursor prompts instead, for every %s that no entry allows.", unit)
		return false
	case !exact && rule.kind == Execute:
		r.warn(NotHeld, rule, "%s is written as %s, and Cursor may not match past a command's first word. So it also prompts for every command that no entry allows.", entries[0])
		return false
	case rule.kind == Execute:
		r.warn(NotHeld, rule, "%s is held by Cursor only as a command's first word, and not behind a wrapper such as sudo or sh -c.")
	case rule.verdict == Ask:
		r.warn(Stricter, rule, "%s is denied in Cursor, which cannot ask before a read.")
	case !exact:
		r.warn(Stricter, rule, "%s is written as %s, which denies more, since Cursor's patterns cannot express it.", entries[0])
	}
	return true
}

// cursorEntries spells a pattern. One that is not exact matches more, or undependably.
func cursorEntries(r rule) (entries []string, exact bool) {
	if r.kind == Execute {
		words, whole := r.command.prefix()
		switch {
		case whole && len(words) == 0:
			return cursorAll(Execute), true
		case len(words) == 0 || strings.ContainsAny(words[0], ": ()?[]{}\\") || words[0] == "":
			return nil, false
		case whole && len(words) == 1:
			return []string{"Shell(" + words[0] + ")"}, true
		}
		rest := strings.TrimSuffix(strings.Join(r.command.steps[0][1:], " "), " *")
		return []string{"Shell(" + words[0] + ":" + strings.TrimSuffix(rest, "*") + "*)"}, false
	}
	p := r.path
	segments := p.widened(func(token string) bool { return strings.ContainsAny(token, `[\{}()!`) })
	start := map[anchor]string{anyDepth: "**/", inRoot: "/"}[p.anchor]
	exact = slices.Equal(segments, p.segments)
	if p.anchor == inHome || p.climbs() { // there is no ~ or .., so it is looked for under every folder
		start, segments, exact = "/**/", slices.DeleteFunc(segments, func(s string) bool { return s == ".." }), false
	}
	glob := start + strings.Join(segments, "/")
	for _, pattern := range slices.Compact([]string{glob, strings.TrimSuffix(glob, "/**") + "/**"}) {
		entries = append(entries, cursorTool(r.kind)+"("+pattern+")")
	}
	return entries, exact
}

// cursorMatch judges one command or path by the lists, as Cursor does: deny, then allow.
func cursorMatch(lists ruleLists, kind Kind, a action, at Place) (match, bool) {
	for _, verdict := range []Verdict{Deny, Allow} {
		for _, entry := range lists[verdict] {
			tool, pattern, _ := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
			if tool != cursorTool(kind) || pattern == "" {
				continue
			}
			if kind == Execute {
				name, args, hasArgs := strings.Cut(pattern, ":")
				first, rest, _ := strings.Cut(a.forms[0].text, gap)
				if matchGlob(name, first, false) && (!hasArgs || matchGlob(args, strings.ReplaceAll(rest, gap, " "), false)) {
					return match{verdict, entry}, true
				}
			} else if p, err := parsePathPattern(pattern); err == nil {
				if !strings.Contains(pattern, "/") {
					p.anchor = inDir
				}
				if p.matches(at.resolve(a.file.text, at.Dir), at, plainly) {
					return match{verdict, entry}, true
				}
			}
		}
	}
	return match{}, false
}
