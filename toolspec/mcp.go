package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// MCP binds a tool to one of a remote MCP server's.
type MCP struct {
	// Name is the server's own name for the tool.
	Name string `json:"name"`
	// URL is the server's endpoint. It is empty when the tools came from a saved list alone.
	URL string `json:"url,omitempty"`
	// Inputs says which argument each input gives.
	Inputs map[string]Place `json:"inputs"`
	// Rule is a JSON Schema that the arguments must fit. It holds what the input
	// schema's root cannot, such as a choice between two arguments.
	Rule json.RawMessage `json:"rule,omitempty"`
	// Mirrored holds, by the rest of an Mcp-Param- header's name, the keys that
	// lead to the argument which the server wants repeated there.
	Mirrored map[string][]string `json:"mirrored,omitempty"`
	// Annotations is what the server says of the tool.
	Annotations MCPAnnotations `json:"annotations,omitzero"`
}

// MCPAnnotations are a server's claims about a tool. A hint that it does not give is nil.
type MCPAnnotations struct {
	Title       string `json:"title,omitempty"`
	ReadOnly    *bool  `json:"readOnlyHint,omitzero"`
	Destructive *bool  `json:"destructiveHint,omitzero"`
	Idempotent  *bool  `json:"idempotentHint,omitzero"`
	OpenWorld   *bool  `json:"openWorldHint,omitzero"`
}

func (m *MCP) traits() traits {
	return traits{
		key:      "mcp",
		method:   "mcp",
		target:   m.Name,
		endpoint: m.URL,
		inputs:   m.Inputs,
		hints:    &m.Annotations,
	}
}

func (m *MCP) rule() InputRule {
	return InputRule{Schema: m.Rule, Field: "mcp.rule", Covers: InMCPArgument, Always: true}
}

func (m *MCP) detailSize() int {
	size := len(m.Rule) + len(m.Annotations.Title)
	for name, path := range m.Mirrored {
		size += len(name) + listSize(path)
	}
	return size
}

// MCP makes a token for one server, and an origin can have several.
func (m *MCP) audience(*Set) string {
	endpoint := urls.Split(m.URL)
	return endpoint.Origin() + endpoint.Path
}

func (m *MCP) setEndpoint(t *Tool, endpoint string) {
	changed := *m
	changed.URL = endpoint
	t.MCP = &changed
}

func (m *MCP) outline(t *Tool) {
	t.MCP = &MCP{Name: m.Name, Inputs: m.Inputs, Annotations: MCPAnnotations{Destructive: m.Annotations.Destructive}}
}
