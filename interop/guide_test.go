//go:build interop

package interop_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// The guide's sudo and claude. The first only changes the workspace's folder, and
// the second has the MCP inspector make the call that a model would.
const (
	sudoScript = `[ "$1" = -k ] && exit; shift 3; unset SPOTLIGHT_URL SPOTLIGHT_TOKEN; SPOTLIGHT_HOME=$GUIDE/server exec "$@"`

	claudeScript = `[ "$1" = mcp ] && { shift 4; echo "$@" >"$GUIDE/added"; exit; }
exec mcp-inspector --cli $(cat "$GUIDE/added") -e "SPOTLIGHT_URL=$SPOTLIGHT_URL" -e "SPOTLIGHT_TOKEN=$SPOTLIGHT_TOKEN" \
	--method tools/call --tool-name stripe_create-refund --tool-arg charge=ch_1002 amount=4200 intent=Twice.`
)

// A guide is docs/guides/getting-started.md, followed as far as the station, on free ports.
type guide struct {
	t              *testing.T
	dir, url, link string
	env, steps     []string
	owner          *apiclient.Client
}

// readSteps takes the sh blocks of a page, and has them use free ports.
func readSteps(t *testing.T, page string) *guide {
	g := &guide{t: t, dir: t.TempDir()}
	free := func() string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		defer func() { _ = listener.Close() }()
		return listener.Addr().String()
	}
	server, standIn := free(), free()
	g.url = "http://" + server
	local := strings.NewReplacer("127.0.0.1:4242", standIn, "/standin\n", "/standin -listen "+standIn+"\n",
		"127.0.0.1:7768", server, "apply examples/refunds", "apply "+g.dir)
	text := func(path string) string {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		return local.Replace(string(data))
	}
	for name, content := range map[string]string{
		"sudo": "#!/bin/sh\n" + sudoScript, "claude": "#!/bin/sh\n" + claudeScript,
		"openapi.yaml": text("../examples/refunds/openapi.yaml"), "stripe.spotlight.yaml": text("../examples/refunds/stripe.spotlight.yaml"),
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o700))
	}
	programs, err := filepath.Abs("_node/node_modules/.bin")
	testkit.Must(t, err)
	g.env = append(os.Environ(), "GUIDE="+g.dir, "SPOTLIGHT_HOME="+g.dir+"/person", "MCP_CATALOG_PATH="+g.dir+"/catalog.json",
		"PATH="+strings.Join([]string{g.dir, filepath.Dir(binary), programs, os.Getenv("PATH")}, ":"))
	for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(text(page), -1) {
		g.steps = append(g.steps, block[1])
	}
	return g
}

func followGuide(t *testing.T) *guide {
	g := readSteps(t, "../docs/guides/getting-started.md")
	g.start("standin", g.steps[0], "listening")
	g.link = g.start("serve", g.steps[1], `http\S+code=\S+`)
	g.sh(g.steps[2] + `printf %s "$SPOTLIGHT_TOKEN" >"$GUIDE/token.log"`)
	token := g.output("token")
	g.steps = g.steps[3:]
	g.env = append(g.env, "SPOTLIGHT_URL="+g.url, "SPOTLIGHT_TOKEN="+token)
	var err error
	g.owner, err = apiclient.Remote(g.url, token)
	testkit.Must(t, err)
	return g
}

// command ends with the test, and so do its children.
func (g *guide) command(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(g.t.Context(), "bash", append([]string{"-ec", script, "guide"}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "..", g.env, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (g *guide) sh(script string, args ...string) string {
	g.t.Helper()
	out, err := g.command(script, args...).CombinedOutput()
	if err != nil {
		g.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// start runs a step in the background, and returns the first match in its output.
func (g *guide) start(name, script, ready string) (match string) {
	log, err := os.Create(filepath.Join(g.dir, name+".log"))
	testkit.Must(g.t, err)
	cmd := g.command(script)
	cmd.Stdout, cmd.Stderr = log, log
	testkit.Must(g.t, cmd.Start())
	g.t.Cleanup(func() { _, _ = cmd.Wait(), log.Close() })
	g.until(name, func() bool {
		match = regexp.MustCompile(ready).FindString(g.output(name))
		return match != ""
	})
	return match
}

func (g *guide) output(name string) string {
	data, _ := os.ReadFile(filepath.Join(g.dir, name+".log"))
	return string(data)
}

func (g *guide) until(name string, done func() bool) {
	g.t.Helper()
	for deadline := time.Now().Add(40 * time.Second); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.t.Fatalf("%s got no further than:\n%s", name, g.output(name))
		}
	}
}

// refunds returns those that the stand-in has been sent.
func (g *guide) refunds() string {
	_, refunds, _ := strings.Cut(g.output("standin"), "\n")
	return refunds
}

const guideRefund = "refund amount=4200&charge=ch_1002\n"

func TestReadmeCalls(t *testing.T) {
	g := readSteps(t, "../README.md")
	testkit.Equal(t, len(g.steps), 4)
	g.start("standin", strings.TrimPrefix(g.steps[1], "go install ./cmd/spotlight\n"), "listening")
	said := g.start("caller", g.steps[2], `(?s).*calls wait \w+`)
	testkit.Holds(t, g.sh("spotlight stripe list-charges"), "Order 7731")
	testkit.Equal(t, g.refunds(), "")
	id := regexp.MustCompile(`calls wait (\w+)`).FindStringSubmatch(said)[1]
	testkit.Holds(t, g.sh(strings.ReplaceAll(g.steps[3], " ID ", " "+id+" ")), "succeeded")
	testkit.Equal(t, g.refunds(), guideRefund)
}

func TestGuide(t *testing.T) {
	g := followGuide(t)
	testkit.Equal(t, len(g.steps), 2)
	for i, step := range g.steps {
		g.start("agent", "echo started\n"+step+"echo finished", "started")
		var waiting []api.Call
		g.until("agent", func() bool {
			waiting, _ = g.owner.Calls(t.Context(), api.Filter{State: api.Waiting})
			return len(waiting) > 0
		})
		testkit.Equal(t, g.refunds(), strings.Repeat(guideRefund, i))
		_, err := g.owner.Approve(t.Context(), waiting[0].ID, api.Approval{})
		testkit.Must(t, err)
		g.until("agent", func() bool { return strings.Contains(g.output("agent"), "finished") })
		testkit.Holds(t, g.output("agent"), "succeeded")
		testkit.Equal(t, g.refunds(), strings.Repeat(guideRefund, i+1))
	}
}

func TestInboxInChromium(t *testing.T) {
	g := followGuide(t)
	g.sh(`node interop/_node/inbox.mjs "$@"`, chromium(t), binary, g.link, *screenshots)
	testkit.Equal(t, g.refunds(), "refund amount=2100&charge=ch_1002&reason=duplicate\nrefund amount=4&charge=ch_1001\n")
}

func TestMCPClients(t *testing.T) {
	g := followGuide(t)
	run, err := g.owner.StartRun(t.Context(), api.NewRun{Station: "support"})
	testkit.Must(t, err)
	caller, err := g.owner.CreateToken(t.Context(), api.NewToken{Scopes: []api.Scope{api.ScopeCall}})
	testkit.Must(t, err)
	config := filepath.Join(g.dir, "mcp.json")
	testkit.Must(t, os.WriteFile(config, fmt.Appendf(nil, `{"mcpServers": {
		"http": {"type": "http", "url": "%[1]s/mcp", "headers": {"Authorization": "Bearer %[2]s"}},
		"stdio": {"command": %[3]q, "args": ["mcp", "--station", "support"], "env": {"SPOTLIGHT_URL": %[1]q, "SPOTLIGHT_TOKEN": %[4]q}}}}`,
		g.url, run.Token, binary, caller.Value), 0o600))

	g.sh(`node interop/_node/agent.mjs "$@"`, binary, config)
	testkit.Equal(t, g.refunds(), guideRefund+guideRefund)

	for _, server := range []string{"http", "stdio"} {
		inspect := `mcp-inspector --cli --config "$1" --server ` + server
		testkit.Holds(t, g.sh(inspect+" --method tools/list --strict", config), `"stripe_create-refund"`, `"wait"`)
		testkit.Holds(t, g.sh(inspect+" --method tools/call --tool-name stripe_list-charges", config), "ch_1002")
	}
	followLanguagesGuide(t, g)
}
