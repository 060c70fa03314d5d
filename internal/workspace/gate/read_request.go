package gate

import (
	"context"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// requestOfRead makes a read's request again, since keeping it would slow every read. It returns nil
// unless the tool and the journal's inputs still give the very call that was sent.
func (g *Gate) requestOfRead(ctx context.Context, caller api.Caller, row *store.Call) *integration.Request {
	j, err := g.newJob(ctx, caller, row.Tool, caller.Person)
	if err != nil {
		return nil
	}
	call, err := g.prepare(ctx, j, row.Inputs)
	if err != nil {
		return nil
	}
	if digest, err := g.Vault.Fingerprint(call.Digest); err != nil || digest != row.Digest {
		return nil
	}
	request := j.shown(ctx, call)
	return &request
}
