package mcp_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/mcp"
)

func page(name, next string) string {
	return fmt.Sprintf(`"result":{"tools":[{"name":%q,"inputSchema":{"type":"object"}}],"nextCursor":%s}`, name, next)
}

func TestEveryPageIsRead(t *testing.T) {
	const start = "(none)"
	for name, c := range map[string]struct {
		pages        map[string]string
		tools, codes string
	}{
		"three pages":               {map[string]string{start: page("a", `"1"`), "1": `"result":{"tools":[],"nextCursor":"2"}`, "2": page("c", "null")}, "[a c]", "[]"},
		"an empty cursor leads on":  {map[string]string{start: page("a", `""`), "": page("b", "null")}, "[a b]", "[]"},
		"an empty cursor restarts":  {map[string]string{start: page("a", `"1"`), "1": page("b", `""`), "": page("a", `"1"`)}, "[a b]", "[]"},
		"an empty cursor is wrong":  {map[string]string{start: page("a", `""`), "": `"error":{"code":-32602,"message":"bad cursor"}`}, "[a]", "[]"},
		"a cursor repeats":          {map[string]string{start: page("a", `"1"`), "1": page("b", `"1"`)}, "[a b]", "[partial-list]"},
		"a tool is on two pages":    {map[string]string{start: page("a", `"1"`), "1": page("a", "null")}, "[a]", "[]"},
		"the server has no tools":   {map[string]string{start: `"error":{"code":-32601,"message":"no such method"}`}, "[]", "[no-operations]"},
		"one entry is not a tool's": {map[string]string{start: `"result":{"tools":[null,{"name":"a","description":7,"annotations":"x"}]}`}, "[a]", "[unreadable]"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newStand(t, func(r request) {
				cursor := start
				if r.Params.Cursor != nil {
					cursor = *r.Params.Cursor
				}
				r.send(c.pages[cursor])
			})
			if set := generate(t, mcp.Settings{URL: server.URL}); names(set) != c.tools || codes(set) != c.codes {
				t.Errorf("got %s %s, want %s %s", names(set), codes(set), c.tools, c.codes)
			}
		})
	}
}

func TestLimitsHold(t *testing.T) {
	var pages atomic.Int64
	for want, c := range map[string]struct {
		limits integration.Limits
		answer func(request)
	}{
		"more pages than": {integration.Limits{Files: 20}, func(r request) { r.send(page("a", fmt.Sprintf(`"%d"`, pages.Add(1)))) }},
		"size limit":      {integration.Limits{Bytes: 4096}, func(r request) { r.send(page(strings.Repeat("a", 5000), "null")) }},
		"nest":            {integration.Limits{Depth: 5}, func(r request) { r.reply(`{"tools":[[[[[[[]]]]]]]}`) }},
		"fetch limit": {integration.Limits{Fetch: 200 * time.Millisecond}, func(r request) {
			r.w.Header().Set("Content-Type", "text/event-stream")
			for range 50 {
				_, _ = io.WriteString(r.w, ": busy\n\n")
				if time.Sleep(20 * time.Millisecond); http.NewResponseController(r.w).Flush() != nil {
					return
				}
			}
		}},
	} {
		_, err := try(t, mcp.Settings{URL: newStand(t, c.answer).URL}, c.limits)
		if !errors.Is(err, integration.ErrLimit) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that says %q", err, want)
		}
	}
}

func TestALiveListKeepsNumbersAndOrder(t *testing.T) {
	const properties = `{"z":{"type":"integer","maximum":9223372036854775807},"a":{"enum":[9007199254740993,1.10]}}`
	server := newStand(t, func(r request) {
		r.reply(`{"tools":[{"name":"t","inputSchema":{"type":"object","properties":` + properties + `}}]}`)
	})
	tool := generate(t, mcp.Settings{URL: server.URL, Headers: map[string]string{"X-Team": "blue"}}).Tool("t")
	if !strings.Contains(string(tool.InputSchema), properties) || tool.MCP.URL != server.URL {
		t.Errorf("got %s at %s", tool.InputSchema, tool.MCP.URL)
	}
	if header := server.requests()[0].header; header.Get("X-Team") != "blue" || header.Get("Mcp-Protocol-Version") != "2025-06-18" {
		t.Errorf("the server got %v", header)
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	other := newStand(t, func(r request) { r.send(page("a", "null")) })
	url := serve(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	generate(t, mcp.Settings{URL: url, Headers: map[string]string{"X-Team": "blue"}})
	if got := other.requests()[0].header.Get("X-Team"); got != "" {
		t.Errorf("another origin got %q", got)
	}
}

func TestListingOutlivesARestart(t *testing.T) {
	server := newStand(t, func(r request) {
		switch {
		case r.Params.Cursor == nil:
			r.send(page("a", `"1"`))
		case r.session == 1:
			r.w.WriteHeader(http.StatusNotFound)
		default:
			r.send(page("b", "null"))
		}
	})
	if got := names(generate(t, mcp.Settings{URL: server.URL})); got != "[a b]" {
		t.Errorf("got %s", got)
	}
}

func TestA401SaysToConnect(t *testing.T) {
	const challenge = `Bearer resource_metadata="https://acme.example/meta"`
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", challenge)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	_, err := try(t, mcp.Settings{URL: url + "/mcp?key=s3cr3t"}, integration.Limits{})
	var signIn *mcp.SignInError
	var failed *integration.SourceError
	if !errors.As(err, &signIn) || !errors.As(err, &failed) {
		t.Fatalf("got %v", err)
	}
	if failed.Status != http.StatusUnauthorized || failed.Source != url+"/mcp" || signIn.Challenges[0] != challenge || !strings.Contains(err.Error(), "connect an account") {
		t.Errorf("got %+v, %+v", failed, signIn)
	}
}

func TestOtherTransportsPointToProfiles(t *testing.T) {
	sse := sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return sdkServer() }, nil)
	anyMethod := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Method = http.MethodGet
		_, _ = io.Copy(io.Discard, r.Body)
		sse.ServeHTTP(w, r)
	})
	for _, s := range []mcp.Settings{
		{URL: serve(t, sse)}, {URL: serve(t, anyMethod)},
		{URL: "npx -y @acme/server"}, {URL: "./server"}, {URL: "notes-server"},
		{Document: `{"mcpServers":{"notes":{"command":"npx"}}}`},
	} {
		if _, err := try(t, s, integration.Limits{}); err == nil || !strings.Contains(err.Error(), "harness profile") {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}

func TestFailuresNameTheirCauseAndHideTheQuery(t *testing.T) {
	answering := func(kind, body string) string {
		return serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, body)
		}))
	}
	for want, url := range map[string]string{
		"404 Not Found":            serve(t, http.NotFoundHandler()),
		"text/html":                answering("text/html", "<html>"),
		"could not be read as MCP": answering("application/json", `{"hello":1}`),
		"EOF":                      newStand(t, request.drop).URL,
		`"out of \x1border"`:       newStand(t, func(r request) { r.send(`"error":{"code":-32603,"message":"out of \u001border"}`) }).URL,
		`no list named "tools"`:    newStand(t, func(r request) { r.reply("{}") }).URL,
	} {
		_, err := try(t, mcp.Settings{URL: url + "/?key=s3cr3t"}, integration.Limits{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAPrivateAddressNeedsLeave(t *testing.T) {
	server := newStand(t, func(r request) { r.send(page("a", "null")) })
	_, err := integration.Generate(t.Context(), &integration.Definition{Integration: "acme", MCP: &mcp.Settings{URL: server.URL}}, integration.Options{})
	if !errors.Is(err, integration.ErrNotAllowed) {
		t.Errorf("got %v", err)
	}
}

func TestSavedLists(t *testing.T) {
	const tools = `[{"name":"a","inputSchema":{}}]`
	for text, want := range map[string]string{
		tools:                     "[a] []",
		`{"tools":` + tools + `}`: "[a] []",
		"tools:\n- name: a\n":     "[a] []",
		`{"jsonrpc":"2.0","id":1,"result":{"tools":` + tools + `}}`: "[a] []",
		`{"tools":` + tools + `,"nextCursor":"2"}`:                  "[a] [partial-list]",
		`{"tools":[]}`: "[] [no-operations]",
		`[{"name":"3d.render"},{"name":"a","inputSchema":"x"},{"name":"b","inputSchema":{"type":"string"}},{}]`: "[call-3d-render] [unreadable unreadable unreadable]",
	} {
		if set := generate(t, mcp.Settings{Document: text}); names(set)+" "+codes(set) != want {
			t.Errorf("%s: got %s %s, want %s", text, names(set), codes(set), want)
		}
	}
}

func TestAToolThatRequiresTasksIsPassedOver(t *testing.T) {
	set := generate(t, mcp.Settings{Document: `{"tools":[{"name":"a","execution":{"taskSupport":"required"}},` +
		`{"name":"b","execution":{"taskSupport":"optional"}},{"name":"c","execution":{"taskSupport":"forbidden"}}]}`})
	if names(set) != "[b c]" || codes(set) != "[requires-task]" || set.Described.PassedOver != 1 {
		t.Errorf("got %s, with %s", names(set), codes(set))
	}
}

func TestInstructionsAreKeptAndBounded(t *testing.T) {
	text := strings.Repeat("Select a project first. ", 1000)
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ServerOptions{Instructions: text})
	for _, stateless := range []bool{false, true} {
		options := &sdk.StreamableHTTPOptions{Stateless: stateless}
		url := serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options))
		got := generate(t, mcp.Settings{URL: url}).Described.Instructions
		if len(got) < 3900 || len(got) > 4000 || !strings.HasPrefix(text, got) {
			t.Errorf("got %d bytes: %.50s", len(got), got)
		}
	}
}
