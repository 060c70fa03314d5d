// Package gate decides what is sent, and alone changes a call's state.
//
//	waiting -> sending -> done | failed | unknown
//	waiting -> dismissed | void | unknown (by a restore)
//
// Each step is one compare-and-set, committed before anything is sent. However
// many processes share the database and wherever one of them dies, a call is
// sent at most once.
package gate

import (
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Gate stands between callers and APIs. Its own refusals are each an [*api.Problem].
type Gate struct {
	Store *store.Store
	Vault *vault.Vault
	// Accounts holds the connections that calls are made with.
	Accounts *oauth.Keeper
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	Now   func() time.Time
	// Limits keep one caller from taking what all share.
	Limits *Limits
	// Stopping, once closed, ends each wait for a call.
	Stopping <-chan struct{}

	// Using, if set, can bring an integration's tools up to date before one of them is used.
	Using func(ctx context.Context, team, integration string)

	tools     memo.Cache[*readyTool]
	redactors memo.Cache[*redact.Redactor]
	outlines  memo.Cache[[]toolspec.Tool]
	// families holds, by token, the one that it is charged to.
	families memo.Cache[string]
}

// longestSentence bounds an intent, and a reason for dismissing.
const longestSentence = 4000

// now is as exact as the database.
func (g *Gate) now() time.Time { return g.Now().UTC().Truncate(time.Microsecond) }
