//go:build interop

package interop_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

// startOAuthExample starts the TypeScript SDK's example server behind OAuth, and returns its endpoint.
func startOAuthExample(t *testing.T) string {
	cmd := node(t, "--require", "./loopback-ports.cjs", "node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js", "--oauth", "--oauth-strict")
	var ports [2]int
	var held [2]net.Listener
	for i := range ports { // it must know both before it listens
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		held[i], ports[i] = listener, listener.Addr().(*net.TCPAddr).Port
	}
	for _, listener := range held {
		testkit.Must(t, listener.Close())
	}
	cmd.Env = append(os.Environ(), fmt.Sprint("MCP_PORT=", ports[0]), fmt.Sprint("MCP_AUTH_PORT=", ports[1]))
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "MCP Streamable HTTP Server listening") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return fmt.Sprintf("http://localhost:%d/mcp", ports[0])
		}
	}
	t.Fatal("the example server did not start")
	return ""
}

func TestConnectingInChromium(t *testing.T) {
	endpoint := startOAuthExample(t)
	url, token := serveWorkspace(t)
	secret := token(api.Scopes()...)
	env := append(os.Environ(), "SPOTLIGHT_URL="+url, "SPOTLIGHT_TOKEN="+secret)
	run := func(cmd *exec.Cmd, input string) string {
		cmd.Env, cmd.Stdin = env, strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	for id, holder := range map[string]string{"acme": "team", "mine": "requester"} {
		testkit.Holds(t, run(exec.Command(binary, "apply", "-"), fmt.Sprintf(`{integration: %s, connection: {holder: %s, oauth2: {discover: true}},
  mcp: {url: %q, auth: {oauth2: {connection: true}}, tools: {approval: {greet: false}}}}`, id, holder, endpoint)), "warning: "+id+" answered 401")
	}
	owner, err := apiclient.Remote(url, secret)
	testkit.Must(t, err)
	link, err := owner.Link(t.Context(), api.Owner)
	testkit.Must(t, err)
	run(node(t, "connect.mjs", chromium(t), binary, api.SignInLink(url, link.Value), *screenshots), "")
	for _, id := range []string{"acme", "mine"} {
		testkit.Holds(t, run(exec.Command(binary, id, "greet", "--name", "Ada"), ""), "Hello, Ada!")
	}
}

// TestAuthConformance runs the suites that docs/guides/connections.md says are offered.
func TestAuthConformance(t *testing.T) {
	for suite, scenarios := range map[string]int{"auth": 14, "draft": 3} {
		out, err := node(t, "--require", "./loopback-ports.cjs", "node_modules/@modelcontextprotocol/conformance/dist/index.js", "client",
			"--suite", suite, "--timeout", "90000", "--command", fmt.Sprintf("node conformance-client.mjs %s %s", binary, t.TempDir())).CombinedOutput()
		if _, summary, _ := strings.Cut(string(out), "SUITE SUMMARY"); err != nil || strings.Count(summary, "✓ auth/") != scenarios {
			t.Errorf("%s: %v\n%s", suite, err, out)
		} else {
			t.Log(summary)
		}
		// A suite does not judge the client's own end. Only these two are to end in a refusal.
		if refusals := strings.Count(string(out), "Client exited with code"); refusals != 1 {
			t.Errorf("%s: the command failed in %d scenarios, beside scope-retry-limit or resource-mismatch\n%s", suite, refusals, out)
		}
	}
}

func TestClientCredentialsConformance(t *testing.T) {
	for _, scenario := range []string{"auth/client-credentials-basic", "auth/client-credentials-jwt"} {
		out, err := node(t, "--require", "./loopback-ports.cjs", "node_modules/@modelcontextprotocol/conformance/dist/index.js", "client",
			"--scenario", scenario, "--timeout", "90000", "--command", fmt.Sprintf("node conformance-client.mjs %s %s", binary, t.TempDir())).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
		testkit.Holds(t, string(out), "OVERALL: PASSED", "valid-bearer-token")
		testkit.Lacks(t, string(out), "Client exited with code")
	}
}

const tfBehindOAuth = `
resource "spotlight_integration" "acme" {
  team_id = data.spotlight_team.core.id
  definition = {
    integration = "acme"
    name        = "Acme"
    connection  = { oauth2 = { discover = true, parameters = { include_granted_scopes = true, max_age = 0 } } }
    mcp = {
      url  = "SERVER/mcp"
      auth = { oauth2 = { connection = true } }
      tools = { approval = { "post" = false, "whoami" = { because = "It names the account." } } }
    }
  }
}
`

const tfStationBehindOAuth = `
resource "spotlight_line" "main" {
  team_id = data.spotlight_team.core.id
  key     = "main"
  station {
    key   = "triage"
    tools = [spotlight_integration.acme.tools["post"]]
  }
}
`

func TestTerraformBehindOAuth(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		acme := workspacetest.NewService(p)
		p.configure(tfTeam+tfBehindOAuth, "SERVER", acme.URL)
		p.run(0, "apply -auto-approve", "The team must connect acme", "1 added")
		p.run(0, "plan -detailed-exitcode", "The team must connect acme")

		p.write("browser.mjs", "await fetch(process.argv[2])")
		p.env = append(p.env, "BROWSER=node "+filepath.Join(p.dir, "browser.mjs"))
		p.spotlight(0, "connect acme", `"tools": 2`)
		testkit.Holds(p, acme.Requests("/authorize")[0], "include_granted_scopes=true&max_age=0")
		p.run(0, "plan -detailed-exitcode", "!must connect", "!waiting for approval", "!last good")

		p.configure(tfTeam+tfBehindOAuth+tfStationBehindOAuth, "SERVER", acme.URL)
		p.run(0, "apply -auto-approve", "1 added, 0 changed")
		p.run(0, "state show spotlight_integration.acme", `"post" = "acme.post"`, "It names the account.")
		p.spotlight(0, "acme post", "someone with Bearer [secret]")
		p.spotlight(3, "acme whoami", "waiting")
		p.lacks("access-0")
	})
}
