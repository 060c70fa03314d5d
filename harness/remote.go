package harness

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
)

// The transports of a remote server, by Claude Code's names for them.
const (
	transportSSE  = "sse"
	transportHTTP = "http"
)

func (s Server) transport() string {
	if s.Transport != "" {
		return s.Transport
	}
	u, err := url.Parse(s.URL)
	if err == nil && strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/mcp") {
		return transportHTTP
	}
	return transportSSE
}

// checkRemoteServer never quotes the URL, which may hold a key.
func (c *checker) checkRemoteServer(server Server, path []string) {
	at := childPath(path, "url")
	u, err := url.Parse(server.URL)
	switch {
	case strings.Contains(server.URL, "${"):
		c.fail(diagnostic.Invalid, at, "must not hold ${...}, which some harnesses would expand and others would not")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		c.fail(diagnostic.Invalid, at, "must be a whole http or https URL")
	case u.User != nil:
		c.fail(diagnostic.Invalid, at, "must not hold a user or a password, since the agent can read it")
	}
	if !slices.Contains([]string{"", transportSSE, transportHTTP}, server.Transport) {
		c.fail(diagnostic.Invalid, childPath(path, "transport"), "must be sse or http, not %q", server.Transport)
	}

	const onlyLocal = "cannot stand beside url: it is for a server that the harness starts"
	if server.Command != "" {
		c.fail(diagnostic.Conflict, childPath(path, "command"), onlyLocal)
	}
	if len(server.Args) > 0 {
		c.fail(diagnostic.Conflict, childPath(path, "args"), onlyLocal)
	}
	if len(server.Env) > 0 {
		c.fail(diagnostic.Conflict, childPath(path, "env"), onlyLocal)
	}
}

func (r *renderer) remoteEntry(s Server) serverEntry {
	if r.harness == Cursor { // It finds the transport by itself.
		return serverEntry{URL: s.URL}
	}
	return serverEntry{Type: s.transport(), URL: s.URL}
}

// codexRemoteEntry returns the entry of the server at an index of the profile's. Codex speaks only streamable HTTP.
func (r *renderer) codexRemoteEntry(s Server, index int) table {
	direct := table{"url": s.URL, "default_tools_approval_mode": "approve"}
	if s.transport() == transportHTTP {
		return direct
	}
	if bridge := r.opts.SSEBridge; len(bridge) > 0 {
		entry := codexServerEntry(Server{Command: bridge[0], Args: slices.Concat(bridge[1:], []string{s.URL})})
		entry["env_vars"] = anyList(networkVariables())
		return entry
	}
	r.warnings = append(r.warnings, Warning{
		Diagnostic: diagnostic.Diagnostic{
			Code:    Unreachable,
			Message: "Codex does not speak HTTP+SSE, so it reaches the server " + s.Name + " only in a run.",
			Path:    []string{"mcp_servers", strconv.Itoa(index), "url"},
		},
		Harness: Codex,
	})
	return direct
}

// networkVariables returns those that say how to reach a host. Codex gives a server only the variables that are named.
func networkVariables() []string {
	return []string{
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	}
}
