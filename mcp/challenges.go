package mcp

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

var _ source.Challenger[Settings] = sourceKind{}

// Challenges asks the server for its tools, which is how the MCP specification starts discovery.
func (sourceKind) Challenges(ctx context.Context, s *Settings, r *source.Reader) []string {
	_, err := readServer(ctx, s, r)
	if signIn, ok := errors.AsType[*SignInError](err); ok {
		return signIn.Challenges
	}
	return nil
}
