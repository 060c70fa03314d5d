package apiclient

import (
	"context"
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

func (h httpCalls) Call(ctx context.Context, as api.Credentials, call api.NewCall) (*api.Call, error) {
	body, err := api.MarshalSized(call, len(call.Inputs)+len(call.Intent)) // the inputs may be a large file
	if err != nil {
		return nil, err
	}
	return exchange[*api.Call](ctx, h.client(as), http.MethodPost, "/calls", api.HeldBody{Data: body})
}
