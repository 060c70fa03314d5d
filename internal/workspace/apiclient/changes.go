package apiclient

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Changes returns a page of the team's changes, the newest first.
// Unless before is 0, it starts after the change with that ID.
func (c *Client) Changes(ctx context.Context, before int64, limit int) ([]api.Change, error) {
	return get[[]api.Change](ctx, c, fmt.Sprintf("/changes?before=%d&limit=%d", before, limit))
}
