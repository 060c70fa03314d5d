package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

// A drop is a way in which bob's grant leaves the workspace. It returns what the API reported.
type drop func(l *linked, bob *apiclient.Client) []api.Unrevoked

func drops() map[string]drop {
	return map[string]drop{
		"disconnecting": func(l *linked, bob *apiclient.Client) []api.Unrevoked {
			return must(bob.Disconnect(l.Context(), "acme"))(l).Unrevoked
		},
		"connecting again": func(l *linked, bob *apiclient.Client) []api.Unrevoked {
			return l.connect(bob, "bob").Unrevoked
		},
		"connecting with another client": func(l *linked, bob *apiclient.Client) []api.Unrevoked {
			attempt := must(bob.BeginConnection(l.Context(), "acme", api.NewAttempt{Redirect: wayBack, Register: true}))(l)
			back := api.CallbackOf(l.acme.SignIn(attempt.URL, "bob").Query())
			return must(bob.FinishConnection(l.Context(), back))(l).Unrevoked
		},
		"removing the integration": func(l *linked, _ *apiclient.Client) []api.Unrevoked {
			return must(l.ann.RemoveIntegration(l.Context(), "acme"))(l).Unrevoked
		},
		"applying another holder": func(l *linked, _ *apiclient.Client) []api.Unrevoked {
			return must(l.ann.Apply(l.Context(), l.acme.Apply(teamHeld)))(l).Unrevoked
		},
		"applying a plan": func(l *linked, _ *apiclient.Client) []api.Unrevoked {
			return must(l.ann.ApplyPlan(l.Context(), api.Proposal{Apply: l.acme.Apply(teamHeld)}))(l).Applied.Unrevoked
		},
		"removing the person": func(l *linked, _ *apiclient.Client) []api.Unrevoked {
			return must(l.ann.RemovePerson(l.Context(), "bob"))(l).Unrevoked
		},
		"a link from someone else": func(l *linked, _ *apiclient.Client) []api.Unrevoked {
			return must(l.ann.Redeem(l.Context(), must(l.ann.Link(l.Context(), "bob"))(l).Value))(l).Unrevoked
		},
	}
}

// withBob returns a workspace in which bob has connected his account, with access-0002 and refresh-0002.
func withBob(t *testing.T) (*linked, *apiclient.Client) {
	l := newLinked(t, requesterHeld)
	bob := l.as(l.person("default", "bob", api.ScopeCall))
	l.connect(bob, "bob")
	return l, bob
}

// retryAfter lets time pass, and has another process try the revocations that are due.
func (l *linked) retryAfter(wait time.Duration) {
	l.Helper()
	l.ahead.Add(int64(wait))
	c := l.serve()
	testkit.Must(l, server.CatchUp(l.Context(), c))
	testkit.Must(l, c.Store.Close())
}

func nextSteps(unrevoked []api.Unrevoked) string {
	var steps []string
	for _, u := range unrevoked {
		steps = append(steps, string(u.Next))
	}
	return strings.Join(steps, " ")
}

func TestEveryDroppedGrantIsRevoked(t *testing.T) {
	t.Parallel()
	for name, drop := range drops() {
		t.Run(name, func(t *testing.T) {
			l, bob := withBob(t)
			testkit.Equal(t, nextSteps(drop(l, bob)), "")
			testkit.Equal(t, strings.Contains(l.acme.Valid(), "0002"), false)
			testkit.Equal(t, strings.Join(l.acme.Requests("/revoke"), " "),
				"client_id=client-1&token=refresh-0002&token_type_hint=refresh_token "+
					"client_id=client-1&token=access-0002&token_type_hint=access_token")
		})
	}
}

func TestEveryFailedRevocationIsReported(t *testing.T) {
	t.Parallel()
	for name, drop := range drops() {
		t.Run(name, func(t *testing.T) {
			l, bob := withBob(t)
			l.acme.Override("/revoke", func(w http.ResponseWriter, r *http.Request) {
				// This write would wait for ever if the drop's transaction were still open.
				if _, err := l.ann.CreateToken(r.Context(), api.NewToken{}); err != nil {
					t.Error(err)
				}
				answers(http.StatusUnauthorized, `{"error": "invalid_client", "error_description": "not refresh-0002"}`)(w, r)
			})
			unrevoked := drop(l, bob)
			testkit.Equal(t, len(unrevoked), 1)
			testkit.Holds(t, unrevoked[0].String(), "bob's old grant for acme was not revoked", "401", "not [secret]")
			testkit.Holds(t, history(t, l.ann, 0), "not-revoked grant acme")
		})
	}
}

func TestWhatARevocationEndpointAnswers(t *testing.T) {
	t.Parallel()
	noAccessTokens := func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("token_type_hint") == "access_token" {
			answers(http.StatusBadRequest, `{"error": "unsupported_token_type"}`)(w, r)
		}
	}
	l := newLinked(t, teamHeld)
	for _, c := range []struct {
		answer http.HandlerFunc
		want   string
	}{
		{answer: answers(http.StatusNoContent, "")},
		{answer: answers(http.StatusBadRequest, `{"error": "invalid_token"}`)},
		{answer: noAccessTokens},
		{answer: answers(http.StatusBadRequest, `{"error": "unsupported_token_type"}`), want: "refused"},
		{answer: answers(http.StatusFound, "", "Location", "/sign-in"), want: "refused"},
		{answer: answers(http.StatusNotFound, "<html>"), want: "refused"},
		{answer: answers(http.StatusTooManyRequests, ""), want: "retry"},
		{answer: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, want: "retry"},
	} {
		l.connect(l.ann, "robot")
		l.acme.Override("/revoke", c.answer)
		testkit.Equal(t, nextSteps(must(l.ann.Disconnect(t.Context(), "acme"))(t).Unrevoked), c.want)
	}
	delete(l.acme.Documents[workspacetest.IssuerPath], "revocation_endpoint")
	l.connect(l.ann, "robot")
	testkit.Equal(t, nextSteps(must(l.ann.Disconnect(t.Context(), "acme"))(t).Unrevoked), "unsupported")
}

func TestAConfidentialClientProvesItselfToRevoke(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, `{"oauth2": {"discover": true, "clientId": "ours", "clientSecret": "secret.CLIENT"}}`), t.Context()
	secret := api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}
	must(l.ann.SetSecret(ctx, "CLIENT", secret))(t)
	l.connect(l.ann, "robot")
	must(l.ann.RemoveIntegration(ctx, "acme"))(t)
	testkit.Equal(t, l.acme.Requests("/revoke")[0], "token=refresh-0002&token_type_hint=refresh_tokenBasic b3VyczpzM2NyM3Q=")
}

func TestARevocationIsTriedAgainWhenTheServerSays(t *testing.T) {
	t.Parallel()
	l, _ := withBob(t)
	l.acme.Override("/revoke", answers(http.StatusServiceUnavailable, "", "Retry-After", "600"))
	testkit.Equal(t, nextSteps(must(l.ann.RemoveIntegration(t.Context(), "acme"))(t).Unrevoked), "retry")
	l.acme.Override("/revoke", nil)
	l.retryAfter(5 * time.Minute)
	testkit.Equal(t, l.acme.Valid(), "access-0002 refresh-0002")
	l.retryAfter(6 * time.Minute)
	testkit.Equal(t, l.acme.Valid(), "")
	testkit.Holds(t, history(t, l.ann, 0), "revoked grant acme {\"note\":\"the old grant of bob, on a later try")
}

func TestRetriesComeToAnEnd(t *testing.T) {
	t.Parallel()
	l, bob := withBob(t)
	l.acme.Override("/revoke", answers(http.StatusServiceUnavailable, ""))
	must(bob.Disconnect(t.Context(), "acme"))(t)
	for range 14 {
		l.retryAfter(48 * time.Hour)
	}
	testkit.Equal(t, len(l.acme.Requests("/revoke")), 13)
	changes := history(t, l.ann, 0)
	testkit.Equal(t, strings.Count(changes, "not-revoked"), 2)
	testkit.Holds(t, changes, "will try again", "service's own settings")
}

func TestRevokingTheOldGrantNeverEndsTheNewOne(t *testing.T) {
	t.Parallel()
	l, bob := withBob(t)
	endsAll := func(http.ResponseWriter, *http.Request) { l.acme.Revoke("") }
	l.acme.Override("/revoke", endsAll)
	l.connect(bob, "bob")
	testkit.Equal(t, l.acme.Valid(), "access-0004 refresh-0004")

	// A revocation that fails is not tried again behind the back of a newer grant.
	l.acme.Override("/revoke", answers(http.StatusServiceUnavailable, ""))
	testkit.Equal(t, nextSteps(must(bob.Disconnect(t.Context(), "acme"))(t).Unrevoked), "retry")
	l.connect(bob, "bob")
	testkit.Equal(t, nextSteps(l.connect(bob, "bob").Unrevoked), "with-connection")
	l.acme.Override("/revoke", endsAll)
	l.retryAfter(10 * time.Minute)
	testkit.Holds(t, l.whoami(bob), "bob with")

	// Both go at the next chance.
	l.acme.Override("/revoke", nil)
	testkit.Equal(t, nextSteps(l.connect(bob, "bob").Unrevoked), "")
	testkit.Equal(t, l.acme.Valid(), "access-0010 refresh-0010")
}

func TestATokenThatAnotherConnectionUsesIsNotRevoked(t *testing.T) {
	t.Parallel()
	l, bob := withBob(t)
	l.acme.Override("/token", answers(http.StatusOK,
		`{"access_token": "access-0002", "refresh_token": "refresh-0002", "token_type": "Bearer"}`))
	l.connect(l.ann, "bob")
	l.connect(bob, "bob")
	testkit.Equal(t, nextSteps(must(bob.Disconnect(t.Context(), "acme"))(t).Unrevoked), "with-connection")
	testkit.Holds(t, l.whoami(l.ann), "bob with")
	must(l.ann.Disconnect(t.Context(), "acme"))(t)
	testkit.Equal(t, l.acme.Valid(), "")
}

func TestAFailedTradeSaysThatTheOldGrantIsGone(t *testing.T) {
	t.Parallel()
	l, bob := withBob(t)
	back := l.callback(bob, "bob")
	back.Code = "voided"
	_, err := bob.FinishConnection(t.Context(), back)
	testkit.Says(t, err, "invalid_grant", "The old grant has been revoked")
	testkit.Equal(t, l.state(bob), api.Lapsed)
	testkit.Equal(t, nextSteps(l.connect(bob, "bob").Unrevoked), "")
	testkit.Equal(t, len(l.acme.Requests("/revoke")), 2)
}

func TestAGrantThatCannotBeStoredIsRevoked(t *testing.T) {
	t.Parallel()
	l := newLinked(t, teamHeld)
	back := l.callback(l.ann, "robot")
	must(l.ann.Apply(t.Context(), l.acme.Apply(requesterHeld)))(t)
	refused(l.ann.FinishConnection(t.Context(), back))(t, api.Conflict)
	testkit.Equal(t, len(l.acme.Requests("/token")), 1)
	testkit.Equal(t, l.acme.Valid(), "")
}

func TestTokensThatArriveAfterADisconnectionAreRevoked(t *testing.T) {
	t.Parallel()
	l, bob := withBob(t)
	var once sync.Once
	l.acme.Override("/token", func(w http.ResponseWriter, r *http.Request) {
		once.Do(func() {
			if _, err := bob.Disconnect(r.Context(), "acme"); err != nil {
				t.Error(err)
			}
		})
		answers(http.StatusOK, `{"access_token": "late-access", "refresh_token": "late-refresh", "token_type": "Bearer"}`)(w, r)
	})
	l.ahead.Add(int64(time.Hour))
	testkit.Holds(t, l.whoami(bob), "removed while its token was being renewed")
	testkit.Holds(t, fmt.Sprint(l.acme.Requests("/revoke")), "token=refresh-0002", "token=late-refresh", "token=late-access")
}
