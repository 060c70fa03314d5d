package server_test

import (
	"fmt"
	"net/http"
	"net/url"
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

func TestDiscovery(t *testing.T) {
	const resource, issuer, root = workspacetest.ResourcePath, workspacetest.IssuerPath, "/.well-known/oauth-protected-resource"
	type service = workspacetest.Service
	move := func(s *service, from, to string) { s.Documents[to], s.Documents[from] = s.Documents[from], nil }
	tenant := func(to, named string) func(*service) {
		return func(s *service) {
			s.Documents[resource]["authorization_servers"], s.Documents[issuer]["issuer"] = []string{s.URL + "/tenant"}, s.URL+named
			move(s, issuer, to)
		}
	}
	set := func(path, key, value string) func(*service) {
		return func(s *service) { s.Documents[path][key] = strings.ReplaceAll(value, "URL", s.URL) }
	}
	g := newGuarded(t, nil)
	for _, c := range []struct {
		name   string
		change func(*service)
		fails  string
	}{
		{"the issuer has a bare slash", set(issuer, "issuer", "URL/"), ""},
		{"the issuer is named with one", func(s *service) { s.Documents[resource]["authorization_servers"] = []string{s.URL + "/"} }, ""},
		{"the root alone names the origin", func(s *service) {
			s.Challenge, s.Resource, s.Documents[resource]["resource"] = "Bearer", s.URL, s.URL
			move(s, resource, root)
		}, ""},
		{"the path comes before the root", func(s *service) { s.Challenge, s.Documents[root] = "", workspacetest.Document{"resource": "wrong"} }, ""},
		{"the challenge comes first", func(s *service) {
			move(s, resource, "/elsewhere")
			s.Challenge, s.Documents[resource] = `Basic realm="a, b", Bearer resource_metadata="`+s.URL+`/elsewhere"`, workspacetest.Document{}
		}, ""},
		{"a site has a page at every path", func(s *service) {
			move(s, issuer, "/.well-known/openid-configuration")
			s.Override(issuer, answers(http.StatusOK, "<html>", "Content-Type", "text/html"))
		}, ""},
		{"a tenant by RFC 8414", tenant(issuer+"/tenant", "/tenant"), ""},
		{"a tenant, inserted", tenant("/.well-known/openid-configuration/tenant", "/tenant"), ""},
		{"a tenant, appended", tenant("/tenant/.well-known/openid-configuration", "/tenant"), ""},

		{"a tenant at the root", tenant("/.well-known/openid-configuration", "/tenant"), "the authorization server metadata is missing: URL" + issuer + "/tenant answered 404"},
		{"a slash after a path", tenant(issuer+"/tenant", "/tenant/"), `is wrong: its issuer is "URL/tenant/"`},
		{"another issuer", set(issuer, "issuer", "https://other.example"), "the authorization server metadata at URL" + issuer + " is wrong: its issuer"},
		{"another host's resource", set(resource, "resource", "https://other.example/mcp"), "the protected resource metadata at URL" + resource + " is wrong: its resource"},
		{"another path's resource", set(resource, "resource", "URL/other"), "is wrong: its resource"},
		{"no document", func(s *service) { s.Documents[resource] = nil }, "the protected resource metadata is missing: URL" + resource + " answered 404 Not Found; URL" + root + " answered 404"},
		{"a server in outage", func(s *service) { s.Override(resource, answers(http.StatusBadGateway, "")) }, "could not be read: the server answered 502"},
		{"not JSON", func(s *service) { s.Override(issuer, answers(http.StatusOK, "{")) }, issuer + " could not be read: it is not the JSON"},
		{"no PKCE", func(s *service) { delete(s.Documents[issuer], "code_challenge_methods_supported") }, "lacks S256"},
		{"a script to sign in at", set(issuer, "authorization_endpoint", "javascript:0"), "its authorization_endpoint"},
		{"no registration", set(issuer, "registration_endpoint", ""), "connection.oauth2.clientId"},
		{"a refused registration", func(s *service) {
			s.Override("/register", answers(http.StatusBadRequest, `{"error": "invalid_redirect_uri"}`))
		}, "invalid_redirect_uri"},
		{"a private host that only metadata names", func(s *service) {
			s.Documents[resource]["authorization_servers"] = []string{workspacetest.NewService(t).URL}
		}, "is not an allowed host"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := &linked{g, workspacetest.NewService(t)}
			c.change(l.acme)
			must(l.ann.Apply(t.Context(), l.acme.Apply(teamHeld)))(t)
			attempt, err := l.begin(l.ann)
			if c.fails != "" {
				testkit.Says(t, err, strings.ReplaceAll(c.fails, "URL", l.acme.URL))
				return
			}
			back := l.acme.SignIn(must(attempt, err)(t).URL, "robot")
			testkit.Equal(t, must(l.ann.FinishConnection(t.Context(), api.CallbackOf(back.Query())))(t).Tools, 2)
		})
	}
}

func TestWhichClientIsUsed(t *testing.T) {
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

	// With nothing said, the secret goes in the header, and in the body only if that is refused.
	delete(metadata, "token_endpoint_auth_methods_supported")
	l.acme.Override("/token", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("client_secret") == "" {
			answers(http.StatusUnauthorized, `{"error": "invalid_client"}`)(w, r)
		} else {
			answers(http.StatusOK, `{"access_token": "unknown", "refresh_token": "unknown"}`)(w, r)
		}
	})
	must(l.ann.FinishConnection(ctx, l.callback(l.ann, "robot")))(t) // whose listing is refused, and renews
	sent := l.acme.Requests("/token")
	testkit.Equal(t, len(sent), 4)
	testkit.Holds(t, sent[1], "Basic ")
	testkit.Holds(t, sent[3], "client_secret=s3cr3t", "grant_type=refresh_token")

	// A server that took the header has said what is wrong, whatever it makes of the second try.
	l.acme.Override("/token", func(w http.ResponseWriter, r *http.Request) {
		code := map[bool]string{true: "invalid_target", false: "invalid_client"}[r.PostFormValue("client_secret") == ""]
		answers(http.StatusBadRequest, `{"error": "`+code+`"}`)(w, r)
	})
	_, err := l.ann.FinishConnection(ctx, l.callback(l.ann, "robot"))
	testkit.Says(t, err, "invalid_target")
}

func TestRenewal(t *testing.T) {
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
