package server

import (
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// listOptions returns all that reading a definition's source takes. Its first
// arguments are the team, and the person who asks or "" for the workspace itself.
// The read must not be made within a transaction.
func (s *server) listOptions(_, _ string, _ *integration.Definition, a *api.Apply, ring vault.Ring) integration.Options {
	opts := s.Reach(a.Hosts)
	opts.Files, opts.Header, opts.Limits, opts.Secret, opts.Answers = a.Files, a.Header, a.Limits.Library(), ring.Secret, true
	return opts
}
