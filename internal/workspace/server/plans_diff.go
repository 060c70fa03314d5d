package server

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// diffFrom compares a draft's tools with the stored ones that a proposal names.
func (s *server) diffFrom(ctx context.Context, r request, from *api.Baseline, d *draft) (*api.Diff, error) {
	if from.Team != r.Team && !r.Can(api.ScopeAdmin) {
		return nil, api.Errorf(api.Forbidden, "the caller is in the team %s, and cannot read %q", r.Team, from.Team)
	}
	// Most plans change nothing, and need not pay for reading every stored tool.
	if from.Digest == d.Summary.Digest {
		return &api.Diff{}, nil
	}
	row, err := s.Store.Integration(ctx, from.Team, from.Integration)
	if errors.Is(err, store.ErrNotFound) {
		return &api.Diff{}, nil
	} else if err != nil {
		return nil, err
	}
	stored, err := s.Store.WholeSet(ctx, from.Team, row)
	if err != nil {
		return nil, err
	}
	changes, err := toolspec.Diff(stored, d.set)
	if err != nil {
		return nil, err
	}
	return api.NewDiff(changes), nil
}
