// Package harness turns one profile (a team's permission rules, local MCP servers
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

	"github.com/spotlight-tools/spotlight/diagnostic"
)

// Name names a harness.
type Name string

// The harnesses.
const (
	ClaudeCode Name = "claude-code"
	Codex      Name = "codex"
	Cursor     Name = "cursor"
)

// Profile is one set of permissions, servers and settings for every harness.
type Profile struct {
	// TeamID says where a file is to be stored. This package makes no use of it.
	TeamID string `json:"team_id,omitempty"`
	// Key is what a station names. Only storing a profile needs one.
	Key         string      `json:"key,omitempty"`
	Permissions Permissions `json:"permissions,omitzero"`
	MCPServers  []Server    `json:"mcp_servers,omitempty"`
	Native      Native      `json:"native,omitzero"`
}

// Permissions are rules, each a [Kind] alone or with a pattern in parentheses.
type Permissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// Server is a local MCP server, which the harness starts.
type Server struct {
	Name    string   `json:"name"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Env holds plain text, which is kept as written, or secret.NAME.
	Env map[string]string `json:"env,omitempty"`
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
			if name, ok := secretIn(value); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// secretIn tells a reference from plain text, such as secret.example.com.
func secretIn(value string) (string, bool) {
	name, ok := strings.CutPrefix(value, secretPrefix)
	return name, ok && isIdentifier(name)
}

// Error lists all that is wrong with a profile.
type Error struct{ Problems []Problem }

func (e *Error) Error() string { return diagnostic.List("profile", e.Problems) }

// Problem is one fault in a profile.
type Problem = diagnostic.Diagnostic

// Warning says where a harness departs from the profile.
type Warning struct {
	Code    Code `json:"code"`
	Harness Name `json:"harness,omitempty"`
	// Rule is the rule concerned, as it was written.
	Rule string `json:"rule,omitempty"`
	// Message stands alone: it names the harness and the rule.
	Message string `json:"message"`
}

// Code is the kind of a Warning. Codes are stable.
type Code string

// The codes.
const (
	// Stricter marks a rule that a harness holds by refusing or asking more.
	Stricter Code = "stricter"
	// NotHeld marks a deny or an ask that a harness does not hold, or not in every case.
	NotHeld Code = "not-held"
	// HookOnly marks a rule that the harness's own rules cannot express, and the permission hook holds.
	HookOnly Code = "hook-only"
	// OwnPrompt marks an ask that is put by the harness, and never reaches the inbox.
	OwnPrompt Code = "own-prompt"
	// NoEffect marks a rule that can decide nothing.
	NoEffect Code = "no-effect"
	// AsText marks a pattern in which text such as {a,b} or a final :* has no special meaning.
	AsText Code = "as-text"
	// NativeReplaces marks a native setting that took a generated one's place.
	NativeReplaces Code = "native-replaces"
	// NativeIgnored marks a native setting that was left out, since it would undo a rule.
	NativeIgnored Code = "native-ignored"
)
