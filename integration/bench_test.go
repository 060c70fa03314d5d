package integration_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// synthetic describes n resources, each with a read and a write, whose schemas refer to each other.
func synthetic(n int) []byte {
	paths, schemas := object{}, object{}
	for i := range n {
		ref := func(i int) object { return object{"$ref": fmt.Sprint("#/components/schemas/Thing", i)} }
		properties := object{"parent": ref(i / 10 * 10), "next": ref(i/10*10 + (i+1)%10)}
		for p := range 20 {
			properties[fmt.Sprint("field", p)] = object{"type": "string", "description": "A field of the thing, with a sentence about it."}
		}
		schemas[fmt.Sprint("Thing", i)] = object{"type": "object", "properties": properties}
		content := object{"content": object{"application/json": object{"schema": ref(i)}}}
		paths[fmt.Sprintf("/things%d/{id}", i)] = object{
			"get": object{"operationId": fmt.Sprint("getThing", i), "responses": object{"200": content}},
			"put": object{"operationId": fmt.Sprint("putThing", i), "requestBody": content},
		}
	}
	data, _ := json.MarshalIndent(object{"openapi": "3.0.3", "paths": paths, "components": object{"schemas": schemas}}, "", "  ")
	return data
}

// BenchmarkGenerate shows how cost grows with size.
func BenchmarkGenerate(b *testing.B) {
	opts := integration.Options{Limits: integration.Limits{Set: 1 << 30}} // The largest size is past the default.
	for _, n := range []int{100, 1000, 10_000} {
		data := synthetic(n)
		b.Run(fmt.Sprint(2*n, "-operations"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				src, err := integration.Read(b.Context(), "api", bytes.NewReader(data), "", integration.Options{})
				Must(b, err)
				set, err := integration.Generate(b.Context(), src.Definition, opts)
				Must(b, err)
				Must(b, set.WriteJSON(io.Discard))
			}
		})
	}
}

// BenchmarkRead compares a call with the same request made directly.
func BenchmarkRead(b *testing.B) {
	server := httptest.NewServer(text(`{"id": 1, "name": "Rex"}`))
	defer server.Close()
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			req, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, server.URL+"/pets/1?full=true", nil)
			req.Header.Set("Authorization", "s3cr3t-value")
			resp, err := server.Client().Do(req)
			Must(b, err)
			_, _ = io.ReadAll(resp.Body)
			_ = resp.Body.Close()
		}
	})
	b.Run("prepare-and-send", func(b *testing.B) {
		set := Generate(b, `paths: {"/pets/{id}": {get: {operationId: get, parameters: [{name: full, in: query, schema: {type: boolean}}]}}}`,
			"baseUrl: "+server.URL, "auth: {secrets: [secret.KEY]}")
		opts := integration.Options{TrustHosts: []string{"127.0.0.1"}, Pool: &integration.Pool{}, Secret: secret("s3cr3t-value", integration.Binding{Host: "127.0.0.1"})}
		defer opts.Pool.Close()
		for b.Loop() {
			call, err := integration.Prepare(set, "get", []byte(`{"id":"1","full":true}`))
			Must(b, err)
			_, err = integration.Send(b.Context(), set, call, opts)
			Must(b, err)
		}
	})
}
