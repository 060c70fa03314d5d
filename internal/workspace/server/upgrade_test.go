package server_test

import (
	"database/sql"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

var keepDatabase = flag.String("keep-database", "", "write a database of this release to testdata/`NAME`.db")

// offlineAcme is an MCP server that is also its own authorization server.
func offlineAcme() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /mcp", &acme{tools: []string{"whoami?"}})
	mux.Handle("/.well-known/oauth-protected-resource/mcp", answers(http.StatusOK,
		`{"resource": "https://acme.example/mcp", "authorization_servers": ["https://acme.example"]}`))
	mux.Handle("/.well-known/oauth-authorization-server", answers(http.StatusOK, `{"issuer": "https://acme.example", "code_challenge_methods_supported": ["S256"],
		"authorization_endpoint": "https://acme.example/authorize", "token_endpoint": "https://acme.example/token", "registration_endpoint": "https://acme.example/register"}`))
	mux.Handle("/register", answers(http.StatusCreated, `{"client_id": "registered"}`))
	mux.Handle("/token", answers(http.StatusOK, `{"access_token": "anns-grant", "token_type": "Bearer"}`))
	return mux
}

// openOffline returns a workspace whose bank and acme answer in this process, and tells got of each request.
func openOffline(t *testing.T, home string, got func(string)) (*apiclient.Client, server.Config) {
	c := sqliteConfig(t, home)
	c.Reach = func([]string) integration.Options {
		return integration.Options{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			got(r.Method + " " + r.URL.String() + " " + r.Header.Get("Authorization"))
			if r.URL.Host == "acme.example" {
				answer := httptest.NewRecorder()
				offlineAcme().ServeHTTP(answer, r)
				return answer.Result(), nil
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(`{"paid":true}`))}, nil
		})}
	}
	testkit.Must(t, server.Unlock(t.Context(), c))
	return apiclient.InProcess(server.New(c)), c
}

// beginOffline returns what a browser would bring to acme's authorization server.
func beginOffline(t *testing.T, client *apiclient.Client) url.Values {
	return must(url.Parse(must(client.BeginConnection(t.Context(), "acme", api.NewAttempt{Redirect: wayBack}))(t).URL))(t).Query()
}

func writeDatabase(t *testing.T, file string) {
	ctx, home := t.Context(), t.TempDir()
	client, c := openOffline(t, home, func(string) {})
	must(client.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "bank.example", Prefix: "Bearer "}}}))(t)
	must(client.Apply(ctx, applyBank("https://bank.example", `, "auth": {"secrets": ["secret.KEY"]}`)))(t)
	must(client.PutHook(ctx, "audit", (&receiver{url: "https://audit.example/t0ken"}).settings(api.ToolUsed, "bank"), true))(t)
	must(client.Approve(ctx, must(client.Call(ctx, pay(`{"id": "1"}`)))(t).ID, api.Approval{}))(t)
	must(client.Call(ctx, pay(`{"id": "2", "note": "s3cr3t"}`)))(t)
	must(0, c.Store.PutPerson(ctx, &api.Person{Name: "ann", Team: api.DefaultTeam, Scopes: api.Scopes()}))(t)
	must(client.Apply(ctx, api.Apply{Definition: []byte(`{"integration": "acme", "connection": ` + requesterHeld + `,
		"mcp": {"url": "https://acme.example/mcp", "auth": {"oauth2": {"connection": true}}}}`)}))(t)
	must(client.FinishConnection(ctx, api.CallbackOf(url.Values{"state": {beginOffline(t, client).Get("state")}, "code": {"1"}})))(t)
	beginOffline(t, client) // one that is never finished
	must(client.SetRule(ctx, "acme.whoami", approvaldefaults.AskMeFirst))(t)
	must(client.PutProfile(ctx, profileUsing("KEY"), true))(t)
	must(client.PutStation(ctx, "main", api.Station{Key: "desk", Profile: "careful", Tools: []string{"bank.pay"}}))(t)
	must(client.StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	token := must(client.CreateToken(ctx, api.NewToken{Scopes: []api.Scope{api.ScopeCall}}))(t).Value
	must(0, os.WriteFile(file+".bearer", []byte(token), 0o644))(t)
	must(0, c.Store.Close())(t)
	must(0, os.WriteFile(file, must(os.ReadFile(filepath.Join(home, "spotlight.db")))(t), 0o644))(t)
}

// Each database in testdata was written by a release, and is never written again.
func TestEveryReleasedDatabaseOpens(t *testing.T) {
	t.Parallel()
	if *keepDatabase != "" {
		writeDatabase(t, filepath.Join("testdata", *keepDatabase+".db"))
	}
	files := must(filepath.Glob("testdata/*.db"))(t)
	if len(files) == 0 {
		t.Fatal("testdata has no database")
	}
	for _, file := range files {
		ctx, home, sent := t.Context(), t.TempDir(), ""
		must(0, os.WriteFile(filepath.Join(home, "spotlight.db"), must(os.ReadFile(file))(t), 0o600))(t)
		client, c := openOffline(t, home, func(request string) { sent += request })
		calls := must(client.Calls(ctx, api.Filter{}))(t)
		if len(calls) != 2 || string(must(client.Await(ctx, calls[1].ID, 0))(t).Answer.Body) != `{"paid":true}` {
			t.Fatalf("%s: the journal has %v", file, calls)
		}
		if learned := must(client.Tool(ctx, "bank.pay"))(t).Learned; learned != "{paid: boolean}" {
			t.Errorf("%s: learned %s", file, learned)
		}
		if token, err := os.ReadFile(file + ".bearer"); err == nil { // from the release that brought tokens
			person := apiclient.InProcess(server.New(server.Config{Store: c.Store})).WithToken(string(token))
			if runs := must(person.Runs(ctx, api.RunFilter{}))(t); len(runs) != 1 || must(person.StartRun(ctx, api.NewRun{Station: runs[0].Station}))(t).Line != "main" {
				t.Errorf("%s: the runs are %v", file, runs)
			}
		}
		refused(0, client.RemoveSecret(ctx, "KEY"))(t, api.Conflict)
		if must(client.Approve(ctx, calls[0].ID, api.Approval{}))(t); sent != "POST https://bank.example/payments/2 Bearer s3cr3t" {
			t.Errorf("%s: its waiting call sent %q", file, sent)
		}
		if name := filepath.Base(file); name != "v1.db" && name != "v3.db" {
			t.Run(name, func(t *testing.T) { useWhatVersion8Added(t, client, c, &sent) })
		}
	}
}

func useWhatVersion8Added(t *testing.T, client *apiclient.Client, c server.Config, sent *string) {
	ctx := t.Context()
	testkit.Holds(t, fmt.Sprint(must(client.Changes(ctx, 0, 100))(t)), "hook audit", "integration acme", "profile careful")
	testkit.Equal(t, must(client.Profile(ctx, "careful"))(t).MCPServers[0].Env["KEY"], "secret.KEY")
	hook := must(client.Hook(ctx, "audit"))(t)
	testkit.Equal(t, fmt.Sprint(hook.Origin, hook.Match.Tools, hook.Delivery.Pending), "https://audit.example[bank] 2")
	testkit.Must(t, server.CatchUp(ctx, c))
	testkit.Holds(t, *sent, "POST https://audit.example/t0ken")

	held := must(client.Call(ctx, api.NewCall{Tool: "acme.whoami"}))(t)
	testkit.Equal(t, held.Because, approvaldefaults.AskedReason)
	testkit.Equal(t, outcome(client.Approve(ctx, held.ID, api.Approval{})), "done")
	testkit.Holds(t, *sent, "POST https://acme.example/mcp Bearer anns-grant")
	testkit.Equal(t, beginOffline(t, client).Get("client_id"), "registered")
	testkit.Equal(t, strings.Contains(*sent, "/register"), false)
}

func TestADatabaseOfANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	must(0, sqliteConfig(t, home).Store.Close())(t)
	file := filepath.Join(home, "spotlight.db")
	db := must(sql.Open("sqlite", file))(t)
	must(db.ExecContext(t.Context(), `INSERT INTO migrations (version) VALUES (9999)`))(t)
	must(0, db.Close())(t)
	if _, err := store.Open(t.Context(), file); err == nil || !strings.Contains(err.Error(), "upgrade Spotlight") {
		t.Errorf("got %v", err)
	}
}
