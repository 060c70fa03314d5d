package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// InTeam returns a client that acts in a team. For "", that is c itself.
func (c *Client) InTeam(key string) *Client {
	if key == "" {
		return c
	}
	scoped := *c
	scoped.transport = inTeam{key, c.transport}
	return &scoped
}

type inTeam struct {
	key  string
	next http.RoundTripper
}

func (t inTeam) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Header.Get(api.TeamHeader) == "" { // the latest InTeam has set it
		req = req.Clone(req.Context())
		req.Header.Set(api.TeamHeader, t.key)
	}
	return t.next.RoundTrip(req)
}

// Workspace returns the workspace's identity.
func (c *Client) Workspace(ctx context.Context) (*api.Workspace, error) {
	return get[*api.Workspace](ctx, c, "/workspace")
}

// Teams lists those that the caller can act in, by key.
func (c *Client) Teams(ctx context.Context) ([]api.Team, error) {
	return get[[]api.Team](ctx, c, "/teams")
}

// PutTeam stores a team. With onlyNew, one that exists is refused with [Exists].
func (c *Client) PutTeam(ctx context.Context, team api.Team, onlyNew bool) (*api.Team, error) {
	return send[*api.Team](ctx, c, http.MethodPut, "/teams/"+segment(team.Key)+newQuery(onlyNew), team)
}

// RemoveTeam removes one that holds nothing but its journal.
func (c *Client) RemoveTeam(ctx context.Context, key string) error {
	return c.remove(ctx, "/teams/"+segment(key))
}

// DropSecret removes a secret, even one that an integration uses or that is gone already.
func (c *Client) DropSecret(ctx context.Context, name string) error {
	return c.remove(ctx, "/secrets/"+segment(name)+"?force")
}

func (c *Client) remove(ctx context.Context, path string) error {
	_, err := exchange[struct{}](ctx, c, http.MethodDelete, path, api.HeldBody{})
	return err
}

func newQuery(onlyNew bool) string {
	if onlyNew {
		return "?new"
	}
	return ""
}
