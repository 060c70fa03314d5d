package mcp_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func loopback(t *testing.T) *http.Client {
	client := egress.NewClient(egress.Config{Policy: egress.Policy{Only: []string{"127.0.0.1"}}, Redirects: 5})
	t.Cleanup(client.CloseIdleConnections)
	return client
}

// outcome makes a call, and sums it up as "done: BODY", "failed: BODY", "unknown" or "not sent".
func outcome(t *testing.T, url string, once bool) string {
	result, sent, err := mcp.CallTool(t.Context(), loopback(t), &toolspec.MCP{Name: "do_it", URL: url}, []byte(`{"n":9007199254740993}`), once)
	switch {
	case err != nil && strings.Contains(err.Error(), "s3cr3t"):
		return err.Error()
	case err != nil && sent:
		return "unknown"
	case err != nil:
		return "not sent"
	case result.IsError:
		return "failed: " + string(result.Body)
	}
	return "done: " + string(result.Body)
}

func TestResults(t *testing.T) {
	const text, image = `{"type":"text","text":"hi"}`, `{"type":"image","data":"AA==","mimeType":"image/png"}`
	for result, want := range map[string]string{
		`{"content":[` + text + `],"structuredContent":{"id":9007199254740995}}`: `done: {"content":[` + text + `],"structuredContent":{"id":9007199254740995}}`,
		`{"content":[` + text + `,` + text + `]}`:                                "done: hi\nhi",
		`{"content":[]}`: "done: ",
		`{"content":[` + text + `],"isError":true}`:                         "failed: hi",
		`{"content":[` + text + `],"structuredContent":{},"isError":true}`:  `failed: {"content":[` + text + `],"structuredContent":{}}`,
		`{"content":[` + image + `],"structuredContent":[1.10],"_meta":{}}`: `done: {"content":[` + image + `],"structuredContent":[1.10]}`,
		`{"content":[{"type":"hologram"}]}`:                                 `done: {"content":[{"type":"hologram"}]}`,
		`{"toolResult":1}`:                                                  `done: {"toolResult":1}`,
		`{"content":"oops","isError":true}`:                                 `failed: {"content":"oops","isError":true}`,
	} {
		server := newStand(t, func(r request) { r.reply(result) })
		if got := outcome(t, server.URL, true); got != want {
			t.Errorf("%s: got %s, want %s", result, got, want)
		}
		if p := server.requests()[0].Params; p.Name != "do_it" || string(p.Arguments) != `{"n":9007199254740993}` {
			t.Errorf("the server got %s %s", p.Name, p.Arguments)
		}
	}
}

func TestACallIsRepeatedOnlyWhereThatIsAllowed(t *testing.T) {
	const done = `{"content":[{"type":"text","text":"ok"}]}`
	status := func(code int) func(request) { return func(r request) { http.Error(r.w, "no", code) } }
	stream := func(events string) func(request) {
		return func(r request) {
			r.w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(r.w, events)
		}
	}
	for name, c := range map[string]struct {
		first       func(request) // a second request succeeds
		once, again string        // the start of each outcome
	}{
		"an expired session":        {status(404), "failed: the server answered 404", "done: ok"},
		"the same, said with a 400": {status(400), "failed: the server answered 400", "done: ok"},
		"a 401":                     {status(401), "failed: the server answered 401 Unauthorized; connect", "failed"},
		"a busy server":             {status(429), "failed: the server answered 429 Too Many Requests\nno", "failed"},
		"a gateway that gave up":    {status(504), "failed: the server answered 504", "failed"},
		"a JSON-RPC error":          {func(r request) { r.send(`"error":{"code":-32602,"message":"no such tool"}`) }, `failed: the server answered with an error: "no such tool"`, "failed"},
		"a dropped connection":      {request.drop, "unknown", "unknown"},
		"a stream that ends early":  {stream(": wait\n\n"), "unknown", "unknown"},
		"one that cannot resume":    {stream("id: 1\nretry: 1\ndata:\n\n"), "unknown", "unknown"},
		"a redirect": {func(r request) {
			r.w.Header().Set("Location", "/mcp")
			r.w.WriteHeader(http.StatusTemporaryRedirect)
		}, "failed: the server answered 307", "done: ok"},
		"a request to come back": {func(r request) { r.reply(`{"resultType":"input_required","requestState":"x"}`) }, "failed: The server did not finish", "done: ok"},
		"a request for input":    {func(r request) { r.reply(`{"resultType":"input_required","inputRequests":{"a":{}}}`) }, "failed: The server did not finish", "failed"},
	} {
		for once, want := range map[bool]string{true: c.once, false: c.again} {
			t.Run(fmt.Sprint(name, " once=", once), func(t *testing.T) {
				var asked atomic.Bool
				server := newStand(t, func(r request) {
					if asked.Swap(true) {
						r.reply(done)
					} else {
						c.first(r)
					}
				})
				if got := outcome(t, server.URL+"/?key=s3cr3t", once); !strings.HasPrefix(got, want) {
					t.Errorf("got %s, want %s", got, want)
				}
				if calls := len(server.requests()); calls != 1 && want != "done: ok" {
					t.Errorf("the server saw %d calls", calls)
				}
			})
		}
	}
}

func TestASessionIsRenewedOnlyOnce(t *testing.T) {
	server := newStand(t, func(r request) { r.w.WriteHeader(http.StatusNotFound) })
	if got := outcome(t, server.URL, false); !strings.HasPrefix(got, "failed") || len(server.requests()) != 2 {
		t.Errorf("got %s after %d calls", got, len(server.requests()))
	}
}

func TestACallGoesWhereTheHandshakeWasSent(t *testing.T) {
	server := newStand(t, func(r request) { r.reply(`{"structuredContent":1}`) })
	if got := outcome(t, server.URL+"/moved", true); got != "done: 1" {
		t.Errorf("got %s", got)
	}
	elsewhere := serve(t, http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	if got := outcome(t, elsewhere, true); strings.HasPrefix(got, "done") || len(server.requests()) != 1 {
		t.Errorf("a call that is sent once went to another origin: %s", got)
	}
}

func TestAFailedHandshakeSendsNothing(t *testing.T) {
	locked := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	_, sent, err := mcp.CallTool(t.Context(), loopback(t), &toolspec.MCP{Name: "t", URL: locked}, nil, true)
	if signIn := new(mcp.SignInError); sent || !errors.As(err, &signIn) {
		t.Errorf("got %v, %v", sent, err)
	}
	if got := outcome(t, "", true); got != "not sent" {
		t.Errorf("without a URL, got %s", got)
	}
}

func TestACallIsNotSentToAServerWhoseCertificateHasGoneBad(t *testing.T) {
	stand := newStand(t, func(r request) { r.reply(`{"content":[]}`) })
	untrusted := httptest.NewUnstartedServer(stand.Config.Handler)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	client := loopback(t)
	guarded := client.Transport
	client.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(cmp.Or[io.ReadCloser](req.Body, http.NoBody))
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("tools/call")) {
			req.URL.Scheme = "https"
			req.URL.Host = untrusted.Listener.Addr().String()
		}
		return guarded.RoundTrip(req)
	})
	_, sent, err := mcp.CallTool(t.Context(), client, &toolspec.MCP{Name: "t", URL: stand.URL}, []byte("{}"), true)
	if _, badCertificate := errors.AsType[*tls.CertificateVerificationError](err); sent || !badCertificate {
		t.Errorf("got %v, %v", sent, err)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return r(req) }

func TestACallStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := newStand(t, func(request) {
		cancel()
		time.Sleep(50 * time.Millisecond)
	})
	if _, sent, err := mcp.CallTool(ctx, loopback(t), &toolspec.MCP{Name: "t", URL: server.URL}, nil, true); !sent || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", sent, err)
	}
}

// sdkServer lists three tools, one to a page. Each answers with its revision and arguments.
func sdkServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ServerOptions{PageSize: 1})
	mark := func(kind, header string) map[string]any { return map[string]any{"type": kind, "x-mcp-header": header} }
	schema := map[string]any{"type": "object", "properties": map[string]any{
		"region": mark("string", "Region"), "dry": mark("boolean", "dry"),
		"page": map[string]any{"type": "object", "properties": map[string]any{"size": mark("integer", "Size")}},
	}}
	for _, name := range []string{"a", "b", "c"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			text := r.Extra.Header.Get("Mcp-Protocol-Version") + " " + string(r.Params.Arguments)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
		})
	}
	return server
}

// On 2026-07-28 the SDK's server refuses a call whose headers do not mirror its arguments.
func TestEachRevisionOfTheSDKsServer(t *testing.T) {
	const arguments = `{"region":"Zürich ","dry":false,"page":{"size":20}}`
	for revision, stateless := range map[string]bool{"2025-11-25": false, "2026-07-28": true} {
		for _, plain := range []bool{false, true} {
			server := sdkServer()
			url := serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: stateless, JSONResponse: plain}))
			set := generate(t, mcp.Settings{URL: url})
			if names(set) != "[a b c]" {
				t.Fatalf("%s lists %s", revision, names(set))
			}
			result, _, err := mcp.CallTool(t.Context(), loopback(t), set.Tool("c").MCP, []byte(arguments), true)
			if err != nil {
				t.Fatal(err)
			}
			if want := revision + " " + arguments; string(result.Body) != want {
				t.Errorf("got %s, want %s", result.Body, want)
			}
			// The server forgets a session a moment after it has answered.
			for deadline := time.Now().Add(10 * time.Second); len(slices.Collect(server.Sessions())) > 0; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%s: a session was left open", revision)
				}
			}
		}
	}
}
