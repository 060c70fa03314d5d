//go:build interop

package interop_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// installedProvider returns a home folder in which "make install-provider" has run.
var installedProvider = sync.OnceValues(func() (string, error) {
	home := filepath.Join(filepath.Dir(binary), "home")
	if out, err := exec.Command("make", "-C", "..", "install-provider", "PLUGINS="+filepath.Join(home, ".terraform.d", "plugins")).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return home, nil
})

const tfHeader = `terraform {
  required_providers { spotlight = { source = "spotlight-tools/spotlight" } }
}
`

// A tfProject is a folder of Terraform's, with an embedded workspace of its own.
type tfProject struct {
	testing.TB
	program, dir, workspace string
	env                     []string
}

// newTFProject finds the provider through dev_overrides, which needs no init.
func newTFProject(t testing.TB, program string) *tfProject {
	home, err := installedProvider()
	testkit.Must(t, err)
	p := &tfProject{TB: t, program: program, dir: t.TempDir(), workspace: filepath.Join(t.TempDir(), "workspace")}
	installed, _ := filepath.Glob(filepath.Join(home, ".terraform.d/plugins/registry.terraform.io/*/*/*/*"))
	p.write("cli.tfrc", fmt.Sprintf("provider_installation {\n dev_overrides { \"spotlight-tools/spotlight\" = %q }\n}\n", installed[0]))
	p.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
		"SPOTLIGHT_HOME=" + p.workspace, "TF_CLI_CONFIG_FILE=" + filepath.Join(p.dir, "cli.tfrc")}
	return p
}

func withBothPrograms(t *testing.T, test func(p *tfProject)) {
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(newTFProject(t, program))
		})
	}
}

func (p *tfProject) write(name, text string) {
	testkit.Must(p, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

// configure writes main.tf, after replacements.
func (p *tfProject) configure(text string, replacements ...string) {
	p.write("main.tf", tfHeader+strings.NewReplacer(replacements...).Replace(text))
}

// exec runs a program, and returns all that it wrote.
func (p *tfProject) exec(status int, program, args string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), program, strings.Fields(args)...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%s %s: %v; want exit status %d\n%s", filepath.Base(program), args, err, status, out)
	}
	return string(out)
}

// run checks that the output has each phrase, however it is wrapped, and lacks each that starts with "!".
func (p *tfProject) run(status int, args string, phrases ...string) string {
	p.Helper()
	return p.says(p.exec(status, p.program, args), phrases...)
}

func (p *tfProject) spotlight(status int, args string, phrases ...string) string {
	p.Helper()
	return p.says(p.exec(status, binary, args), phrases...)
}

func (p *tfProject) says(out string, phrases ...string) string {
	p.Helper()
	flat := strings.Join(strings.Fields(out), " ")
	for _, phrase := range phrases {
		if phrase, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(flat, phrase) == unwanted {
			p.Fatalf("%q is wanted: %v\n%s", phrase, !unwanted, out)
		}
	}
	return out
}

// A tfChange is one resource in "show -json".
type tfChange struct {
	Actions []string
	After   struct {
		Tools, Approvals map[string]string
		Operations       map[string]map[string]string
		Described        struct{ Tools int }
		UnaskedWrites    []string `json:"unasked_writes"`
	}
	Unknown map[string]json.RawMessage `json:"after_unknown"`
}

// changes reads the plan that was saved as "plan".
func (p *tfProject) changes() map[string]tfChange {
	var plan struct {
		Changes []struct {
			Address string
			Change  tfChange
		} `json:"resource_changes"`
	}
	testkit.Must(p, json.Unmarshal([]byte(p.run(0, "show -json plan")), &plan))
	changes := map[string]tfChange{}
	for _, c := range plan.Changes {
		changes[c.Address] = c.Change
	}
	return changes
}

// lacks fails if the text is in any file of the project or the workspace.
func (p *tfProject) lacks(text string) {
	p.Helper()
	for _, dir := range []string{p.dir, p.workspace} {
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			data, err := os.ReadFile(file)
			if testkit.Must(p, err); bytes.Contains(data, []byte(text)) {
				p.Errorf("%s holds %q", file, text)
			}
		}
	}
}

// A tfServer serves the fixtures, and at /mcp a server that wants a bearer token.
type tfServer struct {
	url, host string

	mu    sync.Mutex
	edits []string
	down  bool
	got   []string
}

const tfToken = "tok-3f9a71c2e8"

func newTFServer(t testing.TB) *tfServer {
	acme := sdk.NewServer(&sdk.Implementation{Name: "acme", Version: "1"}, nil)
	for _, name := range []string{"create_issue", "create_comment", "get_issue"} {
		acme.AddTool(&sdk.Tool{Name: name, Description: strings.ReplaceAll(name, "_", " "), InputSchema: json.RawMessage(`{"type":"object","properties":{"title":{"type":"string"}}}`)},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "filed"}}}, nil
			})
	}
	mcp := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return acme }, nil)
	s := &tfServer{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		edits, down := s.edits, s.down
		s.got = append(s.got, r.URL.Path+" "+r.Header.Get("Authorization"))
		s.mu.Unlock()
		data, err := fs.ReadFile(fixtures.FS, filepath.Base(r.URL.Path))
		switch private := r.URL.Path == "/mcp" || strings.HasPrefix(r.URL.Path, "/private/"); {
		case down:
			w.WriteHeader(http.StatusGone)
		case private && r.Header.Get("Authorization") != "Bearer "+tfToken:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/mcp":
			mcp.ServeHTTP(w, r)
		case err != nil:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = strings.NewReplacer(edits...).WriteString(w, string(data))
		}
	}))
	t.Cleanup(server.Close)
	s.url, s.host = server.URL, server.Listener.Addr().String()
	return s
}

// set takes the server down, or has it make replacements in the fixtures.
func (s *tfServer) set(down bool, edits ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down, s.edits = down, edits
}
