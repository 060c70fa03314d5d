package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// access is who may use a route. The zero value admits no one.
type access struct {
	// open needs no token, and runs admits a run's.
	open, runs bool
	// A person needs one of scopes and, if it is set, also as well.
	scopes []api.Scope
	also   api.Scope
}

// These are the kinds of access that routes have.
var (
	anyone              = access{open: true}
	anyCaller           = mayRead.orRun()
	onlyRuns            = access{runs: true}
	mayRead             = access{scopes: []api.Scope{api.ScopeRead}}
	mayCall             = access{scopes: []api.Scope{api.ScopeCall}}
	mayConfigure        = access{scopes: []api.Scope{api.ScopeConfigure}}
	maySetSecrets       = access{scopes: []api.Scope{api.ScopeSecrets}}
	mayCallOrApprove    = access{scopes: []api.Scope{api.ScopeCall, api.ScopeApprove}}
	mayCallOrSetSecrets = access{scopes: []api.Scope{api.ScopeCall, api.ScopeSecrets}}
	mayAdminister       = access{scopes: []api.Scope{api.ScopeConfigure}, also: api.ScopeAdmin}
	// A hook holds a secret, and is told of every call.
	maySetHooks = access{scopes: []api.Scope{api.ScopeConfigure}, also: api.ScopeSecrets}
)

func (a access) orRun() access {
	a.runs = true
	return a
}

func (a access) admits(c api.Caller) bool {
	if c.Run != "" {
		return a.runs
	}
	return slices.ContainsFunc(a.scopes, c.Can) && (a.also == "" || c.Can(a.also))
}

// needs completes the sentence "It needs ...".
func (a access) needs() string {
	if a.open {
		return "no token"
	}
	if len(a.scopes) == 0 {
		return "a run's token"
	}
	text := "a person's token with the scope " + api.JoinScopes(a.scopes, " or ")
	if a.also != "" {
		text += " and the scope " + string(a.also)
	}
	if a.runs {
		text += ", or a run's token"
	}
	return text
}

// describeCaller says what a caller has, to follow a sentence about what it needs.
func describeCaller(c api.Caller) string {
	if c.Run != "" {
		return "the caller is a run"
	}
	return "the caller's has " + api.JoinScopes(c.Scopes, ", ")
}

// admit is the one check that every request passes before its body is read. It
// returns the caller, in the team that the request is for.
func (s *server) admit(r *http.Request, a access) (api.Caller, error) {
	if a.open {
		return api.Caller{}, nil
	}
	caller, err := s.Identify(r)
	if err != nil {
		return api.Caller{}, err
	}
	if !a.admits(caller) {
		return caller, api.Errorf(api.Forbidden, "this needs %s, and %s", a.needs(), describeCaller(caller))
	}
	team, err := s.actingTeam(r, caller)
	if err == nil {
		caller.Team = team
	}
	return caller, err
}

// ByToken identifies a caller by the bearer token that a request shows.
func ByToken(db *store.Store, now func() time.Time) func(*http.Request) (api.Caller, error) {
	var toolLists memo.Cache[[]string] // A station may have thousands of tools.
	return func(r *http.Request) (api.Caller, error) {
		value, ok := api.BearerToken(r)
		if !ok {
			return api.Caller{}, api.Errorf(api.Unauthorized,
				"this needs a token, in the header Authorization: Bearer TOKEN")
		}
		token, err := findBearer(r.Context(), db, value, now())
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return api.Caller{}, err
		}
		if err != nil || token.Kind == api.LinkToken {
			return api.Caller{}, api.Errorf(api.Unauthorized, "the token is wrong, or was revoked, or has ended")
		}
		caller := api.Caller{
			Team:      token.Team,
			Person:    token.Person,
			Scopes:    token.Scopes,
			Token:     token.ID,
			ExpiresAt: token.ExpiresAt,
		}
		if token.Kind == api.RunToken {
			caller.Run = token.ID
			caller.Station = token.Station
			caller.Tools, err = toolLists.Get(string(token.Tools), "", func() ([]string, int, error) {
				tools, err := decodeToolList(token.Tools)
				return tools, len(tools), err
			})
		}
		return caller, err
	}
}

// decodeToolList reads a run's tools, and sorts them. A run whose station has been removed has no list.
func decodeToolList(data []byte) ([]string, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var tools []string
	err := api.Unmarshal(data, &tools)
	slices.Sort(tools)
	return tools, err
}

// findBearer finds a token, and holds it to what its person may do now.
func findBearer(ctx context.Context, db *store.Store, value string, now time.Time) (*store.Bearer, error) {
	token, err := db.Bearer(ctx, hashToken(strings.TrimSpace(value)), now)
	if err != nil {
		return nil, err
	}
	holder := api.Caller{Scopes: token.Holder.Scopes}
	if token.Team != token.Holder.Team && !holder.Can(api.ScopeAdmin) {
		return nil, store.ErrNotFound
	}
	if token.Kind == api.RunToken && !holder.Can(api.ScopeCall) {
		return nil, store.ErrNotFound
	}
	token.Scopes = scopesHeldBy(holder, token.Scopes)
	return token, nil
}

// hashToken needs no salt or stretching, since a token has 130 random bits.
func hashToken(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}

// checkHasScopes refuses a caller who would give, or take away, a scope that it does not have.
func checkHasScopes(c api.Caller, scopes []api.Scope) error {
	lacking := slices.DeleteFunc(slices.Clone(scopes), c.Can)
	if len(lacking) == 0 {
		return nil
	}
	return api.Errorf(api.Forbidden, "a token cannot give or take away more than it has: this needs %s, and %s",
		api.JoinScopes(lacking, ", "), describeCaller(c))
}

// scopesHeldBy returns those of the scopes that c has.
func scopesHeldBy(c api.Caller, scopes []api.Scope) []api.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(s api.Scope) bool { return !c.Can(s) })
}

// grantable returns the scopes that are asked for, in order and with read, if the caller may give them.
func grantable(c api.Caller, asked []api.Scope) ([]api.Scope, error) {
	known := api.Scopes()
	for _, scope := range asked {
		if !slices.Contains(known, scope) {
			return nil, api.Errorf(api.BadRequest, "%q is not a scope; they are %s", scope, api.JoinScopes(known, ", "))
		}
	}
	scopes := scopesHeldBy(api.Caller{Scopes: append(asked, api.ScopeRead)}, known)
	return scopes, checkHasScopes(c, scopes)
}
