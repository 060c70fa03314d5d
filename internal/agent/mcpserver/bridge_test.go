package mcpserver_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestTheBridgeOffersAnSSEServerOnStreams(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "old", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	remote := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer remote.Close()

	in, toBridge := io.Pipe()
	fromBridge, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- mcpserver.Bridge(t.Context(), remote.URL, in, out) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, nil)
	testkit.Must(t, err)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: json.RawMessage(`{"n":9007199254740993}`)})
	testkit.Must(t, err)
	testkit.Equal(t, lines(result), `{"n":9007199254740993}`)
	testkit.Must(t, session.Close())
	testkit.Must(t, <-ended)

	remote.Close()
	err = mcpserver.Bridge(t.Context(), remote.URL+"/sse?key=s3cr3t", strings.NewReader(""), io.Discard)
	if err == nil || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("got %v", err)
	}
}
