package server_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestConnectingListsTheToolsAndHidesTheGrant(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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

func TestARefusedTokenNeverRepeatsAWrite(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	must(l.ann.RemovePerson(ctx, "bob"))(t)
	testkit.Equal(t, l.state(l.as(l.person("default", "bob", api.ScopeCall))), api.NotConnected)
}

func TestAGrantStaysWhereItWasMade(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	t.Parallel()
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
	l.acme.Override("/payments/1", answers(http.StatusOK, `{"log": "c2F3IGFjY2Vzcy0wMDAy"}`)) // saw access-0002
	call := must(bob.Call(t.Context(), api.NewCall{Tool: "acme.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t)
	testkit.Holds(t, string(call.Answer.Body), "[secret]")
}

func TestWhatWasKeptBeforeConnectionsCanBeConnected(t *testing.T) {
	t.Parallel()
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
		saved := must(api.Marshal(must(db.SealedBy(vault.New("a key for tests alone", "")).WholeSet(ctx, "default", row))(t)))(t)

		testkit.Holds(t, outcome(l.ann.Call(ctx, look)), "run: spotlight connect acme")
		testkit.Equal(t, l.state(l.ann), api.NotConnected)
		l.connect(l.ann, "robot")
		testkit.Equal(t, must(l.ann.Call(ctx, look))(t).State, api.Done)
		must(l.ann.Apply(ctx, api.Apply{Set: saved, Hosts: []string{"127.0.0.1"}}))(t)
		testkit.Equal(t, must(l.ann.Call(ctx, look))(t).State, api.Done)
		testkit.Equal(t, must(db.Integration(ctx, "default", "acme"))(t).Audience, audience)
	}
}
