package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// These are the hook's events. Claude Code and Codex share their format.
const (
	// preToolUse comes before every use of a tool.
	preToolUse = "PreToolUse"
	// permissionRequest comes in place of a prompt.
	permissionRequest = "PermissionRequest"
)

// Request is what a harness asks its permission hook.
type Request struct {
	Harness Name
	// Tool is the harness's own name for the tool.
	Tool string
	// Input holds the tool's arguments.
	Input json.RawMessage
	Kind  Kind
	// Subjects holds the command line or the paths. A caller that can see the
	// files should add the target of each symbolic link, so that both are judged.
	Subjects []string
	// Dir is the harness's current directory, which may not be where the run began.
	Dir string

	event string
	// searchesContent says that the tool reads the text of the files beneath the subject.
	searchesContent bool
	inPlanMode      bool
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
	if err := json.Unmarshal(data, &event); err != nil {
		return nil, fmt.Errorf("the hook's request is not the JSON that %s sends: %w", h, err)
	}
	if event.Name != preToolUse && event.Name != permissionRequest {
		return nil, fmt.Errorf("the hook answers %s and %s, not %q", preToolUse, permissionRequest, event.Name)
	}
	if event.Tool == "" {
		return nil, errors.New("the hook's request names no tool")
	}

	r := &Request{
		Harness:    h,
		Tool:       event.Tool,
		Input:      event.Input,
		Kind:       kindOfTool(event.Tool),
		Dir:        event.Dir,
		event:      event.Name,
		inPlanMode: event.Mode == "plan",
	}
	if r.Kind == Other {
		r.Subjects = []string{r.Tool}
		return r, nil
	}
	if err := r.readSubjects(); err != nil {
		return nil, fmt.Errorf("the hook's request for %s: %w", r.Tool, err)
	}
	return r, nil
}

func kindOfTool(tool string) Kind {
	if tool == "apply_patch" || tool == "MultiEdit" {
		return Edit
	}
	for _, kind := range ruleKinds() {
		if slices.Contains(claudeTools(kind), tool) {
			return kind
		}
	}
	return Other
}

// readSubjects finds the command line or the paths among the tool's arguments.
func (r *Request) readSubjects() error {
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
	case r.Tool == "Monitor" && in.Command == "":
		// Without a command, Monitor watches a socket.
		r.Kind = Other
		r.Subjects = []string{r.Tool}
	case r.Kind == Execute:
		r.Subjects = []string{in.Command}
	case r.Tool == "Glob" || r.Tool == "Grep":
		r.Subjects = []string{cmp.Or(in.Path, ".")}
		r.searchesContent = in.Output == "content"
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

// paths returns the subjects as absolute paths.
func (r *Request) paths(at Place) []string {
	from := at.resolve(r.Dir, at.Dir)
	paths := make([]string, len(r.Subjects))
	for i, subject := range r.Subjects {
		paths[i] = at.resolve(subject, from)
	}
	return paths
}

// Refusal returns what the hook prints to deny the request, as when the workspace cannot be reached.
func (r *Request) Refusal(why string) []byte { return r.output(Deny, why) }

// output returns what the hook prints to give a verdict.
func (r *Request) output(verdict Verdict, why string) []byte {
	output := table{"hookEventName": r.event}
	switch {
	case r.event == permissionRequest && verdict == Deny:
		output["decision"] = table{"behavior": Deny, "message": why}
	case r.event == permissionRequest:
		output["decision"] = table{"behavior": Allow}
	case r.Harness == Codex && verdict != Deny:
		// Before a tool is used, Codex takes no verdict but a deny.
		return nil
	default:
		output["permissionDecision"] = verdict
		output["permissionDecisionReason"] = why
	}
	return []byte(compactJSON(table{"hookSpecificOutput": output}) + "\n")
}
