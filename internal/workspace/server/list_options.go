package server

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// listOptions returns all that reading a definition's source takes. person is who asks,
// or "" for the workspace itself. The read must not be made within a transaction.
func (s *server) listOptions(team, person string, def *integration.Definition, a *api.Apply, ring vault.Secrets) integration.Options {
	opts := s.Reach(a.Hosts)
	opts.Files, opts.Header, opts.Limits, opts.Secret, opts.Answers = a.Readable(), a.Header, a.Limits.Library(), ring.Secret, true
	access := &oauth.Access{Keeper: s.gate.Accounts, Account: store.Account{Team: team, Integration: def.Integration}, Head: pointing(def), Secrets: ring}
	opts.Token, opts.TokenRefused = access.Token, access.Refused
	// A read that is not an MCP listing could be aimed at any path, so it uses no other person's connection.
	if personal := def.Connection.Personal(); personal && isLive(def) {
		shared := &oauth.Listing{Access: access}
		opts.Token, opts.TokenRefused = shared.Token, shared.Refused
	} else if personal {
		access.Holder = person
	}
	return opts
}

// pointing returns as much of a definition's head as says where its tokens go.
func pointing(def *integration.Definition) *store.Head {
	return &store.Head{Connection: def.Connection, Audience: def.Audience()}
}

// audienceOf returns what a set's tokens are for. One that was saved or stored without that has it in its tools.
func audienceOf(set *toolspec.Set) string {
	var ofSource, ofAction string
	for i := 0; i < len(set.Tools) && set.Audience+ofSource == ""; i++ {
		switch t := &set.Tools[i]; {
		case t.Auth == nil || t.Auth.OAuth2 == nil:
		case t.HTTP != nil:
			ofSource = api.OriginOf(set.TokenOrigin)
		case t.MCP != nil:
			ofSource = t.Address().Origin + t.Address().Base
		case t.GraphQL != nil:
			ofSource = t.Address().Origin
		default:
			ofAction = cmp.Or(ofAction, t.Address().Origin)
		}
	}
	return cmp.Or(set.Audience, ofSource, ofAction)
}

// wantsConnection reports whether a source could not be read because it is behind OAuth.
func wantsConnection(def *integration.Definition, problem *api.Problem) bool {
	_, auth := sourceOf(def)
	return problem.SourceStatus == http.StatusUnauthorized && auth != nil && auth.OAuth2 != nil
}

// awaitingConnection returns the empty set that lets such a definition be applied, and so connected.
// It returns nil if stored, which may be nil, has tools from the same place, which stand in.
func awaitingConnection(def *integration.Definition, problem *api.Problem, stored *store.Integration) *toolspec.Set {
	if !wantsConnection(def, problem) || stored != nil && stored.Described != nil && stored.Tools > 0 && stored.Target() == pointing(def).Target() {
		return nil
	}
	// Even hand-written tools are held back: only the source says whether they replace ones that need approval.
	kind, _ := sourceOf(def)
	set := toolspec.NewSet(def.Integration, cmp.Or(strings.TrimSpace(def.Name), def.Integration))
	set.Connection, set.Audience = def.Connection, def.Audience()
	set.Described = &toolspec.Described{Kind: string(kind), Hash: toolspec.Hash(nil), Problem: problem.Detail}
	return set
}
