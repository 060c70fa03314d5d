package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The hook events. Claude Code and Codex share their format.
const (
	preToolUse        = "PreToolUse"        // before every use of a tool
	permissionRequest = "PermissionRequest" // in place of a prompt
)

// Request is what a harness asks its permission hook.
type Request struct {
	Harness Name
	// Tool is the harness's own name for the tool, and Input the tool's arguments.
	Tool  string
	Input json.RawMessage
	Kind  Kind
	// Subjects holds the command line or the paths. A caller that can see the
	// files should add the target of each symbolic link, so that both are judged.
	Subjects []string
	// Dir is where the harness stands, which may not be where the run began.
	Dir string

	event    string
	search   bool // it reads the text of the files beneath the subject
	planning bool
}

// ReadRequest reads a PreToolUse or PermissionRequest event of Claude Code or Codex.
// On an error the hook must exit with a failure, which blocks the tool.
func ReadRequest(h Name, data []byte) (*Request, error) {
	if h != ClaudeCode && h != Codex {
		return nil, fmt.Errorf("%q is not a harness with a permission hook; those are %s and %s", h, ClaudeCode, Codex)
	}
	var event struct {
		Name  string          `json:"hook_event_name"`
		Tool  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
		Dir   string          `json:"cwd"`
		Mode  string          `json:"permission_mode"`
	}
	switch err := json.Unmarshal(data, &event); {
	case err != nil:
		return nil, fmt.Errorf("the hook's request is not the JSON that %s sends: %w", h, err)
	case event.Name != preToolUse && event.Name != permissionRequest:
		return nil, fmt.Errorf("the hook answers %s and %s, not %q", preToolUse, permissionRequest, event.Name)
	case event.Tool == "":
		return nil, errors.New("the hook's request names no tool")
	}
	r := &Request{Harness: h, Tool: event.Tool, Input: event.Input, Kind: Other, Dir: event.Dir, event: event.Name, planning: event.Mode == "plan"}
	for _, kind := range kinds() {
		if slices.Contains(claudeTools(kind), r.Tool) || kind == Edit && (r.Tool == "apply_patch" || r.Tool == "MultiEdit") {
			r.Kind = kind
		}
	}
	if r.Kind == Other {
		r.Subjects = []string{r.Tool}
		return r, nil
	}
	if err := r.readInput(); err != nil {
		return nil, fmt.Errorf("the hook's request for %s: %w", r.Tool, err)
	}
	return r, nil
}

func (r *Request) readInput() error {
	var in struct {
		Command  string `json:"command"`
		File     string `json:"file_path"`
		LSPFile  string `json:"filePath"`
		Notebook string `json:"notebook_path"`
		Path     string `json:"path"`
		Output   string `json:"output_mode"`
	}
	if err := json.Unmarshal(r.Input, &in); err != nil {
		return err
	}
	switch {
	case r.Tool == "apply_patch":
		r.Subjects = patchedFiles(in.Command)
	case r.Tool == "Monitor" && in.Command == "": // it watches a socket
		r.Kind, r.Subjects = Other, []string{r.Tool}
	case r.Kind == Execute:
		r.Subjects = []string{in.Command}
	case r.Tool == "Glob" || r.Tool == "Grep":
		r.Subjects, r.search = []string{cmp.Or(in.Path, ".")}, in.Output == "content"
	default:
		r.Subjects = []string{cmp.Or(in.File, in.Notebook, in.LSPFile)}
	}
	if len(r.Subjects) == 0 || r.Subjects[0] == "" {
		return errors.New("it names no command or file")
	}
	return nil
}

// patchedFiles lists the files that a patch in Codex's format adds, changes, moves or deletes.
func patchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, marker := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if name, ok := strings.CutPrefix(strings.TrimSpace(line), marker); ok {
				files = append(files, strings.TrimSpace(name))
			}
		}
	}
	return files
}

// Answer returns what the hook prints, with a status of 0; that may be nothing.
//
// When the request needs a person, it calls ask, which waits for at most [HookPatience] and
// returns whether they approved, and if not, why. A request comes to ask at one event only.
func (p *Profile) Answer(r *Request, at Place, ask func(Decision) (approved bool, why string)) []byte {
	rules := p.Permissions.policy()
	d := rules.decide(r, at)
	switch {
	case d.Verdict == Deny:
		return r.reply(Deny, d.Reason())
	case r.Harness == Codex && r.Kind == Edit && sandboxOf(rules).hides(r.paths(at.orNowhere()), at.orNowhere()):
		return r.reply(Deny, "The profile keeps Codex from reading that file, so an edit of it would be lost.")
	case d.Verdict == Allow && p.leftToHarness(r, at):
		return nil
	case d.Verdict == Allow:
		return r.reply(Allow, d.Reason())
	case r.event == preToolUse && willPrompt(rules, r, at.orNowhere()):
		return r.reply(Ask, d.Reason()) // it comes back as a PermissionRequest
	}
	if approved, why := ask(d); !approved {
		return r.reply(Deny, cmp.Or(why, "A person dismissed it."))
	}
	return r.reply(Allow, "A person approved it.")
}

// willPrompt reports whether the harness's own rules stop a request. If they do not, the person
// is asked at once: without a terminal, a prompt that only a hook has called for is a refusal.
func willPrompt(rules policy, r *Request, at Place) bool {
	if r.Harness == ClaudeCode {
		lists := (&renderer{rules: rules, Options: Options{Hook: []string{"hook"}}}).claudeLists()
		return r.asks(lists, at)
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

// paths returns the subjects as absolute paths.
func (r *Request) paths(at Place) []string {
	paths := make([]string, len(r.Subjects))
	for i, subject := range r.Subjects {
		paths[i] = at.resolve(subject, at.resolve(r.Dir, at.Dir))
	}
	return paths
}

// asks reports whether an entry of Claude Code's ask list matches the request.
func (r *Request) asks(lists ruleLists, at Place) bool {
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
			return matched && !a.given && a.kind == r.Kind
		})
	})
}

// leftToHarness reports whether a request that the profile allows is still the harness's to settle.
func (p *Profile) leftToHarness(r *Request, at Place) bool {
	at = at.orNowhere()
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
	return r.asks(listsIn(native), at)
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

// Refusal returns what the hook prints to deny the request, as when the workspace cannot be reached.
func (r *Request) Refusal(why string) []byte { return r.reply(Deny, why) }

func (r *Request) reply(verdict Verdict, why string) []byte {
	output := table{"hookEventName": r.event}
	switch {
	case r.event == permissionRequest && verdict == Deny:
		output["decision"] = table{"behavior": Deny, "message": why}
	case r.event == permissionRequest:
		output["decision"] = table{"behavior": Allow}
	case r.Harness == Codex && verdict != Deny: // before a tool, it takes only a deny
		return nil
	default:
		output["permissionDecision"], output["permissionDecisionReason"] = verdict, why
	}
	return []byte(compact(table{"hookSpecificOutput": output}) + "\n")
}
