package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestLongBase64IsShownByItsHashAndSentWholeByEachKind(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	file := strings.Repeat("aGk+", 1<<19)
	remote := &acme{tools: []string{"add"}}
	received := make(chan string, 1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if len(body) > len(file) && json.Valid(body) {
			received <- strings.Replace(string(body), file, "FILE", 1)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		remote.ServeHTTP(w, r)
	}))
	t.Cleanup(service.Close)

	for source, want := range map[string]string{
		`"openapi": {"baseUrl": "URL", "document": {"openapi": "3.0.3", "paths": {"/notes": {"post": {"operationId": "add",
			"requestBody": {"content": {"application/json": {"schema": {"type": "object", "properties":
			{"title": {"type": "string"}, "to": {"type": "string"}}}}}}}}}},
			"tools": {"adjust": {"add": {"inputs": {"to": {"value": "inbox"}}}}}}`: `{"title":"FILE","to":"inbox"}`,

		`"graphql": {"url": "URL", "document": "type Query {a: Int} type Mutation {add(title: String): Int}"}`: `` +
			`"variables":{"title":"FILE"}}`,

		`"mcp": {"url": "URL"}`: `"arguments":{"title":"FILE"}`,
	} {
		definition := `{"integration": "files", ` + strings.Replace(source, "URL", service.URL, 1) + `}`
		must(w.ann.Apply(ctx, api.Apply{Definition: []byte(definition), Hosts: []string{"127.0.0.1"}}))(t)
		held := must(w.ann.Call(ctx, api.NewCall{Tool: "files.add", Inputs: []byte(`{"title":"` + file + `"}`)}))(t)
		testkit.Holds(t, w.get(held.ID).Request.Body, `"title":"[2097152 characters of base64, sha256 `)
		must(w.ann.Approve(ctx, held.ID, api.Approval{}))(t)
		testkit.Equal(t, len(received), 1)
		testkit.Holds(t, <-received, want)
	}
}
