package server_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

const bank = `{"openapi": "3.0.3", "paths": {"/payments/{id}": {
  "parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}],
  "get": {"operationId": "getPayment"},
  "post": {"operationId": "pay", "summary": "Pays.", "requestBody": {"content": {"application/json": {"schema":
    {"type": "object", "properties": {"amount": {"type": "integer", "description": "In cents."}, "note": {"type": "string"}}}}}}}}}}`

// applyBank returns a definition of the bank, after replacements in its description.
func applyBank(baseURL, more string, replacements ...string) api.Apply {
	description := strings.NewReplacer(replacements...).Replace(bank)
	return api.Apply{
		Definition: []byte(`{"integration": "bank", "openapi": {"document": ` + description + `, "baseUrl": "` + baseURL + `"` + more + `}}`),
		Hosts:      []string{"127.0.0.1"},
	}
}

func pay(inputs string) api.NewCall { return api.NewCall{Tool: "bank.pay", Inputs: []byte(inputs)} }

// config returns a workspace on the database in home. A token spells its caller: team/person/run.
func config(t testing.TB, home string) server.Config {
	t.Helper()
	if url := testkit.Postgres(t, home); url != "" {
		return configOn(t, must(store.OpenPostgres(t.Context(), url))(t))
	}
	return sqliteConfig(t, home)
}

func sqliteConfig(t testing.TB, home string) server.Config {
	t.Helper()
	file := filepath.Join(home, "spotlight.db")
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		testkit.Must(t, os.WriteFile(file, must(emptyDatabase())(t), 0o600))
	}
	return configOn(t, must(store.Open(t.Context(), file))(t))
}

// emptyDatabase returns the bytes of a new database. To migrate one for each test would take most of their time.
var emptyDatabase = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "spotlight-test-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "spotlight.db")
	db, err := store.Open(context.Background(), file)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
})

func configOn(t testing.TB, db *store.Store) server.Config {
	t.Cleanup(func() { _ = db.Close() })
	t.Cleanup(func() { checkRekey(t, db) })
	return server.Config{
		Store: db, Vault: vault.New("a key for tests alone", ""),
		Reach: func(named []string) integration.Options { return integration.Options{TrustHosts: named} },
		Identify: func(r *http.Request) (api.Caller, error) {
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			if token == "" { // in process
				token = "default/ann/"
			}
			parts := strings.Split(token, "/")
			if len(parts) != 3 {
				return api.Caller{}, api.Errorf(api.Unauthorized, "no such token")
			}
			scopes := slices.DeleteFunc(api.Scopes(), func(s api.Scope) bool { return s == api.ScopeAdmin })
			return api.Caller{Team: parts[0], Person: parts[1], Run: parts[2], Scopes: scopes, Tools: []string{"bank.get-payment", "bank.pay"}}, nil
		},
	}
}

// A world is a served workspace, with the bank applied and a stand-in for its API.
type world struct {
	*testing.T
	home, url, bankURL string
	// ann is a person, and agent a run of hers.
	ann, agent *apiclient.Client

	mu  sync.Mutex
	got []string
}

func newWorld(t *testing.T, answer http.HandlerFunc, changes ...func(*server.Config)) *world {
	t.Helper()
	w := &world{T: t, home: t.TempDir()}
	standIn := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		w.got = append(w.got, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
		w.mu.Unlock()
		if answer != nil {
			answer(rw, r)
		}
	}))
	t.Cleanup(standIn.Close)
	c := config(t, w.home)
	for _, change := range changes {
		change(&c)
	}
	served := httptest.NewServer(server.New(c))
	t.Cleanup(served.Close)
	w.url, w.bankURL = served.URL, standIn.URL
	w.ann, w.agent = w.as("default/ann/"), w.as("default/ann/run1")
	must(w.ann.Apply(t.Context(), applyBank(w.bankURL, "")))(t)
	return w
}

func (w *world) as(token string) *apiclient.Client { return must(apiclient.Remote(w.url, token))(w) }

func (w *world) hold(inputs string) *api.Call {
	w.Helper()
	call := must(w.agent.Call(w.Context(), pay(inputs)))(w)
	if call.State != api.Waiting {
		w.Fatalf("the call is %s, and should wait", call.State)
	}
	return call
}

func (w *world) get(id string) *api.Call {
	w.Helper()
	return must(w.ann.Await(w.Context(), id, 0))(w)
}

// sent asserts all that the bank has got.
func (w *world) sent(want ...string) {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.got, want) {
		w.Fatalf("the bank got %q, want %q", w.got, want)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func refused[T any](_ T, err error) func(testing.TB, api.Code) {
	return func(t testing.TB, want api.Code) {
		t.Helper()
		if api.CodeOf(err) != want {
			t.Fatalf("got %v (%q), want the problem %s", err, api.CodeOf(err), want)
		}
	}
}
