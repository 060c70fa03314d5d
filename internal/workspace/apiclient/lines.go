package apiclient

import (
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Line returns the team's line with that key.
func (c *Client) Line(ctx context.Context, key string) (*api.Line, error) {
	return get[*api.Line](ctx, c, "/lines/"+segment(key))
}

// PutLine stores a line with all its stations. With onlyNew, one that exists is refused with [api.Exists].
func (c *Client) PutLine(ctx context.Context, line api.Line, onlyNew bool) (*api.Line, error) {
	return send[*api.Line](ctx, c, http.MethodPut, "/lines/"+segment(line.Key)+newQuery(onlyNew), line)
}

// RemoveLine removes a line, if it is there.
func (c *Client) RemoveLine(ctx context.Context, key string) error {
	return c.remove(ctx, "/lines/"+segment(key))
}

// Lines lists the team's lines, by key.
func (c *Client) Lines(ctx context.Context) ([]api.Line, error) {
	return get[[]api.Line](ctx, c, "/lines")
}

// PutStation stores one station, and its line if that is new. Its Tools may be
// patterns, as those of a [api.NewRun] are, and it keeps what they match now.
func (c *Client) PutStation(ctx context.Context, line string, station api.Station) (*api.Station, error) {
	return send[*api.Station](ctx, c, http.MethodPut, "/lines/"+segment(line)+"/stations/"+segment(station.Key), station)
}

// RemoveStation removes a station. Its runs are left with no tools.
func (c *Client) RemoveStation(ctx context.Context, line, key string) error {
	return c.remove(ctx, "/lines/"+segment(line)+"/stations/"+segment(key))
}
