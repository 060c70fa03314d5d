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

// AwaitAsk renews a waiting request's lease. It returns the request
// when that has ended, or else well before [api.AskLease] has passed.
func (c *Client) AwaitAsk(ctx context.Context, id string) (*api.Call, error) {
	return sendEmpty[*api.Call](ctx, c, http.MethodPut, "/asks/"+segment(id)+"/lease")
}

// WithdrawAsk voids a request, unless it has been decided.
func (c *Client) WithdrawAsk(ctx context.Context, id string) error {
	return c.remove(ctx, "/asks/"+segment(id))
}
