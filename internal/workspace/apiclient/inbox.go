package apiclient

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Tallies counts the calls that wait in the caller's inbox.
func (c *Client) Tallies(ctx context.Context) ([]api.Tally, error) {
	return get[[]api.Tally](ctx, c, "/inbox")
}

// Contents returns the files and the base64 among a call's inputs, decoded.
func (c *Client) Contents(ctx context.Context, id string) ([]api.Content, error) {
	return get[[]api.Content](ctx, c, "/calls/"+segment(id)+"/contents")
}
