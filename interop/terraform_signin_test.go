//go:build interop

package interop_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const tfSignIn = `
resource "spotlight_secret" "password" {
  team_id  = data.spotlight_team.core.id
  name     = "PASSWORD"
  bindings = [{ host = "127.0.0.1", user = "ann" }, { host = "a.example", location = "basic" }]
  value_wo = "open-sesame"
}
resource "spotlight_secret" "bot" {
  team_id  = data.spotlight_team.core.id
  name     = "BOT"
  bindings = [{ host = "127.0.0.1" }]
  value_wo = "7731-abcdefgh"
}
resource "spotlight_secret" "signing" {
  team_id  = data.spotlight_team.core.id
  name     = "SIGNING"
  bindings = [{ host = "127.0.0.1" }, { host = "a.example", location = "tokens" }]
  value_wo = "-----BEGIN PRIVATE KEY-----\r\nbm90IGEgcmVhbCBrZXk=\r\n-----END PRIVATE KEY-----\r\n"
}
resource "spotlight_integration" "bot" {
  team_id = data.spotlight_team.core.id
  definition = {
    integration = "bot"
    openapi = {
      baseUrl  = "SERVER"
      document = { openapi = "3.0.3", paths = { "/bot{token}/me" = { get = { operationId = "me" } } } }
      auth     = { secrets = ["secret.${spotlight_secret.password.name}"] }
      tools    = { adjust = { "*" = { inputs = { token = { secret = "secret.${spotlight_secret.bot.name}" } } } } }
    }
  }
}`

func TestTerraformSignsIn(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		got := make(chan string, 1)
		bot := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			got <- fmt.Sprint(r.URL.Path, " ", user, " ", password)
		}))
		defer bot.Close()
		url, token := serveWorkspace(p)
		owner := token(api.ScopeConfigure, api.ScopeSecrets, api.ScopeCall)
		p.configure(tfTeam + strings.ReplaceAll(tfSignIn, "SERVER", bot.URL))
		p.env = append(p.env, "SPOTLIGHT_URL="+url, "SPOTLIGHT_TOKEN="+owner)
		p.run(0, "apply -auto-approve", "4 added", "!open-sesame")
		p.run(0, "plan -detailed-exitcode")

		client, err := apiclient.Remote(url, owner)
		testkit.Must(p, err)
		call, err := client.Call(p.Context(), api.NewCall{Tool: "bot.me"})
		testkit.Must(p, err)
		testkit.Equal(p, call.State, api.Done)
		testkit.Equal(p, <-got, "/bot7731-abcdefgh/me ann open-sesame")
	})
}
