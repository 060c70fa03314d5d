package workspace_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A wayIn sets up a workspace whose shop gives an answer, and returns what makes one call of it.
type wayIn func(b *testing.B, answer string) (call func(id int64) error)

// BenchmarkWaysIn times whole calls through each interface, with their clients and their API in this process.
func BenchmarkWaysIn(b *testing.B) {
	row := `{"id":7,"state":"paid","note":"` + strings.Repeat("lorem ipsum ", 20) + `"}`
	loads := []struct {
		name    string
		callers int
		answer  string
	}{
		{name: "1x300B", callers: 1, answer: row},
		{name: "32x300B", callers: clients, answer: row},
		{name: "32x28KB", callers: clients, answer: "[" + strings.Repeat(row+",", 99) + row + "]"},
	}
	ways := []struct {
		name  string
		setUp wayIn
	}{
		{name: "streams", setUp: readOverStreams},
		{name: "mcp", setUp: readOverMCP},
		{name: "api", setUp: readOverAPI},
		{name: "approved", setUp: approvedWrite},
	}
	for _, way := range ways {
		for _, load := range loads {
			b.Run(way.name+"/"+load.name, func(b *testing.B) {
				call := way.setUp(b, load.answer)
				b.ResetTimer()
				var next atomic.Int64
				var all sync.WaitGroup
				for range load.callers {
					all.Go(func() {
						for id := next.Add(1); id <= int64(b.N); id = next.Add(1) {
							if err := call(id); err != nil {
								b.Error(err)
								return
							}
						}
					})
				}
				all.Wait()
				b.StopTimer()
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
			})
		}
	}
}

// startShop applies a shop that gives an answer, and returns the token of a run that has its tools.
func startShop(b *testing.B, owner *apiclient.Client, answer string) (token string) {
	applyShop(b, owner, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
	})
	run, err := owner.StartRun(b.Context(), api.NewRun{Tools: []string{"shop"}})
	testkit.Must(b, err)
	return run.Token
}

func serveShop(b *testing.B, answer string) (url string, owner *apiclient.Client, token string) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = clients
	server := begin(b, b.TempDir(), loopback)()
	owner = server.owner(b)
	return server.url, owner, startShop(b, owner, answer)
}

func checkDone(call *api.Call, err error) error {
	if err == nil && call.State != api.Done {
		return fmt.Errorf("the call is %s: %s", call.State, call.Problem)
	}
	return err
}

func readOverAPI(b *testing.B, answer string) func(int64) error {
	_, owner, token := serveShop(b, answer)
	agent := owner.WithToken(token)
	return func(id int64) error { return checkDone(agent.Call(b.Context(), order("look", id))) }
}

func approvedWrite(b *testing.B, answer string) func(int64) error {
	_, owner, token := serveShop(b, answer)
	agent := owner.WithToken(token)
	return func(id int64) error {
		held, err := agent.Call(b.Context(), order("refund", id))
		if err != nil {
			return err
		}
		return checkDone(owner.Approve(b.Context(), held.ID, api.Approval{}))
	}
}

func lookMessage(id int64) string {
	const form = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"shop_look","arguments":{"id":"%[1]d"}}}`
	return fmt.Sprintf(form, id)
}

func checkResult(message string, err error) error {
	if err == nil && !strings.Contains(message, "paid") {
		return fmt.Errorf("the result is %.200s", message)
	}
	return err
}

func readOverMCP(b *testing.B, answer string) func(int64) error {
	url, _, token := serveShop(b, answer)
	return func(id int64) error {
		req, err := http.NewRequestWithContext(b.Context(), http.MethodPost, url+"/mcp", strings.NewReader(lookMessage(id)))
		if err != nil {
			return err
		}
		req.Header = api.Credentials{Token: token}.Header()
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Accept", "application/json, text/event-stream")
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		defer func() { _ = resp.Body.Close() }()
		body, err := io.ReadAll(resp.Body)
		return checkResult(string(body), err)
	}
}

// readOverStreams is what spotlight mcp does on the embedded workspace.
func readOverStreams(b *testing.B, answer string) func(int64) error {
	owner, done, err := workspace.Settings{Home: b.TempDir()}.Connect(b.Context())
	testkit.Must(b, err)
	agent := owner.WithToken(startShop(b, owner, answer))
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- mcpserver.Serve(b.Context(), agent, 0, in, out) }()
	b.Cleanup(func() {
		testkit.Must(b, <-ended)
		testkit.Must(b, done())
	})

	lines := bufio.NewReader(replies)
	var reading sync.Mutex
	// Every reply is alike, so a caller takes whichever comes next.
	exchange := func(message string) (string, error) {
		if _, err := io.WriteString(requests, message+"\n"); err != nil {
			return "", err
		}
		reading.Lock()
		defer reading.Unlock()
		return lines.ReadString('\n')
	}
	_, err = exchange(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`)
	testkit.Must(b, err)
	return func(id int64) error { return checkResult(exchange(lookMessage(id))) }
}
