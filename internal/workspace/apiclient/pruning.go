package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Prune removes the team's old calls from the journal, and returns when all have gone.
func (c *Client) Prune(ctx context.Context, asked api.Pruning) (*api.Pruned, error) {
	return send[*api.Pruned](ctx, c, http.MethodPost, "/prunings", asked)
}
