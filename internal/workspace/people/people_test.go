package people_test

import (
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

// A fixture is a service whose owner has signed in, and a clock that stands still until the test moves it.
type fixture struct {
	*people.Service
	t     *testing.T
	now   time.Time
	owner api.Caller
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, keys := workspacetest.NewStore(t)

	f := &fixture{t: t, now: time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)}
	now := func() time.Time { return f.now }
	f.Service = &people.Service{
		Store:    db,
		Gate:     &gate.Gate{Store: db, Vault: keys, Now: now},
		Accounts: &oauth.Keeper{Store: db, Vault: keys, Now: now},
		Now:      now,
	}
	code, err := people.Welcome(t.Context(), db, f.now)
	testkit.Must(t, err)
	f.owner = f.identify(f.signIn(code))
	return f
}

func (f *fixture) signIn(code string) string {
	f.t.Helper()
	signedIn, err := f.SignIn(f.t.Context(), api.SignIn{Code: code, API: true})
	testkit.Must(f.t, err)
	return signedIn.Value
}

func (f *fixture) identify(token string) api.Caller {
	f.t.Helper()
	caller, err := f.Identify(f.t.Context(), token)
	testkit.Must(f.t, err)
	return caller
}

func (f *fixture) works(token string) bool {
	_, err := f.Identify(f.t.Context(), token)
	return err == nil
}

// invite stores a person, and returns the token that they get from the owner's link.
func (f *fixture) invite(name string, scopes ...api.Scope) string {
	f.t.Helper()
	_, err := f.SetPerson(f.t.Context(), f.owner, api.Person{Name: name, Scopes: scopes}, false)
	testkit.Must(f.t, err)
	link, err := f.CreateLink(f.t.Context(), f.owner, name)
	testkit.Must(f.t, err)
	return f.signIn(link.Value)
}

func TestALinkWorksOnceAndIsNoToken(t *testing.T) {
	f := newFixture(t)
	again, err := people.Welcome(t.Context(), f.Store, f.now)
	testkit.Must(t, err)
	testkit.Equal(t, again, "")

	link, err := f.CreateLink(t.Context(), f.owner, api.Owner)
	testkit.Must(t, err)
	testkit.Equal(t, f.works(link.Value), false)
	testkit.Equal(t, f.works(f.signIn(link.Value)), true)
	_, err = f.SignIn(t.Context(), api.SignIn{Code: link.Value})
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
}

func TestATokenHasNoMoreThanItsMakerAndLastsNoLonger(t *testing.T) {
	f := newFixture(t)
	ann := f.identify(f.invite("ann", api.ScopeCall))
	_, err := f.CreateToken(t.Context(), ann, api.NewToken{Scopes: []api.Scope{api.ScopeApprove}})
	testkit.Equal(t, api.CodeOf(err), api.Forbidden)

	brief, err := f.CreateToken(t.Context(), ann, api.NewToken{ExpiresAt: f.now.Add(time.Hour)})
	testkit.Must(t, err)
	child, err := f.CreateToken(t.Context(), f.identify(brief.Value), api.NewToken{})
	testkit.Must(t, err)
	testkit.Equal(t, f.works(child.Value), true)
	f.now = f.now.Add(2 * time.Hour)
	testkit.Equal(t, f.works(child.Value), false)
}

func TestRevokingATokenEndsAllThatCameFromIt(t *testing.T) {
	f := newFixture(t)
	ann := f.identify(f.invite("ann", api.ScopeCall))
	child, err := f.CreateToken(t.Context(), ann, api.NewToken{})
	testkit.Must(t, err)
	testkit.Equal(t, api.CodeOf(f.RevokeToken(t.Context(), ann, f.owner.Token)), api.NotFound)

	testkit.Must(t, f.RevokeToken(t.Context(), f.owner, ann.Token))
	testkit.Equal(t, f.works(child.Value), false)
	// A request that was admitted before the revocation makes nothing after it.
	_, err = f.CreateToken(t.Context(), ann, api.NewToken{})
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
}

func TestTokensFollowTheirPerson(t *testing.T) {
	f := newFixture(t)
	first := f.invite("ann", api.ScopeCall)
	second := f.invite("ann", api.ScopeCall)
	testkit.Equal(t, f.works(first), false) // Someone else made the second link.

	_, err := f.SetPerson(t.Context(), f.owner, api.Person{Name: "ann"}, false)
	testkit.Must(t, err)
	testkit.Equal(t, f.identify(second).Can(api.ScopeCall), false)

	_, err = f.RemovePerson(t.Context(), f.owner, "ann")
	testkit.Must(t, err)
	testkit.Equal(t, f.works(second), false)
	_, err = f.RemovePerson(t.Context(), f.owner, api.Owner)
	testkit.Equal(t, api.CodeOf(err), api.Conflict)
}

func TestOnlyAnEmptyTeamIsRemoved(t *testing.T) {
	f := newFixture(t)
	_, err := f.SetTeam(t.Context(), f.owner, api.Team{Key: "sales"}, true)
	testkit.Must(t, err)
	_, err = f.SetTeam(t.Context(), f.owner, api.Team{Key: "sales"}, true)
	testkit.Equal(t, api.CodeOf(err), api.Exists)

	f.owner.Team = "sales"
	teams, err := f.Teams(t.Context(), f.identify(f.invite("ann")))
	testkit.Must(t, err)
	testkit.Equal(t, len(teams), 1)
	testkit.Equal(t, api.CodeOf(f.RemoveTeam(t.Context(), f.owner, "sales")), api.Conflict)
	_, err = f.RemovePerson(t.Context(), f.owner, "ann")
	testkit.Must(t, err)
	testkit.Must(t, f.RemoveTeam(t.Context(), f.owner, "sales"))
}
