// Package gate decides what is sent, and alone changes a call's state.
//
//	waiting -> sending -> done | failed | unknown
//	waiting -> dismissed | void
//
// Each step is one compare-and-set, committed before anything is sent. However
// many processes share the database and wherever one of them dies, a call is
// sent at most once.
package gate

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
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

	// Using is told of an integration before one of its tools is looked up.
	Using func(ctx context.Context, team, integration string)

	compiled  compiled
	redactors memo.Cache[*redact.Redactor]
	// families holds, by token, the one that it is charged to.
	families memo.Cache[string]
}

// longestSentence bounds an intent, and a reason for dismissing.
const longestSentence = 4000

// Tool returns the caller's tool with that ID. Whatever describes or calls a tool gets it here.
func (g *Gate) Tool(ctx context.Context, caller api.Caller, id string) (*store.Tool, error) {
	if !caller.HasTool(id) {
		return nil, api.Errorf(api.NotOffered, "%q is not one of this run's tools", id)
	}
	if integration, _, _ := strings.Cut(id, "."); integration != "" {
		g.Using(ctx, caller.Team, integration)
	}
	tool, err := g.Store.Tool(ctx, caller.Team, id)
	if errors.Is(err, store.ErrNotFound) && caller.Run != "" {
		return nil, api.Errorf(api.NotOffered, "%q is no longer offered", id)
	} else if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NoTool, "no tool is named %q", id)
	}
	return tool, err
}

// now is as exact as the database.
func (g *Gate) now() time.Time { return g.Now().UTC().Truncate(time.Microsecond) }
