package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// InTeam returns a client that acts in a team. For an empty key it returns c itself.
func (c *Client) InTeam(key string) *Client {
	if key == "" {
		return c
	}
	scoped := *c
	scoped.credentials.Team = key
	return &scoped
}

// Workspace returns the workspace's identity.
func (c *Client) Workspace(ctx context.Context) (*api.Workspace, error) {
	return get[*api.Workspace](ctx, c, "/workspace")
}

// Teams lists the teams that the caller can act in, by key.
func (c *Client) Teams(ctx context.Context) ([]api.Team, error) {
	return get[[]api.Team](ctx, c, "/teams")
}

// PutTeam stores a team. With onlyNew, one that exists is refused with [api.Exists].
func (c *Client) PutTeam(ctx context.Context, team api.Team, onlyNew bool) (*api.Team, error) {
	return send[*api.Team](ctx, c, http.MethodPut, "/teams/"+segment(team.Key)+newQuery(onlyNew), team)
}

// RemoveTeam removes a team that holds nothing but its journal.
func (c *Client) RemoveTeam(ctx context.Context, key string) error {
	return c.remove(ctx, "/teams/"+segment(key))
}

// DropSecret removes a secret, even one that an integration uses or that is gone already.
func (c *Client) DropSecret(ctx context.Context, name string) error {
	return c.remove(ctx, "/secrets/"+segment(name)+"?force")
}
