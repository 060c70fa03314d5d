package mcp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A stand is a server of a 2025 revision, which answers in the very bytes that a test gives.
type stand struct {
	*httptest.Server
	mu       sync.Mutex
	sessions int
	seen     []request
}

// A request is a tools/list or a tools/call.
type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Cursor       *string
		Name         string
		Arguments    json.RawMessage
		RequestState string
	}
	header  http.Header
	session int // counts from 1
	w       http.ResponseWriter
}

func (r request) send(member string) {
	r.w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(r.w, `{"jsonrpc":"2.0","id":%s,%s}`, r.ID, member)
}

func (r request) reply(result string) { r.send(`"result":` + result) }

func (r request) drop() {
	conn, _, _ := http.NewResponseController(r.w).Hijack()
	_ = conn.Close()
}

func newStand(t *testing.T, answer func(request)) *stand {
	s := &stand{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		if in.URL.Path == "/moved" {
			http.Redirect(w, in, "/mcp", http.StatusTemporaryRedirect)
			return
		}
		r := request{w: w, header: in.Header}
		r.session, _ = strconv.Atoi(in.Header.Get("Mcp-Session-Id"))
		body, _ := io.ReadAll(in.Body)
		_ = json.Unmarshal(body, &r)
		s.mu.Lock()
		switch r.Method {
		case "initialize":
			s.sessions++
			w.Header().Set("Mcp-Session-Id", strconv.Itoa(s.sessions))
		case "tools/list", "tools/call":
			s.seen = append(s.seen, r)
		}
		s.mu.Unlock()
		switch {
		case in.Method == http.MethodGet:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case r.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case r.Method == "initialize":
			r.reply(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"stand","version":"1"}}`)
		case r.session == 0:
			http.Error(w, "no session", http.StatusBadRequest)
		default:
			answer(r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *stand) requests() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func try(t testing.TB, s mcp.Settings, limits integration.Limits) (*toolspec.Set, error) {
	opts := integration.Options{TrustHosts: []string{"127.0.0.1"}, Limits: limits, Answers: true}
	return integration.Generate(t.Context(), &integration.Definition{Integration: "acme", MCP: &s}, opts)
}

func generate(t testing.TB, s mcp.Settings) *toolspec.Set {
	t.Helper()
	set, err := try(t, s, integration.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// toolOf returns the tool that a server's input schema gives.
func toolOf(t *testing.T, inputSchema string) *toolspec.Tool {
	t.Helper()
	set := generate(t, mcp.Settings{Document: `[{"name":"t","inputSchema":` + inputSchema + `}]`})
	if len(set.Tools) != 1 {
		t.Fatalf("no tool: %+v", set.Warnings)
	}
	return &set.Tools[0]
}

func names(set *toolspec.Set) string {
	var all []string
	for _, tool := range set.Tools {
		all = append(all, tool.Name)
	}
	return fmt.Sprint(all)
}

func codes(set *toolspec.Set) string {
	var all []toolspec.Code
	for _, w := range set.Warnings {
		all = append(all, w.Code)
	}
	return fmt.Sprint(all)
}
