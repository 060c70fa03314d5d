package server

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func (s *server) listHooks(ctx context.Context, r request) ([]*api.Hook, error) {
	return s.hooks.List(ctx, r.Team)
}

func (s *server) getHook(ctx context.Context, r request) (*api.Hook, error) {
	return s.hooks.Get(ctx, r.Team, r.PathValue("key"))
}

func (s *server) setHook(ctx context.Context, r request, asked api.NewHook) (*api.Hook, error) {
	unmatched, err := s.catalog.Unmatched(ctx, r.Team, asked.Match.Tools)
	if err != nil {
		return nil, err
	}
	hook, err := s.hooks.Set(ctx, r.Caller, r.PathValue("key"), asked, r.mustBeNew())
	if err != nil {
		return nil, err
	}
	hook.Unmatched = unmatched
	return hook, nil
}

func (s *server) removeHook(ctx context.Context, r request) (empty, error) {
	return empty{}, s.hooks.Remove(ctx, r.Caller, r.PathValue("key"))
}
