// Package harness turns one profile (a team's permission rules, MCP servers
// and native settings) into the files of Claude Code, Codex and Cursor.
//
// [Parse] reads a profile, [Profile.Decide] judges a command or a path,
// [Profile.Render] gives each harness's files, and [Profile.Answer] replies to a
// harness's permission hook. The package reads no file and reaches no network.
package harness

import (
	"encoding/json"
	"slices"
	"strings"
)

// Name names a harness.
type Name string

// These are the harnesses.
const (
	ClaudeCode Name = "claude-code"
	Codex      Name = "codex"
	Cursor     Name = "cursor"
)

// Names lists the harnesses.
func Names() []Name { return []Name{ClaudeCode, Codex, Cursor} }

// Profile is one set of permissions, servers and settings for every harness.
type Profile struct {
	// TeamID says where a file is to be stored. This package makes no use of it.
	TeamID string `json:"team_id,omitempty"`
	// Key is what a station names. Only storing a profile needs one.
	Key         string      `json:"key,omitempty"`
	Permissions Permissions `json:"permissions,omitzero"`
	MCPServers  []Server    `json:"mcp_servers,omitempty"`
	Native      Native      `json:"native,omitzero"`

	// source is the file that the profile was read from, or nil.
	source *source
}

// Permissions are rules, each a [Kind] alone or with a pattern in parentheses.
type Permissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// Server is an MCP server that the harness uses directly: one that it starts by Command, or one that it reaches at URL.
type Server struct {
	Name    string   `json:"name"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// Env holds plain text, which is kept as written, or secret.NAME.
	Env map[string]string `json:"env,omitempty"`
	// URL is for a remote server that an integration cannot reach, since it offers only HTTP+SSE.
	URL string `json:"url,omitempty"`
	// Transport is "sse" or "http", for streamable HTTP. By default it is "sse", unless the URL's path ends in /mcp.
	Transport string `json:"transport,omitempty"`
}

// Native holds settings in each harness's own terms, to merge into the generated ones.
type Native struct {
	// ClaudeCode is an object for settings.json.
	ClaudeCode json.RawMessage `json:"claude-code,omitempty"`
	// Codex is TOML for config.toml.
	Codex string `json:"codex,omitempty"`
	// Cursor is an object for cli-config.json.
	Cursor json.RawMessage `json:"cursor,omitempty"`
}

const secretPrefix = "secret."

// Secrets returns the names of the secrets that the server refers to, sorted.
func (s Server) Secrets() []string { return secretsOf(s) }

// Secrets returns the names of the secrets that any server refers to, sorted.
func (p *Profile) Secrets() []string { return secretsOf(p.MCPServers...) }

func secretsOf(servers ...Server) []string {
	var names []string
	for _, s := range servers {
		for _, value := range s.Env {
			if name, ok := secretName(value); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// secretName returns the secret that a value refers to, unless it is plain text such as secret.example.com.
func secretName(value string) (string, bool) {
	name, ok := strings.CutPrefix(value, secretPrefix)
	return name, ok && isIdentifier(name)
}
