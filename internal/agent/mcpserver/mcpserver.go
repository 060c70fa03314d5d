// Package mcpserver offers a workspace's tools to an agent over MCP. It is only a
// client of the workspace's API, which says what a token may see and call, and
// it never asks that API to approve anything.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/toolbox"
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
	box    *toolbox.Box
	known  knownTools
	// waitLimit is how long a call that waits for a person stays open.
	waitLimit time.Duration
	// connected ends when the client disconnects, and so does any wait for a person.
	connected context.Context
	// arguments are those of the one call that an HTTP request makes, if they were kept from the SDK.
	arguments json.RawMessage
}

func newAgent(connected context.Context, client *apiclient.Client, known knownTools, waitLimit time.Duration) *agent {
	box := newBox(catalog{client: client, known: known})
	return &agent{client: client, box: box, known: known, waitLimit: waitLimit, connected: connected}
}

func newBox(tools toolbox.Catalog) *toolbox.Box {
	box, _ := toolbox.New(tools, toolbox.Options{Wait: true}) // The default format is known.
	return box
}

// agentKey is the key of a request's agent in its context.
type agentKey struct{}

// Handler speaks Streamable HTTP, as whoever the bearer token names. It keeps no
// sessions, so a revoked token stops at once and any server can take any request.
func Handler(client func(token string) *apiclient.Client) http.Handler {
	server := newServer()
	entries := &memo.Cache[*toolbox.Entry]{}
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:           true,
		MaxRequestBodyBytes: maxMessage,
		// That check would refuse a reverse proxy, and guards only servers that ask for no token.
		DisableLocalhostProtection: true,
	})
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The body is replaced in a copy of the request, since net/http goes on using its own.
		r = r.WithContext(r.Context())
		a, err := agentFor(r, client, entries)
		if err != nil {
			if api.CodeOf(err) == api.Unauthorized {
				w.Header().Set("WWW-Authenticate", `Bearer realm="Spotlight"`)
			}
			api.Respond(w, nil, err)
			return
		}
		sdk.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), agentKey{}, a)))
	})
	return http.NewCrossOriginProtection().Handler(handler)
}

// agentFor checks a request's token, and returns the agent that will answer the request.
func agentFor(
	r *http.Request, clientFor func(token string) *apiclient.Client, entries *memo.Cache[*toolbox.Entry],
) (*agent, error) {
	token, ok := api.BearerToken(r)
	if !ok || token == "" {
		return nil, api.Errorf(api.Unauthorized, "send a run's token, as Authorization: Bearer TOKEN")
	}
	client := clientFor(token)
	me, err := client.Me(r.Context())
	if err != nil {
		return nil, err
	}
	waitLimit, err := parseWait(r.URL.Query().Get("wait"))
	if err != nil {
		return nil, err
	}
	a := newAgent(r.Context(), client, knownTools{entries: entries, tokenID: me.Token}, waitLimit)
	a.arguments, err = takeArguments(r)
	return a, err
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

// newServer returns a server that asks the workspace afresh for each request, so its tools cannot be registered.
// Instead a middleware answers for them. Each request is answered by the agent in its context.
func newServer() *mcp.Server {
	implementation := &mcp.Implementation{Name: "spotlight", Title: "Spotlight", Version: "1"}
	server := mcp.NewServer(implementation, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	server.AddReceivingMiddleware(fillResults)
	return server
}

// fillResults is the middleware that answers the handshake, tools/list and tools/call from the workspace.
// For the first two, the SDK makes an empty result in the shape of the client's protocol revision.
func fillResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		a, known := ctx.Value(agentKey{}).(*agent)
		if !known {
			return nil, errors.New("the request has no caller")
		}
		if call, isCall := req.(*mcp.CallToolRequest); isCall && call.Params != nil {
			growStack(false)
			return a.answerCall(ctx, call)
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
		}
		if err != nil {
			return nil, err
		}
		return result, nil
	}
}

func (a *agent) answerCall(ctx context.Context, req *mcp.CallToolRequest) (mcp.Result, error) {
	name := req.Params.Name
	req.Params.Arguments = a.argumentsOf(req)
	result := a.dispatch(ctx, name, req)
	// The protocol wants an error for a tool that is not listed. For one that call or describe names, a result will do.
	unknown := errors.Is(result.Err, integration.ErrNoTool) || api.IsUnknownTool(result.Err)
	if unknown && name != "call" && name != "describe" {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: result.Text()}
	}
	return newToolResult(result, req.ProtocolVersion()), nil
}
