//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// Gitea's description leaves out its OAuth, so an overlay declares it.
const giteaOAuthOverlay = `
overlay: 1.1.0
info: {title: OAuth for Gitea, version: "1"}
actions:
  - target: $.securityDefinitions
    update: {person: %s}
  - target: $.paths['/user'].get
    update: {security: [{person: ["read:user"]}]}
`

func TestAPersonsGrantAtGitea(t *testing.T) {
	const life = 4 * time.Second
	g := startGitea(t, "[oauth2]", "ACCESS_TOKEN_EXPIRATION_TIME = 4", "INVALIDATE_REFRESH_TOKENS = true")
	for name, c := range map[string]struct {
		scheme       string
		confidential bool
	}{
		"a public client by OpenID": {scheme: "{type: openIdConnect, openIdConnectUrl: /.well-known/openid-configuration}"},
		"a secret by accessCode": {
			scheme:       "{type: oauth2, flow: accessCode, authorizationUrl: /login/oauth/authorize, tokenUrl: /login/oauth/access_token}",
			confidential: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, token := serveWorkspace(t)
			secret := token(api.Scopes()...)
			dir := t.TempDir()
			run := func(input, args string) string {
				cmd := exec.CommandContext(t.Context(), binary, strings.Fields(args)...)
				cmd.Dir = dir
				cmd.Env = append(os.Environ(), "SPOTLIGHT_URL="+url, "SPOTLIGHT_TOKEN="+secret)
				cmd.Stdin = strings.NewReader(input)
				out, _ := cmd.CombinedOutput()
				return fmt.Sprintf("%sexit %d", out, cmd.ProcessState.ExitCode())
			}
			browse := func(args ...string) {
				args = append([]string{"gitea-oauth.mjs", chromium(t), g.url, g.user, g.password}, args...)
				runToEnd(t, node(t, args...))
			}

			var client struct {
				ID     string `json:"client_id"`
				Secret string `json:"client_secret"`
			}
			made := g.send(t, http.MethodPost, "/api/v1/user/applications/oauth2", fmt.Sprintf(
				`{"name": "Spotlight", "redirect_uris": [%q], "confidential_client": %t}`, url+api.CallbackPath, c.confidential))
			testkit.Must(t, json.Unmarshal([]byte(made), &client))
			settings := "discover: true, clientId: " + client.ID
			if c.confidential {
				settings += ", clientSecret: secret.CLIENT"
				testkit.Holds(t, run(client.Secret, "secrets set CLIENT --host 127.0.0.1"), "exit 0")
			}
			writeTree(t, dir, map[string][]byte{
				"oauth.yaml": fmt.Appendf(nil, giteaOAuthOverlay, c.scheme),
				"gitea.yaml": fmt.Appendf(nil, `{integration: gitea, connection: {oauth2: {%s}}, openapi: {url: %q, overlays: [oauth.yaml],
  auth: {oauth2: {connection: true}}, tools: {include: [user-get-current, notify-get-list]}}}`, settings, g.url+"/swagger.v1.json"),
			})
			testkit.Holds(t, run("", "apply "+filepath.Join(dir, "gitea.yaml")), "exit 0")

			owner, err := apiclient.Remote(url, secret)
			testkit.Must(t, err)
			link, err := owner.Link(t.Context(), api.Owner)
			testkit.Must(t, err)
			browse("connect", api.SignInLink(url, link.Value), *screenshots)

			// Each refresh token works once, so the second renewal shows that the first was kept.
			for range 2 {
				time.Sleep(life)
				testkit.Holds(t, run("", "gitea user-get-current"), g.user+"@example.com", "exit 0")
			}
			// Only the scope that the description gives was asked for.
			testkit.Holds(t, run("", "gitea notify-get-list"), "403", "read:notification")

			if c.confidential {
				run("an outdated secret", "secrets set CLIENT --host 127.0.0.1")
				time.Sleep(life)
				testkit.Holds(t, run("", "gitea user-get-current"), "the connection is kept", "exit 1")
				run(client.Secret, "secrets set CLIENT --host 127.0.0.1")
				testkit.Holds(t, run("", "gitea user-get-current"), "exit 0")
			}

			browse("revoke")
			time.Sleep(life)
			testkit.Holds(t, run("", "gitea user-get-current"), "has lapsed", "spotlight connect gitea", "exit 1")
			testkit.Holds(t, run("", "connect --list"), `"state": "lapsed"`)
		})
	}
}
