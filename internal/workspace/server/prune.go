package server

import (
	"context"
	"errors"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// pruneInterval is the longest that a server with [Config.Keep] waits between prunings.
const pruneInterval = time.Hour

func (s *server) pruneJournal(ctx context.Context, r request, asked api.Pruning) (*api.Pruned, error) {
	if asked.Before.IsZero() {
		return nil, api.Errorf(api.BadRequest, "give the time before which calls are removed")
	}
	// A client's clock can be a little ahead. A time well in the future is a mistake, which would remove everything.
	if asked.Before.After(s.Now().Add(time.Minute)) {
		return nil, api.Errorf(api.BadRequest,
			"%s is in the future, so nothing was removed", asked.Before.Format(time.RFC3339))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.Stopping:
			cancel()
		case <-ctx.Done():
		}
	}()

	note := "calls that ended before " + asked.Before.UTC().Format(time.RFC3339)
	pruned, err := s.gate.Prune(ctx, r.Team, asked.Before, func(tx *store.Store) error {
		return s.record(ctx, tx, r.Caller, api.Removed, "journal", "calls", note)
	})
	if err == nil {
		err = s.Store.Shrink(ctx, pruned.Calls)
	}
	if err != nil && ctx.Err() != nil {
		return nil, api.Errorf(api.Unavailable, "pruning was stopped after %d calls; run it again", pruned.Calls)
	}
	return &pruned, err
}

// keepPruning removes calls as they grow older than [Config.Keep], until ctx ends.
func (s *server) keepPruning(ctx context.Context) {
	announced := map[string]bool{}
	for {
		s.warn(ctx, "cannot prune the journal", s.pruneEveryTeam(ctx, announced))
		if !sleep(ctx, min(max(s.Keep, time.Second), pruneInterval)) {
			return
		}
	}
}

// pruneEveryTeam records a change only for a team that is not among announced, since one an hour would bury the rest.
func (s *server) pruneEveryTeam(ctx context.Context, announced map[string]bool) error {
	teams, failed := s.Store.TeamsWithRecords(ctx)
	removed := 0
	for _, team := range teams {
		pruned, err := s.gate.Prune(ctx, team, s.Now().Add(-s.Keep), func(tx *store.Store) error {
			if announced[team] {
				return nil
			}
			note := "from now on, calls that ended more than " + api.FormatSpan(s.Keep) + " ago, as serve --keep asks"
			return s.record(ctx, tx, api.Caller{Team: team}, api.Removed, "journal", "calls", note)
		})
		failed = errors.Join(failed, err)
		removed += pruned.Calls
		if pruned == (api.Pruned{}) {
			continue
		}
		announced[team] = true
		if s.Log != nil {
			s.Log.Info("pruned", "team", team, "calls", pruned.Calls, "runs", pruned.Runs)
		}
	}
	if removed == 0 {
		return failed
	}
	return errors.Join(failed, s.Store.Shrink(ctx, removed))
}
