package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Hooks lists the team's, by key.
func (c *Client) Hooks(ctx context.Context) ([]api.Hook, error) {
	return get[[]api.Hook](ctx, c, "/hooks")
}

// Hook returns one.
func (c *Client) Hook(ctx context.Context, key string) (*api.Hook, error) {
	return get[*api.Hook](ctx, c, "/hooks/"+segment(key))
}

// PutHook stores a hook, which keeps any events that it has yet to take. With onlyNew, one that exists is refused with [Exists].
func (c *Client) PutHook(ctx context.Context, key string, hook api.NewHook, onlyNew bool) (*api.Hook, error) {
	return send[*api.Hook](ctx, c, http.MethodPut, "/hooks/"+segment(key)+newQuery(onlyNew), hook)
}

// RemoveHook removes one, with the events that it has yet to take.
func (c *Client) RemoveHook(ctx context.Context, key string) error {
	return c.remove(ctx, "/hooks/"+segment(key))
}
