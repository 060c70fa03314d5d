//go:build interop

package interop_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// startTracker starts testdata/tracker.py under FastMCP. It returns the server, and the function that kills it.
func startTracker(t *testing.T, address string) (*realServer, func()) {
	script, err := filepath.Abs("testdata/tracker.py")
	testkit.Must(t, err)
	host, port, _ := net.SplitHostPort(address)
	cmd := serverCommand(t, t.TempDir(), "fastmcp", "run", script, "--transport", "http", "--host", host, "--port", port, "--no-banner")
	cmd.Env = append(cmd.Env, "FASTMCP_CHECK_FOR_UPDATES=off", "PYTHONDONTWRITEBYTECODE=1")
	return startKillable(t, cmd, address, "/held")
}

// startServe serves a workspace. It returns the server, and the function that kills it.
func startServe(t *testing.T, h home) (*realServer, func()) {
	address := unusedAddress(t)
	return startKillable(t, h.command("serve", "--listen", address, "--allow-host", "127.0.0.1"), address, "/healthz")
}

func startKillable(t *testing.T, cmd *exec.Cmd, address, readyPath string) (*realServer, func()) {
	server := &realServer{url: "http://" + address}
	server.start(t, cmd, readyPath)
	return server, func() {
		testkit.Must(t, cmd.Cancel())
		eventuallyTrue(t, "the server to stop", func() bool {
			_, _, err := server.try(t, "GET", readyPath, "")
			return err != nil
		})
	}
}

func eventuallyTrue(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// waitingCall returns the id of the one call in the inbox.
func (h home) waitingCall() string {
	var waiting []api.Call
	testkit.Must(h, json.Unmarshal(h.run(0, "inbox", "list"), &waiting))
	if len(waiting) != 1 {
		h.Fatalf("%d calls wait", len(waiting))
	}
	return waiting[0].ID
}

func TestAStatefulMCPServer(t *testing.T) {
	address := unusedAddress(t)
	server, kill := startTracker(t, address)
	picture := server.get(t, "/picture")
	h := home{TB: t, dir: t.TempDir()}
	h.run(0, "apply", server.url+"/mcp", "--kind", "mcp", "--integration", "tracker")
	h.run(0, "stations", "set", "dev", "--tool", "tracker")

	// Through the command. The run has ended by the time that another process approves its write.
	const script = `"$0" tracker select-project --name red >/dev/null
		"$0" tracker screenshot 2>"$1"
		"$0" tracker add-item --title a --intent "Add it." >/dev/null || true`
	said := filepath.Join(t.TempDir(), "said")
	var shot mcp.CallToolResult
	testkit.Must(t, json.Unmarshal(h.run(0, "run", "--station", "dev", "--", "sh", "-ec", script, binary, said), &shot))
	checkPicture(t, &shot, picture)
	progress, _ := os.ReadFile(said)
	testkit.Holds(t, string(progress), "Progress: 1 of 2: drawing")
	testkit.Holds(t, string(h.run(0, "tracker", "--help")), "> Select a project before you add an item.")
	h.run(0, "inbox", "approve", h.waitingCall())
	testkit.Holds(t, server.get(t, "/held"), `["red/a"]`)

	// Through MCP.
	reports := make(chan string, 100)
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { reports <- r.Params.Message },
	})
	agent, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.command("mcp", "--tool", "tracker", "--wait", "0s")}, nil)
	testkit.Must(t, err)
	defer func() { _ = agent.Close() }()
	testkit.Holds(t, agent.InitializeResult().Instructions, "> Select a project before you add an item.")
	call := func(name, arguments string) *mcp.CallToolResult {
		result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		testkit.Must(t, err)
		return result
	}
	testkit.Equal(t, jsonOf(call("tracker_select-project", `{"name":"blue"}`).Content), jsonOf([]mcp.Content{&mcp.TextContent{Text: `{"result":"selected blue"}`}}))
	checkPicture(t, call("tracker_screenshot", `{}`), picture)
	call("tracker_add-item", `{"title":"b","intent":"Add it."}`)
	h.run(0, "inbox", "approve", h.waitingCall())
	testkit.Holds(t, server.get(t, "/held"), `["red/a","blue/b"]`)

	// The agent gives up on a read once it has heard from it, and the server stops its work.
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		<-reports
		giveUp()
	}()
	_, _ = agent.CallTool(ctx, &mcp.CallToolParams{Name: "tracker_hang", Meta: mcp.Meta{"progressToken": "p"}})
	eventuallyTrue(t, "the cancellation", func() bool { return strings.Contains(server.get(t, "/held"), `"cancelled":1`) })

	// The server restarts while a write waits.
	call("tracker_add-item", `{"title":"c","intent":"Add it."}`)
	id := h.waitingCall()
	kill()
	server, _ = startTracker(t, address)
	h.run(1, "inbox", "approve", id)
	testkit.Holds(t, jsonOf(call("wait", `{"id":"`+id+`"}`)), "nothing was done", "session with the server was lost")
	testkit.Holds(t, server.get(t, "/held"), `"items":[]`)
	call("tracker_select-project", `{"name":"blue"}`)
	call("tracker_add-item", `{"title":"c","intent":"Add it."}`)
	h.run(0, "inbox", "approve", h.waitingCall())
	testkit.Holds(t, server.get(t, "/held"), `["blue/c"]`)
}

func TestAnotherServerSendsAWriteInItsRunsSession(t *testing.T) {
	tracker, _ := startTracker(t, unusedAddress(t))
	h := home{TB: t, dir: t.TempDir()}
	h.run(0, "apply", tracker.url+"/mcp", "--kind", "mcp", "--integration", "tracker")
	owner := http.Header{"Authorization": {"Bearer " + strings.TrimSpace(string(h.run(0, "serve", "token")))}}
	first, kill := startServe(t, h)
	first.header = owner
	var run api.Run
	testkit.Must(t, json.Unmarshal([]byte(first.send(t, "POST", "/v1/runs", `{"tools":["tracker"]}`)), &run))

	first.header = http.Header{"Authorization": {"Bearer " + run.Token}, "Accept": {"application/json, text/event-stream"}}
	call := func(name, arguments string) string {
		params := `{"name":"` + name + `","arguments":` + arguments + `,"_meta":{"progressToken":1}}`
		return first.send(t, "POST", "/mcp?wait=0s", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+params+`}`)
	}
	call("tracker_select-project", `{"name":"green"}`)
	picture := base64.StdEncoding.EncodeToString([]byte(tracker.get(t, "/picture")))
	testkit.Holds(t, call("tracker_screenshot", `{}`), `"message":"drawing"`, `"type":"image"`, `"`+picture+`"`)
	call("tracker_add-item", `{"title":"a","intent":"Add it."}`)
	kill()

	second, _ := startServe(t, h)
	second.header = owner
	second.send(t, "POST", "/v1/calls/"+h.waitingCall()+"/approval", "{}")
	testkit.Holds(t, tracker.get(t, "/held"), `["green/a"]`)
}

func checkPicture(t *testing.T, result *mcp.CallToolResult, want string) {
	t.Helper()
	if len(result.Content) != 2 {
		t.Fatalf("got %.500s", jsonOf(result))
	}
	testkit.Holds(t, jsonOf(result.Content[0]), "The board.")
	image, isImage := result.Content[1].(*mcp.ImageContent)
	if !isImage || image.MIMEType != "image/png" || !bytes.Equal(image.Data, []byte(want)) {
		t.Errorf("got %.500s", jsonOf(result.Content[1]))
	}
}

func TestHarnessesReachAServerThatOffersOnlySSE(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	profile := "mcp_servers: [{name: acme, url: " + startEverything(t, "sse") + "/sse}]\n" +
		"native: {codex: mcp_servers.acme.required = true}"
	writeTree(t, d.home, map[string][]byte{"careful.yaml": []byte(profile)})
	d.env = append(d.env, "ANTHROPIC_API_KEY=none")
	d.run("profile", "apply", filepath.Join(d.home, "careful.yaml"))
	for _, command := range [][]string{{"claude", "-p"}, d.codexExec()} {
		d.calls = []toolCall{{"mcp__acme__echo", map[string]string{"message": command[0]}}}
		d.made = 0
		d.attend(append(command, "Go on.")...)
		d.has(d.results, "Echo: "+command[0])
	}
}
