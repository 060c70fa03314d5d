package integration_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const marked = `servers: [{url: "https://acme.example"}]
paths:
  /notes:
    post:
      operationId: post
      description: <p>Posts a <a href="/docs/notes">note</a>.</p>
      parameters:
        - {name: a, in: query, description: "A **tag**. See [tags](/t).", schema: {type: string, uniqueItems: true}}
        - {name: b, in: query, schema: {type: string, maximum: 9, description: <b>Few</b>., pattern: "(?=<p>)&amp;"}}
      requestBody:
        content: {text/html: {schema: {type: string}, example: "<p>Hi &amp; bye</p>"}}
`

func TestASourcesProseIsCleaned(t *testing.T) {
	tool := testkit.Tool(t, testkit.Generate(t, marked), "post")
	testkit.Equal(t, tool.Description, "Posts a note.")
	testkit.Holds(t, string(tool.InputSchema), `"a":{"type":"string","description":"A tag."}`,
		`"Few. Must match the pattern (?=<p>)&amp;\nAt most 9."}`, "For example: <p>Hi &amp; bye</p>")
}

func TestACutDescriptionKeepsALastLineThatHasNoFullStop(t *testing.T) {
	const rules = "Posts a note.\nIts kind cannot be changed"
	table := strings.Repeat("a | ", 400)
	paths := fmt.Sprintf("paths: {/a: {post: {operationId: post, description: %q}}}", rules+"\n\n"+table)
	tool := testkit.Tool(t, testkit.Generate(t, "servers: [{url: 'https://acme.example'}]\n"+paths), "post")
	testkit.Equal(t, tool.Description, rules)
}

func TestADefinitionsOwnWordsAreNotCleaned(t *testing.T) {
	const own = "See [ours](https://acme.example/docs)."
	adjust := fmt.Sprintf("tools: {adjust: {post: {description: %q, inputs: {a: {description: %[1]q}}}}}", own)
	tool := testkit.Tool(t, testkit.Generate(t, marked, adjust), "post")
	testkit.Equal(t, tool.Description, own)
	testkit.Holds(t, string(tool.InputSchema), own)
}

// A waiting call is tied to the digest, which covers what is inlined and what is cut.
func TestCleaningDoesNotChangeADigest(t *testing.T) {
	link := "[A](https://acme.example/" + strings.Repeat("x", 200) + ")"
	described := func(prose string) string {
		return fmt.Sprintf(`servers: [{url: "https://acme.example"}]
paths: {/a: {post: {operationId: post, requestBody: {content: {application/json: {schema: {properties: {
  a: {$ref: '#/Word'}, b: {$ref: '#/Word'}, c: {description: %q, properties: {d: {properties: {e: {type: string}}}}},
}}}}}}}}
Word: {type: string, description: %[1]q}
`, prose)
	}
	for size := 600; size <= 900; size += 20 {
		limit := fmt.Sprintf("tools: {schemaBytes: %d}", size)
		cleaned := testkit.Generate(t, described(link), limit).Tools[0]
		asLong := testkit.Generate(t, described(strings.Repeat("x", len(link))), limit).Tools[0]
		testkit.Equal(t, cleaned.Digest(), asLong.Digest())
	}
}
