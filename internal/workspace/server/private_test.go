package server_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// A privateBank takes a client certificate and a token of its own issuing, even for its description.
type privateBank struct {
	*world
	authority, client *testkit.KeyPair
	bank              *httptest.Server
	issued            atomic.Int32
}

func newPrivateBank(t *testing.T) *privateBank {
	t.Parallel()
	pool := &integration.Pool{}
	t.Cleanup(pool.Close)
	b := &privateBank{authority: testkit.NewAuthority(t, "Bank")}
	b.client = b.authority.Issue(t, "robot")
	b.world = newWorld(t, nil, func(c *server.Config) {
		c.Reach = func(named []string) integration.Options { return integration.Options{TrustHosts: named, Pool: pool} }
		identify := c.Identify
		c.Identify = func(r *http.Request) (api.Caller, error) {
			caller, err := identify(r)
			if caller.Person == "admin" {
				caller.Scopes = api.Scopes()
			}
			if caller.Person == "reader" {
				caller.Scopes = []api.Scope{api.ScopeRead}
			}
			return caller, err
		}
	})
	b.bank = b.authority.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, signedIn := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer issued-")
		switch {
		case r.URL.Path == "/token":
			_, _ = fmt.Fprintf(w, `{"access_token": "issued-%d", "expires_in": 3600}`, b.issued.Add(1))
		case !signedIn:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/openapi.json":
			_, _ = fmt.Fprint(w, bank)
		default:
			_, _ = fmt.Fprint(w, testkit.ClientName(r), " with token ", token, ", ", r.Header.Get("Authorization"))
		}
	}), func(c *tls.Config) { c.ClientAuth = tls.RequireAndVerifyClientCert })
	return b
}

func (b *privateBank) store(owner *apiclient.Client, name, value string) {
	must(owner.SetSecret(b.Context(), name, api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "127.0.0.1"}}}))(b)
}

func (b *privateBank) definition(scope string) api.Apply {
	return api.Apply{
		Definition: fmt.Appendf(nil, `{"integration": "bank", "tls": {"ca": "ca.pem", "certificate": "client.pem", "key": "secret.KEY"},
			"connection": {"oauth2": {"grant": "client_credentials", "token": "%s/token", "scopes": [%q], "clientId": "a", "clientSecret": "secret.CLIENT"}},
			"openapi": {"url": "%[1]s/openapi.json", "auth": {"oauth2": {"connection": true}}}}`, b.bank.URL, scope),
		Files: api.Bundle{"ca.pem": {Data: []byte(b.authority.PEM)}, "client.pem": {Data: []byte(b.client.PEM)}},
		Hosts: []string{"127.0.0.1"},
	}
}

func (b *privateBank) setUp(owner *apiclient.Client) *api.Applied {
	b.store(owner, "KEY", b.client.KeyPEM)
	b.store(owner, "CLIENT", "the client's secret")
	return must(owner.Apply(b.Context(), b.definition("pay")))(b)
}

func (b *privateBank) read(caller *apiclient.Client) string {
	call := must(caller.Call(b.Context(), api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(b)
	if call.Answer == nil {
		return call.Problem
	}
	return string(call.Answer.Body)
}

func TestAGrantNeedsNoConnectingAndServesOneTeam(t *testing.T) {
	b, ctx := newPrivateBank(t), t.Context()
	applied := b.setUp(b.ann)
	testkit.Equal(t, fmt.Sprint(applied.Secrets, applied.Unconnected), "[CLIENT KEY] false")
	testkit.Equal(t, b.read(b.agent), "robot with token 1, Bearer [secret]")
	testkit.Equal(t, len(must(b.ann.Connections(ctx))(t)), 0)
	_, err := b.ann.BeginConnection(ctx, "bank", api.NewAttempt{Redirect: "http://127.0.0.1/callback"})
	testkit.Says(t, err, "bank needs no connecting", "the secret CLIENT")

	must(b.as("default/admin/").PutTeam(ctx, api.Team{Key: "other"}, true))(t)
	bob := b.as("other/bob/")
	b.setUp(bob)
	testkit.Holds(t, b.read(bob), "token 2")
	testkit.Holds(t, b.read(b.agent), "token 1")
	b.store(b.ann, "CLIENT", "a newer secret")
	testkit.Holds(t, b.read(b.agent), "token 3")
}

func TestASourceThatLacksItsClientSecretDoesNotAwaitAConnection(t *testing.T) {
	b := newPrivateBank(t)
	b.store(b.ann, "KEY", b.client.KeyPEM)
	plan := must(b.ann.Plan(t.Context(), api.Proposal{Apply: b.definition("pay")}))(t)
	testkit.Equal(t, fmt.Sprint(plan.Connect, plan.Missing), "false [CLIENT]")
	testkit.Holds(t, plan.Problem, "401", "secrets set CLIENT")
}

func TestAChangeOfScopeOrCertificateVoidsAWaitingCall(t *testing.T) {
	b, ctx := newPrivateBank(t), t.Context()
	b.setUp(b.ann)
	const inputs = `{"id": "1", "intent": "Rent."}`
	waiting := b.hold(inputs)
	must(b.ann.Apply(ctx, b.definition("pay")))(t)
	testkit.Equal(t, b.get(waiting.ID).State, api.Waiting)
	must(b.ann.Apply(ctx, b.definition("admin")))(t)
	testkit.Equal(t, b.get(waiting.ID).State, api.Void)

	waiting = b.hold(inputs)
	b.client = b.authority.Issue(t, "admin")
	b.setUp(b.ann)
	testkit.Equal(t, b.get(waiting.ID).State, api.Void)
	done := must(b.ann.Approve(ctx, b.hold(inputs).ID, api.Approval{}))(t)
	testkit.Holds(t, string(done.Answer.Body), "admin with token")
}

func TestAPlanThatMayOnlyReadSignsInOnlyAsTheAppliedDefinitionDoes(t *testing.T) {
	b := newPrivateBank(t)
	b.setUp(b.ann)
	withheld := func(asked api.Apply) bool {
		return must(b.as("default/reader/").Plan(t.Context(), api.Proposal{Apply: asked}))(t).Withheld
	}
	testkit.Equal(t, withheld(b.definition("pay")), false)
	testkit.Equal(t, withheld(b.definition("admin")), true)
	trusting := b.definition("pay")
	trusting.Files["ca.pem"] = api.File{Data: []byte(b.authority.PEM + testkit.NewAuthority(t, "Another").PEM)}
	testkit.Equal(t, withheld(trusting), true)
	testkit.Equal(t, b.issued.Load(), 1)
}

func TestAServerIsListedAgainWithoutTheFilesThatItWasAppliedWith(t *testing.T) {
	t.Parallel()
	f := newFollowing(t, "", "first?")
	authority := testkit.NewAuthority(t, "Acme")
	must(f.ann.Apply(t.Context(), api.Apply{
		Definition: fmt.Appendf(nil, `{"integration": "acme", "tls": {"ca": "ca.pem"}, "mcp": {"url": %q}}`, authority.Serve(t, f.acme).URL),
		Files:      api.Bundle{"ca.pem": {Data: []byte(authority.PEM)}},
		Hosts:      []string{"127.0.0.1"},
	}))(t)
	testkit.Holds(t, f.offer("first?", "second?"), "second")
}
