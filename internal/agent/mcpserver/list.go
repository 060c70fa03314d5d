package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// list returns the agent's tools as the SDK takes them.
func (a *agent) list(ctx context.Context) ([]*mcp.Tool, error) {
	list, err := a.box.List(ctx)
	if err != nil {
		return nil, err
	}
	data, err := list.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var decoded struct{ Tools []*mcp.Tool }
	if err := json.Unmarshal(data, &decoded); err != nil {
		return nil, err
	}
	for i, tool := range decoded.Tools {
		// The raw schema keeps its numbers exact, where the decoded one has rounded them.
		tool.InputSchema = list.Tools[i].Schema
	}
	return decoded.Tools, nil
}
