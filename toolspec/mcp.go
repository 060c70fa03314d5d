package toolspec

// MCP binds a tool to one of a remote MCP server's.
type MCP struct {
	// Name is the server's own name for the tool.
	Name string `json:"name"`
	// URL is the server's endpoint. It is empty when the tools came from a saved list alone.
	URL string `json:"url,omitempty"`
	// Inputs says which argument each input gives.
	Inputs map[string]Place `json:"inputs"`
}
