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
	// A person needs one of scopes, and also if that is set.
	scopes []api.Scope
	also   api.Scope
}

var anyCaller = access{runs: true, scopes: []api.Scope{api.ScopeRead}}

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
	} else if len(a.scopes) == 0 {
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
		return caller, api.Errorf(api.Forbidden, "this needs %s, and %s", a.needs(), holds(caller))
	}
	team, err := s.actingTeam(r, caller)
	if err == nil {
		caller.Team = team
	}
	return caller, err
}

func holds(c api.Caller) string {
	if c.Run != "" {
		return "the caller is a run"
	}
	return "the caller's has " + api.JoinScopes(c.Scopes, ", ")
}

// ByToken identifies a caller by the bearer token that a request shows.
func ByToken(db *store.Store, now func() time.Time) func(*http.Request) (api.Caller, error) {
	var lists memo.Cache[[]string] // a station may have thousands of tools
	return func(r *http.Request) (api.Caller, error) {
		value, ok := api.BearerToken(r)
		if !ok {
			return api.Caller{}, api.Errorf(api.Unauthorized, "this needs a token, in the header Authorization: Bearer TOKEN")
		}
		b, err := bearer(r.Context(), db, value, now())
		switch {
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return api.Caller{}, err
		case err != nil || b.Kind == api.LinkToken:
			return api.Caller{}, api.Errorf(api.Unauthorized, "the token is wrong, or was revoked, or has ended")
		}
		caller := api.Caller{Team: b.Team, Person: b.Person, Scopes: b.Scopes, Token: b.ID, ExpiresAt: b.ExpiresAt}
		if b.Kind == api.RunToken {
			caller.Run, caller.Station = b.ID, b.Station
			caller.Tools, err = lists.Get(string(b.Tools), "", func() (tools []string, weight int, err error) {
				if len(b.Tools) > 0 {
					err = api.Unmarshal(b.Tools, &tools)
				}
				slices.Sort(tools)
				return tools, len(tools), err
			})
		}
		return caller, err
	}
}

// bearer finds a token, and holds it to what its person may do now.
func bearer(ctx context.Context, db *store.Store, value string, now time.Time) (*store.Bearer, error) {
	b, err := db.Bearer(ctx, hashToken(strings.TrimSpace(value)), now)
	if err != nil {
		return nil, err
	}
	holder := api.Caller{Scopes: b.Holder.Scopes}
	if b.Team != b.Holder.Team && !holder.Can(api.ScopeAdmin) || b.Kind == api.RunToken && !holder.Can(api.ScopeCall) {
		return nil, store.ErrNotFound
	}
	b.Scopes = shared(b.Scopes, holder)
	return b, nil
}

// hashToken needs no salt or stretching, since a token has 130 random bits.
func hashToken(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}

// shared returns those of the scopes that c has.
func shared(scopes []api.Scope, c api.Caller) []api.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(s api.Scope) bool { return !c.Can(s) })
}

// covers refuses a caller who would give, or take away, a scope that it does not have.
func covers(c api.Caller, scopes []api.Scope) error {
	if beyond := slices.DeleteFunc(slices.Clone(scopes), c.Can); len(beyond) > 0 {
		return api.Errorf(api.Forbidden, "a token cannot give or take away more than it has: this needs %s, and %s", api.JoinScopes(beyond, ", "), holds(c))
	}
	return nil
}

// grantable returns the scopes that are asked for, in order and with read.
func grantable(c api.Caller, asked []api.Scope) ([]api.Scope, error) {
	for _, scope := range asked {
		if !slices.Contains(api.Scopes(), scope) {
			return nil, api.Errorf(api.BadRequest, "%q is not a scope; they are %s", scope, api.JoinScopes(api.Scopes(), ", "))
		}
	}
	scopes := shared(api.Scopes(), api.Caller{Scopes: append(asked, api.ScopeRead)})
	return scopes, covers(c, scopes)
}

func me(_ context.Context, r request) (api.Caller, error) { return r.Caller, nil }

func (s *server) health(ctx context.Context, _ request) (none struct{}, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if s.Store.Ping(ctx) != nil {
		return none, api.Errorf(api.Unavailable, "the database does not answer")
	}
	return none, nil
}
