package oauth_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A fixture is a keeper with the integration acme, the service behind it, and a clock that the test moves.
type fixture struct {
	*oauth.Keeper
	t       *testing.T
	service *workspacetest.Service
	acme    *store.Integration
	ahead   atomic.Int64
}

var (
	ann     = api.Caller{Team: api.DefaultTeam, Person: "ann"}
	account = store.Account{Team: api.DefaultTeam, Integration: "acme"}
)

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, keys := workspacetest.NewStore(t)
	f := &fixture{t: t, service: workspacetest.NewService(t)}
	f.Keeper = &oauth.Keeper{
		Store: db,
		Vault: keys,
		Reach: func(named []string) integration.Options { return integration.Options{TrustHosts: named} },
		Now:   func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) },
	}
	f.acme = &store.Integration{ID: "acme", Head: store.Head{
		Connection: &toolspec.Connection{OAuth2: &toolspec.OAuth2{Discover: true}},
		Audience:   f.service.Resource,
		Hosts:      []string{strings.TrimPrefix(f.service.URL, "http://")},
	}}
	testkit.Must(t, db.PutIntegration(t.Context(), ann.Team, f.acme, "", nil))
	testkit.Must(t, db.PutPerson(t.Context(), &api.Person{Name: ann.Person, Team: ann.Team}))
	return f
}

func (f *fixture) pass(d time.Duration) { f.ahead.Add(int64(d)) }

func (f *fixture) begin() (*api.Attempt, error) {
	// A test may have changed the settings.
	testkit.Must(f.t, f.Store.PutHead(f.t.Context(), ann.Team, f.acme))
	return f.Begin(f.t.Context(), oauth.Beginning{
		Caller:      ann,
		Integration: f.acme,
		Definition: &integration.Definition{
			Integration: "acme",
			Connection:  f.acme.Connection,
			// The server is asked for its challenge although its tools come from a file.
			MCP: &mcp.Settings{URL: f.acme.Audience, File: "saved.json", Auth: &toolspec.Auth{OAuth2: &toolspec.AuthOAuth2{Connection: true}}},
		},
		Asked: api.NewAttempt{Redirect: f.service.URL + "/callback"},
	})
}

func (f *fixture) signIn() api.Callback {
	f.t.Helper()
	attempt, err := f.begin()
	testkit.Must(f.t, err)
	return api.CallbackOf(f.service.SignIn(attempt.URL, "robot").Query())
}

func commit(context.Context, *store.Store, store.Account) error { return nil }

func (f *fixture) finish(caller api.Caller, callback api.Callback) error {
	_, _, err := f.Finish(f.t.Context(), oauth.Finishing{
		Caller:   caller,
		Callback: callback,
		Allow:    func(store.Account) error { return nil },
		Commit:   commit,
	})
	return err
}

// connect connects the team's account, and returns its token.
func (f *fixture) connect() string {
	f.t.Helper()
	testkit.Must(f.t, f.finish(ann, f.signIn()))
	token, err := f.token()
	testkit.Must(f.t, err)
	return token
}

func (f *fixture) access() *oauth.Access {
	secrets, err := f.Vault.Secrets(f.t.Context(), f.Store, ann.Team)
	testkit.Must(f.t, err)
	return &oauth.Access{Keeper: f.Keeper, Account: account, Head: &f.acme.Head, Secrets: secrets}
}

func (f *fixture) token() (string, error) { return f.access().Token(f.t.Context()) }

func (f *fixture) described() api.Connection {
	described, err := f.Describe(f.t.Context(), account)
	testkit.Must(f.t, err)
	return described
}

func (f *fixture) state() string { return string(f.described().State) }

func (f *fixture) setSecret(name, value, host string) {
	row := &store.Secret{Secret: api.Secret{Name: name, Bindings: []integration.Binding{{Host: host}}}}
	testkit.Must(f.t, f.Vault.SealSecret(ann.Team, row, value))
	testkit.Must(f.t, f.Store.PutSecret(f.t.Context(), ann.Team, row))
}

func answers(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestACallbackWorksOnceAndOnlyForWhoBeganIt(t *testing.T) {
	f := newFixture(t)
	callback := f.signIn()
	bob := api.Caller{Team: ann.Team, Person: "bob"}
	testkit.Equal(t, api.CodeOf(f.finish(bob, callback)), api.NotFound)
	testkit.Equal(t, f.state(), string(api.NotConnected))
	testkit.Must(t, f.finish(ann, callback))
	testkit.Equal(t, api.CodeOf(f.finish(ann, callback)), api.NotFound)
	testkit.Equal(t, f.state(), string(api.Connected))
}

func TestManyCallersRenewATokenOnce(t *testing.T) {
	f := newFixture(t)
	first := f.connect()
	f.pass(time.Hour)
	tokens := make([]string, 8)
	var callers sync.WaitGroup
	for i := range tokens {
		callers.Go(func() {
			token, err := f.token()
			if err != nil || token == first {
				t.Errorf("got %q, %v", token, err)
			}
			tokens[i] = token
		})
	}
	callers.Wait()
	testkit.Equal(t, len(slices.Compact(tokens)), 1)
	testkit.Equal(t, len(f.service.Requests("/token")), 2)
}

func TestOnlyARejectedRenewalEndsAConnection(t *testing.T) {
	f := newFixture(t)
	first := f.connect()
	f.service.Override("/token", answers(http.StatusServiceUnavailable, "text/plain", ""))
	f.pass(time.Hour - 50*time.Second)
	token, err := f.token()
	testkit.Must(t, err)
	testkit.Equal(t, token, first)

	f.pass(time.Minute)
	_, err = f.token()
	testkit.Says(t, err, "the connection is kept")
	testkit.Equal(t, f.state(), string(api.Connected))

	f.service.Override("/token", nil)
	f.service.Revoke("refresh")
	_, err = f.token()
	testkit.Equal(t, errors.Is(err, integration.ErrNoSecret), true)
	testkit.Equal(t, strings.Contains(err.Error(), "refresh-0"), false) // The service quotes the token.
	testkit.Equal(t, f.state(), string(api.Lapsed))
}

func TestAGrantIsNotUsedForAnotherTarget(t *testing.T) {
	f := newFixture(t)
	f.connect()
	f.acme.Audience = f.service.URL + "/other"
	_, err := f.token()
	testkit.Equal(t, errors.Is(err, integration.ErrNoSecret), true)
}

func TestARevocationThatFailsForATimeIsTriedAgain(t *testing.T) {
	f := newFixture(t)
	f.connect()
	f.service.Override("/revoke", answers(http.StatusServiceUnavailable, "text/plain", ""))
	unrevoked, err := f.Disconnect(t.Context(), account, commit)
	testkit.Must(t, err)
	testkit.Equal(t, len(unrevoked), 1)
	testkit.Equal(t, unrevoked[0].Next, api.RevokeRetry)

	f.service.Override("/revoke", nil)
	testkit.Must(t, f.RevokeDue(t.Context()))
	testkit.Holds(t, f.service.Valid(), "refresh")
	f.pass(2 * time.Minute)
	testkit.Must(t, f.RevokeDue(t.Context()))
	testkit.Equal(t, f.service.Valid(), "")
}
