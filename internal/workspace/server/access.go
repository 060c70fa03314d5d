package server

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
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
		return caller, api.Errorf(api.Forbidden, "this needs %s, and %s", a.needs(), people.DescribeCaller(caller))
	}
	team, err := s.actingTeam(r, caller)
	if err == nil {
		caller.Team = team
	}
	return caller, err
}

// ByToken identifies a caller by the bearer token that a request shows.
func ByToken(db *store.Store, now func() time.Time) func(*http.Request) (api.Caller, error) {
	service := &people.Service{Store: db, Now: now}
	return func(r *http.Request) (api.Caller, error) {
		value, ok := api.BearerToken(r)
		if !ok {
			return api.Caller{}, api.Errorf(api.Unauthorized,
				"this needs a token, in the header Authorization: Bearer TOKEN")
		}
		return service.Identify(r.Context(), value)
	}
}

// actingTeam returns the team that a request is for.
func (s *server) actingTeam(r *http.Request, caller api.Caller) (string, error) {
	asked := cmp.Or(r.Header.Get(api.TeamHeader), caller.Team)
	_, route, _ := strings.Cut(r.Pattern, " /v1/")
	isAdmin := caller.Can(api.ScopeAdmin)
	switch {
	case asked == caller.Team:
		return asked, nil
	case !isAdmin && asked == api.AllTeams:
		return "", api.Errorf(api.Forbidden,
			"only an administrator can manage a secret that every team shares; name its team")
	case !isAdmin:
		return "", api.Errorf(api.Forbidden, "the caller is in the team %s, and cannot act in %q", caller.Team, asked)
	case route == "plans":
		return asked, nil // A plan may be about to make its team.
	case asked == api.AllTeams && strings.HasPrefix(route, "secrets"):
		return asked, nil
	}
	exists, err := s.Store.HasTeam(r.Context(), asked)
	if err == nil && !exists && (readsRecords(r.Method, route) || route == "prunings") {
		exists, err = s.Store.HasRemovedTeam(r.Context(), asked)
	}
	if err == nil && !exists {
		err = api.Errorf(api.NotFound, "no team has the key %q", asked)
	}
	return asked, err
}

// readsRecords reports whether a route only reads what a team leaves behind when it is removed.
func readsRecords(method, route string) bool {
	records := []string{"calls", "calls/{id}", "calls/{id}/contents", "changes", "runs", "runs/{id}"}
	return method == http.MethodGet && slices.Contains(records, route)
}
