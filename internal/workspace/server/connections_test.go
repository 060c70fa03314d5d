package server_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

const (
	teamHeld      = `{"oauth2": {"discover": true}}`
	requesterHeld = `{"holder": "requester", "oauth2": {"discover": true}}`
	wayBack       = "http://127.0.0.1:1/oauth/callback" // only ever read, never visited
)

// A linked is a workspace with acme applied, and the service behind it.
type linked struct {
	*guarded
	acme *workspacetest.Service
}

func newLinked(t *testing.T, connection string, changes ...func(*server.Config)) *linked {
	t.Helper()
	l := &linked{newGuarded(t, nil, changes...), workspacetest.NewService(t)}
	if applied := must(l.ann.Apply(t.Context(), l.acme.Apply(connection)))(t); !applied.Stored || !applied.AwaitsConnection || applied.Tools != 0 {
		t.Fatalf("a 401 gave %+v", applied)
	}
	return l
}

func (l *linked) begin(as *api.Client) (*api.Attempt, error) {
	return as.BeginConnection(l.Context(), "acme", api.NewAttempt{Redirect: wayBack})
}

func (l *linked) callback(as *api.Client, account string) api.Callback {
	l.Helper()
	return api.CallbackOf(l.acme.SignIn(must(l.begin(as))(l).URL, account).Query())
}

func (l *linked) connect(as *api.Client, account string) *api.Finished {
	l.Helper()
	finished := must(as.FinishConnection(l.Context(), l.callback(as, account)))(l)
	testkit.Equal(l, finished.Unlisted, "")
	return finished
}

// outcome is a call's answer, or what was wrong.
func outcome(call *api.Call, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case call.State == api.Done:
		return string(call.Answer.Body)
	}
	return string(call.State) + " " + call.Problem
}

func (l *linked) whoami(as *api.Client) string {
	return outcome(as.Call(l.Context(), api.NewCall{Tool: "acme.whoami"}))
}

func (l *linked) post(as *api.Client, text string) (*api.Call, error) {
	return as.Call(l.Context(), api.NewCall{Tool: "acme.post", Inputs: fmt.Appendf(nil, `{"text": %q}`, text)})
}

func (l *linked) state(as *api.Client) api.ConnectionState {
	return must(as.Connections(l.Context()))(l)[0].State
}

func (l *linked) renewals() int {
	return strings.Count(strings.Join(l.acme.Requests("/token"), " "), "grant_type=refresh_token")
}

func answers(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestConnectingListsTheToolsAndHidesTheGrant(t *testing.T) {
	l, ctx := newLinked(t, teamHeld), t.Context()
	finished := l.connect(l.ann, "robot")
	testkit.Equal(t, fmt.Sprint(finished.State, finished.Tools, finished.Waiting), "connected2 1")
	testkit.Holds(t, l.acme.Requests("/register")[0], `"application_type":"native"`, `"refresh_token"`, `"token_endpoint_auth_method":"none"`, wayBack)
	testkit.Equal(t, l.whoami(l.ann), "robot with Bearer [secret]")
	testkit.Equal(t, must(l.ann.Integration(ctx, "acme"))(t).Described.Problem, "")
	if again := must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t); again.Unconnected || again.Changes.Added+again.Changes.Changed+again.Changes.Removed > 0 {
		t.Errorf("applying again gave %+v", again)
	}

	held := must(l.post(l.ann, "access-0002 and refresh-0002"))(t)
	testkit.Equal(t, string(held.Inputs), `{"text":"[secret] and [secret]"}`)
	testkit.Equal(t, outcome(l.ann.Approve(ctx, held.ID, api.Approval{})), "robot with Bearer [secret]")
	for _, file := range must(filepath.Glob(filepath.Join(l.home, "*")))(t) {
		if data := must(os.ReadFile(file))(t); bytes.Contains(data, []byte("access-0")) || bytes.Contains(data, []byte("refresh-0")) {
			t.Errorf("%s holds a token", filepath.Base(file))
		}
	}

	testkit.Equal(t, must(l.ann.Disconnect(ctx, "acme"))(t).State, api.NotConnected)
	testkit.Holds(t, l.acme.Requests("/revoke")[0], "token=refresh-0002")
	testkit.Says(t, func() error { _, err := l.post(l.ann, "held?"); return err }(), "the team has not connected acme", "spotlight connect acme")
	testkit.Equal(t, len(must(l.ann.Calls(ctx, api.Filter{State: api.Waiting}))(t)), 0)

	l.connect(l.ann, "robot")
	testkit.Equal(t, len(l.acme.Requests("/register")), 1)
	must(l.ann.BeginConnection(ctx, "acme", api.NewAttempt{Redirect: wayBack, Register: true}))(t)
	testkit.Equal(t, len(l.acme.Requests("/register")), 2)
}

func TestACallbackIsOneCallersAndWorksOnce(t *testing.T) {
	l, ctx := newLinked(t, teamHeld), t.Context()
	refused(l.begin(l.as(l.token(api.ScopeCall, api.ScopeConfigure).Value)))(t, api.Forbidden)
	refused(l.begin(l.agent))(t, api.Forbidden)
	refused(l.ann.BeginConnection(ctx, "bank", api.NewAttempt{Redirect: wayBack}))(t, api.Unusable)
	refused(l.ann.BeginConnection(ctx, "acme", api.NewAttempt{Redirect: "javascript:0"}))(t, api.BadRequest)

	back := l.callback(l.ann, "robot")
	refused(l.as(l.token(api.Scopes()...).Value).FinishConnection(ctx, back))(t, api.NotFound)
	refused(l.as(l.person("default", "bob", api.ScopeSecrets)).FinishConnection(ctx, back))(t, api.NotFound)
	must(l.ann.FinishConnection(ctx, back))(t)
	refused(l.ann.FinishConnection(ctx, back))(t, api.NotFound)
	refused(l.as(l.token(api.ScopeCall).Value).Disconnect(ctx, "acme"))(t, api.Forbidden)

	late := l.callback(l.ann, "late")
	l.ahead.Add(int64(api.AttemptLife))
	refused(l.ann.FinishConnection(ctx, late))(t, api.NotFound)

	l.acme.Documents[workspacetest.IssuerPath]["authorization_response_iss_parameter_supported"] = true
	for want, change := range map[string]func(*api.Callback){
		"has no iss":            func(c *api.Callback) { c.Issuer = "" },
		"iss is \"https://b.ex": func(c *api.Callback) { c.Issuer = "https://b.example" },
		"access_denied: No.":    func(c *api.Callback) { c.Error, c.Description = "access_denied", "No." },
	} {
		back := l.callback(l.ann, "other")
		back.Issuer = l.acme.URL
		change(&back)
		_, err := l.ann.FinishConnection(ctx, back)
		testkit.Says(t, err, want)
	}
	testkit.Equal(t, len(l.acme.Requests("/token")), 1)
	testkit.Equal(t, l.whoami(l.ann), "robot with Bearer [secret]")
	l.acme.Issuer = l.acme.URL
	l.connect(l.ann, "other")
	testkit.Equal(t, l.whoami(l.ann), "other with Bearer [secret]")
}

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
		{"a server in trouble", func(s *service) { s.Override(resource, answers(http.StatusBadGateway, "")) }, "could not be read: the server answered 502"},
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
		for _, client := range []*api.Client{first, second, first, second, first, second} {
			calls.Go(func() {
				if got := l.whoami(client); got != works {
					t.Error(got)
				}
			})
		}
		calls.Wait()
		testkit.Equal(t, l.renewals(), round)
	}

	// Trouble that passes costs nothing while the token lasts, and never the grant.
	l.ahead.Add(int64(time.Hour - 30*time.Second))
	l.acme.Override("/token", answers(http.StatusServiceUnavailable, `{"error": "invalid_grant"}`))
	testkit.Equal(t, l.whoami(l.ann), works)
	l.ahead.Add(int64(time.Minute))
	elsewhere := workspacetest.NewService(t)
	for _, trouble := range []http.HandlerFunc{
		answers(http.StatusTooManyRequests, ""), answers(http.StatusForbidden, "<html>"), answers(http.StatusBadRequest, `{"error": "temporarily_unavailable"}`),
		answers(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL+"/token"), func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		l.acme.Override("/token", trouble)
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

func TestARefusedTokenNeverRepeatsAWrite(t *testing.T) {
	l, ctx := newLinked(t, teamHeld), t.Context()
	l.connect(l.ann, "robot")
	approve := func(text string) string {
		return outcome(l.ann.Approve(ctx, must(l.post(l.ann, text))(t).ID, api.Approval{}))
	}
	sent := func(text string) int { return strings.Count(strings.Join(l.acme.Requests("tools/call"), ""), text) }

	l.acme.Revoke("access")
	testkit.Equal(t, l.whoami(l.ann), "robot with Bearer [secret]")
	l.acme.Revoke("access")
	testkit.Equal(t, must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t).Described.Problem, "")
	l.acme.Revoke("access") // so the handshake is refused, before the call
	testkit.Equal(t, approve("first"), "robot with Bearer [secret]")
	l.acme.Override("tools/call", answers(http.StatusUnauthorized, ""))
	testkit.Holds(t, approve("second"), "failed", "401", "never sent twice")
	testkit.Equal(t, fmt.Sprint(sent("first"), sent("second"), l.renewals()), "1 1 4")

	l.acme.Override("tools/call", answers(http.StatusForbidden, "", "WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`))
	testkit.Holds(t, approve("third"), `wants the scopes "write"`, "spotlight connect acme")
	l.acme.Challenge += `, scope="read"`
	testkit.Equal(t, fmt.Sprint(l.connect(l.ann, "robot").Scopes), "[read write]")
}

func TestEachPersonCallsWithTheirOwnAccount(t *testing.T) {
	l, ctx := newLinked(t, teamHeld), t.Context()
	l.connect(l.ann, "robot")
	forTeam := must(l.post(l.ann, "as the team"))(t)
	must(l.ann.Apply(ctx, l.acme.Apply(requesterHeld)))(t)
	bob, cat := l.as(l.person("default", "bob", api.ScopeCall)), l.as(l.person("default", "cat", api.ScopeCall))
	testkit.Equal(t, l.connect(bob, "bob").Tools, 2)
	testkit.Equal(t, l.get(forTeam.ID).State, api.Void)
	testkit.Holds(t, l.whoami(cat), "cat has not connected acme; cat must run: spotlight connect acme")
	testkit.Holds(t, l.whoami(l.ann), "owner has not connected acme")
	l.connect(cat, "cat")

	run := l.as(must(cat.StartRun(ctx, api.NewRun{Tools: []string{"acme.*"}}))(t).Token)
	testkit.Equal(t, l.whoami(run), "cat with Bearer [secret]")
	held := must(l.post(run, "hello"))(t)
	testkit.Equal(t, must(l.ann.Preview(ctx, api.NewCall{Edits: held.ID}))(t).Problem, "")
	refused(bob.Preview(ctx, api.NewCall{Edits: held.ID}))(t, api.NotFound)
	l.connect(l.ann, "ann")
	testkit.Equal(t, outcome(l.ann.Approve(ctx, held.ID, api.Approval{})), "cat with Bearer [secret]")

	// The longest connected lists the tools, whoever applies.
	lister := func() string {
		must(l.ann.Apply(ctx, l.acme.Apply(requesterHeld)))(t)
		_, token, _ := strings.Cut(l.acme.Requests("/mcp")[len(l.acme.Requests("/mcp"))-1], "Bearer ")
		return token
	}
	testkit.Equal(t, lister(), "access-0004")
	l.acme.Revoke("access-0004")
	l.acme.Revoke("refresh-0004")
	testkit.Equal(t, lister(), "access-0006")
	testkit.Equal(t, l.state(bob), api.Lapsed)
	testkit.Must(t, l.ann.RemovePerson(ctx, "bob"))
	testkit.Equal(t, l.state(l.as(l.person("default", "bob", api.ScopeCall))), api.NotConnected)
}

func TestAGrantStaysWhereItWasMade(t *testing.T) {
	l, ctx := newLinked(t, teamHeld), t.Context()
	l.connect(l.ann, "robot")
	other := workspacetest.NewService(t)

	withAction := l.acme.Apply(teamHeld + `, "tools": {"ping": {"does": "ping", "description": "Pings."}},
		"actions": {"ping": {"request": {"method": "GET", "url": "` + other.URL + `/mcp", "auth": {"oauth2": {"connection": true}}}}}`)
	withAction.Hosts = []string{"127.0.0.1"}
	must(l.ann.Apply(ctx, withAction))(t)
	refused(l.ann.Call(ctx, api.NewCall{Tool: "acme.ping"}))(t, api.NotAllowed)

	// A token that only reads cannot have the grant sent with headers of its choosing.
	proposal := api.Proposal{Apply: l.acme.Apply(teamHeld)}
	reader := l.as(l.token().Value)
	testkit.Equal(t, must(reader.Plan(ctx, proposal))(t).Problem, "")
	proposal.Definition = bytes.Replace(proposal.Definition, []byte(`"url"`), []byte(`"headers": {"X-Tenant": "2"}, "url"`), 1)
	testkit.Equal(t, must(reader.Plan(ctx, proposal))(t).Withheld, true)

	underWay := l.callback(l.ann, "robot")
	testkit.Equal(t, must(l.ann.Plan(ctx, api.Proposal{Apply: other.Apply(teamHeld)}))(t).Connect, true)
	testkit.Equal(t, must(l.ann.Apply(ctx, other.Apply(teamHeld)))(t).AwaitsConnection, true)
	refused(l.ann.FinishConnection(ctx, underWay))(t, api.Conflict)
	testkit.Equal(t, strings.Contains(strings.Join(other.Requests("/mcp"), ""), "Bearer"), false)
	testkit.Equal(t, must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t).AwaitsConnection, true)

	l.connect(l.ann, "robot")
	must(l.ann.RemoveIntegration(ctx, "acme"))(t)
	testkit.Equal(t, must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t).AwaitsConnection, true)
}

func TestAnOpenAPISourceBehindOAuth(t *testing.T) {
	l, ctx := &linked{newGuarded(t, nil), workspacetest.NewService(t)}, t.Context()
	l.acme.Resource = ""
	l.acme.Override("/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, bank)
	})
	l.acme.Override("/payments/1", answers(http.StatusUnauthorized, ""))
	must(l.ann.Apply(ctx, api.Apply{Hosts: []string{"127.0.0.1"}, Definition: []byte(strings.ReplaceAll(`{"integration": "acme",
		"connection": {"oauth2": {"authorize": "URL/authorize", "token": "URL/token", "clientId": "ours", "scopes": ["pay"]}},
		"openapi": {"url": "URL/openapi.json", "baseUrl": "URL", "auth": {"oauth2": {"connection": true}}}}`, "URL", l.acme.URL))}))(t)
	testkit.Equal(t, l.connect(l.ann, "robot").Tools, 2)
	testkit.Holds(t, l.acme.Requests("/authorize")[0], "scope=pay")

	held := must(l.ann.Call(ctx, api.NewCall{Tool: "acme.pay", Inputs: []byte(`{"id": "1"}`)}))(t)
	testkit.Holds(t, outcome(l.ann.Approve(ctx, held.ID, api.Approval{})), "failed", "never sent twice")
	testkit.Holds(t, outcome(l.ann.Call(ctx, api.NewCall{Tool: "acme.get-payment", Inputs: []byte(`{"id": "1"}`)})), "401")
	testkit.Equal(t, strings.Join(l.acme.Requests("/payments/1"), ","), "Bearer access-0002,Bearer access-0003,Bearer access-0004")
}

func TestAnAnswerSpellsNoOtherPersonsToken(t *testing.T) {
	l := &linked{newGuarded(t, nil), workspacetest.NewService(t)}
	l.acme.Resource = ""
	must(l.ann.Apply(t.Context(), l.bank("requester")))(t)
	bob := l.as(l.person("default", "bob", api.ScopeCall))
	l.connect(l.ann, "ann")
	l.connect(bob, "bob")
	const seen = `{"log": ["access-0002", "refresh%2D0002", "access-0009"]}`
	for _, status := range []int{http.StatusOK, http.StatusTeapot} {
		l.acme.Override("/payments/1", answers(status, seen, "X-Seen", "access-0002"))
		call := must(bob.Call(t.Context(), api.NewCall{Tool: "acme.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t)
		testkit.Equal(t, string(call.Answer.Body), `{"log": ["[secret]", "[secret]", "access-0009"]}`)
		testkit.Equal(t, strings.Contains(fmt.Sprint(call.Problem, call.Answer.Header), "0002"), false)
	}
}

// bank returns acme as an OpenAPI source, for a holder.
func (l *linked) bank(holder string) api.Apply {
	return api.Apply{Hosts: []string{"127.0.0.1"}, Definition: []byte(strings.ReplaceAll(`{"integration": "acme",
		"connection": {"holder": "`+holder+`", "oauth2": {"authorize": "URL/authorize", "token": "URL/token", "clientId": "ours"}},
		"openapi": {"document": `+bank+`, "baseUrl": "URL/", "auth": {"oauth2": {"connection": true}}}}`, "URL", l.acme.URL))}
}

func TestWhatWasKeptBeforeConnectionsCanBeConnected(t *testing.T) {
	for _, kind := range []string{"openapi", "mcp"} {
		l, ctx := &linked{newGuarded(t, nil), workspacetest.NewService(t)}, t.Context()
		db, look := l.serve().Store, api.NewCall{Tool: "acme.whoami"}
		if kind == "mcp" {
			must(l.ann.Apply(ctx, l.acme.Apply(teamHeld)))(t)
			l.connect(l.ann, "robot")
			must(l.ann.Disconnect(ctx, "acme"))(t)
		} else {
			l.acme.Resource, look = "", api.NewCall{Tool: "acme.get-payment", Inputs: []byte(`{"id": "1"}`)}
			l.acme.Override("/payments/1", answers(http.StatusOK, "{}"))
			must(l.ann.Apply(ctx, l.bank("team")))(t)
		}
		row := must(db.Integration(ctx, "default", "acme"))(t)
		audience := row.Audience
		row.Audience = ""
		testkit.Must(t, db.PutHead(ctx, "default", row))
		saved := must(api.Marshal(must(db.WholeSet(ctx, "default", row))(t)))(t)

		testkit.Holds(t, outcome(l.ann.Call(ctx, look)), "run: spotlight connect acme")
		testkit.Equal(t, l.state(l.ann), api.NotConnected)
		l.connect(l.ann, "robot")
		testkit.Equal(t, must(l.ann.Call(ctx, look))(t).State, api.Done)
		must(l.ann.Apply(ctx, api.Apply{Set: saved, Hosts: []string{"127.0.0.1"}}))(t)
		testkit.Equal(t, must(l.ann.Call(ctx, look))(t).State, api.Done)
		testkit.Equal(t, must(db.Integration(ctx, "default", "acme"))(t).Audience, audience)
	}
}
