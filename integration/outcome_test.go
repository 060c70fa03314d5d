package integration_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// mcpHandshake answers what comes before a call, and reports whether the request was such.
func mcpHandshake(w http.ResponseWriter, r *http.Request) bool {
	var message struct {
		ID     json.RawMessage
		Method string
	}
	if r.URL.Path != "/mcp" || json.NewDecoder(r.Body).Decode(&message) != nil || message.Method == "tools/call" {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	switch message.Method {
	case "initialize":
		_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, "result": {"protocolVersion": "2025-06-18",
			"capabilities": {"tools": {}}, "serverInfo": {"name": "acme", "version": "1"}}}`, message.ID)
	case "notifications/initialized":
		w.WriteHeader(http.StatusAccepted)
	default:
		_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, "error": {"code": -32601, "message": "no"}}`, message.ID)
	}
	return true
}

func TestAWriteThatMayHaveHappenedIsUnknownForEveryKindOfTool(t *testing.T) {
	var status atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !mcpHandshake(w, r) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "ledger is down", int(status.Load()))
		}
	})
	opts := trusting(server)
	opts.Actions = map[string]integration.Action{"own": func(context.Context, json.RawMessage) (*integration.Answer, error) {
		answer := &integration.Answer{Status: int(status.Load()), Body: []byte("ledger is down")}
		return answer, &integration.APIError{Answer: answer, Message: "refused"}
	}}
	const handWritten = "tools: {write: {description: Writes., does: own, approval: true}}\n"
	sets := map[string]*toolspec.Set{
		"OpenAPI":         notesAt(t, server),
		"GraphQL":         define(t, "graphql: {url: '"+server.URL+"', document: 'type Query { a: Int } type Mutation { write: Int }'}"),
		"MCP":             define(t, "mcp: {url: '"+server.URL+"/mcp', document: {tools: [{name: write, inputSchema: {type: object}}]}}"),
		"an action":       define(t, handWritten+"actions: {own: {request: {method: POST, url: '"+server.URL+"'}}}"),
		"a host's action": define(t, handWritten),
	}
	mayHaveHappened := map[int]bool{
		301: true, 302: true, 500: true, 502: true, 504: true, 520: true, 524: true,
		307: false, 409: false, 422: false, 429: false, 501: false, 503: false, 521: false,
	}
	for kind, set := range sets {
		for code, want := range mayHaveHappened {
			status.Store(int64(code))
			answer, err := approved(t, set, "write", "", opts)
			if _, refused := errors.AsType[*integration.APIError](err); !refused || errors.Is(err, integration.ErrUnknown) != want {
				t.Fatalf("%s, %d: got %v, and unknown should be %t", kind, code, err, want)
			}
			Holds(t, string(answer.Body), "ledger is down")
		}
	}

	status.Store(http.StatusInternalServerError)
	_, err := approved(t, sets["OpenAPI"], "read", "", opts)
	Equal(t, errors.Is(err, integration.ErrUnknown), false)
	_, err = approved(t, sets["OpenAPI"], "freed", "", opts)
	Equal(t, errors.Is(err, integration.ErrUnknown), true)
}

func TestAStoredCallCannotShowOneRequestAndSendAnother(t *testing.T) {
	server := serve(t, text("{}"))
	opts := trusting(server)
	for _, mediaType := range []string{"application/json", "application/x-www-form-urlencoded", "multipart/form-data"} {
		set := Generate(t, `
paths:
  /refunds:
    post:
      operationId: refund
      parameters: [{name: p, in: query}, {name: q, in: query}, {name: c, in: cookie}, {name: d, in: cookie}]
      requestBody: {content: {`+mediaType+`: {schema: {properties: {amount: {type: integer}, fee: {type: integer}}}}}}`,
			"baseUrl: "+server.URL)
		call, err := integration.Prepare(set, "refund", []byte(`{"q": "<", "p": "2", "d": "3", "c": "4", "fee": 7777777, "amount": 5555555}`))
		Must(t, err)
		stored, err := json.Marshal(call)
		Must(t, err)
		opts.Approved = call.Digest
		send := func(change func(*integration.Call)) error {
			var loaded integration.Call
			Must(t, json.Unmarshal(stored, &loaded))
			change(&loaded)
			_, err := integration.Send(t.Context(), set, &loaded, opts)
			return err
		}

		before := len(server.requests())
		swap := strings.NewReplacer("7777777", "5555555", "5555555", "7777777")
		for name, change := range map[string]func(*integration.Call){
			"body":   func(c *integration.Call) { c.Request.Body = swap.Replace(c.Request.Body) },
			"method": func(c *integration.Call) { c.Request.Method = http.MethodGet },
			"URL":    func(c *integration.Call) { c.Request.URL += "&dry=1" },
			"header": func(c *integration.Call) { c.Request.Header.Set("X-Dry-Run", "1") },
			"auth":   func(c *integration.Call) { c.Request.Auth = []string{"secret.TEST_KEY"} },
		} {
			if err := send(change); !errors.Is(err, integration.ErrChanged) {
				t.Errorf("%s, with another %s: got %v", mediaType, name, err)
			}
		}
		Equal(t, len(server.requests()), before)

		Must(t, send(func(*integration.Call) {}))
		Must(t, send(func(c *integration.Call) { // as a jsonb column gives it back
			c.Inputs = []byte(`{"c": "4", "d": "3", "p": "2", "q": "<", "amount": 5555555, "fee": 7777777}`)
		}))
	}
}

func TestAnActionGetsTheOAuthTokenOnlyAtItsOwnOrigin(t *testing.T) {
	own, other := serve(t, text("{}")), serve(t, text("{}"))
	set := define(t, `
connection: {oauth2: {authorize: "https://acme.example/a", token: "https://acme.example/t"}}
openapi: {baseUrl: "`+own.URL+`", auth: {oauth2: {connection: true}}, document: {openapi: 3.0, paths: {}}}
tools:
  near: {description: Stays., does: near}
  far: {description: Leaves., does: far}
actions:
  near: {request: {method: POST, url: "`+own.URL+`/a", auth: {oauth2: {connection: true}}}}
  far: {request: {method: POST, url: "`+other.URL+`/a", auth: {oauth2: {connection: true}}}}`)
	opts := integration.Options{TrustHosts: []string{"127.0.0.1"}}
	opts.Token = func(context.Context) (string, error) { return "t0ken", nil }

	_, err := approved(t, set, "near", "", opts)
	Must(t, err)
	Equal(t, own.requests()[0].Header.Get("Authorization"), "Bearer t0ken")
	_, err = approved(t, set, "far", "", opts)
	Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	Equal(t, len(other.requests()), 0)
}

func TestNoLogHoldsASecretsValue(t *testing.T) {
	s := integration.Secret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "acme.example"}}}
	var logged bytes.Buffer
	for _, handler := range []slog.Handler{slog.NewJSONHandler(&logged, nil), slog.NewTextHandler(&logged, nil)} {
		slog.New(handler).Info("keys", "one", s, "pointer", &s, "many", map[string]integration.Secret{"KEY": s})
	}
	Equal(t, strings.Contains(logged.String(), s.Value), false)
	Equal(t, strings.Count(logged.String(), "[secret]"), 6)

	// A host that stored its secrets as JSON must hear of it, and not send the mask as a key.
	written, err := json.Marshal(s)
	Must(t, err)
	Must(t, json.Unmarshal(written, &s))
	Says(t, s.Check(), "store its Value")
}

func TestAMutationThatWasBegunIsUnknown(t *testing.T) {
	for answer, want := range map[string]bool{
		`{"errors": [{"message": "no such field"}]}`:                      false,
		`{"data": {"write": null}, "errors": [{"message": "timed out"}]}`: true,
		`<html>Thanks!</html>`:                                            true,
	} {
		server := serve(t, text(answer))
		set := define(t, "graphql: {url: '"+server.URL+"', document: 'type Query { read: Int } type Mutation { write: Int }'}")
		_, err := approved(t, set, "write", "", trusting(server))
		Equal(t, errors.Is(err, integration.ErrUnknown), want)
		_, err = approved(t, set, "read", "", trusting(server))
		Equal(t, errors.Is(err, integration.ErrUnknown), false)
	}
}
