package api

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/harness"
)

// Profile is one that a team holds, with where each harness departs from it.
type Profile struct {
	harness.Profile `json:",inline"`
	Warnings        []harness.Warning `json:"warnings"`
}

// Profiles lists the team's profiles, by key.
func (c *Client) Profiles(ctx context.Context) ([]Profile, error) {
	return get[[]Profile](ctx, c, "/profiles")
}

// Profile returns one.
func (c *Client) Profile(ctx context.Context, key string) (*Profile, error) {
	return get[*Profile](ctx, c, "/profiles/"+segment(key))
}

// PutProfile stores a profile under its key. With onlyNew, one that exists is refused with [Exists].
func (c *Client) PutProfile(ctx context.Context, profile *harness.Profile, onlyNew bool) (*Profile, error) {
	return send[*Profile](ctx, c, http.MethodPut, "/profiles/"+segment(profile.Key)+newQuery(onlyNew), profile)
}

// RemoveProfile removes one that no station names. Any other is refused with [InUse].
func (c *Client) RemoveProfile(ctx context.Context, key string) error {
	return c.remove(ctx, "/profiles/"+segment(key))
}
