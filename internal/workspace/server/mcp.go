package server

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func (s *server) listInstructions(ctx context.Context, r request) ([]api.Instructions, error) {
	return s.catalog.Instructions(ctx, r.Caller)
}

func (s *server) getProgress(ctx context.Context, r request) (*api.Progress, error) {
	seen, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("after"), "0"))
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "after must be the number of reports that have been seen")
	}
	wait, err := parseWait(r)
	if err != nil {
		return nil, err
	}
	progress, err := s.gate.AwaitProgress(ctx, r.Caller, r.PathValue("key"), seen, wait)
	if err != nil {
		return nil, err
	}
	_, err = s.Identify(r.Request) // A token that ended meanwhile gets no answer.
	return progress, err
}
