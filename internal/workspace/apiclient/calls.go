package apiclient

import (
	"context"
	"net"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// httpCalls is [api.Calls] over HTTP.
type httpCalls struct {
	base      string
	transport http.RoundTripper
}

func (h httpCalls) client(as api.Credentials) *Client {
	return &Client{base: h.base, credentials: as, transport: h.transport}
}

func (h httpCalls) Me(ctx context.Context, as api.Credentials) (*api.Caller, error) {
	return get[*api.Caller](ctx, h.client(as), "/me")
}

// Call sends the inputs from where they are, since they may be a large file.
func (h httpCalls) Call(ctx context.Context, as api.Credentials, call api.NewCall) (*api.Call, error) {
	if err := api.CheckInputs(call.Inputs); err != nil {
		return nil, err
	}
	inputs := call.Inputs
	call.Inputs = nil
	rest, err := api.Marshal(call)
	if err != nil {
		return nil, err
	}
	body := net.Buffers{rest}
	if len(inputs) > 0 {
		body = net.Buffers{[]byte(`{"inputs":`), inputs, []byte(","), rest[len("{"):]}
	}
	return exchange[*api.Call](ctx, h.client(as), http.MethodPost, "/calls", payload{pieces: body})
}
