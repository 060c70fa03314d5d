package apiclient

import (
	"context"
	"net/http"
	"net/url"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Rules lists the caller's rule for each tool that acts with their account, in one integration or in all for "".
func (c *Client) Rules(ctx context.Context, integration string) ([]api.Rule, error) {
	return get[[]api.Rule](ctx, c, "/rules?integration="+url.QueryEscape(integration))
}

// SetRule stores the caller's rule for the tool with that ID, and applies it to their calls that wait.
func (c *Client) SetRule(ctx context.Context, tool string, rule approvaldefaults.Rule) (*api.Rule, error) {
	return send[*api.Rule](ctx, c, http.MethodPut, "/rules/"+segment(tool), api.Rule{Rule: rule})
}
