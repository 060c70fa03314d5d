package gate

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// dismissalsPerCommit spares each dismissal a commit of its own, and holds up no other writer for long.
const dismissalsPerCommit = 100

// A dismissal is one person's decision, for one call or for many.
type dismissal struct {
	by api.Caller
	// reason has the team's secrets masked.
	reason string
}

func (g *Gate) newDismissal(ctx context.Context, caller api.Caller, reason string) (dismissal, error) {
	if len(reason) > longestSentence {
		return dismissal{}, api.Errorf(api.InvalidInput,
			"the reason is a sentence or two, of at most %d bytes", longestSentence)
	}
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return dismissal{}, err
	}
	return dismissal{by: caller, reason: masks.chosen.text(reason)}, nil
}

// dismissed returns a waiting call as it is to be stored, if the dismissal's person may decide it.
func (g *Gate) dismissed(ctx context.Context, d dismissal, id string) (*store.Call, error) {
	row, err := g.undecided(ctx, d.by, id)
	if err != nil {
		return nil, err
	}
	if d.reason != "" {
		// Reading the call's inputs takes memory, which is given back when this context ends.
		reading, done := context.WithCancel(ctx)
		defer done()
		private, err := g.credentialsOf(reading, d.by, row)
		if err != nil {
			return nil, err
		}
		row.Reason = private.text(d.reason)
	}
	row.State = api.Dismissed
	row.Decision = api.Declined
	row.DecidedBy = d.by.Person
	row.DecidedAt = g.now()
	row.EndedAt = row.DecidedAt
	return row, nil
}

// Dismiss ends a waiting call unsent.
func (g *Gate) Dismiss(ctx context.Context, caller api.Caller, id, reason string) (*api.Call, error) {
	d, err := g.newDismissal(ctx, caller, reason)
	if err != nil {
		return nil, err
	}
	row, err := g.dismissed(ctx, d, id)
	if err != nil {
		return nil, err
	}
	if err := decide(ctx, g.Store, row); err != nil {
		return nil, err
	}
	return g.Await(ctx, caller, id, 0)
}

// DismissMany ends waiting calls unsent. One that cannot be dismissed does not keep the others from it.
func (g *Gate) DismissMany(ctx context.Context, caller api.Caller, asked api.Dismissals) (*api.DismissedCalls, error) {
	if asked.Filters() == (len(asked.IDs) > 0) {
		return nil, api.Errorf(api.BadRequest, "give the ids of calls, or else a run, a tool or an age")
	}
	if len(asked.IDs) > api.LargestPage {
		return nil, api.Errorf(api.OverLimit, "more than the limit of %d ids are given", api.LargestPage)
	}
	d, err := g.newDismissal(ctx, caller, asked.Reason)
	if err != nil {
		return nil, err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(asked.IDs)))
	if asked.Filters() {
		if ids, err = g.pickWaiting(ctx, caller, asked); err != nil {
			return nil, err
		}
	}
	result := &api.DismissedCalls{}
	for some := range slices.Chunk(ids, dismissalsPerCommit) {
		if err := g.dismissTogether(ctx, d, some, result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// pickWaiting returns the ids of the calls in the caller's inbox that the filters pick.
func (g *Gate) pickWaiting(ctx context.Context, caller api.Caller, asked api.Dismissals) ([]string, error) {
	filter := Readable(caller, api.Filter{
		State: api.Waiting,
		For:   caller.Person,
		Run:   asked.Run,
		Tool:  asked.Tool,
		Limit: api.LargestPage,
	})
	var ids []string
	for {
		page, err := g.Store.Calls(ctx, caller.Team, filter)
		for i := range page {
			if asked.OlderThan.IsZero() || page[i].CreatedAt.Before(asked.OlderThan) {
				ids = append(ids, page[i].ID)
			}
		}
		if len(page) < filter.Limit {
			return ids, err
		}
		filter.Before = page[len(page)-1].ID
	}
}

// dismissTogether dismisses calls in one commit, and adds each to the result.
func (g *Gate) dismissTogether(ctx context.Context, d dismissal, ids []string, result *api.DismissedCalls) error {
	// leave notes a refusal, and returns only a failure of the workspace.
	leave := func(id string, err error) error {
		if api.CodeOf(err) == "" {
			return err
		}
		result.Left = append(result.Left, api.LeftCall{ID: id, Problem: err.Error()})
		return nil
	}
	var rows []*store.Call
	for _, id := range ids {
		row, err := g.dismissed(ctx, d, id)
		if err == nil {
			rows = append(rows, row)
		} else if err := leave(id, err); err != nil {
			return err
		}
	}
	return g.Store.Atomically(ctx, d.by.Team, func(tx *store.Store) error {
		for _, row := range rows {
			err := decide(ctx, tx, row)
			if err == nil {
				result.Dismissed = append(result.Dismissed, row.ID)
			} else if err := leave(row.ID, err); err != nil {
				return err
			}
		}
		return nil
	})
}

// credentialsOf returns a mask of the credentials among a stored call's inputs.
func (g *Gate) credentialsOf(ctx context.Context, caller api.Caller, row *store.Call) (mask, error) {
	if !row.Private {
		return mask{}, nil
	}
	tool, err := toolOrNone(ctx, g.Store, row.Team, row.Tool)
	if err != nil {
		return mask{}, err
	}
	if err := g.reserve(ctx, caller, int64(row.Size)); err != nil {
		return mask{}, err
	}
	inputs, err := g.Store.GivenInputs(ctx, row)
	if err != nil {
		return mask{}, err
	}
	_, values := tool.MaskInputs(inputs)
	return maskOfCredentials(values), nil
}
