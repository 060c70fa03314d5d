//go:build interop

package interop_test

import (
	"crypto/sha256"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestEverySchemaCompiles(t *testing.T) {
	t.Parallel()
	var seen sync.Map
	count := 0
	for _, path := range corpus(t, "openapi", "swagger", "graphql", "mcp") {
		tools := generate(t, path).Tools
		count += len(tools)
		parallel.Each(len(tools), func(i int) {
			schema := tools[i].InputSchema
			if _, again := seen.LoadOrStore(sha256.Sum256(schema), true); again {
				return
			}
			if _, err := toolspec.NewChecker(schema); err != nil || len(schema) > 32768 {
				t.Errorf("%s: %s: %d bytes: %v", path, tools[i].Name, len(schema), err)
			}
		})
	}
	t.Logf("%d schemas", count)
}

// TestWeReadWhatKinReads compares each operation with what kin-openapi's own
// Loader makes of it, in the descriptions that it can load.
func TestWeReadWhatKinReads(t *testing.T) {
	t.Parallel()
	compared := 0
	for _, path := range corpus(t, "openapi") {
		data := read(t, path)
		if len(data) > 3<<20 { // its Loader takes seconds over these
			continue
		}
		doc, err := openapi3.NewLoader().LoadFromData(data)
		if err != nil || doc.Paths == nil {
			continue
		}
		for _, tool := range generate(t, path).Tools {
			item := doc.Paths.Value(tool.HTTP.Path)
			op := item.Operations()[tool.HTTP.Method]
			if op == nil {
				t.Errorf("%s: kin-openapi has no %s %s", path, tool.HTTP.Method, tool.HTTP.Path)
				continue
			}
			compared++
			if problem := differs(&tool, item, op); problem != "" {
				t.Errorf("%s: %s: %s", path, tool.Name, problem)
			}
		}
	}
	if t.Logf("%d operations", compared); compared < 5000 {
		t.Errorf("only %d operations were compared", compared)
	}
}

func differs(tool *toolspec.Tool, item *openapi3.PathItem, op *openapi3.Operation) string {
	if tool.Deprecated != op.Deprecated || !slices.Equal(tool.Tags, slices.DeleteFunc(op.Tags, func(tag string) bool { return tag == "" })) {
		return "deprecated or tags"
	}
	for _, place := range tool.HTTP.Inputs {
		p := op.Parameters.GetByInAndName(string(place.In), place.Name)
		if p == nil {
			p = item.Parameters.GetByInAndName(string(place.In), place.Name)
		}
		if p == nil && (place.In == toolspec.InQuery || place.In == toolspec.InHeader || place.In == toolspec.InCookie) {
			return "invented " + place.Name
		}
		if p == nil || p.Content != nil {
			continue
		}
		want, _ := p.SerializationMethod()
		got, _ := (&openapi3.Parameter{In: p.In, Style: place.Style, Explode: place.Explode}).SerializationMethod()
		if *got != *want {
			return "the style of " + place.Name
		}
	}
	if op.RequestBody == nil || len(op.RequestBody.Value.Content) == 0 {
		return ""
	}
	body := op.RequestBody.Value
	if tool.HTTP.Body == nil || tool.HTTP.Body.Required != body.Required {
		return "whether there is a body"
	}
	for mediaType := range body.Content {
		if mediaType == tool.HTTP.Body.MediaType || strings.Contains(mediaType, "*") || !strings.Contains(mediaType, "/") {
			return ""
		}
	}
	return "the media type " + tool.HTTP.Body.MediaType
}

func TestTheIntentWarningsOfStripeAndPayPalHoldTheirFix(t *testing.T) {
	for _, path := range []string{"large/stripe.json.gz", "wild/original/paypal-orders-v2.json.gz"} {
		definition, passedOver := "integration: acme\nopenapi:\n  url: a\n  tools:\n    adjust:\n", []string{}
		for _, w := range generate(t, path).Warnings {
			if w.Code == toolspec.TakesIntent {
				definition, passedOver = definition+"      "+w.Adjust+"\n", append(passedOver, w.Tool)
			}
		}
		fix, err := integration.Parse([]byte(definition))
		testkit.Must(t, err)
		set := generate(t, path, func(d *integration.Definition) { d.OpenAPI.Tools = fix.OpenAPI.Tools })
		testkit.Equal(t, len(passedOver) > 0 && set.Described.PassedOver == 0, true)
		for _, name := range passedOver {
			testkit.Equal(t, testkit.Tool(t, set, name).Approval != nil, true)
		}
	}
}

// BenchmarkOpenAPI times the library, from bytes in memory to the set's JSON.
func BenchmarkOpenAPI(b *testing.B) {
	for _, c := range []struct{ name, path, include string }{
		{"petstore", "standard/petstore3.yaml", "*"},
		{"stripe", "large/stripe.json.gz", "*"},
		{"github", "large/github.json.gz", "*"},
		{"kubernetes", "large/kubernetes-swagger2.json.gz", "*"},
		{"asana-yaml", "large/asana.yaml.gz", "*"},
		{"graph", "large/microsoft-graph.json.gz", "*"},
		{"graph-ten-tools", "large/microsoft-graph.json.gz", "me-todo-lists-tasks-*-linked-resources* me-todo-*-lists"},
		{"graph-no-tools", "large/microsoft-graph.json.gz", "none"},
	} {
		def := &integration.Definition{Integration: "acme", OpenAPI: &openapi.Settings{Document: string(read(b, c.path))}}
		def.OpenAPI.Tools.Include = strings.Fields(c.include)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				set, err := integration.Generate(b.Context(), def, integration.Options{})
				testkit.Must(b, err)
				testkit.Must(b, set.WriteJSON(io.Discard))
				b.ReportMetric(float64(len(set.Tools)), "tools")
			}
		})
	}
}
