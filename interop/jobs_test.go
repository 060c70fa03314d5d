//go:build interop

package interop_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A job is ordinary work at a real server, done through the integration "real" in a workspace of its own.
type job struct {
	testing.TB
	// way is "command" or "mcp". What a job makes is named after it, so that both can use one server.
	way string
	dir string
	// env is added to the environment of each command.
	env   []string
	agent *sdk.ClientSession
}

// A jobResult is what an agent is told of a call that has ended.
type jobResult struct {
	failed bool
	// body is the answer, and notes is all else, such as its headers.
	body, notes string
}

// bothWays does a job through the command, and then through MCP.
func bothWays(t *testing.T, do func(j *job)) {
	for _, way := range []string{"command", "mcp"} {
		t.Run(way, func(t *testing.T) { do(&job{TB: t, way: way, dir: t.TempDir()}) })
	}
}

func (j *job) command(args ...string) *exec.Cmd {
	cmd := home{j, filepath.Join(j.dir, "home")}.command(args...)
	cmd.Dir = j.dir
	cmd.Env = append(cmd.Env, j.env...)
	return cmd
}

// setSecret stores secret.KEY for a server.
func (j *job) setSecret(server *realServer, value string, flags ...string) {
	_, host, _ := strings.Cut(server.url, "://")
	cmd := j.command(append([]string{"secrets", "set", "KEY", "--host", host}, flags...)...)
	cmd.Stdin = strings.NewReader(value)
	runToEnd(j, cmd)
}

// apply stores a definition, given without its first line. An agent then connects anew.
func (j *job) apply(definition string, flags ...string) {
	j.Helper()
	writeTree(j, j.dir, map[string][]byte{"real.spotlight.yaml": []byte("integration: real\n" + definition)})
	runToEnd(j, j.command(append([]string{"apply", "real.spotlight.yaml"}, flags...)...))
	if j.way != "mcp" {
		return
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "agent", Version: "1"}, nil)
	transport := &sdk.CommandTransport{Command: j.command("mcp", "--tool", "real", "--wait", "0s")}
	agent, err := client.Connect(j.Context(), transport, nil)
	testkit.Must(j, err)
	j.Cleanup(func() { _ = agent.Close() })
	j.agent = agent
}

// do makes a call that must succeed. Its inputs are JSON, written as for fmt.Sprintf.
func (j *job) do(tool, inputs string, args ...any) jobResult {
	j.Helper()
	result := j.try(tool, inputs, args...)
	if result.failed {
		j.Fatalf("%s: %.2000s\n%.2000s", tool, result.body, result.notes)
	}
	return result
}

// try makes a call, approves it if it waits, and returns what the agent gets in the end.
func (j *job) try(tool, inputs string, args ...any) jobResult {
	j.Helper()
	call, wait := j.callByCommand, j.waitByCommand
	if j.way == "mcp" {
		call, wait = j.callByMCP, j.waitByMCP
	}
	result := call(tool, json.RawMessage(fmt.Sprintf(inputs, args...)))
	var held api.Call
	if json.Unmarshal([]byte(result.body), &held) != nil || held.State != api.Waiting {
		return result
	}
	_ = j.command("inbox", "approve", held.ID).Run() // The wait tells how it ended.
	return wait(held.ID)
}

const jobIntent = "It is the next step of the job."

// callByCommand gives each file as --NAME @FILE, and the other inputs as --json.
func (j *job) callByCommand(tool string, inputs json.RawMessage) jobResult {
	var members map[string]json.RawMessage
	testkit.Must(j, json.Unmarshal(inputs, &members))
	args := []string{"real", tool, "--intent", jobIntent}
	for name, value := range members {
		var file struct {
			Filename string
			Base64   []byte
		}
		if json.Unmarshal(value, &file) == nil && file.Base64 != nil {
			testkit.Must(j, os.WriteFile(filepath.Join(j.dir, file.Filename), file.Base64, 0o600))
			args = append(args, "--"+name, "@"+file.Filename)
			delete(members, name)
		}
	}
	return j.resultOfCommand(append(args, "--json", jsonOf(members))...)
}

func (j *job) waitByCommand(id string) jobResult {
	return j.resultOfCommand("calls", "wait", id, "--timeout", "2m")
}

func (j *job) resultOfCommand(args ...string) jobResult {
	var notes bytes.Buffer
	cmd := j.command(args...)
	cmd.Stderr = &notes
	body, err := cmd.Output()
	return jobResult{failed: err != nil, body: string(body), notes: notes.String()}
}

func (j *job) callByMCP(tool string, inputs json.RawMessage) jobResult {
	return j.resultOfMCP("call", map[string]any{"tool": "real." + tool, "inputs": inputs, "intent": jobIntent})
}

func (j *job) waitByMCP(id string) jobResult { return j.resultOfMCP("wait", map[string]any{"id": id}) }

func (j *job) resultOfMCP(name string, arguments map[string]any) jobResult {
	got, err := j.agent.CallTool(j.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	testkit.Must(j, err)
	result := jobResult{failed: got.IsError}
	for i, content := range got.Content {
		text, ok := content.(*sdk.TextContent)
		switch {
		case !ok:
			j.Fatalf("the result has a part of type %T", content)
		case i == 0 && !got.IsError:
			result.body = text.Text
		default:
			result.notes += text.Text + "\n"
		}
	}
	return result
}

// fileInput returns the JSON of an input that is a file.
func fileInput(name, content string) string {
	return fmt.Sprintf(`{"filename": %q, "base64": %q}`, name, base64.StdEncoding.EncodeToString([]byte(content)))
}

// valueAt returns the part of a JSON text that the keys and indexes lead to: a string as it is, and the rest as JSON.
func valueAt(t testing.TB, text string, path ...string) string {
	t.Helper()
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	testkit.Must(t, decoder.Decode(&value))
	for _, step := range path {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			found = err == nil && i < len(parent)
			if found {
				value = parent[i]
			}
		}
		if !found {
			t.Fatalf("there is no %v in %.2000s", path, text)
		}
	}
	if plain, ok := value.(string); ok {
		return plain
	}
	return jsonOf(value)
}
