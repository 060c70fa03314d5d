package mcpserver

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// takeArguments takes the arguments out of a tools/call, and leaves the rest of the request for the SDK.
// The SDK reads and copies a message five times, which for a large file costs more than the call.
// It returns nil for any other message, and for one that the SDK should say what is wrong with.
func takeArguments(r *http.Request) (json.RawMessage, error) {
	body, err := api.ReadBody(r, maxMessage)
	if err != nil {
		return nil, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	message, err := api.ParseObject(body)
	if err != nil || string(message.Get("method")) != `"tools/call"` {
		return nil, nil //nolint:nilerr // it may be a batch
	}
	arguments, otherParams := splitParams(message.Get("params"))
	if arguments != nil {
		message = append(message.Without("params"), api.Member{Name: "params", Value: otherParams})
		r.Body = io.NopCloser(bytes.NewReader(message.JSON()))
	}
	return arguments, nil
}

// splitParams returns the arguments of a tools/call, if it has any, and its other parameters.
func splitParams(params json.RawMessage) (arguments, others json.RawMessage) {
	members, _ := api.ParseObject(params) // If it is not an object, it has no arguments.
	return members.Get("arguments"), members.Without("arguments").JSON()
}

// argumentsKey is where a request on the streams carries its arguments past the SDK.
const argumentsKey = "arguments"

// setArgumentsAside is takeArguments for a request on the streams.
// The token's extra values are the only ones of ours that the SDK passes on with a request.
func setArgumentsAside(request *jsonrpc.Request) {
	if request.Method != "tools/call" {
		return
	}
	if arguments, others := splitParams(request.Params); arguments != nil {
		request.Params = others
		request.Extra = &mcp.RequestExtra{TokenInfo: &auth.TokenInfo{Extra: map[string]any{argumentsKey: arguments}}}
	}
}

// argumentsOf returns a call's arguments, wherever they have been kept. It can be asked only once.
func (a *agent) argumentsOf(req *mcp.CallToolRequest) json.RawMessage {
	if arguments := a.arguments; arguments != nil {
		a.arguments = nil
		return arguments
	}
	if req.Extra != nil && req.Extra.TokenInfo != nil {
		if arguments, kept := req.Extra.TokenInfo.Extra[argumentsKey].(json.RawMessage); kept {
			clear(req.Extra.TokenInfo.Extra) // The last request stays in memory until the next has been read.
			return arguments
		}
	}
	return req.Params.Arguments
}
