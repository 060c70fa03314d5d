package server

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// record notes a change to the caller's team in the transaction that makes it. Anyone in
// the team can read it, so the note must hold no secret.
func (s *server) record(ctx context.Context, tx *store.Store, by api.Caller, action api.Action, kind, key, note string) error {
	return s.recordDetails(ctx, tx, by, action, kind, key, api.ChangeDetails{Note: note})
}

func (s *server) recordDetails(ctx context.Context, tx *store.Store, by api.Caller, action api.Action, kind, key string, details api.ChangeDetails) error {
	return tx.AddChange(ctx, by.Team, &api.Change{At: s.Now().UTC().Truncate(time.Second), By: by.Person, Kind: kind, Key: key, Action: action, Details: details})
}

func (s *server) changes(ctx context.Context, r request) ([]api.Change, error) {
	before, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get("before"), "0"), 10, 64)
	if err != nil || before < 0 {
		return nil, api.Errorf(api.BadRequest, "before must be the id of a change")
	}
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "0"))
	if err != nil || limit < 0 || limit > api.MaxChanges {
		return nil, api.Errorf(api.BadRequest, "the limit must be a whole number, of at most %d", api.MaxChanges)
	}
	s.relistOnUse(ctx, r.Team, "")
	return s.Store.Changes(ctx, r.Team, cmp.Or(before, math.MaxInt64), cmp.Or(limit, api.DefaultChanges))
}
