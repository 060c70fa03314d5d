package mcp_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// savedTools has the read "look" and the write "change", at a server.
func savedTools(t *testing.T, url string) *toolspec.Set {
	const list = `[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"change"}]`
	return generate(t, mcp.Settings{URL: url, Document: list})
}

func onLoopback() integration.Options { return integration.Options{TrustHosts: []string{"127.0.0.1"}} }

// send makes a call that is approved if it waits.
func send(t *testing.T, set *toolspec.Set, tool string, opts integration.Options) (*integration.Answer, error) {
	t.Helper()
	call, err := integration.Prepare(set, tool, nil)
	if err != nil {
		t.Fatal(err)
	}
	opts.Approved = call.Digest
	return integration.Send(t.Context(), set, call, opts)
}

func inNewSession(t *testing.T, set *toolspec.Set) integration.Options {
	t.Helper()
	opts := onLoopback()
	session, err := integration.OpenSession(t.Context(), set, opts)
	if err != nil {
		t.Fatal(err)
	}
	// A session must outlive being stored.
	stored, _ := json.Marshal(session)
	if err := json.Unmarshal(stored, &opts.Session); err != nil {
		t.Fatal(err)
	}
	return opts
}

// serveTools serves "look" and "change" with the SDK, both by one handler.
func serveTools(t *testing.T, stateless bool, handle sdk.ToolHandler) (*sdk.Server, *toolspec.Set) {
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, nil)
	for _, name := range []string{"look", "change"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, handle)
	}
	options := &sdk.StreamableHTTPOptions{Stateless: stateless}
	url := serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options))
	return server, savedTools(t, url)
}

func said(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func TestASessionIsKeptUntilItIsClosed(t *testing.T) {
	var mu sync.Mutex
	counts := map[string]int{}
	_, set := serveTools(t, false, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if err := r.Session.Ping(ctx, nil); err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		counts[r.Session.ID()]++
		return said(strconv.Itoa(counts[r.Session.ID()])), nil
	})
	first, second := inNewSession(t, set), inNewSession(t, set)
	for i, step := range []struct {
		tool string
		opts integration.Options
		want string
	}{
		{"look", first, "1"}, {"change", first, "2"}, {"look", second, "1"}, {"look", onLoopback(), "1"}, {"look", first, "3"},
	} {
		answer, err := send(t, set, step.tool, step.opts)
		if err != nil || string(answer.Body) != step.want {
			t.Fatalf("step %d: got %+v, %v, want %s", i, answer, err, step.want)
		}
	}

	if err := integration.CloseSession(t.Context(), set, first); err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"look", "change"} {
		_, err := send(t, set, tool, first)
		if !errors.Is(err, integration.ErrSessionLost) || errors.Is(err, integration.ErrUnknown) {
			t.Errorf("%s in a closed session: %v", tool, err)
		}
	}
	if len(counts) != 3 {
		t.Errorf("calls were made in %d sessions", len(counts))
	}
	if _, err := send(t, savedTools(t, set.Tools[0].MCP.URL+"/other"), "look", second); !errors.Is(err, integration.ErrSessionLost) {
		t.Errorf("at another URL: %v", err)
	}
}

func TestEachWayOfLosingASessionStopsAWrite(t *testing.T) {
	for name, forget := range map[string]func(request){
		"404":              func(r request) { r.w.WriteHeader(http.StatusNotFound) },
		"400":              func(r request) { r.w.WriteHeader(http.StatusBadRequest) },
		"a JSON-RPC error": func(r request) { r.send(`"error":{"code":-32001,"message":"no session"}`) },
		"another session": func(r request) {
			r.w.Header().Set("Mcp-Session-Id", "99")
			r.reply(`{}`)
		},
	} {
		answers := make(chan func(request), 2)
		answers <- func(r request) { r.reply(`{}`) }
		answers <- forget
		server := newStand(t, func(r request) { (<-answers)(r) })
		set := savedTools(t, server.URL)
		_, err := send(t, set, "change", inNewSession(t, set))
		if !errors.Is(err, integration.ErrSessionLost) || len(server.requests()) > 0 {
			t.Errorf("%s: got %v after %d calls", name, err, len(server.requests()))
		}
	}
}

func TestARefusedCallIsNotALostSession(t *testing.T) {
	server := newStand(t, func(r request) {
		if r.Method == "ping" {
			r.reply(`{}`)
		} else {
			http.Error(r.w, "bad input", http.StatusBadRequest)
		}
	})
	set := savedTools(t, server.URL+"/moved")
	_, err := send(t, set, "change", inNewSession(t, set))
	if err == nil || !strings.Contains(err.Error(), "bad input") {
		t.Errorf("got %v", err)
	}
}

func TestAServerNeedNotAnswerPings(t *testing.T) {
	server := newStand(t, func(r request) {
		if r.Method == "ping" {
			http.Error(r.w, "unknown method", http.StatusBadRequest)
		} else {
			r.reply(`{"structuredContent":1}`)
		}
	})
	set := savedTools(t, server.URL)
	if _, err := send(t, set, "change", inNewSession(t, set)); err != nil {
		t.Error(err)
	}
}

func TestProgressIsPassedOn(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		_, set := serveTools(t, stateless, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			for i, token := range []any{r.Params.GetProgressToken(), "another call's", r.Params.GetProgressToken()} {
				report := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(i), Total: 2, Message: "at"}
				_ = r.Session.NotifyProgress(ctx, report)
			}
			return said("done"), nil
		})
		for _, opts := range []integration.Options{onLoopback(), inNewSession(t, set)} {
			var heard []integration.Progress
			opts.ToolProgress = func(p integration.Progress) { heard = append(heard, p) }
			if _, err := send(t, set, "change", opts); err != nil || fmt.Sprint(heard) != "[{0 2 at} {2 2 at}]" {
				t.Errorf("stateless=%t: heard %v, %v", stateless, heard, err)
			}
		}
	}
}

func TestACallIsCancelledAtTheLimit(t *testing.T) {
	cancelled := make(chan struct{})
	_, set := serveTools(t, false, func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		<-ctx.Done()
		cancelled <- struct{}{}
		return nil, ctx.Err()
	})
	// The session stays open, so only a notification can end the handler.
	opts := inNewSession(t, set)
	opts.Limits.Call = time.Second
	if _, err := send(t, set, "change", opts); !errors.Is(err, integration.ErrLimit) || !errors.Is(err, integration.ErrUnknown) {
		t.Errorf("got %v", err)
	}
	select {
	case <-cancelled:
	case <-time.After(10 * time.Second):
		t.Error("the server was not told")
	}
}

func TestTextIsDroppedOnlyWhenItRepeats(t *testing.T) {
	for _, c := range []struct {
		structured string
		texts      []string
		dropped    bool
	}{
		{`{"a":1,"b":"é"}`, []string{"{\n  \"b\": \"\\u00e9\",\n  \"a\": 1\n}"}, true},
		{`{"result":"hi"}`, []string{"hi"}, true},
		{`{"result":[1,2]}`, []string{"[1, 2]"}, true},
		{`{"result":["a",{"b":1}]}`, []string{"a", `{"b": 1}`}, true},
		{`{"result":["a","b"]}`, []string{"a", "c"}, false},
		{`{"pageId":7}`, []string{"The <whole> page."}, false},
		{`{"id":9007199254740992}`, []string{`{"id":9007199254740993}`}, false},
		{`{"a":1,"b":2}`, []string{`{"a":1}`}, false},
	} {
		var blocks []string
		for _, text := range c.texts {
			blocks = append(blocks, `{"type":"text","text":`+strconv.Quote(text)+`}`)
		}
		want := `{"content":[` + strings.Join(blocks, ",") + `],"structuredContent":` + c.structured + `}`
		result := want
		server := newStand(t, func(r request) { r.reply(result) })
		if c.dropped {
			want = c.structured
		}
		if got := outcome(t, server.URL, true); got != "done: "+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASecretIsMaskedInsideAFile(t *testing.T) {
	const key = "s3cr3t/value"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	server := newStand(t, func(r request) {
		r.reply(`{"isError":true,"content":[{"type":"text","text":"bad ` + key + `"},` +
			`{"type":"image","mimeType":"image/png","data":"` + encode("PNG "+key) + `"},` +
			`{"type":"resource","resource":{"uri":"a:b","blob":"` + encode("?key=s3cr3t%2Fvalue") + `"}}]}`)
	})
	auth := &toolspec.Auth{Secrets: []string{"secret.KEY"}}
	set := generate(t, mcp.Settings{URL: server.URL, Document: `[{"name":"t","inputSchema":{}}]`, Auth: auth})
	opts := onLoopback()
	opts.Secret = func(context.Context, string) (integration.Secret, error) {
		return integration.Secret{Value: key, Bindings: []integration.Binding{{Host: "127.0.0.1"}}}, nil
	}
	answer, err := send(t, set, "t", opts)
	if err == nil || err.Error() != "the tool failed: bad [secret]" || answer.ContentType != mcp.BlocksType {
		t.Fatalf("got %+v, %v", answer, err)
	}
	var result sdk.CallToolResult
	if err := json.Unmarshal(answer.Body, &result); err != nil {
		t.Fatal(err)
	}
	got := []string{
		string(result.Content[1].(*sdk.ImageContent).Data),
		string(result.Content[2].(*sdk.EmbeddedResource).Resource.Blob),
	}
	if !slices.Equal(got, []string{"PNG [secret]", "?key=[secret]"}) {
		t.Errorf("got %q", got)
	}
}

func TestNoCutLeavesPartOfASecret(t *testing.T) {
	key := "key-" + strings.Repeat("0123456789", 500)
	message := "The key " + key + " may not do that."
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ServerOptions{Instructions: message})
	schema := json.RawMessage(`{"type":"object","properties":{"a":{"description":"` + message + `"}}}`)
	server.AddTool(&sdk.Tool{Name: "change", Description: message, InputSchema: schema},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
		})
	url := serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	opts := onLoopback()
	opts.Secret = func(context.Context, string) (integration.Secret, error) {
		return integration.Secret{Value: key, Bindings: []integration.Binding{{Host: "127.0.0.1"}}}, nil
	}
	settings := &mcp.Settings{URL: url, Auth: &toolspec.Auth{Secrets: []string{"secret.KEY"}}}
	set, err := integration.Generate(t.Context(), &integration.Definition{Integration: "acme", MCP: settings}, opts)
	if err != nil {
		t.Fatal(err)
	}
	_, err = send(t, set, "change", opts)
	tool := set.Tools[0]
	for _, text := range []string{set.Described.Instructions, tool.Description, string(tool.InputSchema), fmt.Sprint(err)} {
		if !strings.Contains(text, "The key [secret] may not do that.") {
			t.Errorf("got %.200s", text)
		}
	}
}
