package server_test

import (
	"fmt"
	"net/http"
	"net/url"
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

func TestWhichClientIsUsed(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, teamHeld, func(c *server.Config) { c.URL = "https://spotlight.example" }), t.Context()
	metadata := l.acme.Documents[workspacetest.IssuerPath]
	chosen := func(settings string) string {
		must(l.ann.Apply(ctx, l.acme.Apply(`{"oauth2": {"discover": true`+settings+`}}`)))(t)
		return must(url.Parse(must(l.begin(l.ann))(t).URL))(t).Query().Get("client_id")
	}
	const document = `, "clientDocument": "https://team.example/client.json"`
	testkit.Equal(t, chosen(document), "client-1")
	metadata["client_id_metadata_document_supported"] = true
	testkit.Equal(t, chosen(document), "https://team.example/client.json")
	testkit.Equal(t, chosen(document+`, "clientId": "ours"`), "ours")
	testkit.Equal(t, chosen(""), "client-1")
	l.acme.Override("/register", answers(http.StatusForbidden, ""))
	testkit.Equal(t, chosen(`, "scopes": ["new"]`), "https://spotlight.example/v1/oauth/client.json")
	delete(metadata, "registration_endpoint")
	testkit.Equal(t, chosen(""), "https://spotlight.example/v1/oauth/client.json")
	_, served := l.raw("", "", "GET /v1/oauth/client.json", "")
	testkit.Holds(t, string(served), `"client_id":"https://spotlight.example/v1/oauth/client.json"`, `"https://spotlight.example/oauth/callback"`, `"client_name"`)

	metadata["token_endpoint_auth_methods_supported"] = []string{"client_secret_post"}
	applied := must(l.ann.Apply(ctx, l.acme.Apply(`{"oauth2": {"discover": true, "clientId": "ours", "clientSecret": "secret.CLIENT"}}`)))(t)
	testkit.Equal(t, fmt.Sprint(applied.MissingSecrets), "[CLIENT]")
	bind := func(host string) {
		must(l.ann.SetSecret(ctx, "CLIENT", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: host}}}))(t)
	}
	bind("other.example")
	refused(l.begin(l.ann))(t, api.NotAllowed)
	bind("127.0.0.1")
	l.connect(l.ann, "robot")
	testkit.Holds(t, l.acme.Requests("/token")[0], "client_secret=s3cr3t")
}

func TestRenewal(t *testing.T) {
	t.Parallel()
	l := newLinked(t, teamHeld)
	l.connect(l.ann, "robot")
	const works = "robot with Bearer [secret]"

	// Two servers share the database, and each refresh token works once.
	token := l.token(api.ScopeCall).Value
	first := l.as(token)
	l.serve()
	for round, second := 1, l.as(token); round <= 2; round++ {
		l.ahead.Add(int64(time.Hour))
		var calls sync.WaitGroup
		for _, client := range []*apiclient.Client{first, second, first, second, first, second} {
			calls.Go(func() {
				if got := l.whoami(client); got != works {
					t.Error(got)
				}
			})
		}
		calls.Wait()
		testkit.Equal(t, l.renewals(), round)
	}

	// Outage that passes costs nothing while the token lasts, and never the grant.
	l.ahead.Add(int64(time.Hour - 30*time.Second))
	l.acme.Override("/token", answers(http.StatusServiceUnavailable, `{"error": "invalid_grant"}`))
	testkit.Equal(t, l.whoami(l.ann), works)
	l.ahead.Add(int64(time.Minute))
	elsewhere := workspacetest.NewService(t)
	for _, outage := range []http.HandlerFunc{
		answers(http.StatusTooManyRequests, ""), answers(http.StatusForbidden, "<html>"), answers(http.StatusBadRequest, `{"error": "temporarily_unavailable"}`),
		answers(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL+"/token"), func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		l.acme.Override("/token", outage)
		testkit.Holds(t, l.whoami(l.ann), "the connection is kept")
	}
	testkit.Equal(t, len(elsewhere.Requests("/token")), 0)
	l.acme.Override("/token", nil)
	testkit.Equal(t, l.whoami(l.ann), works)

	// A refusal ends it, and a call that waits outlasts that.
	held := must(l.post(l.ann, "later"))(t)
	l.acme.Revoke("refresh")
	l.ahead.Add(int64(time.Hour))
	before := l.renewals()
	testkit.Holds(t, outcome(l.ann.Approve(t.Context(), held.ID, api.Approval{})), "invalid_grant: no such thing as [secret]", "connect again, with: spotlight connect acme")
	testkit.Holds(t, l.whoami(l.ann), "has lapsed")
	testkit.Equal(t, l.renewals(), before+1)
	testkit.Equal(t, l.state(l.ann), api.Lapsed)
	l.connect(l.ann, "robot")
	testkit.Equal(t, outcome(l.ann.Approve(t.Context(), held.ID, api.Approval{})), works)
}
