package gate

import (
	"context"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// KeepWaiting runs replace, which changes an integration's tools in tx. A call goes on waiting if its tool has
// only lost keywords that never applied, which earlier releases wrote, although that changes the tool's digest.
func (g *Gate) KeepWaiting(ctx context.Context, tx *store.Store, team, id string, replace func() error) error {
	waiting, err := tx.Calls(ctx, team, api.Filter{State: api.Waiting, Tool: id + ".*"})
	if err != nil {
		return err
	}
	before, err := toolsOf(ctx, tx, waiting)
	if err != nil {
		return err
	}
	if err := replace(); err != nil {
		return err
	}
	after, err := toolsOf(ctx, tx, waiting)
	if err != nil {
		return err
	}
	for name, old := range before {
		if !onlyTidied(old, after[name]) {
			continue
		}
		tied := old.Set.Digest(old.Untitled())
		for i := range waiting {
			if row := &waiting[i]; row.Tool == name && row.ToolDigest == tied {
				if err := g.retie(ctx, tx, row, old, after[name]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// toolsOf returns the tools of some calls, by ID.
func toolsOf(ctx context.Context, tx *store.Store, calls []store.Call) (tools map[string]*store.Tool, err error) {
	tools = map[string]*store.Tool{}
	for _, call := range calls {
		if tools[call.Tool] == nil {
			if tools[call.Tool], err = toolOrNone(ctx, tx, call.Team, call.Tool); err != nil {
				return nil, err
			}
		}
	}
	return tools, nil
}

// onlyTidied reports whether a tool's digest has changed, and only through keywords that do not apply.
func onlyTidied(old, now *store.Tool) bool {
	if old.Tool == nil || now.Tool == nil {
		return false
	}
	tied := old.Set.Digest(old.Untitled())
	withOldSchema := *now.Untitled()
	withOldSchema.InputSchema = old.InputSchema
	return now.Set.Digest(now.Untitled()) != tied && now.Set.Digest(&withOldSchema) == tied &&
		toolschema.SameWhereItApplies(old.InputSchema, now.InputSchema)
}

// retie moves a waiting call from one form of its tool to another. One that cannot be prepared is left to be voided.
func (g *Gate) retie(ctx context.Context, tx *store.Store, row *store.Call, old, now *store.Tool) error {
	inputs, err := tx.GivenInputs(ctx, row)
	if err != nil {
		return err
	}
	fingerprint := func(tool *store.Tool) string {
		call, err := integration.PrepareContext(ctx, tool.Set, tool.Name, inputs)
		if err != nil {
			return ""
		}
		digest, _ := g.Vault.Fingerprint(call.Digest) // It is empty after an error.
		return digest
	}
	digest := fingerprint(now)
	if digest == "" || fingerprint(old) != row.Digest {
		return nil
	}
	return tx.Retie(ctx, row, digest, now.Set.Digest(now.Untitled()))
}
