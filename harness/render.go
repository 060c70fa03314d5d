package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// StateFolder is where a run writes the files, within its working directory. [Profile.Answer] denies edits there.
const StateFolder = ".spotlight/state"

// The files that [Profile.Render] gives, by their paths in the state folder.
const (
	ClaudeSettings = "claude/settings.json"        // for claude --settings
	ClaudeServers  = "claude/mcp.json"             // for claude --mcp-config
	CodexConfig    = "codex/config.toml"           // its folder is for CODEX_HOME
	CodexRules     = "codex/rules/spotlight.rules" // Codex finds it there
	CursorConfig   = "cursor/cli-config.json"      // its folder is for CURSOR_CONFIG_DIR
	CursorServers  = "cursor/mcp.json"
)

// HookTimeout is the longest that a hook may wait for a person. By then it must
// refuse, because a harness carries on without a hook that has timed out.
const HookTimeout = 24 * time.Hour

const (
	hookTimeout = int((HookTimeout + time.Hour) / time.Second)
	// toolsTimeout outlasts the longest wait of a call in the station's server.
	toolsTimeout = int(65 * time.Minute / time.Second)
)

// Options are what a run adds to a profile. With none, the files stand alone.
type Options struct {
	// StandIn gives the text that a server gets for a secret. By default it is a placeholder.
	StandIn func(server, secret string) string
	// Env gives more variables for a server, such as a proxy's address. They replace the profile's.
	Env func(Server) map[string]string
	// Tools is the command line of the MCP server that carries the station's tools. The harness
	// allows them all, and passes on SPOTLIGHT_URL and SPOTLIGHT_TOKEN from its own environment.
	Tools []string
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
	rendering, err := p.Render(Options{Tools: []string{"spotlight"}, Hook: []string{"spotlight"}})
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
	return &r.Rendering, nil
}

// A renderer keeps the settings as well as the files, for Explain to read.
type renderer struct {
	Rendering
	Options
	profile *Profile
	rules   policy
	servers []Server // with their stand-ins
	harness Name     // the one being rendered
	final   map[Name]table
}

func (p *Profile) render(opts Options) (*renderer, error) {
	if problems := p.problems(); problems != nil {
		return nil, &Error{problems}
	}
	r := &renderer{Options: opts, profile: p, rules: p.Permissions.policy(), final: map[Name]table{}}
	r.Files, r.Warnings = map[string][]byte{}, []Warning{}
	for _, s := range p.MCPServers {
		r.servers = append(r.servers, opts.started(s))
	}
	for _, kind := range kinds() {
		for _, rule := range r.rules[kind].patterns {
			r.warnOfPattern(rule)
		}
	}
	for _, each := range []func() error{r.claude, r.codex, r.cursor} {
		if err := each(); err != nil {
			return nil, fmt.Errorf("cannot write the settings of %s: %w", r.harness, err)
		}
	}
	return r, nil
}

// warnOfPattern names a pattern that will not match what its writer meant, in any harness.
func (r *renderer) warnOfPattern(rule rule) {
	if rule.path != nil {
		if glob := rule.path.glob(); strings.ContainsAny(glob[:1], `$"'`) || expands(glob) {
			r.warn(AsText, rule, "%s takes braces, quotes and variables as part of the file's name. Write each path plainly, in a rule of its own.")
		}
		return
	}
	switch {
	case rule.command.script:
		r.warn(NoEffect, rule, "%s matches nothing: a pattern is commands and their redirections, without loops, groups or a final &.")
	case rule.strict():
	case rule.command.compound():
		r.warn(NoEffect, rule, "%s allows nothing, because each part of a compound command is judged by itself. Allow each part.")
	case strings.HasSuffix(rule.command.text, ":*"):
		r.warn(AsText, rule, `%s allows only commands that have the colon. To allow any arguments, end it in " *".`)
	}
}

// started returns a server as it is to be started.
func (o Options) started(s Server) Server {
	env := map[string]string{}
	for name, value := range s.Env {
		switch secret, refers := secretIn(value); {
		case refers && o.StandIn != nil:
			value = o.StandIn(s.Name, secret)
		case refers:
			value = "stand-in-for-" + secret
		}
		env[name] = value
	}
	if o.Env != nil {
		maps.Copy(env, o.Env(s))
	}
	s.Env = env
	return s
}

// warn adds a warning whose message has the rule for its first verb.
func (r *renderer) warn(code Code, about rule, message string, args ...any) {
	message = fmt.Sprintf(message, append([]any{about.text}, args...)...)
	r.Warnings = append(r.Warnings, Warning{code, r.harness, about.text, message})
}

func (r *renderer) hooked() bool { return len(r.Hook) > 0 }

// beyondRules warns of a deny or an ask that none of the harness's own rules can express.
func (r *renderer) beyondRules(about rule, why string) {
	if r.hooked() {
		r.warn(HookOnly, about, "%s is held by the permission hook alone, and not at all where hooks are off: %s.", why)
	} else {
		r.warn(NotHeld, about, "%s cannot be held at all: %s.", why)
	}
}

// hookGroup installs the hook for the tools that match, or for all. A status of 2
// blocks the tool, where any other failure would let it run.
func (r *renderer) hookGroup(matcher string) table {
	command := shellLine(append(slices.Clone(r.Hook), string(r.harness))) + " || exit 2"
	group := table{"hooks": []any{table{"type": "command", "command": command, "timeout": hookTimeout}}}
	if matcher != "" {
		group["matcher"] = matcher
	}
	return group
}

// shellLine quotes words for sh. The result never holds ${, which a harness would expand.
func shellLine(words []string) string {
	quoted := slices.Clone(words)
	for i, w := range quoted {
		if w == "" || strings.Trim(w, letters+digits+"-_./") != "" {
			quoted[i] = "'" + strings.NewReplacer("'", `'\''`, "${", "$''{").Replace(w) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func forwarded() []string { return []string{"SPOTLIGHT_URL", "SPOTLIGHT_TOKEN"} }

// writeServers writes the mcp.json of Claude Code or Cursor. reference spells a variable of the harness's environment.
func (r *renderer) writeServers(file, reference string) error {
	type entry struct {
		Type    string            `json:"type"`
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env"`
	}
	entries := map[string]entry{}
	add := func(s Server) {
		s = unexpanded(s)
		entries[s.Name] = entry{"stdio", s.Command, append([]string{}, s.Args...), s.Env}
	}
	for _, s := range r.servers {
		add(s)
	}
	if len(r.Tools) > 0 {
		add(Server{Name: toolsServer, Command: r.Tools[0], Args: r.Tools[1:]})
		for _, name := range forwarded() {
			entries[toolsServer].Env[name] = fmt.Sprintf(reference, name)
		}
	}
	return r.writeJSON(file, table{"mcpServers": entries})
}

// unexpanded keeps a server's ${...} as written. Neither mcp.json has an escape
// for it, so such a server is started by sh, whose quoting can part the two characters.
func unexpanded(s Server) Server {
	expands := func(text string) bool { return strings.Contains(text, "${") }
	line, env, exports := append([]string{s.Command}, s.Args...), map[string]string{}, ""
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if value := s.Env[name]; expands(value) {
			exports += "export " + name + "=" + shellLine([]string{value}) + "; "
		} else {
			env[name] = value
		}
	}
	if s.Env = env; exports != "" || slices.ContainsFunc(line, expands) {
		s.Command, s.Args = "sh", []string{"-c", exports + "exec " + shellLine(line)}
	}
	return s
}

func (r *renderer) writeJSON(file string, value table) (err error) {
	r.Files[file], err = encodeJSON(value, "  ")
	return err
}

func encodeJSON[T any](value T, indent string) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	err := enc.Encode(value)
	return out.Bytes(), err
}

// ruleLists are the allow, ask and deny lists of Claude Code or Cursor.
type ruleLists map[Verdict][]string

func (l ruleLists) add(verdict Verdict, entries ...string) {
	for _, entry := range entries {
		if !slices.Contains(l[verdict], entry) {
			l[verdict] = append(l[verdict], entry)
		}
	}
}

func (l ruleLists) table(verdicts ...Verdict) table {
	t := table{}
	for _, verdict := range verdicts {
		t[string(verdict)] = untyped(l[verdict])
	}
	return t
}

// listsIn reads the lists back from a harness's settings.
func listsIn(settings table) ruleLists {
	lists := ruleLists{}
	for _, verdict := range []Verdict{Allow, Ask, Deny} {
		entries, _ := lookUp(settings, "permissions", string(verdict)).([]any)
		for _, entry := range entries {
			if text, ok := entry.(string); ok {
				lists[verdict] = append(lists[verdict], text)
			}
		}
	}
	return lists
}
