package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// toolsServerName is the name of the MCP server that carries a station's tools.
const toolsServerName = "spotlight"

// runVariables returns the variables with which the tools' server and the hook reach the workspace.
func runVariables() []string { return []string{"SPOTLIGHT_URL", "SPOTLIGHT_TOKEN"} }

// toolsServer returns the server that carries the station's tools, if there is one.
func (o Options) toolsServer() (Server, bool) {
	if len(o.Tools) == 0 {
		return Server{}, false
	}
	return Server{Name: toolsServerName, Command: o.Tools[0], Args: o.Tools[1:]}, true
}

// serverEnv returns the variables that a server is started with: its own, with stand-ins for secrets, and the run's.
func (o Options) serverEnv(s Server) map[string]string {
	env := map[string]string{}
	for name, value := range s.Env {
		secret, isSecret := secretName(value)
		switch {
		case !isSecret:
			env[name] = value
		case o.StandIn != nil:
			env[name] = o.StandIn(s.Name, secret)
		default:
			env[name] = "stand-in-for-" + secret
		}
	}
	if o.Env != nil {
		maps.Copy(env, o.Env(s))
	}
	return env
}

// A serverEntry is one server in the mcp.json of Claude Code or Cursor.
type serverEntry struct {
	Type    string            `json:"type,omitzero"`
	URL     string            `json:"url,omitzero"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
}

// writeServers writes the mcp.json of Claude Code or Cursor.
// variableFormat is how that file refers to a variable of the harness's own environment.
func (r *renderer) writeServers(file, variableFormat string) error {
	entries := map[string]serverEntry{}
	for _, server := range r.servers {
		if server.URL != "" {
			entries[server.Name] = r.remoteEntry(server)
		} else {
			entries[server.Name] = newServerEntry(server)
		}
	}
	if server, ok := r.opts.toolsServer(); ok {
		entry := newServerEntry(server)
		for _, name := range runVariables() {
			entry.Env[name] = fmt.Sprintf(variableFormat, name)
		}
		entries[server.Name] = entry
	}
	return r.writeJSON(file, table{"mcpServers": entries})
}

// newServerEntry keeps any ${...} in a server's settings as it was written. Both harnesses expand it, and neither
// has an escape for it. So such a server is started by sh, whose quoting can part the two characters.
func newServerEntry(s Server) serverEntry {
	wouldExpand := func(text string) bool { return strings.Contains(text, "${") }
	entry := serverEntry{
		Type:    "stdio",
		Command: s.Command,
		Args:    append([]string{}, s.Args...),
		Env:     map[string]string{},
	}
	exports := ""
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		value := s.Env[name]
		if wouldExpand(value) {
			exports += "export " + name + "=" + quoteForShell(value) + "; "
		} else {
			entry.Env[name] = value
		}
	}
	words := slices.Concat([]string{s.Command}, s.Args)
	if exports != "" || slices.ContainsFunc(words, wouldExpand) {
		entry.Command = "sh"
		entry.Args = []string{"-c", exports + "exec " + quoteForShell(words...)}
	}
	return entry
}
