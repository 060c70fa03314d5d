package store

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Tallies counts a team's waiting calls, without those that are put to anyone but a person.
// If caller is not empty, only that caller's are counted.
func (s *Store) Tallies(ctx context.Context, team, person, caller string) ([]api.Tally, error) {
	fields := func(t *api.Tally) []any { return []any{&t.Run, &t.Caller, &t.Tool, &t.Calls} }
	// Grouping by run first keeps SQLite on an index of the waiting calls, and off that of the whole journal by tool.
	return queryAll(ctx, s, fields, `
		SELECT run, caller, tool, COUNT(*) FROM calls
		WHERE team = $1 AND state = 'waiting' AND put_to IN ('', $2) AND $3 IN ('', caller)
		GROUP BY run, caller, tool`, team, person, caller)
}
