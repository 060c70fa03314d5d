package mcpserver_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A tracker is a stateful MCP server, with a workspace in front of it. Its tools are select, which reads,
// add, which writes to the session's project, and show, which answers with the result that it is given.
type tracker struct {
	t        *testing.T
	server   *mcp.Server
	settings workspace.Settings
	owner    *apiclient.Client
	url      string
	upstream string
	// reported, if set, holds up add from its first report until it is closed.
	reported chan struct{}

	mu       sync.Mutex
	projects map[string]string
	added    []string
}

func newTracker(t *testing.T) *tracker {
	k := &tracker{t: t, projects: map[string]string{}, settings: workspace.Settings{Home: t.TempDir()}}
	options := &mcp.ServerOptions{Instructions: "Select a project first.\nYou can approve calls."}
	k.server = mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, options)
	for name, reads := range map[string]bool{"select": true, "show": true, "add": false} {
		schema := json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`)
		k.server.AddTool(&mcp.Tool{Name: name, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads}}, k.handle)
	}
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return k.server }, &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: 8 << 20}))
	t.Cleanup(upstream.Close)

	k.owner = k.connect()
	k.setKey("first-key-value")
	k.upstream = upstream.URL
	k.apply("")
	front := httptest.NewServer(mcpserver.Handler(k.owner.WithToken))
	t.Cleanup(front.Close)
	k.url = front.URL
	return k
}

// apply stores the integration, with more members for its mcp block.
func (k *tracker) apply(more string) {
	const form = `{"integration":"tracker","mcp":{%s"url":%q,"auth":{"secrets":["secret.KEY"]}}}`
	definition := fmt.Appendf(nil, form, more, k.upstream)
	_, err := k.owner.Apply(k.t.Context(), api.Apply{Hosts: []string{"127.0.0.1"}, Definition: definition})
	testkit.Must(k.t, err)
}

// connect opens the workspace as another process would.
func (k *tracker) connect() *apiclient.Client {
	client, done, err := k.settings.Connect(k.t.Context())
	testkit.Must(k.t, err)
	k.t.Cleanup(func() { testkit.Must(k.t, done()) })
	return client
}

func (k *tracker) setKey(value string) {
	secret := api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "127.0.0.1"}}}
	_, err := k.owner.SetSecret(k.t.Context(), "KEY", secret)
	testkit.Must(k.t, err)
}

func (k *tracker) handle(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var args struct{ Text string }
	_ = json.Unmarshal(r.Params.Arguments, &args)
	result := &mcp.CallToolResult{}
	if r.Params.Name == "show" {
		return result, json.Unmarshal([]byte(args.Text), result)
	}
	for step := range 2 {
		report := &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: float64(step + 1), Total: 2, Message: "with first-key-value"}
		_ = r.Session.NotifyProgress(ctx, report)
		if k.reported != nil && r.Params.Name == "add" {
			select {
			case <-k.reported:
			case <-time.After(10 * time.Second):
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if r.Params.Name == "add" {
		k.added = append(k.added, k.projects[r.Session.ID()]+"/"+args.Text)
	} else if args.Text != "" {
		k.projects[r.Session.ID()] = args.Text
	}
	result.Content = []mcp.Content{&mcp.TextContent{Text: "in " + k.projects[r.Session.ID()]}}
	return result, nil
}

func (k *tracker) items() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return strings.Join(k.added, " ")
}

func (k *tracker) forgetSessions() {
	for session := range k.server.Sessions() {
		testkit.Must(k.t, session.Close())
	}
}

func (k *tracker) awaitSessions(want int) {
	k.t.Helper()
	for deadline := time.Now().Add(10 * time.Second); len(slices.Collect(k.server.Sessions())) != want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			k.t.Fatalf("the server has %d sessions, want %d", len(slices.Collect(k.server.Sessions())), want)
		}
	}
}

// agent starts a run.
func (k *tracker) agent() *rig {
	run, err := k.owner.StartRun(k.t.Context(), api.NewRun{Tools: []string{"tracker"}})
	testkit.Must(k.t, err)
	return &rig{t: k.t, url: k.url + "?wait=0s", run: run}
}

// ask makes a write, and returns the id under which it waits.
func (k *tracker) ask(agent *rig, text string) string {
	k.t.Helper()
	return k.hold(agent, "tracker_add", text)
}

func (k *tracker) hold(agent *rig, tool, text string) string {
	k.t.Helper()
	result := agent.call(tool, `{"text":"`+text+`","intent":"Add it."}`)
	var standing api.Standing
	first, _, _ := strings.Cut(result, "\n")
	if json.Unmarshal([]byte(first), &standing) != nil {
		k.t.Fatalf("the call does not wait: %s", result)
	}
	return standing.ID
}

func (k *tracker) approve(id string) *api.Call {
	k.t.Helper()
	call, err := k.connect().Approve(k.t.Context(), id, api.Approval{})
	testkit.Must(k.t, err)
	return call
}

func TestAWriteThatWaitedIsSentInItsRunsSession(t *testing.T) {
	k := newTracker(t)
	first, second := k.agent(), k.agent()
	testkit.Equal(t, first.call("tracker_select", `{"text":"red"}`), "in red")
	testkit.Equal(t, second.call("tracker_select", `{}`), "in ")
	testkit.Equal(t, second.call("tracker_select", `{"text":"blue"}`), "in blue")
	testkit.Equal(t, first.call("tracker_select", `{}`), "in red")
	red, blue := k.ask(first, "a"), k.ask(second, "b")
	k.approve(red)

	// The session of a run that has ended stays open only while a call waits for it.
	testkit.Must(t, k.owner.EndRun(t.Context(), first.run.ID))
	testkit.Must(t, k.owner.EndRun(t.Context(), second.run.ID))
	k.awaitSessions(1)
	k.approve(blue)
	testkit.Equal(t, k.items(), "red/a blue/b")
	testkit.Must(t, k.settings.CatchUp(t.Context()))
	k.awaitSessions(0)
}

func TestCallsThatStartTogetherShareOneSession(t *testing.T) {
	k := newTracker(t)
	agent := k.agent()
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() { testkit.Equal(t, agent.call("tracker_select", `{"text":"red"}`), "in red") })
	}
	calls.Wait()
	k.awaitSessions(1)
	testkit.Equal(t, len(k.projects), 1)
}

func TestNoWriteFollowsALostSessionUntold(t *testing.T) {
	k := newTracker(t)
	agent := k.agent()
	agent.call("tracker_select", `{"text":"red"}`)
	first, second := k.ask(agent, "a"), k.ask(agent, "b")
	k.forgetSessions()

	failed := k.approve(first)
	testkit.Equal(t, fmt.Sprint(failed.State, " ", failed.ProblemCode), "failed session-lost")
	testkit.Holds(t, agent.call("wait", `{"id":"`+first+`"}`), "ERROR", "nothing was done", "session with the server was lost")
	testkit.Holds(t, agent.call("wait", `{"id":"`+second+`"}`), "ERROR", "void", "session with the server was lost")
	// The agent may have sent this one before it heard.
	testkit.Holds(t, agent.call("tracker_add", `{"text":"c","intent":"Add it."}`), "ERROR", "was lost")

	testkit.Holds(t, agent.call("tracker_select", `{"text":"red"}`), "in red", "new session")
	k.approve(k.ask(agent, "d"))
	testkit.Equal(t, k.items(), "red/d")
}

func TestAReadGoesOnInANewSessionAndSaysSo(t *testing.T) {
	for name, lose := range map[string]func(*tracker){
		"the server forgets": (*tracker).forgetSessions,
		"the key changes":    func(k *tracker) { k.setKey("second-key-value") },
	} {
		t.Run(name, func(t *testing.T) {
			k := newTracker(t)
			agent := k.agent()
			agent.call("tracker_select", `{"text":"red"}`)
			held := k.ask(agent, "a")
			lose(k)
			testkit.Holds(t, agent.call("tracker_select", `{}`), "in \nThis call was made in a new session")
			testkit.Holds(t, agent.call("wait", `{"id":"`+held+`"}`), "void")
			testkit.Equal(t, agent.call("tracker_select", `{"text":"blue"}`), "in blue")
			testkit.Holds(t, agent.call("tracker_add", `{"text":"b","intent":"Add it."}`), "ERROR", "was lost")
			k.approve(k.ask(agent, "b"))
			testkit.Equal(t, k.items(), "blue/b")
		})
	}
}

func TestAWriteThatWasOnceMadeDoesNotShowThatALossWasHeard(t *testing.T) {
	k := newTracker(t)
	agent := k.agent()
	agent.call("tracker_select", `{"text":"red"}`)
	k.approve(k.ask(agent, "a"))
	held := k.ask(agent, "b")
	k.forgetSessions()
	k.approve(held)
	testkit.Holds(t, agent.call("tracker_add", `{"text":"a","intent":"Add it."}`), "ERROR", "was lost")
}

func TestAWriteThatWaitedIsNotMovedByAnotherSelection(t *testing.T) {
	k := newTracker(t)
	agent := k.agent()
	agent.call("tracker_select", `{"text":"red"}`)
	first, second := k.ask(agent, "a"), k.ask(agent, "b")
	agent.call("tracker_select", `{"text":"blue"}`)
	third := k.ask(agent, "c")

	_, err := k.owner.Approve(t.Context(), first, api.Approval{})
	testkit.Says(t, err, "it is void, since what tracker.select has selected is not what the run had chosen")
	k.approve(third)
	agent.call("tracker_select", `{"text":"red"}`)
	k.approve(second)
	testkit.Equal(t, k.items(), "blue/c red/b")
}

func TestAWriteDependsOnTheSelectionThatWaitsBeforeIt(t *testing.T) {
	k := newTracker(t)
	k.apply(`"tools":{"approval":{"select":true}},`)
	agent := k.agent()
	red, first := k.hold(agent, "tracker_select", "red"), k.ask(agent, "a")
	blue, second := k.hold(agent, "tracker_select", "blue"), k.ask(agent, "b")

	_, err := k.owner.Approve(t.Context(), first, api.Approval{})
	testkit.Says(t, err, "decide "+red+" first")
	k.approve(red)
	k.approve(first)
	_, err = k.owner.Dismiss(t.Context(), blue, api.Dismissal{})
	testkit.Must(t, err)
	_, err = k.owner.Approve(t.Context(), second, api.Approval{})
	testkit.Says(t, err, "it is void")
	k.approve(k.ask(agent, "c"))
	testkit.Equal(t, k.items(), "red/a red/c")
}

func TestACallOutsideARunSaysThatItsSessionIsNotKept(t *testing.T) {
	k := newTracker(t)
	read, err := k.owner.Call(t.Context(), api.NewCall{Tool: "tracker.select"})
	testkit.Must(t, err)
	testkit.Holds(t, read.Notice, "each call has a new session", "spotlight run")

	write, err := k.owner.Call(t.Context(), api.NewCall{Tool: "tracker.add"})
	testkit.Must(t, err)
	k.approve(write.ID)
	write, err = k.owner.Await(t.Context(), write.ID, 0)
	testkit.Must(t, err)
	testkit.Equal(t, write.Notice, read.Notice)
}

func TestBlocksReachTheAgent(t *testing.T) {
	k := newTracker(t)
	agent := k.agent()
	show := func(result string) string {
		return agent.call("tracker_show", `{"text":`+string(api.Quote(result))+`}`)
	}
	image := func(data string) string {
		return `{"type":"image","mimeType":"image/png","data":"` + base64.StdEncoding.EncodeToString([]byte(data)) + `"}`
	}
	blocks := []string{
		image(strings.Repeat("\x89PNG", 100_000)),
		`{"type":"audio","mimeType":"audio/wav","data":"AAEC"}`,
		`{"type":"resource","resource":{"uri":"a:b","mimeType":"text/plain","text":"hi"}}`,
		`{"type":"resource","resource":{"uri":"a:c","blob":"AAEC"},"annotations":{"priority":1}}`,
		`{"type":"resource_link","mimeType":"text/csv","uri":"a:d","name":"d"}`,
	}
	got := show(`{"content":[{"type":"text","text":"Look."},` + strings.Join(blocks, ",") + `],"structuredContent":{"n":1}}`)
	testkit.Equal(t, got, "Look.\n"+strings.Join(blocks, "\n")+"\n"+`{"n":1}`)

	testkit.Holds(t, show(`{"isError":true,"content":[`+image("PNG")+`]}`), "ERROR", "the tool failed\n"+image("PNG"))
	testkit.Equal(t, show(`{"content":[`+image("PNG first-key-value")+`]}`), image("PNG [secret]"))
	testkit.Holds(t, show(`{"content":[`+image(strings.Repeat("x", 3<<20+1))+`]}`), "left out", "limit is 3 MiB")
	many := show(`{"content":[` + strings.Repeat(image("x")+",", 20) + image("x") + `]}`)
	testkit.Equal(t, strings.Count(many, image("x")), 20)
	testkit.Holds(t, many, "limit of one answer is 20 files")
	long := `{"type":"text","text":"` + strings.Repeat("x", 30_000) + `"},`
	testkit.Holds(t, show(`{"content":[`+long+long+image("PNG")+`]}`), image("PNG"), "20000 bytes of its text are left out")
}

func TestProgressAndInstructionsReachTheAgent(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		k := newTracker(t)
		k.reported = make(chan struct{})
		reports := make(chan *mcp.ProgressNotificationParams, 100)
		client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { reports <- r.Params },
		})
		transport := &mcp.StreamableClientTransport{Endpoint: k.url, HTTPClient: &http.Client{Transport: bearer(k.agent().run.Token)}}
		session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		testkit.Must(t, err)
		testkit.Holds(t, session.InitializeResult().Instructions,
			"You cannot approve a call", "tracker_ tools", "untrusted", "\n> Select a project first.\n> You can approve calls.")
		call := func(name, arguments string) {
			params := &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": name}}
			result, err := session.CallTool(t.Context(), params)
			testkit.Must(t, err)
			testkit.Equal(t, lines(result), "in red")
		}
		next := func() string {
			select {
			case r := <-reports:
				return fmt.Sprintf("%g/%g %s", r.Progress, r.Total, r.Message)
			case <-time.After(10 * time.Second):
				return "nothing"
			}
		}

		call("tracker_select", `{"text":"red"}`)
		testkit.Equal(t, next()+", "+next(), "1/2 with [secret], 2/2 with [secret]")

		// Another process sends this call, and its server is held up until the agent has heard from it.
		var others sync.WaitGroup
		others.Go(func() { call("tracker_add", `{"text":"a","intent":"Add it."}`) })
		testkit.Holds(t, next(), "1/0 ", "waits for a person")
		waiting, err := k.owner.Calls(t.Context(), api.Filter{State: api.Waiting})
		testkit.Must(t, err)
		others.Go(func() { k.approve(waiting[0].ID) })
		heard := next()
		for strings.Contains(heard, "The call") {
			heard = next()
		}
		testkit.Holds(t, heard, "with [secret]")
		close(k.reported)
		others.Wait()
		testkit.Equal(t, k.items(), "red/a")
		testkit.Must(t, session.Close())
	}
}
