package gate

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Tallies counts the waiting calls that a person may read, and that are put to no one else.
func (g *Gate) Tallies(ctx context.Context, caller api.Caller) ([]api.Tally, error) {
	if err := g.endLapsed(ctx, caller.Team); err != nil {
		return nil, err
	}
	return g.Store.Tallies(ctx, caller.Team, caller.Person, Readable(caller, api.Filter{}).Caller)
}

// Contents decodes the files and the base64 among a call's inputs, as the caller may read those.
// It masks what it has decoded too, since wrapped lines or another charset hide a secret from the inputs' mask.
func (g *Gate) Contents(ctx context.Context, caller api.Caller, id string) ([]api.Content, error) {
	call, err := g.Get(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	contents := api.ContentsOf(call.Inputs)
	if len(contents) == 0 {
		return nil, nil
	}
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	hide := masks.forInputs(*call).bytes
	for i := range contents {
		_, contents[i].Data = redact.Body("", contents[i].Data, hide)
	}
	return contents, nil
}
