package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Profiles lists the team's profiles, by key.
func (c *Client) Profiles(ctx context.Context) ([]api.Profile, error) {
	return get[[]api.Profile](ctx, c, "/profiles")
}

// Profile returns the profile with that key.
func (c *Client) Profile(ctx context.Context, key string) (*api.Profile, error) {
	return get[*api.Profile](ctx, c, "/profiles/"+segment(key))
}

// PutProfile stores a profile under its key. With onlyNew, one that exists is refused with [api.Exists].
func (c *Client) PutProfile(ctx context.Context, profile *harness.Profile, onlyNew bool) (*api.Profile, error) {
	return send[*api.Profile](ctx, c, http.MethodPut, "/profiles/"+segment(profile.Key)+newQuery(onlyNew), profile)
}

// RemoveProfile removes a profile that no station names. Any other is refused with [api.InUse].
func (c *Client) RemoveProfile(ctx context.Context, key string) error {
	return c.remove(ctx, "/profiles/"+segment(key))
}
