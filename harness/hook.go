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
	rules, at := p.Permissions.policy(), at.orNowhere()
	d := rules.decide(r, at)
	deny := func(why string) Reply { return Reply{Output: r.Refusal(why), Denied: true, Reason: why} }
	switch {
	case d.Verdict == Deny:
		return deny(d.Reason())
	case editsState(r, at):
		return deny("An agent may not change the files of its own profile, in " + StateFolder + ".")
	case r.Harness == Codex && r.Kind == Edit && sandboxOf(rules).hides(r.paths(at), at):
		return deny("The profile keeps Codex from reading that file, so an edit of it would be lost.")
	case d.Verdict == Allow && p.leftToHarness(r, at):
		return Reply{}
	case d.Verdict == Allow, r.event == preToolUse && willPrompt(rules, r, at): // an ask then comes back as a PermissionRequest
		return Reply{Output: r.reply(d.Verdict, d.Reason())}
	}
	return Reply{Output: r.reply(Allow, "A person approved it."), Waits: true, Reason: d.Reason()}
}

// editsState is no rule of the profile, since a rule would also deny each redirection to a name not yet known.
func editsState(r *Request, at Place) bool {
	guard := Permissions{Deny: []string{"edit(/**/" + StateFolder + ")"}}.policy()
	return slices.ContainsFunc(guard.decide(r, at).Parts, func(p Part) bool { return p.Verdict == Deny && !p.Doubt })
}

// willPrompt reports whether the harness's own rules stop a request. If they do not, the person
// is asked at once: without a terminal, a prompt that only a hook has called for is a refusal.
func willPrompt(rules policy, r *Request, at Place) bool {
	if r.Harness == ClaudeCode {
		lists := (&renderer{rules: rules, Options: Options{Hook: []string{"hook"}}}).claudeLists()
		return r.asks(lists, at, func(a action) bool { return !a.given && a.kind == r.Kind })
	}
	if r.Kind == Execute {
		_, matched := codexMatch(prefixRules(rules[Execute]), r.Subjects[0])
		return matched
	}
	box := sandboxOf(rules)
	return slices.ContainsFunc(r.paths(at), func(name string) bool {
		access, entry := box.access(name, at)
		return access != "write" && entry != workspaceWrite // which also opens folders that are not known here
	})
}

// asks reports whether an entry of Claude Code's ask list matches the request, by its tool or by an action that counts.
func (r *Request) asks(lists ruleLists, at Place, counts func(action) bool) bool {
	if slices.ContainsFunc(lists[Ask], func(entry string) bool {
		tool, _, patterned := strings.Cut(entry, "(")
		return (!patterned || r.Kind == Other) && (matchGlob(tool, r.Tool, false) || strings.HasPrefix(r.Tool, tool+"__"))
	}) {
		return true
	}
	subjects := r.Subjects
	if r.Kind != Execute {
		subjects = r.paths(at)
	}
	return r.Kind != Other && slices.ContainsFunc(subjects, func(subject string) bool {
		return slices.ContainsFunc(actionsOf(r.Kind, subject), func(a action) bool {
			_, matched := claudeMatch(ruleLists{Ask: lists[Ask]}, a.kind, a, at)
			return matched && counts(a)
		})
	})
}

// leftToHarness reports whether a request that the profile allows is still the harness's to settle.
func (p *Profile) leftToHarness(r *Request, at Place) bool {
	switch {
	case r.Harness == Codex && r.Kind != Edit: // an allow would take the command out of the sandbox
		return true
	case r.Tool == "AskUserQuestion" || r.Tool == "ExitPlanMode" || r.planning && r.Kind != Read:
		return true
	case r.Kind == Edit && slices.ContainsFunc(r.paths(at), func(name string) bool { return guarded(r.Harness, name, at) }):
		return true
	case r.Harness == Codex:
		return false
	}
	native, _ := p.Native.of(ClaudeCode) // settings that cannot be read are never rendered
	return r.asks(listsIn(native), at, func(action) bool { return true })
}

// guarded reports whether a harness protects a file of its own accord: for
// its settings, for git's hooks or, in Codex, for being outside the sandbox.
func guarded(h Name, name string, at Place) bool {
	within, inside := strings.CutPrefix(name, at.Dir+"/")
	return h == Codex && !inside || slices.ContainsFunc(segmentsOf(strings.ToLower(within)), func(segment string) bool {
		return slices.Contains([]string{".git", ".claude", ".codex", ".spotlight", ".mcp.json"}, segment)
	})
}

// actionsOf takes a command line apart. A path is one action.
func actionsOf(kind Kind, subject string) []action {
	if kind == Execute {
		return readScript(subject).actions
	}
	return []action{{kind: kind, written: subject, file: word{subject, subject}}}
}
