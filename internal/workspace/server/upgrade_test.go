package server_test

import (
	"database/sql"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

var keepDatabase = flag.String("keep-database", "", "write a database of this release to testdata/`NAME`.db")

// openOffline returns a workspace whose bank answers in this process, and tells got of each request.
func openOffline(t *testing.T, home string, got func(string)) (*api.Client, *store.Store) {
	c := sqliteConfig(t, home)
	c.Reach = func([]string) integration.Options {
		return integration.Options{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			got(r.Method + " " + r.URL.String() + " " + r.Header.Get("Authorization"))
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(`{"paid":true}`))}, nil
		})}
	}
	return api.InProcess(server.New(c)), c.Store
}

func writeDatabase(t *testing.T, file string) {
	ctx, home := t.Context(), t.TempDir()
	client, db := openOffline(t, home, func(string) {})
	must(client.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "bank.example", Prefix: "Bearer "}}}))(t)
	must(client.Apply(ctx, applyBank("https://bank.example", `, "auth": {"secrets": ["secret.KEY"]}`)))(t)
	must(client.Approve(ctx, must(client.Call(ctx, pay(`{"id": "1"}`)))(t).ID, api.Approval{}))(t)
	must(client.Call(ctx, pay(`{"id": "2", "note": "s3cr3t"}`)))(t)
	must(0, db.PutPerson(ctx, &api.Person{Name: "ann", Team: api.DefaultTeam, Scopes: api.Scopes()}))(t)
	must(client.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"bank.pay"}}))(t)
	must(client.StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	token := must(client.CreateToken(ctx, api.NewToken{Scopes: []api.Scope{api.ScopeCall}}))(t).Value
	must(0, os.WriteFile(file+".bearer", []byte(token), 0o644))(t)
	must(0, db.Close())(t)
	must(0, os.WriteFile(file, must(os.ReadFile(filepath.Join(home, "spotlight.db")))(t), 0o644))(t)
}

// Each database in testdata was written by a release, and is never written again.
func TestEveryReleasedDatabaseOpens(t *testing.T) {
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
		client, db := openOffline(t, home, func(request string) { sent += request })
		calls := must(client.Calls(ctx, api.Filter{}))(t)
		if len(calls) != 2 || string(must(client.Await(ctx, calls[1].ID, 0))(t).Answer.Body) != `{"paid":true}` {
			t.Fatalf("%s: the journal has %v", file, calls)
		}
		if learned := must(client.Tool(ctx, "bank.pay"))(t).Learned; learned != "{paid: boolean}" {
			t.Errorf("%s: learned %s", file, learned)
		}
		if token, err := os.ReadFile(file + ".bearer"); err == nil { // from the release that brought tokens
			person := api.InProcess(server.New(server.Config{Store: db})).WithToken(string(token))
			if runs := must(person.Runs(ctx))(t); len(runs) != 1 || must(person.StartRun(ctx, api.NewRun{Station: runs[0].Station}))(t).Line != "main" {
				t.Errorf("%s: the runs are %v", file, runs)
			}
		}
		refused(0, client.RemoveSecret(ctx, "KEY"))(t, api.Conflict)
		if must(client.Approve(ctx, calls[0].ID, api.Approval{}))(t); sent != "POST https://bank.example/payments/2 Bearer s3cr3t" {
			t.Errorf("%s: its waiting call sent %q", file, sent)
		}
	}
}

func TestADatabaseOfANewerReleaseIsRefused(t *testing.T) {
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
