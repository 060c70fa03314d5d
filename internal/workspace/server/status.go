package server

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// healthTimeout is how long the database has to answer a health check.
const healthTimeout = 2 * time.Second

func (s *server) getHealth(ctx context.Context, _ request) (empty, error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	if err := s.Store.CheckVersion(ctx); store.IsOutdated(err) {
		return empty{}, err
	} else if err != nil {
		return empty{}, api.Errorf(api.Unavailable, "the database does not answer")
	}
	return empty{}, nil
}

func (s *server) getWorkspace(ctx context.Context, _ request) (*api.Workspace, error) {
	return s.Store.Workspace(ctx)
}

func getCaller(_ context.Context, r request) (*api.Caller, error) { return &r.Caller, nil }
