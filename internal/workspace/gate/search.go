package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// callsPicked returns the calls that a filter picks. Intents and inputs are stored sealed, so the database cannot
// search them for its words. They are searched as the caller may read them, or a search would test guesses at a secret.
func (g *Gate) callsPicked(ctx context.Context, caller api.Caller, filter api.Filter) ([]store.Call, error) {
	words := strings.Fields(strings.ToLower(filter.Words))
	if len(words) == 0 {
		return g.Store.Calls(ctx, caller.Team, filter)
	}
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	wanted := filter.Limit
	filter.Limit = api.LargestPage
	var found []store.Call
	for ctx.Err() == nil {
		page, err := g.Store.Calls(ctx, caller.Team, filter)
		for i := range page {
			if len(found) < wanted && holdsAll(masks.call(page[i].Call), words) {
				found = append(found, page[i])
			}
		}
		if len(found) == wanted || len(page) < filter.Limit {
			return found, err
		}
		filter = filter.Past(page[len(page)-1].ID)
	}
	return nil, ctx.Err()
}

// holdsAll reports whether a call holds each of some words, which are in lower case.
func holdsAll(call api.Call, words []string) bool {
	parts := []string{call.Intent, call.Tool, string(call.Inputs), call.Caller, call.Run, call.ID}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
