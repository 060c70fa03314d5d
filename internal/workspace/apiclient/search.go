package apiclient

import (
	"context"
	"net/url"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Search returns the tools that best answer a query, or the first by ID for an empty one. It looks
// in one integration, or in all for "". A limit of 0 means no limit.
func (c *Client) Search(ctx context.Context, integration, query string, limit int) (*api.Found, error) {
	const longest = 4 << 10 // far more than the words that count, and within what a URL may have
	asked := url.Values{
		"integration": {integration},
		"query":       {query[:min(len(query), longest)]},
		"limit":       {strconv.Itoa(limit)},
	}
	return get[*api.Found](ctx, c, "/search?"+asked.Encode())
}

// Named is [Client.Outlines] for only the tools that have a name, in any integration.
func (c *Client) Named(ctx context.Context, name string) ([]*toolspec.Set, error) {
	return get[[]*toolspec.Set](ctx, c, "/tools?name="+url.QueryEscape(name))
}
