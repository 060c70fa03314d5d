package harness

import (
	"slices"
	"strings"
)

// Reply is what a permission hook does with a request.
type Reply struct {
	// Output is what the hook prints, with a status of 0. It may be nothing.
	Output []byte
	// Waits says that a person must approve first, within [HookTimeout], or else the hook
	// prints a [Request.Refusal]. A request that passes two events waits at only one.
	Waits bool
	// Denied says that Output refuses the request.
	Denied bool
	// Reason says why it waits or is denied.
	Reason string
}

// Answer judges a request of a permission hook.
func (p *Profile) Answer(r *Request, at Place) Reply {
	at = at.normalized()
	rules := p.Permissions.policy()
	decision := rules.decide(r, at)
	switch {
	case decision.Verdict == Deny:
		return r.denial(decision.Reason())
	case r.editsStateFolder(at):
		return r.denial("An agent may not change the files of its own profile, in " + StateFolder + ".")
	case r.Harness == Codex && r.Kind == Edit && sandboxOf(rules).deniesAny(r.paths(at), at):
		return r.denial("The profile keeps Codex from reading that file, so an edit of it would be lost.")
	case decision.Verdict == Allow && p.leftToHarness(r, at):
		return Reply{}
	case decision.Verdict == Allow:
		return Reply{Output: r.output(Allow, decision.Reason())}
	case r.event == preToolUse && harnessWillPrompt(rules, r, at):
		// The request comes back as a PermissionRequest, and waits for a person then.
		return Reply{Output: r.output(Ask, decision.Reason())}
	}
	return Reply{Output: r.output(Allow, "A person approved it."), Waits: true, Reason: decision.Reason()}
}

func (r *Request) denial(why string) Reply {
	return Reply{Output: r.Refusal(why), Denied: true, Reason: why}
}

// editsStateFolder reports whether the request surely edits a run's own files. This is not
// a rule of the profile, since a rule would also deny each redirection to a name that is not yet known.
func (r *Request) editsStateFolder(at Place) bool {
	guard := Permissions{Deny: []string{"edit(/**/" + StateFolder + ")"}}
	decision := guard.policy().decide(r, at)
	return slices.ContainsFunc(decision.Parts, func(p Part) bool { return p.Verdict == Deny && !p.Doubt })
}

// harnessWillPrompt reports whether the harness's own rules stop a request. If they do not, the person must
// be asked at once, because without a terminal, a prompt that only a hook has called for is a refusal.
func harnessWillPrompt(rules policy, r *Request, at Place) bool {
	if r.Harness == ClaudeCode {
		// Any hook command gives the same lists.
		withHook := &renderer{rules: rules, opts: Options{Hook: []string{"hook"}}}
		seenByClaude := func(a action) bool { return !a.indirect && a.kind == r.Kind }
		return r.matchesClaudeAsk(withHook.claudeLists()[Ask], at, seenByClaude)
	}
	if r.Kind == Execute {
		_, matched := codexMatch(prefixRules(rules[Execute]), r.Subjects[0])
		return matched
	}
	box := sandboxOf(rules)
	return slices.ContainsFunc(r.paths(at), func(name string) bool {
		access, setting := box.accessTo(name, at)
		// The workspace-write mode also opens folders that are not known here, so it may not prompt.
		return access != accessWrite && setting != workspaceWriteMode
	})
}

// matchesClaudeAsk reports whether an entry of Claude Code's ask list matches
// the request's tool, or one of the request's actions that include accepts.
func (r *Request) matchesClaudeAsk(entries []string, at Place, include func(action) bool) bool {
	if slices.ContainsFunc(entries, r.toolMatches) {
		return true
	}
	if r.Kind == Other {
		return false
	}
	subjects := r.Subjects
	if r.Kind != Execute {
		subjects = r.paths(at)
	}
	lists := ruleLists{Ask: entries}
	for _, subject := range subjects {
		for _, a := range actionsOf(r.Kind, subject) {
			_, matched := claudeMatch(lists, a, at)
			if matched && include(a) {
				return true
			}
		}
	}
	return false
}

// toolMatches reports whether an entry of Claude Code's lists covers the request by naming its tool or its MCP server.
// The pattern of a tool of another kind cannot be judged here, so it is taken to match.
func (r *Request) toolMatches(entry string) bool {
	tool, _, hasPattern := strings.Cut(entry, "(")
	if hasPattern && r.Kind != Other {
		return false
	}
	return matchGlob(tool, r.Tool, false) || strings.HasPrefix(r.Tool, tool+"__")
}

// leftToHarness reports whether a request that the profile allows is still the harness's to settle.
func (p *Profile) leftToHarness(r *Request, at Place) bool {
	protected := func(name string) bool { return harnessProtects(r.Harness, name, at) }
	switch {
	case r.Harness == Codex && r.Kind != Edit:
		// An allow would take the command out of the sandbox.
		return true
	case r.Tool == "AskUserQuestion" || r.Tool == "ExitPlanMode":
		return true
	case r.inPlanMode && r.Kind != Read:
		return true
	case r.Kind == Edit && slices.ContainsFunc(r.paths(at), protected):
		return true
	case r.Harness == Codex:
		return false
	}
	native, _ := p.Native.parse(ClaudeCode) // Settings that cannot be read are never rendered.
	return r.matchesClaudeAsk(listsIn(native)[Ask], at, func(action) bool { return true })
}

// harnessProtects reports whether a harness asks before an edit of a file whatever its rules say.
// It does so for settings, for git's hooks and, in Codex, for anything outside the sandbox.
func harnessProtects(h Name, name string, at Place) bool {
	relative, inside := strings.CutPrefix(name, at.Dir+"/")
	if h == Codex && !inside {
		return true
	}
	protected := []string{".git", ".claude", ".codex", ".spotlight", ".mcp.json"}
	segments := segmentsOf(strings.ToLower(relative))
	return slices.ContainsFunc(segments, func(segment string) bool { return slices.Contains(protected, segment) })
}
