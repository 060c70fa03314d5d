package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// Rule is the caller's own rule for a tool that acts with their account.
type Rule struct {
	// Tool is the tool's ID. In a request, the path gives it.
	Tool string                `json:"tool,omitempty"`
	Rule approvaldefaults.Rule `json:"rule"`
	// TeamWaits says that the team has the tool wait, whatever the rule.
	TeamWaits bool `json:"teamWaits,omitzero"`
}

// Rules lists the caller's rule for each tool that acts with their account, in one integration or in all for "".
func (c *Client) Rules(ctx context.Context, integration string) ([]Rule, error) {
	return get[[]Rule](ctx, c, "/rules?integration="+url.QueryEscape(integration))
}

// SetRule stores the caller's rule for the tool with that ID, and applies it to their calls that wait.
func (c *Client) SetRule(ctx context.Context, tool string, rule approvaldefaults.Rule) (*Rule, error) {
	return send[*Rule](ctx, c, http.MethodPut, "/rules/"+segment(tool), Rule{Rule: rule})
}
