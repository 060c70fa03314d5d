package apiclient

import (
	"context"
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Plan says what applying a proposal would do, and stores nothing. The team need not exist yet.
func (c *Client) Plan(ctx context.Context, proposal api.Proposal) (*api.Plan, error) {
	return sendSource[*api.Plan](ctx, c, "/plans", proposal, proposal.Opened)
}

// ApplyPlan stores what [Client.Plan] would return. It stores nothing if Summary is nil.
func (c *Client) ApplyPlan(ctx context.Context, proposal api.Proposal) (*api.Plan, error) {
	return sendSource[*api.Plan](ctx, c, "/plans/apply", proposal, proposal.Opened)
}

// Summary returns the summary of an integration's stored tools.
func (c *Client) Summary(ctx context.Context, id string) (*api.Summary, error) {
	return get[*api.Summary](ctx, c, "/integrations/"+segment(id)+"/summary")
}

// Definition returns an integration's definition, without the parts of its URLs that may hold a credential.
func (c *Client) Definition(ctx context.Context, id string) (json.RawMessage, error) {
	return get[json.RawMessage](ctx, c, "/integrations/"+segment(id)+"/definition")
}
