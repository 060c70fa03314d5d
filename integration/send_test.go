package integration_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const notes = `
paths:
  /notes:
    parameters: [{name: n, in: query, description: A number., schema: {type: integer}}, {name: Idempotency-Key, in: header}]
    get: {operationId: read, responses: {"200": {content: {application/json: {schema: {properties: {id: {type: string}}}}}}}}
    post: {operationId: write}
    delete: {operationId: freed}
  /private: {get: {operationId: held}}`

func notesAt(t testing.TB, server *recorder, settings ...string) *toolspec.Set {
	return Generate(t, notes, append(settings, "baseUrl: "+server.URL, "tools: {approval: {freed: false, held: true}}")...)
}

func secret(value string, bindings ...integration.Binding) func(context.Context, string) (integration.Secret, error) {
	return func(context.Context, string) (integration.Secret, error) {
		return integration.Secret{Value: value, Bindings: bindings}, nil
	}
}

// approved prepares a call, approves it and sends it.
func approved(t testing.TB, set *toolspec.Set, tool, inputs string, opts integration.Options) (*integration.Answer, error) {
	t.Helper()
	call, err := integration.Prepare(set, tool, []byte(inputs))
	Must(t, err)
	opts.Approved = call.Digest
	return integration.Send(t.Context(), set, call, opts)
}

func drop(w http.ResponseWriter, _ *http.Request) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.Close()
	}
}

func TestOnlyWhatWasApprovedIsSent(t *testing.T) {
	server := serve(t, text("{}"))
	set, opts := notesAt(t, server), trusting(server)
	call, err := integration.Prepare(set, "acme.write", []byte(`{"n": 10, "Idempotency-Key": "k"}`))
	Must(t, err)
	refuses := func(set *toolspec.Set, call integration.Call, approved string, want error) {
		t.Helper()
		opts.Approved = approved
		if _, err := integration.Send(t.Context(), set, &call, opts); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	other, _ := integration.Prepare(set, "write", []byte(`{"n": 99}`))
	refuses(set, *call, "", integration.ErrWaits)
	refuses(set, *other, call.Digest, integration.ErrWaits)
	refuses(set, integration.Call{Tool: call.Tool, Inputs: call.Inputs, Digest: call.Digest}, "", integration.ErrWaits)
	refuses(set, integration.Call{Tool: call.Tool, Inputs: other.Inputs, Digest: call.Digest}, call.Digest, integration.ErrChanged)
	refuses(set, integration.Call{Tool: "freed", Inputs: call.Inputs, Digest: call.Digest}, call.Digest, integration.ErrChanged)
	refuses(set.Select(nil, []string{"write"}), *call, call.Digest, integration.ErrChanged)
	for _, change := range []string{"headers: {A: b}", "auth: {secrets: [secret.KEY]}"} {
		refuses(notesAt(t, server, change), *call, call.Digest, integration.ErrChanged)
	}
	refuses(Generate(t, notes, "baseUrl: "+server.URL+"/v2"), *call, call.Digest, integration.ErrChanged)
	refuses(Generate(t, strings.Replace(notes, "integer", "number", 1), "baseUrl: "+server.URL), *call, call.Digest, integration.ErrChanged)
	Equal(t, len(server.requests()), 0)

	// Prose and the order of keys are not part of a call, and a call survives storage.
	reworded := Generate(t, strings.Replace(notes, "A number.", "Any number.", 1), "baseUrl: "+server.URL)
	same, _ := integration.Prepare(reworded, "write", []byte(`{"Idempotency-Key":"k","n":10}`))
	Equal(t, same.Digest, call.Digest)
	stored, _ := json.Marshal(call)
	var loaded integration.Call
	Must(t, json.Unmarshal(stored, &loaded))
	refuses(reworded, loaded, call.Digest, nil)
	Equal(t, server.URL+server.requests()[0].RequestURI, call.Request.URL)
}

func TestAWriteIsNeverSentTwice(t *testing.T) {
	for _, c := range [][2]string{{"write", ""}, {"write", `{"Idempotency-Key":"k"}`}, {"freed", `{"Idempotency-Key":"k"}`}, {"held", ""}} {
		for _, own := range []bool{true, false} {
			var warm atomic.Bool
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if warm.Swap(true) {
					drop(w, r)
				}
			})
			set, opts := notesAt(t, server), trusting(server)
			if opts.Pool = (&integration.Pool{}); !own {
				opts.Transport = server.Client().Transport
			}
			_, err := approved(t, set, "read", "", opts)
			Must(t, err)
			_, err = approved(t, set, c[0], c[1], opts)
			if seen := server.requests(); !errors.Is(err, integration.ErrUnknown) || len(seen) != 2 || seen[1].TransferEncoding != nil {
				t.Errorf("%v, own transport %v: %d requests, %v", c, own, len(seen), err)
			}
			opts.Pool.Close()
		}
	}
}

func TestAWriteThatNeverLeftHasFailed(t *testing.T) {
	server := serve(t, text(""))
	set := notesAt(t, server)
	_, err := approved(t, set, "write", "", integration.Options{})
	Equal(t, errors.Is(err, integration.ErrNotAllowed) && !errors.Is(err, integration.ErrUnknown), true)
	server.Close()
	_, err = approved(t, set, "write", "", trusting(server))
	Says(t, err, "failed", "refused")
	Equal(t, errors.Is(err, integration.ErrUnknown), false)
}

func TestAWriteFollowsOnlySeeOther(t *testing.T) {
	for status, requests := range map[int]int{301: 1, 302: 1, 303: 2, 307: 1, 308: 1} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/next" {
				http.Redirect(w, r, "/next", status)
			}
		})
		_, err := approved(t, notesAt(t, server), "write", "", trusting(server))
		Equal(t, len(server.requests()), requests)
		Equal(t, errors.As(err, new(*integration.APIError)), status != http.StatusSeeOther)
	}
}

func TestAWriteWhoseResultCannotBeReadIsUnknown(t *testing.T) {
	for _, result := range []http.HandlerFunc{http.NotFound, drop} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				result(w, r)
				return
			}
			http.Redirect(w, r, "/result", http.StatusSeeOther)
		})
		_, err := approved(t, notesAt(t, server), "write", "", trusting(server))
		Equal(t, errors.Is(err, integration.ErrUnknown), true)
	}
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		tool, retryAfter string
		status, requests int
	}{
		{"read", "0", 429, 3}, {"read", "Mon, 02 Jan 2006 15:04:05 GMT", 503, 3}, {"read", "3600", 429, 1}, {"read", "0", 500, 1},
		{"write", "0", 503, 1}, {"freed", "0", 503, 1}, {"held", "0", 503, 1},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			http.Error(w, `{"message": "busy"}`, c.status)
		})
		answer, err := approved(t, notesAt(t, server), c.tool, "", trusting(server))
		Says(t, err, strconv.Itoa(c.status), "busy")
		Equal(t, len(server.requests()), c.requests)
		Equal(t, answer.Header.Get("Retry-After"), c.retryAfter)
	}
	var failed atomic.Bool
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !failed.Swap(true) {
			drop(w, r)
		}
	})
	_, err := approved(t, notesAt(t, server), "read", "", trusting(server))
	Must(t, err)
}

func TestAnswersArriveAsTheyAre(t *testing.T) {
	for _, c := range []struct {
		status          int
		mediaType, body string
		isText          bool
	}{
		{200, "application/json", `{"id": null, "n": 9223372036854775807}`, true},
		{204, "application/json", "", true},
		{200, "image/png", "\x89PNG\r\n\x1a\n\x00\xff", false},
		{200, "application/pdf", "%PDF-1.7", false},
	} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Content-Type"], w.Header()["Link"], w.Header()["Set-Cookie"] = []string{c.mediaType}, []string{"<next>"}, []string{"a=b"}
			w.WriteHeader(c.status)
			text(c.body)(w, r)
		})
		answer, err := approved(t, notesAt(t, server), "read", "", trusting(server))
		Must(t, err)
		Equal(t, fmt.Sprint(answer.Status, answer.Header, answer.IsText(), string(answer.Body)), fmt.Sprint(c.status, http.Header{"Link": {"<next>"}}, c.isText, c.body))
	}
}

func TestCallLimits(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if text(strings.Repeat("x", 101))(w, r); r.Method == http.MethodPost {
			<-r.Context().Done()
		}
	})
	opts := trusting(server)
	opts.Limits = integration.Limits{Answer: 100}
	_, err := approved(t, notesAt(t, server), "read", "", opts)
	Says(t, err, "answer limit of 100 bytes")
	opts.Limits = integration.Limits{Call: 200 * time.Millisecond}
	_, err = approved(t, notesAt(t, server), "write", "", opts)
	Equal(t, errors.Is(err, integration.ErrLimit) && errors.Is(err, integration.ErrUnknown), true)
}

func TestGraphQLErrorsAreFailures(t *testing.T) {
	server := serve(t, text(`{"data": {"rename": null}, "errors": [{"message": "not yours"}]}`))
	set := define(t, `graphql: {url: "`+server.URL+`", document: "type Query {a: Int} type Mutation {rename(id: ID): Int}"}`)
	answer, err := approved(t, set, "rename", `{"id":1}`, trusting(server))
	Says(t, err, "not yours")
	Equal(t, errors.As(err, new(*integration.APIError)) && strings.Contains(string(answer.Body), `"rename": null`), true)
}

func TestMCPCalls(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			ID     json.RawMessage
			Method string
			Params struct{ Name string }
		}
		if json.NewDecoder(r.Body).Decode(&message) != nil || message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		reply, known := map[string]string{
			"initialize":          `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`,
			"tools/call" + "echo": `"result":{"content":[],"structuredContent":{"n":9007199254740993,"key":"` + r.Header.Get("Authorization") + r.Header.Get("X-Team") + `"}}`,
			"tools/call" + "fail": `"result":{"content":[{"type":"text","text":"no such team"}],"isError":true}`,
		}[message.Method+message.Params.Name]
		if message.Params.Name == "lose" {
			drop(w, r)
			return
		} else if !known {
			reply = `"error":{"code":-32601,"message":"Method not found"}`
		}
		w.Header().Set("Content-Type", "application/json")
		text(`{"jsonrpc":"2.0","id":`+string(message.ID)+`,`+reply+`}`)(w, r)
	})
	set := define(t, `mcp: {url: "`+server.URL+`", headers: {X-Team: ours}, auth: {secrets: [secret.KEY]},
  document: {tools: [{name: echo, inputSchema: {}}, {name: fail, inputSchema: {}}, {name: lose, inputSchema: {}}]}}`)
	opts := trusting(server)
	opts.Secret = secret("s3cr3t", integration.Binding{Host: "127.0.0.1"})
	answer, err := approved(t, set, "echo", "", opts)
	Must(t, err)
	Equal(t, string(answer.Body), `{"n":9007199254740993,"key":"[secret]ours"}`)
	_, err = approved(t, set, "fail", "", opts)
	Equal(t, errors.As(err, new(*integration.APIError)) && strings.Contains(err.Error(), "no such team"), true)
	_, err = approved(t, set, "lose", "", opts)
	Equal(t, errors.Is(err, integration.ErrUnknown), true)
}

const key = `k3y/s3cr3t+v "é"&`

func TestEverySpellingOfASecretIsRedacted(t *testing.T) {
	quoted, _ := json.Marshal(key)
	twice, _ := json.Marshal(string(quoted[1 : len(quoted)-1]))
	for _, spelling := range []string{
		key, url.QueryEscape(key), url.PathEscape(key), strings.ToLower(url.QueryEscape(key)), url.QueryEscape(url.PathEscape(key)), html.EscapeString(key),
		string(quoted[1 : len(quoted)-1]), string(twice[1 : len(twice)-1]), `\u006b3y\/s3cr3t\u002Bv \"\u00e9\"&`,
		base64.StdEncoding.EncodeToString([]byte(key)), url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(key))),
	} {
		Equal(t, string(integration.Redact([]byte("<"+spelling+"> 100% \\"), key)), `<[secret]> 100% \`)
	}
	for _, before := range []string{"u:", "us:", "use:"} {
		got := string(integration.Redact([]byte(base64.RawURLEncoding.EncodeToString([]byte(before+key+"!"))), key))
		Equal(t, strings.Contains(got, "[secret]") && len(got) < 18, true)
	}
	Equal(t, fmt.Sprintf("%v %+v %#v", integration.Secret{Value: key}, &integration.Secret{Value: key}, integration.Secret{Value: key}), "[secret] [secret] [secret]")
}

func TestRedactedJSONStaysJSON(t *testing.T) {
	Equal(t, string(integration.Redact([]byte(`{"pin": 12345678, "id": 9007199254740993}`), "12345678")), `{"pin":"[secret]","id":9007199254740993}`)
	Equal(t, string(integration.Redact([]byte(`{"key": {"a":"b"}}`), `"a":"b"`)), `{"key":{[secret]}}`)
}

func BenchmarkRedact(b *testing.B) {
	for _, unit := range []string{`{"id":123,"title":"Flaky upload test","url":"https:\/\/acme.example\/a%20b"},`, `&`, `&&&&&&;`, `&amp;`, `\`, `%25`, key[:10]} {
		text := []byte(strings.Repeat(unit, 16<<20/len(unit)))
		b.Run(unit[:min(len(unit), 7)], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				integration.Redact(text, key)
			}
		})
	}
}

func TestASecretGoesToItsHostAlone(t *testing.T) {
	other := serve(t, text("other"))
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("n") {
		case "1":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "2":
			http.Redirect(w, r, other.URL+r.RequestURI, http.StatusFound)
		case "3":
			drop(w, r)
		default:
			w.Header().Set("Link", r.RequestURI)
			http.Error(w, r.Header.Get("X-Key"), http.StatusUnauthorized)
		}
	})
	set, opts := notesAt(t, server, "auth: {secrets: [secret.KEY]}", "headers: {X-Team: ours}"), trusting(server, other)
	bindings := []integration.Binding{{Host: "127.0.0.1", Header: "X-Key", Prefix: "Token "}, {Host: "127.0.0.1", Query: "key"}}
	opts.Secret = secret(key, bindings...)

	answer, err := approved(t, set, "read", "", opts)
	Equal(t, server.requests()[0].Header.Get("X-Key")+server.requests()[0].URL.Query().Get("key"), "Token "+key+key)
	Equal(t, err.Error(), "the API answered 401 Unauthorized: Token [secret]")
	Equal(t, answer.Header.Get("Link"), "/notes?key=[secret]")

	_, err = approved(t, set, "read", `{"n":1}`, opts)
	Must(t, err)
	Equal(t, other.requests()[0].RequestURI+other.requests()[0].Header.Get("X-Key")+other.requests()[0].Header.Get("X-Team"), "/")
	_, err = approved(t, set, "read", `{"n":2}`, opts)
	Says(t, err, "would carry a secret")
	Equal(t, len(other.requests()), 1)
	_, err = approved(t, set, "write", `{"n":3}`, opts)
	Equal(t, errors.Is(err, integration.ErrUnknown) && !strings.Contains(err.Error(), "s3cr3t"), true)

	call, _ := integration.Prepare(set, "read", nil)
	shown := call.Request.Masked(integration.Secret{Bindings: bindings})
	Equal(t, shown.URL+" "+shown.Header.Get("X-Key"), server.URL+"/notes?key=[secret] Token [secret]")
}

func TestACallWithoutItsCredentialIsNotSent(t *testing.T) {
	sent := false
	opts := integration.Options{Transport: transport(func(*http.Request) (*http.Response, error) {
		sent = true
		return nil, errors.ErrUnsupported
	})}
	at := func(baseURL string) *toolspec.Set {
		return Generate(t, notes, "baseUrl: "+baseURL, "auth: {secrets: [secret.KEY]}")
	}
	_, err := approved(t, at("https://acme.example"), "read", "", opts)
	Says(t, err, "KEY", "not set", "acme.example")
	opts.Secret = secret(key, integration.Binding{Host: "acme.example:443"}, integration.Binding{Host: "plain.example"})
	_, err = approved(t, at("https://acme.example:8443"), "read", "", opts)
	Says(t, err, "KEY is bound to acme.example:443 and plain.example")
	_, err = approved(t, at("http://plain.example"), "read", "", opts)
	Says(t, err, "only over HTTPS")

	opts.Token = func(context.Context) (string, error) { return key, nil }
	_, err = approved(t, define(t, `
connection: {oauth2: {authorize: "https://acme.example/a", token: "https://acme.example/t"}}
openapi:
  baseUrl: https://acme.example
  auth: {oauth2: {connection: true}}
  document: {openapi: 3.0, servers: [{url: "https://acme.example"}], paths: {/a: {get: {servers: [{url: "https://other.example"}]}}}}`), "get-a", "", opts)
	Says(t, err, "goes only to the origin")
	Equal(t, sent, false)
}

func TestADescriptionIsFetchedWithItsSecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		text(fmt.Sprintf(`{"openapi": "3.0", "paths": {"/a": {"get": {"summary": %q}}}}`, "Use "+r.Header.Get("Authorization")))(w, r)
	})
	def, err := integration.Parse([]byte("{integration: acme, openapi: {url: '" + server.URL + "', auth: {secrets: [secret.KEY]}}}"))
	Must(t, err)
	opts := trusting(server)
	for host, want := range map[string]string{"127.0.0.1": "Use [secret]", "acme.example": "Use"} {
		opts.Secret = secret(key, integration.Binding{Host: host})
		set, err := integration.Generate(t.Context(), def, opts)
		Must(t, err)
		Equal(t, set.Tools[0].Description, want)
	}
}
