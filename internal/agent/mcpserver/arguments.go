package mcpserver

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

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
	params, _ := api.ParseObject(message.Get("params")) // If it is not an object, it has no arguments.
	arguments := params.Get("arguments")
	if arguments == nil {
		return nil, nil
	}
	otherParams := api.Member{Name: "params", Value: params.Without("arguments").JSON()}
	message = append(message.Without("params"), otherParams)
	r.Body = io.NopCloser(bytes.NewReader(message.JSON()))
	return arguments, nil
}
