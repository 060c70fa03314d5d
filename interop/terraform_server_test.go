//go:build interop

package interop_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// serveWorkspace returns the URL of a workspace, and a client of it, for the token "ann".
func serveWorkspace(t testing.TB) (string, *api.Client) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spotlight.db"))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	served := httptest.NewServer(server.New(server.Config{
		Store: db, Vault: vault.New("a key for tests alone", ""),
		Reach: func([]string) integration.Options { return integration.Options{AllowHosts: []string{"127.0.0.1"}} },
		Identify: func(r *http.Request) (api.Caller, error) {
			if r.Header.Get("Authorization") != "Bearer ann" {
				return api.Caller{}, errors.New("no such token")
			}
			return api.Caller{Team: api.DefaultTeam, Person: "ann"}, nil
		},
	}))
	t.Cleanup(served.Close)
	client, err := api.Remote(served.URL, "ann")
	testkit.Must(t, err)
	return served.URL, client
}

func TestTerraformWithAServer(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		url, client := serveWorkspace(p)
		source := newTFServer(p)
		config := strings.ReplaceAll(tfTeam+`
resource "spotlight_secret" "key" {
  team_id          = data.spotlight_team.core.id
  name             = "KEY"
  bindings         = [{ host = "127.0.0.1", prefix = "Bearer " }, { host = "*.example", location = "query", name = "key" }]
  value_wo         = "`+tfToken+`"
  value_wo_version = 1
}
resource "spotlight_integration" "private" {
  team_id    = data.spotlight_team.core.id
  definition = { integration = "private", openapi = { url = "SERVER/private/petstore.yaml", auth = { secrets = ["secret.${spotlight_secret.key.name}"] } } }
}
resource "spotlight_integration" "local" {
  team_id    = data.spotlight_team.core.id
  strict     = true
  definition = { integration = "local", openapi = { url = "api.yaml", auth = { secrets = ["secret.${spotlight_secret.key.name}"] } } }
}
resource "spotlight_line" "main" {
  team_id = data.spotlight_team.core.id
  key     = "main"
  dynamic "station" {
    for_each = spotlight_integration.private.approvals
    content {
      key   = station.key
      tools = [spotlight_integration.private.tools[station.key], spotlight_integration.local.tools["ping"]]
    }
  }
}`, "SERVER", source.url)
		p.configure(config)
		p.write("api.yaml", "\ufeffopenapi: 3.0.3\r\npaths: {/ping: {$ref: ping.yaml}}\r\n")
		p.write("ping.yaml", "get: {operationId: ping}")
		p.env = append(p.env, "SPOTLIGHT_URL="+url, "SPOTLIGHT_TOKEN=ann")
		p.run(0, "apply -auto-approve", "Nothing was previewed for private", "!previewed for local", "4 added")

		// The secret goes stale and the line goes away. One apply mends both.
		_, err := client.SetSecret(p.Context(), "KEY", api.NewSecret{Value: "stale", Bindings: []integration.Binding{{Host: "127.0.0.1"}}})
		testkit.Must(p, errors.Join(err, client.RemoveLine(p.Context(), "main")))
		p.run(0, "apply -auto-approve", "The secret KEY is about to change", "spotlight_line.main will be created", "1 added")
		p.run(0, "plan -detailed-exitcode")

		p.env = p.env[:len(p.env)-2]
		p.run(1, "plan", "belongs to another workspace", "!will be created")
		p.configure(config + "\nprovider \"spotlight\" {\n url = \"" + url + "\"\n token = \"ann\"\n}")
		testkit.Must(p, os.Remove(filepath.Join(p.dir, "ping.yaml")))
		p.run(1, "plan", "because strict is true")
		p.run(0, "destroy -auto-approve -refresh=false", "4 destroyed")
	})
}
