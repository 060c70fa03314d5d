// Package mcpserver offers a workspace's tools to an agent over MCP. It is only a
// client of the workspace's API, which says what a token may see and call, and
// it never asks that API to approve anything.
package mcpserver

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const (
	// DefaultWait is how long a call that waits for a person stays open. Many clients give up at 60 s.
	DefaultWait = 45 * time.Second
	// MaxWait is the longest that a client may ask for such a call to stay open.
	MaxWait = time.Hour

	// maxMessage leaves room for files in base64, as the workspace's API does.
	maxMessage = 64 << 20
)

// An agent is one MCP client's view of the workspace.
type agent struct {
	client *apiclient.Client
	// waitLimit is how long a call that waits for a person stays open.
	waitLimit time.Duration
	// connected ends when the client disconnects, and so does any wait for a person.
	connected context.Context
	// arguments are those of the one call that an HTTP request makes, if they were kept from the SDK.
	arguments json.RawMessage
}

// Handler speaks Streamable HTTP, as whoever the bearer token names. It keeps no
// sessions, so a revoked token stops at once and any server can take any request.
func Handler(client func(token string) *apiclient.Client) http.Handler {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The body is replaced in a copy of the request, since net/http goes on using its own.
		r = r.WithContext(r.Context())
		a, err := agentFor(r, client)
		if err != nil {
			if api.CodeOf(err) == api.Unauthorized {
				w.Header().Set("WWW-Authenticate", `Bearer realm="Spotlight"`)
			}
			api.Respond(w, nil, err)
			return
		}
		a.serveHTTP(w, r)
	})
	return http.NewCrossOriginProtection().Handler(handler)
}

// agentFor checks a request's token, and returns the agent that will answer the request.
func agentFor(r *http.Request, clientFor func(token string) *apiclient.Client) (*agent, error) {
	token, ok := api.BearerToken(r)
	if !ok || token == "" {
		return nil, api.Errorf(api.Unauthorized, "send a run's token, as Authorization: Bearer TOKEN")
	}
	client := clientFor(token)
	if _, err := client.Me(r.Context()); err != nil {
		return nil, err
	}
	waitLimit, err := parseWait(r.URL.Query().Get("wait"))
	if err != nil {
		return nil, err
	}
	arguments, err := takeArguments(r)
	if err != nil {
		return nil, err
	}
	return &agent{client: client, waitLimit: waitLimit, connected: r.Context(), arguments: arguments}, nil
}

func parseWait(text string) (time.Duration, error) {
	if text == "" {
		return DefaultWait, nil
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 || wait > MaxWait {
		return 0, api.Errorf(api.BadRequest, "wait must be a time such as 20s, of at most %s", MaxWait)
	}
	return wait, nil
}

// serveHTTP gives a request a handler of its own. That costs little, since a stateless one holds only its options.
func (a *agent) serveHTTP(w http.ResponseWriter, r *http.Request) {
	server := a.newServer()
	options := &mcp.StreamableHTTPOptions{
		Stateless:           true,
		MaxRequestBodyBytes: maxMessage,
		// That check would refuse a reverse proxy, and guards only servers that ask for no token.
		DisableLocalhostProtection: true,
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	handler.ServeHTTP(w, r)
}

// placeholderName names the only tool that is registered with the SDK. No client sees it.
const placeholderName = "placeholder"

// newServer returns a server that asks the workspace afresh for each request, so its tools cannot be registered.
// Instead the SDK makes an empty result in the shape of the client's protocol revision, and a middleware fills it in.
func (a *agent) newServer() *mcp.Server {
	implementation := &mcp.Implementation{Name: "spotlight", Title: "Spotlight", Version: "1"}
	server := mcp.NewServer(implementation, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	placeholder := &mcp.Tool{Name: placeholderName, InputSchema: json.RawMessage(`{"type":"object"}`)}
	server.AddTool(placeholder, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	})
	server.AddReceivingMiddleware(a.fillResults)
	return server
}

// fillResults is the middleware that answers the handshake, tools/list and tools/call from the workspace.
func (a *agent) fillResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		var name string
		call, isCall := req.(*mcp.CallToolRequest)
		if isCall && call.Params != nil {
			name = call.Params.Name
			call.Params.Name = placeholderName
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch empty := result.(type) {
		case *mcp.InitializeResult:
			empty.Instructions = a.instructions(ctx)
		case *mcp.DiscoverResult:
			empty.Instructions = a.instructions(ctx)
		case *mcp.ListToolsResult:
			empty.Tools, err = a.list(ctx)
		case *mcp.CallToolResult:
			err = a.fillCall(ctx, empty, name, call)
		}
		if err != nil {
			return nil, err
		}
		return result, nil
	}
}

func (a *agent) fillCall(ctx context.Context, into *mcp.CallToolResult, name string, req *mcp.CallToolRequest) error {
	if a.arguments != nil {
		req.Params.Arguments = a.arguments
	}
	result, err := a.dispatch(ctx, name, req)
	if err != nil {
		return err
	}
	into.Content = result.Content
	into.IsError = result.IsError
	return nil
}
