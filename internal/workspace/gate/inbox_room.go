package gate

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// checkRoom refuses a call that would take those that wait past a limit, and notes whose share it takes.
// A token and the runs that it starts get half of the team's room, so there is always some for the others.
func (g *Gate) checkRoom(ctx context.Context, db *store.Store, caller api.Caller, row *store.Call) (err error) {
	if row.ChargedTo, err = db.ChargedToken(ctx, caller.Token); err != nil {
		return err
	}
	if !caller.Can(api.ScopeApprove) { // one who may approve is no agent, and can make room
		who := "this run"
		if row.Run == "" {
			who = "the token " + row.ChargedTo
		}
		own, err := db.WaitingOfRun(ctx, row.Team, row.ChargedTo, row.Run)
		if err != nil {
			return err
		}
		if err := checkLoad(row, *own, g.Limits.caller, who); err != nil {
			return err
		}
	}
	team, err := db.WaitingInTeam(ctx, row.Team)
	if err != nil {
		return err
	}
	if err := checkLoad(row, *team, g.Limits.team, "the team"); err != nil {
		return err
	}
	half := store.Load{Calls: (g.Limits.team.Calls + 1) / 2, Bytes: g.Limits.team.Bytes / 2}
	if row.ChargedTo == "" || checkLoad(row, *team, half, "") == nil {
		return nil
	}
	family, err := db.WaitingOfToken(ctx, row.Team, row.ChargedTo)
	if err != nil {
		return err
	}
	return checkLoad(row, *family, half, "the token "+row.ChargedTo+", with its runs,")
}

// checkLoad refuses a call that, added to a load, would pass the limit.
func checkLoad(row *store.Call, load, limit store.Load, who string) error {
	var reached string
	switch {
	case load.Calls >= limit.Calls:
		reached = fmt.Sprintf("%d waiting calls", limit.Calls)
	case load.Bytes+int64(row.Size) > limit.Bytes:
		reached = api.Size(limit.Bytes) + " in waiting calls"
	default:
		return nil
	}
	return api.Errorf(api.TooMany, "%s is at its limit of %s; a person must decide some first", who, reached)
}
