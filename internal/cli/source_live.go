package cli

import (
	"context"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// isLive reports whether a bare source is an endpoint that lists its own tools.
func isLive(def *integration.Definition) bool {
	return def.GraphQL != nil && def.GraphQL.Document == "" || def.MCP != nil && def.MCP.Document == ""
}

// openLive reads the tools at the SOURCE, which alone gets --header, and points
// their calls at --base-url. A definition has one URL for both, so it gives a set.
func (f *sourceFlags) openLive(ctx context.Context, src *integration.Source, opts integration.Options) (*loaded, error) {
	def := src.Definition
	endpoint := func() *string {
		if def.MCP != nil {
			return &def.MCP.URL
		}
		return &def.GraphQL.URL
	}()
	location := *endpoint
	if _, err := f.amend(def); err != nil {
		return nil, err
	}
	*endpoint = location
	set, err := integration.Generate(ctx, def, opts)
	if err != nil {
		return nil, withHint(err)
	}
	for _, t := range set.Tools {
		if t.MCP != nil {
			t.MCP.URL = f.baseURL
		} else {
			t.GraphQL.URL = f.baseURL
		}
	}
	set.Described.Hash = toolspec.Hash(set.Tools)
	opts.TrustHosts = append(opts.TrustHosts, f.baseURL)
	return &loaded{Source: src, set: set, opts: opts}, nil
}
