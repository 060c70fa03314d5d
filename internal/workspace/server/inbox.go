package server

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func (s *server) tallyInbox(ctx context.Context, r request) ([]api.Tally, error) {
	return s.gate.Tallies(ctx, r.Caller)
}

func (s *server) listContents(ctx context.Context, r request) ([]api.Content, error) {
	return s.gate.Contents(ctx, r.Caller, r.PathValue("id"))
}
