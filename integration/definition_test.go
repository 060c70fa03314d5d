package integration_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"testing"

	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/openapi"
)

func TestEveryProblemIsReportedWithItsPlace(t *testing.T) {
	_, err := integration.Parse([]byte(`integration: in-box
name: [Acme]
connection: {holder: requester}
openapi:
  url: api.yaml
  url: other.yaml
  baseURL: https://acme.example
  headers: {Authorization: Bearer s3cr3t}
  auth: {secrets: [s3cr3t]}
  revision: null
  tools:
    include: pets
    schemaBytes: 1.5
    approval:
      "delete-*": false
      add-pet: {because: " "}
      get-pet: no
mcp: {url: "https://acme.example"}
colour: blue`))
	var refused *integration.DefinitionError
	if !errors.As(err, &refused) {
		t.Fatal(err)
	}
	Equal(t, err.Error(), `the definition has 14 problems:
  definition:1: integration: must be at most 64 lowercase letters and digits, not "in-box"
  definition:2: name: must be text, not a list
  definition:3: connection.holder: requester needs connection.oauth2, since each person signs in
  definition:6: openapi.url: is given twice; the first is on line 5
  definition:7: openapi.baseURL: unknown key; did you mean "baseUrl"?
  definition:8: openapi.headers.Authorization: would put a credential in the tool set; name a secret in auth.secrets
  definition:9: openapi.auth.secrets.0: must name a stored secret, as secret.NAME, and never hold its value
  definition:12: openapi.tools.include: must be a list, not text
  definition:13: openapi.tools.schemaBytes: must be a whole number, not 1.5
  definition:15: openapi.tools.approval.delete-*: false takes no pattern, which would free operations that are added later; name each tool
  definition:16: openapi.tools.approval.add-pet.because: must give the reason that the person is shown
  definition:17: openapi.tools.approval.get-pet: must be true, false or {because: REASON, unless: CONDITION}, not "no"
  definition:18: mcp: cannot stand beside openapi: a definition has one source
  definition:19: colour: unknown key; the keys here are integration, name, connection, tls, openapi, graphql, mcp, actions, tools`)
}

func TestRefusedDefinitions(t *testing.T) {
	const tool = `, tools: {a: {does: a, description: A., inputs: {id: {type: string}}}}`
	for definition, want := range map[string]string{
		`name: A`:                        "nothing to make tools from",
		`name: 5, openapi: {}`:           "openapi.url: is required",
		`openapi: {url: a, document: b}`: "cannot stand beside url",
		`openapi: {url: "ftp://a/b"}`:    "must be an http or https URL, or a path",
		`openapi: {url: a, baseUrl: "https://u:p@a.example"}`:                                                   "must not hold a user or password",
		`openapi: {url: a, headers: {A: "b\nC: d"}}`:                                                            "line break",
		`openapi: {url: a, auth: {oauth2: {connection: true}}}`:                                                 "needs connection.oauth2",
		`graphql: {url: "https://a.example"}, connection: {oauth2: {discover: true}}`:                           "works only with openapi, mcp",
		`actions: {a: {request: {method: GET, url: "https://${{ inputs.id }}/"}}}` + tool:                       "cannot choose the scheme, host or port",
		`actions: {a: {request: {method: GET, url: "https://a.example${{ inputs.id }}"}}}` + tool:               "cannot choose the scheme, host or port",
		`actions: {a: {request: {method: GET, url: "https://a.example/${{ inputs.ib }}"}}}` + tool:              `the tool a has no input "ib"; did you mean "id"?`,
		`actions: {a: {request: {method: PUT, url: "https://a.example", body: ["${{ secrets.KEY }}"]}}}` + tool: "actions.a.request.body.0: ${{ inputs.NAME }} is the only expression",
		`tools: {A_b: {does: a, description: A.}}`:                                                              "lowercase words",
		`tools: {a: {does: a, description: A., inputs: {b: {type: text}}}}`:                                     "must be one of string",
		`tools: {a: {does: a, description: A., inputs: {b: {schema: {$ref: "#/gone"}}}}}`:                       "cannot follow $ref",
		`tools: {a: {does: a, description: A., approval: true, inputs: {intent: {}}}}`:                          "tools.a.inputs.intent: a tool that waits",
	} {
		_, err := integration.Parse([]byte("{integration: acme, " + definition + "}"))
		Says(t, err, want)
	}
	_, err := integration.Parse([]byte(`{"integration": "acme", "name": 5, "openapi": {"url": "a"}}`))
	Says(t, err, "name: must be text, not a number")
}

func TestADefinitionBuiltInGoIsChecked(t *testing.T) {
	_, err := integration.Generate(t.Context(), &integration.Definition{Integration: "A", OpenAPI: &openapi.Settings{}}, integration.Options{})
	Says(t, err, "2 problems", "\n  integration: must be", "\n  openapi.url: is required")
}

func TestADefinitionSurvivesJSON(t *testing.T) {
	names, _ := fs.Glob(fixtures.FS, "*.spotlight.yaml")
	for _, name := range names {
		text, _ := fixtures.FS.ReadFile(name)
		def, err := integration.Parse(text)
		Must(t, err)
		first, err := json.Marshal(def)
		Must(t, err)
		def, err = integration.Parse(first)
		Must(t, err)
		second, _ := json.Marshal(def)
		Equal(t, string(second), string(first))
	}
}

func TestAnInlineDocumentIsAnObjectOrText(t *testing.T) {
	for _, document := range []string{`{openapi: 3.0, paths: {/a: {get: {}}}}`, `"openapi: 3.0\npaths: {/a: {get: {}}}"`} {
		Equal(t, Names(define(t, "openapi: {document: "+document+"}")), "get-a")
	}
}

func TestAnInlineDocumentIsReadAsItsOwnFileWouldBe(t *testing.T) {
	const description = `{openapi: 3.0, paths: {/a: {get: {summary: "\u2028 \"a\": 😀", deprecated: yes, parameters: [
  {name: a, in: " Query", required: yes, schema: {type: string, enum: [007, 1.10, 0x1F, +1, True, no]}}, {name: b, in: query, schema: {maximum: 010}}]}}}}`
	def, err := integration.Parse([]byte("integration: acme\nopenapi: {document: " + description + "}"))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	got, want := Tool(t, set, "get-a"), Tool(t, Generate(t, description), "get-a")
	Equal(t, got.Description, want.Description)
	Equal(t, string(got.InputSchema), string(want.InputSchema))
	Equal(t, string(got.InputSchema), `{"type":"object","properties":{"a":{"type":"string","enum":["007","1.10","0x1F","+1","True","no"]},"b":{"maximum":10}},"required":["a"],"additionalProperties":false}`)
}

func TestHandWrittenTools(t *testing.T) {
	const source = "openapi: {document: {openapi: 3.0, paths: {/a: {post: {operationId: comment}, put: {operationId: Comment}, get: {operationId: read}}}}}\n"
	for tools, want := range map[string]string{
		`comment: {does: x, description: Mine.}`:                  "comment! read",
		`comment: {does: x, description: Mine., approval: false}`: "comment read",
		`read: {does: x, description: Mine.}`:                     "comment-post-a! comment-put-a! read",
	} {
		set := define(t, source+"tools: {"+tools+"}")
		Equal(t, Names(set), want)
		Equal(t, Codes(set), "unbound-action")
		Equal(t, set.Described.Tools+set.Described.LeftOut, 3)
		Equal(t, set.Described.Tools, len(set.Tools)-1)
	}
	def, err := integration.Parse([]byte("integration: acme\n" + source + "tools: {comment: {does: x, description: Mine., inputs: {intent: {}}}}"))
	Must(t, err)
	_, err = integration.Generate(t.Context(), def, integration.Options{})
	Says(t, err, "tools.comment.inputs.intent")
}

func TestAnActionKeepsTextAsText(t *testing.T) {
	set := define(t, `
actions:
  a:
    request:
      method: post
      url: https://acme.example/issues/${{ inputs.id }}?v=${{ inputs.id }}
      query: {tag: "${{ inputs.tags }}", page: "${{ inputs.page }}"}
      headers: {X-Id: "id ${{ inputs.id }}", X-Page: "${{ inputs.page }}"}
      body: {text: "${{ inputs.text }}", tags: "${{ inputs.tags }}", page: "${{ inputs.page }}", title: "Re: ${{ inputs.text }}", n: 1.10}
tools: {a: {does: a, description: A., inputs: {id: {type: string}, text: {type: string}, tags: {type: array}, page: {type: integer}}}}`)
	call, err := integration.Prepare(set, "a", []byte(`{"id":"a/b&c","text":"\", \"x\": \"${{ inputs.id }}","tags":[1,"b"]}`))
	Must(t, err)
	Equal(t, call.Request.String(), `POST https://acme.example/issues/a%2Fb%26c?v=a%2Fb%26c&tag=1&tag=b
Accept: application/json, */*;q=0.8
Content-Type: application/json
User-Agent: spotlight
X-Id: id a/b&c

{"text":"\", \"x\": \"${{ inputs.id }}","tags":[1,"b"],"title":"Re: \", \"x\": \"${{ inputs.id }}","n":1.10}`)
	for _, inputs := range []string{`{"id":".."}`, `{}`, `{"id":"a\nb"}`} {
		_, err = integration.Prepare(set, "a", []byte(inputs))
		Says(t, err, "id: ")
	}
}
