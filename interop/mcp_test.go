//go:build interop

package interop_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// startEverything starts the MCP project's reference server on a transport, and returns its origin.
func startEverything(t *testing.T, transport string) string {
	cmd := node(t, "--require", "./loopback.cjs", "node_modules/@modelcontextprotocol/server-everything/dist/index.js", transport)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatal("server-everything did not start")
	return ""
}

func listLiveMCP(t *testing.T, url string) (*toolspec.Set, error) {
	def := &integration.Definition{Integration: "everything", MCP: &mcp.Settings{URL: url}}
	return integration.Generate(t.Context(), def, integration.Options{AllowHosts: []string{"127.0.0.1"}, Answers: true})
}

func TestServerEverything(t *testing.T) {
	set, err := listLiveMCP(t, startEverything(t, "streamableHttp")+"/mcp")
	if err != nil {
		t.Fatal(err)
	}
	needsTasks := len(set.Warnings) == 1 && set.Warnings[0].Code == toolspec.RequiresTask
	if !needsTasks || set.Tool("echo").Approval != nil || set.Tool("toggle-simulated-logging").Approval == nil {
		t.Errorf("got the warnings %v, or the wrong tools wait", set.Warnings)
	}
	for _, c := range []struct {
		tool, inputs, kind, holds string
		fails                     bool
	}{
		{"echo", `{"message":"héllo <b>"}`, "text/plain", "Echo: héllo <b>", false},
		{"get-sum", `{"a":1.5,"b":2}`, "text/plain", "3.5", false},
		{"get-resource-reference", `{"resourceId":-1}`, "text/plain", "resourceId", true},
		{"get-structured-content", `{"location":"Chicago"}`, "application/json", `{"temperature":`, false},
		{"get-tiny-image", `{}`, "application/json", `"mimeType":"image/png"`, false},
		{"trigger-long-running-operation", `{"duration":0.2,"steps":2}`, "text/plain", "completed", false},
	} {
		call, err := integration.Prepare(set, c.tool, []byte(c.inputs))
		if err != nil {
			t.Fatal(err)
		}
		opts := integration.Options{AllowHosts: []string{"127.0.0.1"}, Approved: call.Digest}
		got, err := integration.Send(t.Context(), set, call, opts)
		_, failed := errors.AsType[*integration.APIError](err)
		if err != nil && !failed {
			t.Fatalf("%s: %v", c.tool, err)
		}
		if !strings.HasPrefix(got.ContentType, c.kind) || !strings.Contains(string(got.Body), c.holds) || failed != c.fails {
			t.Errorf("%s: got %s %.300s, with failed %v", c.tool, got.ContentType, got.Body, failed)
		}
	}
}

func TestServerEverythingOverSSE(t *testing.T) {
	if _, err := listLiveMCP(t, startEverything(t, "sse")+"/sse"); !errors.Is(err, mcp.ErrTransport) {
		t.Errorf("got %v", err)
	}
}

func TestSavedMCPListsKeepEveryArgument(t *testing.T) {
	for _, path := range corpus(t, "mcp") {
		var listed struct {
			Tools []struct {
				Name        string
				InputSchema struct{ Properties map[string]json.RawMessage }
				Execution   struct{ TaskSupport string }
			}
		}
		if err := json.Unmarshal(read(t, path), &listed); err != nil {
			t.Fatal(err)
		}
		offered := map[[2]string]bool{}
		for _, tool := range generate(t, path).Tools {
			for _, place := range tool.MCP.Inputs {
				offered[[2]string{tool.MCP.Name, place.Name}] = true
			}
		}
		for _, tool := range listed.Tools {
			if tool.Execution.TaskSupport == "required" {
				continue // It is passed over.
			}
			for name := range tool.InputSchema.Properties {
				if !offered[[2]string{tool.Name, name}] {
					t.Errorf("%s: %s lost %s", path, tool.Name, name)
				}
			}
		}
	}
}
