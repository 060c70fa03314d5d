package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Hooks lists the team's hooks, by key.
func (c *Client) Hooks(ctx context.Context) ([]api.Hook, error) {
	return get[[]api.Hook](ctx, c, "/hooks")
}

// Hook returns the hook with that key.
func (c *Client) Hook(ctx context.Context, key string) (*api.Hook, error) {
	return get[*api.Hook](ctx, c, "/hooks/"+segment(key))
}

// PutHook stores a hook, which keeps any events that have not been delivered yet.
// With onlyNew, one that exists is refused with [api.Exists].
func (c *Client) PutHook(ctx context.Context, key string, hook api.NewHook, onlyNew bool) (*api.Hook, error) {
	return send[*api.Hook](ctx, c, http.MethodPut, "/hooks/"+segment(key)+newQuery(onlyNew), hook)
}

// RemoveHook removes a hook, with the events that have not been delivered yet.
func (c *Client) RemoveHook(ctx context.Context, key string) error {
	return c.remove(ctx, "/hooks/"+segment(key))
}
