package mcp

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// CallTool lets the tests see whether a call was sent, which integration.Send only tells of a write.
func CallTool(
	ctx context.Context, client *http.Client, binding *toolspec.MCP, arguments []byte, once bool,
) (*source.Result, bool, error) {
	return callTool(ctx, client, source.SessionCall{Tool: &toolspec.Tool{MCP: binding}, Body: arguments, Once: once})
}

// BuildArguments lets the tests map inputs for a tool that has no server.
var BuildArguments = buildArguments
