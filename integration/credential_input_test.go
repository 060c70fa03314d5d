package integration_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const keyed = `
paths:
  /bot{key}/send: {post: {operationId: path}}
  /query: {get: {operationId: query, parameters: [{name: key, in: query}, {name: more, in: query, schema: {type: object}}]}}
  /header: {get: {operationId: header, parameters: [{name: key, in: header}]}}
  /json: {post: {operationId: json, requestBody: {content: {application/json: &body {schema: {required: [key], properties: {key: {type: string}, n: {type: integer}}}}}}}}
  /form: {post: {operationId: form, requestBody: {content: {application/x-www-form-urlencoded: *body}}}}
  /multipart: {post: {operationId: multipart, requestBody: {content: {multipart/form-data: *body}}}}`

const (
	fillKey  = `tools: {adjust: {"*": {inputs: {key: {secret: secret.KEY}}}}}`
	awkward  = `k3y "with"/&more`
	loopback = "127.0.0.1"
)

func TestASecretFillsAnInputOnlyAsTheCallIsSent(t *testing.T) {
	for tool, want := range map[string]string{
		"path":      "/botk3y%20%22with%22%2F%26more/send",
		"query":     "?key=k3y%20%22with%22%2F%26more",
		"header":    awkward,
		"json":      `{"key":"k3y \"with\"/&more"}`,
		"form":      "%22with%22%2F%26more",
		"multipart": "\r\n\r\n" + awkward + "\r\n",
	} {
		got := make(chan string, 1)
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			all := r.RequestURI + r.Header.Get("Key") + string(body)
			got <- all + r.Header.Get("Authorization")
			http.Error(w, all, http.StatusBadRequest)
		})
		set, opts := Generate(t, keyed, "baseUrl: "+server.URL, fillKey), trusting(server)
		opts.Secret = secret(awkward, integration.Binding{Host: loopback})
		Equal(t, strings.Contains(string(Tool(t, set, tool).InputSchema), `"key"`), false)

		call, err := integration.Prepare(set, tool, nil)
		Must(t, err)
		Holds(t, call.Request.Masked().String(), "secret")
		stored, err := json.Marshal(call)
		Must(t, err)
		var again integration.Call
		Must(t, json.Unmarshal(stored, &again))
		opts.Approved = again.Digest
		answer, err := integration.Send(t.Context(), set, &again, opts)
		Holds(t, <-got, want)
		Holds(t, string(answer.Body), "[secret]")
		after, _ := json.Marshal(again)
		Equal(t, strings.Contains(string(after)+string(answer.Body)+err.Error(), "k3y"), false)
	}
}

func TestASecretFillsAGraphQLArgumentOrAnInputThatIsAdded(t *testing.T) {
	got := make(chan string, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- string(body)
		_, _ = io.WriteString(w, `{"data":{"me":true}}`)
	})
	opts := trusting(server)
	opts.Secret = secret("the-key", integration.Binding{Host: loopback})
	def, err := integration.Parse(fmt.Appendf(nil,
		`{integration: a, graphql: {url: %q, document: "type Query { me(key: String!): Boolean }", %s}}`, server.URL, fillKey))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, opts)
	Must(t, err)
	_, err = approved(t, set, set.Tools[0].Name, "", opts)
	Must(t, err)
	Holds(t, <-got, `"key":"the-key"`)

	set = Generate(t, keyed, "baseUrl: "+server.URL, "tools: {adjust: {json: {inputs: {token: {in: body, secret: secret.KEY}}}}}")
	_, err = approved(t, set, "json", `{"key":"mine"}`, opts)
	Must(t, err)
	Equal(t, <-got, `{"key":"mine","token":"the-key"}`)
}

func TestASecretInAnInputGoesNowhereElse(t *testing.T) {
	other := serve(t, text("other"))
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.RequestURI, http.StatusTemporaryRedirect)
	})
	set, opts := Generate(t, keyed, "baseUrl: "+server.URL, fillKey), trusting(server, other)
	for _, b := range []integration.Binding{{Host: "elsewhere.example"}, {Host: loopback, Prefix: "Bearer "}} {
		opts.Secret = secret(awkward, b)
		_, err := approved(t, set, "json", "", opts)
		Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	}
	_, err := integration.Prepare(set, "query", []byte(`{"key":"mine"}`))
	Says(t, err, "pinned")
	_, err = integration.Prepare(set, "query", []byte(`{"more":{"key":"mine"}}`))
	Says(t, err, "pinned")
	Equal(t, len(server.requests()), 0)

	opts.Secret = secret(awkward, integration.Binding{Host: loopback})
	_, err = approved(t, set, "query", "", opts)
	Says(t, err, "would carry a secret")

	// A 307 repeats the body of a read.
	def, err := integration.Parse(fmt.Appendf(nil,
		`{integration: a, graphql: {url: %q, document: "type Query { me(key: String!): Boolean }", %s}}`, server.URL, fillKey))
	Must(t, err)
	set, err = integration.Generate(t.Context(), def, opts)
	Must(t, err)
	_, err = approved(t, set, set.Tools[0].Name, "", opts)
	Says(t, err, "would carry a secret")
	Equal(t, len(other.requests()), 0)
}

func TestAnotherSecretInAnInputIsASensitiveChange(t *testing.T) {
	before := Generate(t, keyed, fillKey)
	after := Generate(t, keyed, strings.Replace(fillKey, "secret.KEY", "secret.ADMIN", 1))
	Equal(t, Tool(t, before, "json").Digest() == Tool(t, after, "json").Digest(), false)
	changes, err := toolspec.Diff(before, after)
	Must(t, err)
	Equal(t, len(changes), len(before.Tools))
	Equal(t, changes[0].Impact, toolspec.Sensitive)
}

func TestWhatASecretCannotFill(t *testing.T) {
	for input, want := range map[string]string{
		"key: {secret: sk_live_pasted}":       "never hold its value",
		"key: {secret: secret.KEY, value: 1}": "cannot stand beside",
		"n: {secret: secret.KEY}":             "is text",
	} {
		_, err := Try(t, keyed, "tools: {adjust: {json: {inputs: {"+input+"}}}}")
		Says(t, err, want)
		Equal(t, strings.Contains(err.Error(), "sk_live"), false)
	}
}

func TestASecretThatCannotFillABodyWarns(t *testing.T) {
	set := Generate(t, `
servers: [{url: "https://acme.example"}]
paths:
  /plain: {post: {operationId: plain, requestBody: {content: {application/json: {schema: &keyed {type: object, properties: {pass: {type: string}}}}}}}}
  /xml: {post: {operationId: xml, requestBody: {content: {application/xml: {schema: *keyed}}}}}
  /either: {post: {operationId: either, requestBody: {content: {application/json: {schema: {oneOf: [*keyed, {type: object, required: [id], properties: {id: {type: integer}}}]}}}}}}
  /list: {post: {operationId: list, requestBody: {content: {application/json: {schema: {type: array, items: {type: integer}}}}}}}`,
		`tools: {adjust: {"*": {inputs: {pass: {secret: secret.KEY}}}}}`)
	var warned []string
	for _, w := range set.Warnings {
		Holds(t, w.Message, `secret.KEY does not fill "pass"`)
		warned = append(warned, w.Tool)
	}
	Equal(t, strings.Join(warned, " "), "either xml")
}
