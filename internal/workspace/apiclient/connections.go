package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Connections lists the caller's account for each integration that uses OAuth.
func (c *Client) Connections(ctx context.Context) ([]api.Connection, error) {
	return get[[]api.Connection](ctx, c, "/connections")
}

// BeginConnection finds where to sign in to the integration with that ID.
func (c *Client) BeginConnection(ctx context.Context, id string, attempt api.NewAttempt) (*api.Attempt, error) {
	return send[*api.Attempt](ctx, c, http.MethodPost, "/integrations/"+segment(id)+"/connection", attempt)
}

// FinishConnection trades a callback for a grant, and lists the integration's tools.
func (c *Client) FinishConnection(ctx context.Context, callback api.Callback) (*api.Finished, error) {
	return send[*api.Finished](ctx, c, http.MethodPost, "/connections", callback)
}

// Disconnect removes the account that the caller's calls to an integration use.
func (c *Client) Disconnect(ctx context.Context, integration string) (*api.Connection, error) {
	return sendEmpty[*api.Connection](ctx, c, http.MethodDelete, "/integrations/"+segment(integration)+"/connection")
}
