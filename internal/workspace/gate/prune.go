package gate

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Prune removes a team's calls that ended before a time, apart from those that a later call could be found to repeat.
// announce may be nil. Otherwise it runs in the first transaction that removes anything.
func (g *Gate) Prune(
	ctx context.Context, team string, before time.Time, announce func(tx *store.Store) error,
) (pruned api.Pruned, err error) {
	if err := g.endLapsed(ctx, team); err != nil {
		return pruned, err
	}
	pruned.Calls, pruned.Runs, err = g.Store.Prune(ctx, store.Pruning{
		Team:          team,
		Before:        before,
		DecidedBefore: g.now().Add(-repeatWindow),
		Now:           g.now(),
		Announce:      announce,
	})
	return pruned, err
}
