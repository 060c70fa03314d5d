//go:build interop

package interop_test

import (
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestTerraformRevokesTheGrantsThatItDrops(t *testing.T) {
	const config = tfTeam + `
resource "spotlight_integration" "acme" {
  team_id = data.spotlight_team.core.id
  definition = {
    integration = "acme"
    connection  = { holder = "HOLDER", oauth2 = { discover = true } }
    mcp         = { url = "SERVER/mcp", auth = { oauth2 = { connection = true } } }
  }
}`
	withBothPrograms(t, func(p *tfProject) {
		acme := workspacetest.NewService(p)
		connect := func() {
			client, done, err := workspace.Settings{Home: p.workspace}.Connect(p.Context())
			testkit.Must(p, err)
			asked := api.NewAttempt{Redirect: "http://127.0.0.1:1/oauth/callback"} // It is read, and never visited.
			attempt, err := client.BeginConnection(p.Context(), "acme", asked)
			testkit.Must(p, err)
			_, err = client.FinishConnection(p.Context(), api.CallbackOf(acme.SignIn(attempt.URL, "robot").Query()))
			testkit.Must(p, err)
			testkit.Must(p, done())
		}

		p.configure(config, "SERVER", acme.URL, "HOLDER", "team")
		p.run(0, "apply -auto-approve")
		connect()
		p.configure(config, "SERVER", acme.URL, "HOLDER", "requester")
		p.run(0, "apply -auto-approve", "!was not revoked")
		testkit.Equal(p, acme.Valid(), "")

		connect()
		acme.Override("/revoke", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		p.run(0, "destroy -auto-approve", "A grant for acme was not revoked", "403 Forbidden")
	})
}
