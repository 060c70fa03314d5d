// Package toolspec holds tools as plain data: what a model is shown, whether a
// call waits for a person, and all that a call needs. A call never reads the
// API's description again.
package toolspec

import (
	"encoding/json"
	"sort"
	"strings"
)

// formatVersion is the version of a Set's JSON form.
const formatVersion = 1

// Set is the tools of one integration.
type Set struct {
	FormatVersion int `json:"formatVersion"`
	// Integration is the first part of each tool's ID.
	Integration string `json:"integration"`
	// Name is the integration's name, for people.
	Name string `json:"name"`
	// Connection says whose account the calls use.
	Connection *Connection `json:"connection,omitzero"`
	// TLS holds the authorities that the calls trust, and their client certificate.
	TLS *TLS `json:"tls,omitzero"`
	// TokenOrigin is the one origin that an OpenAPI tool's OAuth token may go to.
	TokenOrigin string `json:"tokenOrigin,omitempty"`
	// Audience is what the connection's tokens are made for: an MCP server's URL, or an API's origin.
	Audience string `json:"audience,omitempty"`
	// Schemes lists the ways to sign in that the description declares.
	Schemes []Scheme `json:"schemes,omitempty"`
	// Described is nil when every tool is hand-written.
	Described *Described `json:"described,omitzero"`
	// Types holds, once for all tools, the GraphQL types that a call's own selection is checked against.
	Types string `json:"types,omitempty"`
	// Uncut holds the whole input schemas of the tools that are [Tool.Cut]. It is only for describing them, and
	// no call reads it. See [Set.UncutSchema].
	Uncut json.RawMessage `json:"uncut,omitzero"`
	// Tools is sorted by name.
	Tools    []Tool    `json:"tools"`
	Warnings []Warning `json:"warnings"`

	cache *cache
}

// Described accounts for each operation of the source: Operations is the sum of
// Tools, LeftOut and PassedOver.
type Described struct {
	// Kind is "openapi", "graphql" or "mcp".
	Kind string `json:"kind"`
	// Hash changes when any tool does. See [Hash].
	Hash       string `json:"hash"`
	Operations int    `json:"operations"`
	Tools      int    `json:"tools"`
	// LeftOut counts those that a filter or a hand-written tool removed.
	LeftOut int `json:"leftOut"`
	// PassedOver counts those that could not be offered. Each has one warning.
	PassedOver int `json:"passedOver"`
	// Instructions is what an MCP server says of how to use its tools, cut to 4,000 characters.
	// It is the server's own text, so give it to a model as such, and not as the user's word.
	Instructions string `json:"instructions,omitempty"`
	// Problem says why the source could not be read again, when these tools are the last good ones.
	Problem string `json:"problem,omitempty"`
}

// Tool is one thing that an agent can call.
type Tool struct {
	Name string `json:"name"`
	// ID is the integration and the name, joined by a dot.
	ID          string `json:"id"`
	Description string `json:"description"`
	// InputSchema is self-contained JSON Schema 2020-12, for a closed object.
	InputSchema json.RawMessage `json:"inputSchema"`
	// Cut says that InputSchema lost detail to fit. It still accepts all that the description does.
	Cut bool `json:"cut,omitzero"`
	// ReadOnly is what the source says, but is false for a read that looks like a write and was
	// freed, so that it is sent only once. Only Approval decides whether a call waits.
	ReadOnly bool `json:"readOnly"`
	// Approval is nil for a tool that runs without asking.
	Approval   *Approval `json:"approval,omitzero"`
	Deprecated bool      `json:"deprecated,omitzero"`
	Tags       []string  `json:"tags,omitempty"`
	// Keywords are further words that a search finds the tool by. A model is not shown them.
	Keywords []string `json:"keywords,omitempty"`
	// PlainNames lists the names that the tool would have, were they not too
	// long or shared. Patterns match these too.
	PlainNames []string `json:"plainNames,omitempty"`
	// Answer sketches a successful answer, where one was asked for and the source describes it.
	Answer string `json:"answer,omitempty"`
	// AnswerHeaders names, in canonical form, the headers that the source declares for the tool's answers.
	// A caller gets them, unless they are named like credentials.
	AnswerHeaders []string `json:"answerHeaders,omitempty"`
	// Links lists the operations that the source says can be called with values from the tool's answer.
	Links []Link `json:"links,omitempty"`
	// IDSources says which other tools give the ids that this one requires. It depends on the tools
	// beside it, so a generated set leaves it empty. To describe a tool, fill it from [Index.IDSources].
	IDSources []IDSource `json:"idSources,omitempty"`
	// Fields chooses the fields of its JSON answers, for a caller that chooses none.
	Fields []string `json:"fields,omitempty"`
	// Hide names, in order, the fields that are removed from each of its answers.
	Hide []string `json:"hide,omitempty"`

	// Security lists the ways to sign in that the description allows for it, of which a call needs one.
	Security []Requirement `json:"security,omitempty"`

	// Pinned holds the inputs whose value the definition fixes. They are in the
	// binding, and not in InputSchema.
	Pinned map[string]json.RawMessage `json:"pinned,omitempty"`
	// SecretInputs names, as secret.NAME, the stored secret that fills each of some pinned inputs as a call is sent.
	SecretInputs map[string]string `json:"secretInputs,omitempty"`
	// Headers go on every call.
	Headers map[string]string `json:"headers,omitempty"`
	Auth    *Auth             `json:"auth,omitzero"`
	// Sensitive names, in order, the inputs that a journal masks whole: those that the definition
	// marks, and those with a password that InputSchema may not show, since it is cut or they are pinned.
	Sensitive []string `json:"sensitive,omitempty"`
	// Overlaps lists the more specific operations whose request this tool can spell, so that
	// a call is guarded even when the tool is stored alone. See [Set.FindOverlaps].
	Overlaps []Overlap `json:"overlaps,omitempty"`

	// The binding: exactly one of HTTP, GraphQL, MCP and Does is set.
	HTTP    *HTTP    `json:"http,omitzero"`
	GraphQL *GraphQL `json:"graphql,omitzero"`
	MCP     *MCP     `json:"mcp,omitzero"`
	// Does names a hand-written tool's action.
	Does string `json:"does,omitempty"`
	// Files names, in order, the inputs of a hand-written tool that take files.
	Files []string `json:"files,omitempty"`
	// Action is the one that Does names. It is nil when the embedding program supplies it.
	Action *Action `json:"action,omitzero"`
}

// appendSourceBindings appends each binding to a source that the tool has. A sound tool has
// at most one. This is the one place in the package that lists the kinds of binding.
func (t *Tool) appendSourceBindings(bindings []binding) []binding {
	if t.HTTP != nil {
		bindings = append(bindings, t.HTTP)
	}
	if t.GraphQL != nil {
		bindings = append(bindings, t.GraphQL)
	}
	if t.MCP != nil {
		bindings = append(bindings, t.MCP)
	}
	return bindings
}

// Tool returns the tool with that name or ID, or nil.
func (s *Set) Tool(name string) *Tool {
	name = strings.TrimPrefix(name, s.Integration+".")
	i := sort.Search(len(s.Tools), func(i int) bool { return s.Tools[i].Name >= name })
	if i < len(s.Tools) && s.Tools[i].Name == name {
		return &s.Tools[i]
	}
	for i := range s.Tools { // a host may have added one out of order
		if s.Tools[i].Name == name {
			return &s.Tools[i]
		}
	}
	return nil
}
