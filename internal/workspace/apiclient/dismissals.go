package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// DismissMany ends waiting calls unsent. One that cannot be dismissed is among those left, and is no error.
func (c *Client) DismissMany(ctx context.Context, asked api.Dismissals) (*api.DismissedCalls, error) {
	return send[*api.DismissedCalls](ctx, c, http.MethodPost, "/dismissals", asked)
}
