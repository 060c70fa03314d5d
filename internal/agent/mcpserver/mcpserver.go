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
	// DefaultWait is how long a call that waits stays open. Many clients give up at 60 s.
	DefaultWait = 45 * time.Second
	// MaxWait is the longest that it may be asked to.
	MaxWait = time.Hour

	// maxMessage leaves room for files in base64, as the workspace's API does.
	maxMessage = 64 << 20

	instructions = "Some of these tools wait for a person, who approves, changes or dismisses each call in Spotlight's inbox. " +
		"You cannot approve a call. If one is still waiting, give its id to the wait tool, and do not make the call again."
)

// An agent is one client's view of the workspace.
type agent struct {
	client   *apiclient.Client
	patience time.Duration
	// listening ends when the client hangs up, and so does any wait for a person.
	listening context.Context
	// arguments are those of the one call that an HTTP request makes, if the SDK was not given them.
	arguments json.RawMessage
}

type serverKey struct{}

// Handler speaks Streamable HTTP, as whoever the bearer token names. It keeps no
// sessions, so a revoked token stops at once and any server can take any request.
func Handler(client func(token string) *apiclient.Client) http.Handler {
	streamable := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		server, _ := r.Context().Value(serverKey{}).(*mcp.Server)
		return server
	}, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxMessage,
		// That check would refuse a reverse proxy, and guards only servers that ask for no token.
		DisableLocalhostProtection: true,
	})
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.WithContext(r.Context()) // a copy, since net/http goes on using its own body
		a, err := admit(r, client)
		if err == nil {
			a.arguments, err = takeArguments(r)
		}
		if err != nil {
			if api.CodeOf(err) == api.Unauthorized {
				w.Header().Set("WWW-Authenticate", `Bearer realm="Spotlight"`)
			}
			api.Respond(w, nil, err)
			return
		}
		streamable.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), serverKey{}, a.server())))
	}))
}

func admit(r *http.Request, client func(token string) *apiclient.Client) (*agent, error) {
	token, ok := api.BearerToken(r)
	if !ok || token == "" {
		return nil, api.Errorf(api.Unauthorized, "send a run's token, as Authorization: Bearer TOKEN")
	}
	a := &agent{client: client(token), patience: DefaultWait, listening: r.Context()}
	_, err := a.client.Me(r.Context())
	if wait := r.URL.Query().Get("wait"); err == nil && wait != "" {
		if a.patience, err = time.ParseDuration(wait); err != nil || a.patience < 0 || a.patience > MaxWait {
			return nil, api.Errorf(api.BadRequest, "wait must be a time such as 20s, of at most %s", MaxWait)
		}
	}
	return a, err
}

type nameKey struct{}

// server asks the workspace afresh for each request. So it registers one tool, sends
// every call there, and leaves the SDK to shape results for the client's revision.
func (a *agent) server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "spotlight", Title: "Spotlight", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	entry := waitTool()
	server.AddTool(entry, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		name, _ := ctx.Value(nameKey{}).(string)
		if a.arguments != nil {
			req.Params.Arguments = a.arguments
		}
		return a.dispatch(ctx, name, req)
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
				ctx, call.Params.Name = context.WithValue(ctx, nameKey{}, call.Params.Name), entry.Name
			}
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				if list.Tools, err = a.list(ctx); err != nil {
					return nil, err
				}
			}
			return result, err
		}
	})
	return server
}
