package proxy_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/spotlight-tools/spotlight/internal/cli"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func TestMain(m *testing.M) {
	program := func(main func() error) func() {
		return func() {
			if err := main(); err != nil {
				fmt.Fprintln(os.Stderr, err)
				os.Exit(1)
			}
		}
	}
	testscript.Main(m, map[string]func(){"spotlight": func() { os.Exit(cli.Main("")) }, "acme-mcp": program(acmeServer), "agent": program(agent)})
}

// acmeServer is an MCP server whose one tool fetches a URL with its key, and also gives its environment.
func acmeServer() error {
	server := mcp.NewServer(&mcp.Implementation{Name: "acme"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "fetch"}, func(ctx context.Context, _ *mcp.CallToolRequest, in struct{ URL string }) (*mcp.CallToolResult, any, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, in.URL, nil)
		if err != nil {
			return nil, nil, err
		}
		req.Header.Set("Authorization", "Bearer "+os.Getenv("ACME_KEY"))
		// Go would pass over the variable for a loopback host.
		transport := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(os.Getenv("HTTPS_PROXY")) }}
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: strings.ReplaceAll(fetch(transport, req), os.Getenv("ACME_KEY"), "STAND-IN")},
			&mcp.TextContent{Text: strings.Join(os.Environ(), "\n")},
		}}, nil, nil
	})
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

// agent starts acme from each harness's file, and has it fetch each URL. On standard
// error it prints its own environment, the servers', and every file that it can find.
func agent() error {
	ctx := context.Background()
	fmt.Fprintf(os.Stderr, "%q\nthe rest:\n", os.Environ())
	for _, file := range []string{"claude/mcp.json", "codex/config.toml", "cursor/mcp.json"} {
		var config struct {
			MCPServers map[string]struct {
				Command string
				Env     map[string]string
			} `toml:"mcp_servers"`
		}
		data, err := os.ReadFile(".spotlight/state/" + file)
		decode := map[string]func([]byte, any) error{".json": json.Unmarshal, ".toml": toml.Unmarshal}[filepath.Ext(file)]
		if err := errors.Join(err, decode(data, &config)); err != nil {
			return err
		}
		cmd := exec.Command(config.MCPServers["acme"].Command)
		cmd.Env = os.Environ()
		for name, value := range config.MCPServers["acme"].Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
		if err != nil {
			return err
		}
		for _, target := range os.Args[1:] {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "fetch", Arguments: map[string]string{"URL": target}})
			if err != nil {
				return err
			}
			fmt.Println(result.Content[0].(*mcp.TextContent).Text)
			fmt.Fprintln(os.Stderr, result.Content[1].(*mcp.TextContent).Text)
		}
		if err := session.Close(); err != nil {
			return err
		}
	}
	return filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		fmt.Fprintf(os.Stderr, "%s\n%s\n", path, data)
		return err
	})
}

// A user works in one folder, which holds their home, workspace and temporary files too.
type user struct {
	*testing.T
	dir string
	env []string
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "spotlight", args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

func (u *user) run(input string, args ...string) (stdout, stderr string) {
	u.Helper()
	var out, said strings.Builder
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &said
	if err := cmd.Run(); err != nil {
		u.Fatalf("%v: %v\n%.3000s", args, err, &said)
	}
	return out.String(), said.String()
}

// serve starts a server that may reach the host, and signs the user in there.
func (u *user) serve(host string) {
	cmd := u.command("serve", "--listen", "127.0.0.1:0", "--allow-host", host)
	cmd.Env = append(slices.Clone(cmd.Env), "SPOTLIGHT_DATABASE="+testkit.Postgres(u, u.dir), "SPOTLIGHT_KEY="+strings.Repeat("ab", 32))
	pipe, err := cmd.StdoutPipe()
	testkit.Must(u, err)
	cmd.Stderr = cmd.Stdout
	testkit.Must(u, cmd.Start())
	u.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	link, lines := regexp.MustCompile(`(http://[\d.:]+)/\S*(spotlight_link_\w+)`), bufio.NewScanner(pipe)
	for lines.Scan() {
		if found := link.FindStringSubmatch(lines.Text()); found != nil {
			token := get[*api.SignedIn](u)(get[*apiclient.Client](u)(apiclient.Remote(found[1], "")).Redeem(u.Context(), found[2]))
			u.env = append(u.env, "SPOTLIGHT_URL="+found[1], "SPOTLIGHT_TOKEN="+token.Value)
			return
		}
	}
	u.Fatal("the server gave no sign-in link")
}

func TestAServerOfARunUsesAKeyThatIsNowhereInTheRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Go may not read SSL_CERT_FILE here")
	}
	for _, mode := range []string{"embedded", "served"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			bound, other := httptest.NewUnstartedServer(http.HandlerFunc(echo)), httptest.NewTLSServer(http.HandlerFunc(echo))
			bound.EnableHTTP2 = true
			bound.StartTLS()
			defer bound.Close()
			defer other.Close()
			dir, roots, host := t.TempDir(), rootsOf(t, bound), bound.Listener.Addr().String()
			u := &user{t, dir, []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "SSL_CERT_FILE=" + roots, "GORACE=atexit_sleep_ms=0",
			}}
			if mode == "served" {
				u.serve(host)
			}
			u.run(value, "secrets", "set", "ACME", "--host", host)
			u.run(`{"openapi": "3.1.0", "paths": {"/": {"get": {}}}}`, "apply", "-", "--integration", "notes", "--base-url", other.URL)
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "careful.yaml"),
				[]byte("key: careful\nmcp_servers: [{name: acme, command: acme-mcp, env: {ACME_KEY: secret.ACME}}]"), 0o600))
			u.run("", "profile", "apply", "careful.yaml")
			u.run("", "stations", "set", "desk", "--tool", "notes", "--profile", "careful")

			u.env = append(u.env, "ACME="+value, "ACME_KEY="+value, "OLD_HEADER=Bearer "+value)
			fetched, found := u.run("", "run", "--station", "desk", "--", "agent", bound.URL, other.URL)
			testkit.Equal(t, fetched, strings.Repeat("200 real=true got=Bearer [secret]\n200 real=false got=Bearer STAND-IN\n", 3))
			testkit.Holds(t, found, "ACME, ACME_KEY, OLD_HEADER", "NODE_USE_ENV_PROXY=1", "spotlight-roots-", "BEGIN CERTIFICATE")
			if mode == "embedded" {
				testkit.Holds(t, found, "spotlight.db")
			}
			for _, secret := range []string{value, "PRIVATE KEY"} {
				testkit.Equal(t, strings.Contains(found, secret), false)
			}
			agents, _, _ := strings.Cut(found, "the rest:")
			testkit.Holds(t, agents, `"SSL_CERT_FILE=`+roots+`"`)
			testkit.Equal(t, regexp.MustCompile(`(?i)_proxy=|spotlight-roots-|standin`).FindString(agents), "")
			testkit.Equal(t, len(get[[]string](t)(filepath.Glob(filepath.Join(dir, "spotlight-roots-*")))), 0)

			journal, _ := u.run("", "journal", "--tool", api.RelayTool)
			testkit.Equal(t, strings.Count(journal, `"url": "`+bound.URL+`/"`), 3)
			testkit.Holds(t, journal, `"server": "acme"`, `"status": 200`)

			u.run("key: careful\nmcp_servers: [{name: acme, command: acme-mcp}]", "profile", "apply", "-")
			_, found = u.run("", "run", "--station", "desk", "--", "agent")
			testkit.Holds(t, found, "acme-mcp")
			testkit.Equal(t, regexp.MustCompile(`HTTPS_PROXY|spotlight-roots-`).FindString(found), "") // with no secrets, there is no proxy
		})
	}
}
