package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const withheld = "without the scope configure, a plan uses secrets only to read a source that has been applied"

var errWithheld = fmt.Errorf("%w for this plan", integration.ErrNoSecret)

// readsAsStored reports whether a proposal asks of its source just what the applied
// definition did. Any other could aim a GET, or an introspection's POST, at any path
// of a secret's host, so only one who may configure gets the secrets for it.
func (s *server) readsAsStored(ctx context.Context, team string, p *api.Proposal, def *integration.Definition) bool {
	if len(p.Header) > 0 || strings.Contains(p.Location, "://") {
		return false
	}
	sealed, err := s.Store.Definition(ctx, team, def.Integration)
	if err != nil {
		return false
	}
	plain, err := s.Vault.Open(sealed, "definition", team, def.Integration)
	if err != nil {
		return false
	}
	stored, err := integration.Import(plain, p.Location)
	return err == nil && sourceRequests(stored) == sourceRequests(def)
}

// sourceRequests spells the settings that can shape a request for a definition's source.
func sourceRequests(def *integration.Definition) string {
	var source integration.Definition
	if def.OpenAPI != nil {
		s := *def.OpenAPI
		s.Revision, s.Tools, source.OpenAPI = "", toolspec.Rules{}, &s
	}
	if def.GraphQL != nil {
		s := *def.GraphQL
		s.Revision, s.Tools, s.Operations, s.Depth, s.Scalars, source.GraphQL = "", toolspec.Rules{}, "", 0, nil, &s
	}
	if def.MCP != nil {
		s := *def.MCP
		s.Revision, s.Tools, source.MCP = "", toolspec.Rules{}, &s
	}
	text, _ := api.Marshal(&source) // it was read from JSON
	return string(text)
}
