package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/toolbox"
)

// A catalog is the tools that the workspace offers to one token.
type catalog struct {
	client *apiclient.Client
	known  knownTools
}

func (c catalog) Tool(ctx context.Context, id string) (*toolbox.Entry, error) {
	stored, err := c.client.Tool(ctx, id)
	if api.IsUnknownTool(err) {
		return nil, fmt.Errorf("%w: %w", integration.ErrNoTool, err)
	}
	if err != nil {
		return nil, err
	}
	entry := &toolbox.Entry{Tool: &stored.Tool, Learned: stored.Learned}
	entry.Uncut = func(ctx context.Context) (json.RawMessage, error) { return c.client.UncutSchema(ctx, id) }
	if stored.Rule == approvaldefaults.AskMeFirst {
		entry.Asks = approvaldefaults.AskedReason
	}
	c.known.remember(stored.Version, entry)
	return entry, nil
}

func (c catalog) Search(ctx context.Context, query string, limit int) (*toolbox.Found, error) {
	found, err := c.client.Search(ctx, "", query, limit)
	if err != nil {
		return nil, err
	}
	return &toolbox.Found{Results: found.Results, Among: found.Among, Integrations: found.Integrations}, nil
}
