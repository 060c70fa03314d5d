package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// StateFolder is where a run writes the files, within its working directory. [Profile.Answer] denies edits there.
const StateFolder = ".spotlight/state"

// These are the files that [Profile.Render] gives, by their paths in the state folder.
const (
	// ClaudeSettings is the file for claude --settings.
	ClaudeSettings = "claude/settings.json"
	// ClaudeServers is the file for claude --mcp-config.
	ClaudeServers = "claude/mcp.json"
	// CodexConfig is in the folder for CODEX_HOME.
	CodexConfig = "codex/config.toml"
	// CodexRules is where Codex finds its command rules, within that folder.
	CodexRules = "codex/rules/spotlight.rules"
	// CursorConfig is in the folder for CURSOR_CONFIG_DIR.
	CursorConfig = "cursor/cli-config.json"
	// CursorServers lists Cursor's MCP servers.
	CursorServers = "cursor/mcp.json"
)

// HookTimeout is the longest that a hook may wait for a person. By then it must
// refuse, because a harness carries on without a hook that has timed out.
const HookTimeout = 24 * time.Hour

// Options are what a run adds to a profile. With none, the files stand alone.
type Options struct {
	// StandIn gives the text that a server gets for a secret. By default it is a placeholder.
	StandIn func(server, secret string) string
	// Env gives more variables for a server, such as a proxy's address. They replace the profile's.
	Env func(Server) map[string]string
	// Tools is the command line of the MCP server that carries the station's tools. The harness
	// allows them all, and passes on SPOTLIGHT_URL and SPOTLIGHT_TOKEN from its own environment.
	Tools []string
	// SSEBridge is the command line of a program that offers an HTTP+SSE server on its standard input
	// and output, to which the server's URL is added. Codex cannot reach such a server without it.
	SSEBridge []string
	// Hook is the command line of the permission hook, to which the harness's [Name] is added.
	// It passes its standard input to [ReadRequest], and prints what [Profile.Answer] gives.
	Hook []string
	// State is the absolute path, without symbolic links, of the folder that the files go in.
	// Codex runs only the hooks that are trusted under their file's path.
	State string
}

// Rendering is a profile in each harness's terms.
type Rendering struct {
	// Files holds each file by its slash-separated path in the state folder.
	Files    map[string][]byte
	Warnings []Warning
}

// Check refuses a profile with an [*Error], or gives the warnings that a run of it would have.
func (p *Profile) Check() ([]Warning, error) {
	// A run has every command. The files are thrown away, so their names do not matter.
	rendering, err := p.Render(Options{Tools: []string{"tools"}, SSEBridge: []string{"bridge"}, Hook: []string{"hook"}})
	if err != nil {
		return nil, err
	}
	return rendering.Warnings, nil
}

// Render gives the files of all three harnesses. The same profile and options give the same bytes.
func (p *Profile) Render(opts Options) (*Rendering, error) {
	r, err := p.render(opts)
	if err != nil {
		return nil, err
	}
	p.placeWarnings(r.warnings)
	return &Rendering{Files: r.files, Warnings: r.warnings}, nil
}

// A renderer writes one profile in each harness's terms.
type renderer struct {
	opts    Options
	profile *Profile
	rules   policy
	// servers are the profile's, with stand-ins for their secrets.
	servers []Server
	// harness is the one that is being rendered.
	harness Name

	files    map[string][]byte
	warnings []Warning
	// settings holds what each harness's settings file says, for Explain to read.
	settings map[Name]table
}

func (p *Profile) render(opts Options) (*renderer, error) {
	if problems := p.problems(); problems != nil {
		return nil, &Error{Problems: problems}
	}
	r := &renderer{
		opts:     opts,
		profile:  p,
		rules:    p.Permissions.policy(),
		files:    map[string][]byte{},
		warnings: []Warning{},
		settings: map[Name]table{},
	}
	for _, server := range p.MCPServers {
		server.Env = opts.serverEnv(server)
		r.servers = append(r.servers, server)
	}
	for _, kind := range ruleKinds() {
		for _, rule := range r.rules[kind].patterns {
			r.warnIfMisleading(rule)
		}
	}
	for _, renderHarness := range []func() error{r.renderClaude, r.renderCodex, r.renderCursor} {
		if err := renderHarness(); err != nil {
			return nil, fmt.Errorf("cannot write the settings of %s: %w", r.harness, err)
		}
	}
	return r, nil
}

func (r *renderer) writeJSON(file string, value table) error {
	data, err := encodeJSON(value, "  ")
	r.files[file] = data
	return err
}

func (r *renderer) hasHook() bool { return len(r.opts.Hook) > 0 }

// hookHandler returns the settings that have the current harness run the permission hook.
func (r *renderer) hookHandler() table {
	// The harness waits longer than the hook does, so that the hook's refusal comes first.
	const timeoutSeconds = int((HookTimeout + time.Hour) / time.Second)
	words := slices.Concat(r.opts.Hook, []string{string(r.harness)})
	// A status of 2 blocks the tool, where any other failure would let it run.
	command := quoteForShell(words...) + " || exit 2"
	return table{"type": "command", "command": command, "timeout": timeoutSeconds}
}

// hookGroup installs a handler for the tools that match, or for all if matcher is empty.
func hookGroup(matcher string, handler table) table {
	group := table{"hooks": []any{handler}}
	if matcher != "" {
		group["matcher"] = matcher
	}
	return group
}

// quoteForShell joins words into a line for sh. The line never holds ${, which a harness would expand.
func quoteForShell(words ...string) string {
	escaper := strings.NewReplacer("'", `'\''`, "${", "$''{")
	quoted := slices.Clone(words)
	for i, w := range quoted {
		if w == "" || !consistsOf(w, letters+digits+"-_./") {
			quoted[i] = "'" + escaper.Replace(w) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
