package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Ask has a harness's request judged by the profile of the client's run.
func (c *Client) Ask(ctx context.Context, ask api.NewAsk) (*api.Judged, error) {
	return send[*api.Judged](ctx, c, http.MethodPost, "/asks", ask)
}

// AwaitAsk keeps a request waiting, and returns it when it has ended or after a part of [AskLease].
func (c *Client) AwaitAsk(ctx context.Context, id string) (*api.Call, error) {
	return exchange[*api.Call](ctx, c, http.MethodPut, "/asks/"+segment(id)+"/lease", api.HeldBody{})
}

// WithdrawAsk voids a request, unless it has been decided.
func (c *Client) WithdrawAsk(ctx context.Context, id string) error {
	return c.remove(ctx, "/asks/"+segment(id))
}
