//go:build interop

package interop_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// serveWorkspace starts a server, and returns its URL with what makes a token of the owner's.
func serveWorkspace(t testing.TB) (url string, token func(...api.Scope) string) {
	settings, ready, ended := workspace.Settings{Home: t.TempDir()}, make(chan string), make(chan error, 1)
	go func() {
		ended <- settings.Serve(t.Context(), workspace.Service{
			Listen: "127.0.0.1:0", AllowHosts: []string{"127.0.0.1", "localhost"}, Log: slog.New(slog.DiscardHandler), Ready: func(url, _ string) { ready <- url },
		})
		close(ready)
	}()
	t.Cleanup(func() { testkit.Must(t, <-ended) })
	return <-ready, func(scopes ...api.Scope) string {
		owner, done, err := settings.Administer(t.Context(), "", api.Owner)
		testkit.Must(t, err)
		made, err := owner.CreateToken(t.Context(), api.NewToken{Scopes: scopes})
		testkit.Must(t, errors.Join(err, done()))
		return made.Value
	}
}

func TestTerraformWithAServer(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		url, token := serveWorkspace(p)
		applier, planner := token(api.ScopeConfigure, api.ScopeSecrets), token(api.ScopeRead)
		client, err := apiclient.Remote(url, applier)
		testkit.Must(p, err)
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
		p.env = append(p.env, "SPOTLIGHT_URL="+url, "SPOTLIGHT_TOKEN="+applier)
		p.run(0, "apply -auto-approve", "Nothing was previewed for private", "!previewed for local", "4 added")

		// The secret goes stale and the line goes away. One apply mends both.
		_, err = client.SetSecret(p.Context(), "KEY", api.NewSecret{Value: "stale", Bindings: []integration.Binding{{Host: "127.0.0.1"}}})
		testkit.Must(p, errors.Join(err, client.RemoveLine(p.Context(), "main")))
		p.run(0, "apply -auto-approve", "The secret KEY is about to change", "spotlight_line.main will be created", "1 added")

		// A token that only reads is enough for a plan, and for nothing more.
		p.env[len(p.env)-1] = "SPOTLIGHT_TOKEN=" + planner
		p.run(0, "plan -detailed-exitcode")
		p.configure(strings.Replace(config, "petstore.yaml", "petstore.yaml?v=2", 1))
		p.run(1, "apply -auto-approve", "lacks the scope configure", "2 to change", "this needs a person's token")

		p.env = p.env[:len(p.env)-2]
		p.run(1, "plan", "belongs to another workspace", "!will be created")
		p.configure(config + "\nprovider \"spotlight\" {\n url = \"" + url + "\"\n token = \"" + applier + "\"\n}")
		testkit.Must(p, os.Remove(filepath.Join(p.dir, "ping.yaml")))
		p.run(1, "plan", "because strict is true")
		p.run(0, "destroy -auto-approve -refresh=false", "4 destroyed")
	})
}
