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

// paths returns the subjects as absolute paths.
func (r *Request) paths(at Place) []string {
	paths := make([]string, len(r.Subjects))
	for i, subject := range r.Subjects {
		paths[i] = at.resolve(subject, at.resolve(r.Dir, at.Dir))
	}
	return paths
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
