package apiclient

import (
	"context"
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// UncutSchema returns a tool's input schema, with all that was cut out of it.
func (c *Client) UncutSchema(ctx context.Context, id string) (json.RawMessage, error) {
	stored, err := get[*api.Tool](ctx, c, "/tools/"+segment(id)+"?uncut=true")
	if err != nil {
		return nil, err
	}
	return stored.Tool.InputSchema, nil
}
