// Package people keeps a workspace's people, their teams and their tokens. It says whom a token stands for, and
// holds each change to one rule: a caller cannot give or take away more than it has.
//
// Whether a caller may use a route at all is for package server to say.
package people

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Service changes people, teams and tokens. [Service.Identify] needs only Store and Now.
type Service struct {
	Store *store.Store
	// Gate voids the calls, and Accounts revokes the grants, of a person who is removed or taken over.
	Gate     *gate.Gate
	Accounts *oauth.Keeper
	Now      func() time.Time

	// toolLists remembers the tools of runs, since a station may have thousands.
	toolLists memo.Cache[[]string]
}

// record notes a change to the caller's team, in the transaction that makes it. The note must hold no secret.
func (s *Service) record(
	ctx context.Context, tx *store.Store, by api.Caller, action api.Action, kind, key, note string,
) error {
	change := api.Change{Action: action, Kind: kind, Key: key, Details: api.ChangeDetails{Note: note}}
	return tx.RecordChange(ctx, by, s.Now(), change)
}
