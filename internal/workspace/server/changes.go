package server

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// record notes a change to the caller's team, in the transaction that makes it. The note must hold no secret.
func (s *server) record(
	ctx context.Context, tx *store.Store, by api.Caller, action api.Action, kind, key, note string,
) error {
	change := api.Change{Action: action, Kind: kind, Key: key, Details: api.ChangeDetails{Note: note}}
	return tx.RecordChange(ctx, by, s.Now(), change)
}

func (s *server) listChanges(ctx context.Context, r request) ([]api.Change, error) {
	query := r.URL.Query()
	before, err := strconv.ParseInt(cmp.Or(query.Get("before"), "0"), 10, 64)
	if err != nil || before < 0 {
		return nil, api.Errorf(api.BadRequest, "before must be the id of a change")
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "0"))
	if err != nil || limit < 0 || limit > api.MaxChanges {
		return nil, api.Errorf(api.BadRequest, "the limit must be a whole number, of at most %d", api.MaxChanges)
	}
	s.catalog.Refresh(ctx, r.Team, "")
	return s.Store.Changes(ctx, r.Team, cmp.Or(before, math.MaxInt64), cmp.Or(limit, api.DefaultChanges))
}
