package gate

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// SealJournal gives the calls that an earlier version kept in the clear the form of new ones:
// sealed, with their credentials masked in the journal, and within its limits.
func (g *Gate) SealJournal(ctx context.Context) error {
	type toolKey struct{ team, id string }
	tools := map[toolKey]*store.Tool{}
	return g.Store.SealJournal(ctx, func(tx *store.Store, old *store.UnsealedCall) (err error) {
		key := toolKey{team: old.Team, id: old.Tool}
		if tools[key] == nil {
			if tools[key], err = toolOrNone(ctx, tx, old.Team, old.Tool); err != nil {
				return err
			}
		}
		return g.revise(old, tools[key])
	})
}

// toolOrNone leaves Tool nil for a tool that has gone. Its credentials are then known only by their names.
func toolOrNone(ctx context.Context, tx *store.Store, team, id string) (*store.Tool, error) {
	tool, err := tx.Tool(ctx, team, id)
	if errors.Is(err, store.ErrNotFound) || api.CodeOf(err) == api.Unusable {
		return &store.Tool{}, nil
	}
	return tool, err
}

// untitle ties a waiting call to its tool without the tool's title, as a new call is.
// One that cannot be prepared is left as it is, and is void when someone decides it.
func untitle(old *store.UnsealedCall, tool *store.Tool) {
	if old.State != api.Waiting || tool.Tool == nil {
		return
	}
	if tool.Untitled() == tool.Tool || old.ToolDigest != tool.Digest() {
		return
	}
	inputs := old.Detail.Inputs
	if old.Detail.Given != nil {
		inputs = old.Detail.Given
	}
	if call, err := integration.Prepare(tool.Set, tool.Name, inputs); err == nil {
		old.Digest = call.Digest
		old.AskedDigest = call.Digest
		old.ToolDigest = tool.Untitled().Digest()
	}
}

func (g *Gate) revise(old *store.UnsealedCall, stored *store.Tool) (err error) {
	untitle(old, stored)
	tool := stored.Tool
	inputs := old.Inputs
	if old.Detail != nil {
		inputs = old.Detail.Inputs
	}
	if old.Asked != nil {
		private := mask{}.journal(&old.Call, tool, old.Asked)
		old.Asked = old.Inputs
		old.Intent = private.text(old.Intent)
	}
	private := mask{}.journal(&old.Call, tool, inputs)
	old.Intent = private.text(old.Intent)
	old.Reason = private.text(old.Reason)
	old.Problem = shortenText(private.text(old.Problem))
	if old.Digest, err = g.Vault.Fingerprint(old.Digest); err != nil {
		return err
	}
	old.AskedDigest, err = g.Vault.Fingerprint(old.AskedDigest)
	return err
}
