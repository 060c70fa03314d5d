package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Line returns one of the team's.
func (c *Client) Line(ctx context.Context, key string) (*api.Line, error) {
	return get[*api.Line](ctx, c, "/lines/"+segment(key))
}

// PutLine stores a line with all its stations. With onlyNew, one that exists is refused with [Exists].
func (c *Client) PutLine(ctx context.Context, line api.Line, onlyNew bool) (*api.Line, error) {
	return send[*api.Line](ctx, c, http.MethodPut, "/lines/"+segment(line.Key)+newQuery(onlyNew), line)
}

// RemoveLine removes one, if it is there.
func (c *Client) RemoveLine(ctx context.Context, key string) error {
	return c.remove(ctx, "/lines/"+segment(key))
}
