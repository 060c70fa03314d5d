package gate

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// EndRestored makes each call that waits or is being sent unknown, and counts them. In a database that has been
// restored, any of them may have been sent since the backup. tx holds the lock of every team.
//
// No hook is told, since it may have heard how the call really ended.
func (g *Gate) EndRestored(ctx context.Context, tx *store.Store) (ended int, err error) {
	for {
		rows, err := tx.OpenCalls(ctx)
		if err != nil || len(rows) == 0 {
			return ended, err
		}
		for _, row := range rows {
			was := row.State
			row.State = api.Unknown
			row.EndedAt = g.now()
			row.Problem = fmt.Sprintf("%s: the workspace was restored from a backup in which it was still %s; "+
				"check at the API before trying again", integration.ErrUnknown, was)
			if _, err := tx.MoveCall(ctx, &row, was); err != nil {
				return ended, err
			}
		}
		ended += len(rows)
	}
}
