package openapi_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// places lists a tool's inputs as name=location:wire-name, with "*" after each that is required.
func places(t *testing.T, tool *toolspec.Tool) string {
	var schema struct{ Required []string }
	Must(t, json.Unmarshal(tool.InputSchema, &schema))
	var all []string
	for _, name := range slices.Sorted(maps.Keys(tool.HTTP.Inputs)) {
		p := tool.HTTP.Inputs[name]
		if slices.Contains(schema.Required, name) {
			name += "*"
		}
		all = append(all, strings.TrimSuffix(name+"="+string(p.In)+":"+p.Name, ":"))
	}
	return strings.Join(all, " ")
}

func jsonBody(schema string) string {
	return "requestBody: {required: true, content: {application/json: {schema: " + schema + "}}}"
}

func TestInputs(t *testing.T) {
	for _, c := range []struct{ name, description, want, codes string }{
		{name: "the path's parameters merge, by reference too", want: "limit*=query:limit team*=path:team", description: `
components: {parameters: {Team: {name: team, in: path}}}
paths: {"/teams/{team}": {parameters: [{$ref: "#/components/parameters/Team"}, {name: limit, in: query}], get: {operationId: a, parameters: [{name: limit, in: query, required: true}]}}}`},
		{name: "the path decides its variables", want: "key*=path:key name*=path:+name",
			description: `paths: {"/{key}/{+name}#x{y}": {get: {operationId: a, parameters: [{name: gone, in: path}, {name: name, in: path}, {in: query}]}}}`},
		{name: "one name in several places", want: "cookie_id=cookie:id header_id=header:id id*=path:id query_id=query:id",
			description: `paths: {"/{id}": {get: {operationId: a, parameters: [{name: id, in: cookie}, {name: id, in: header}, {name: id, in: Query}, {name: id, in: path}]}}}`},
		{name: "aliases are legal and distinct", want: "Date=query:Date Date_gt=query:Date> Date_lt=query:Date< page_size=query:page[size] top=query:top top_2=query:$top",
			description: `paths: {/a: {get: {operationId: a, parameters: [{name: $top, in: query}, {name: top, in: query}, {name: "page[size]", in: query}, {name: "Date<", in: query}, {name: "Date>", in: query}, {name: Date, in: query}]}}}`},
		{name: "what a model must not set", want: "key=header:key", description: `
components: {securitySchemes: {k: {type: apiKey, in: query, name: key}}}
paths: {/a: {get: {operationId: a, parameters: [{name: key, in: query}, {name: key, in: header}, {name: authorization, in: header}, {name: Host, in: header}, {name: Accept, in: header}, {name: _method, in: query}]}}}`},
		{name: "a plain body gives its properties", want: "a*=body:a b=body:b c*=body:c",
			description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{allOf: [{properties: {a: {}}, required: [a, c]}, {properties: {b: {}}}]}`) + `}}}`},
		{name: "a closed, empty body gives none", description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{type: object, additionalProperties: false}`) + `}}}`},
		{name: "alternatives are one input", want: "body*=whole-body",
			description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{oneOf: [{properties: {a: {}}}, {properties: {b: {}}}]}`) + `}}}`},
		{name: "so is an array", want: "body*=whole-body", description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{type: array}`) + `}}}`},
		{name: "so is a map", want: "body*=whole-body", description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{properties: {a: {}}, additionalProperties: true}`) + `}}}`},
		{name: "so is a base with subtypes", want: "body*=whole-body", description: `
components: {schemas: {Pet: {discriminator: {propertyName: kind}, properties: {kind: {}}}, Cat: {allOf: [` + ref("Pet") + `]}}}
paths: {/a: {post: {operationId: a, ` + jsonBody(ref("Pet")) + `}}}`},
		{name: "so is a body with a part that cannot be read", want: "body*=whole-body", codes: "unresolved-ref",
			description: `paths: {/a: {post: {operationId: a, ` + jsonBody(`{allOf: [`+ref("Gone")+`, {properties: {a: {}}}]}`) + `}}}`},
		{name: "a body that shares a name", want: "body=query:body id*=path:id request_body*=whole-body",
			description: `paths: {"/{id}": {put: {operationId: a, parameters: [{name: body, in: query}], ` + jsonBody(`{properties: {id: {}}}`) + `}}}`},
		{name: "Swagger's body is not nested", want: "name=body:name",
			description: `{swagger: 2.0, paths: {/a: {post: {operationId: a, parameters: [{name: pet, in: body, schema: {properties: {name: {}}}}]}}}}`},
		{name: "a parameter with no place", codes: "dropped-parameter", description: `paths: {/a: {get: {operationId: a, parameters: [{name: x, in: url}]}}}`},
		{name: "a required key", want: "api_key*=query:api_key", codes: "credential-input",
			description: `paths: {/a: {get: {operationId: a, parameters: [{name: api_key, in: query, required: true}]}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			set := Generate(t, c.description)
			Equal(t, places(t, Tool(t, set, "a")), c.want)
			Equal(t, Codes(set), c.codes)
		})
	}
}

func TestNames(t *testing.T) {
	for id, want := range map[string]string{
		"getPetById": "get-pet-by-id", "repos/list-for-org": "repos-list-for-org", "listS3Buckets": "list-s3-buckets", "GetV1Users": "get-v1-users",
		"listURLs": "list-urls", "getIDsByURL": "get-ids-by-url", "getPDFAsText": "get-pdf-as-text", "listOAuthApps": "list-oauth-apps", "k8s_pods": "k8s-pods",
		"HTTPServer": "http-server", "2faStatus": "get-2fa-status", "créerÉlève": "creer-eleve", "获取用户": "get-pets-by-pet-id", "--": "get-pets-by-pet-id",
	} {
		set := Generate(t, `paths: {"/pets/{petId}": {get: {operationId: "`+id+`"}}}`)
		if got := set.Tools[0].Name; got != want {
			t.Errorf("%s is named %s, want %s", id, got, want)
		}
	}
}

func TestNoOperationIsLostToAName(t *testing.T) {
	long := strings.Repeat("veryLong", 10)
	set := Generate(t, `paths: {/_status: {get: {}}, /status: {get: {}}, /a: {get: {operationId: `+long+`A}, put: {operationId: `+long+`B}, post: {operationId: `+long+`B}}}`)
	routes := map[string]bool{}
	for _, tool := range set.Tools {
		if routes[tool.HTTP.Method+" "+tool.HTTP.Path] = true; len(tool.Name) > 64 || tool.Name == "get-status" {
			t.Errorf("a tool is named %s", tool.Name)
		}
	}
	Equal(t, strings.Join(slices.Sorted(maps.Keys(routes)), ", "), "GET /_status, GET /a, GET /status, POST /a, PUT /a")
}

func TestWhatIsAnOperation(t *testing.T) {
	set := Generate(t, `
openapi: 3.2.0
webhooks: {hook: {post: {operationId: hook}}}
paths:
  x-internal: {get: {operationId: extension}}
  /a:
    GET: {operationId: read, callbacks: {c: {"{$url}": {post: {operationId: callback}}}}}
    query: {operationId: find}
    trace: {operationId: trace}
    put: null
    additionalOperations: {PURGE: {operationId: purge}}
  /b: {get: {operationId: earlier}}
  /b: {get: {operationId: later}}`)
	Equal(t, Names(set), "find later purge! read trace!")
	Equal(t, Codes(set), "repeated-key unread-operations")
}

func TestABadOperationCostsOnlyItself(t *testing.T) {
	set := Generate(t, `
paths:
  /a: {get: {operationId: good, responses: {"200": {$ref: "#/gone"}}}, put: {requestBody: {$ref: "#/gone"}}, post: text}
  /b: {get: {parameters: [{$ref: "#/loop"}]}, put: {parameters: [{name: x, in: url, required: true}]}}
  /c: {$ref: gone.yaml}
loop: {$ref: "#/loop"}`)
	Equal(t, Names(set), "good")
	Equal(t, Codes(set), "unreadable unreadable unreadable unreadable unreadable")
	Equal(t, set.Described.Operations, 6)
	Equal(t, set.Described.PassedOver, 5)
	Equal(t, set.Warnings[1].At, "#/paths/~1b/get")
}

func TestDescriptions(t *testing.T) {
	for operation, want := range map[string]string{
		`{}`: "GET /a",
		`{summary: Lists pets, description: All of them.}`:                   "Lists pets\n\nAll of them.",
		`{summary: Lists pets., description: Lists pets. All of them.}`:      "Lists pets. All of them.",
		`{summary: List, description: Lists pets.}`:                          "List\n\nLists pets.",
		`{summary: Old., deprecated: true}`:                                  "Deprecated. Old.",
		`{description: Ten chars.` + strings.Repeat(" Ten càfé.", 200) + `}`: "Ten chars." + strings.Repeat(" Ten càfé.", 101),
		`{description: ` + strings.Repeat("x", 2000) + `}`:                   strings.Repeat("x", 1023) + "…",
	} {
		Equal(t, Generate(t, `paths: {/a: {get: `+operation+`}}`).Tools[0].Description, want)
	}
}

func TestServers(t *testing.T) {
	const own = `{servers: [{url: "https://uploads.example"}]}`
	for _, c := range []struct{ top, operation, baseURL, want string }{
		{top: `servers: [{url: "https://{a}.example:{b}/v2/", variables: {a: {default: eu}, b: {default: 8443}}}]`, want: "https://eu.example:8443/v2"},
		{top: `servers: [{url: "http://a.example"}, {url: "https://a.example"}]`, want: "https://a.example"},
		{top: `servers: [{url: "https://user:key@a.example"}]`, want: "https://a.example"},
		{top: `servers: [{url: "https://{tenant}.example"}]`},
		{top: `servers: [{url: /api}]`, want: "/api"},
		{},
		{top: `servers: [{url: "https://a.example/v1"}]`, operation: `{servers: [{url: /v2}]}`, want: "https://a.example/v2"},
		{top: `servers: [{url: "https://a.example"}]`, operation: own, want: "https://uploads.example"},
		{top: `servers: [{url: "https://a.example"}]`, operation: own, baseURL: "https://a.example/", want: "https://uploads.example"},
		{top: `servers: [{url: "https://a.example"}]`, operation: own, baseURL: "https://test.example", want: "https://test.example"},
		{top: `servers: [{url: "gateway:8443/v1"}]`, want: "https://gateway:8443/v1"},
		{top: `servers: [{url: "https://a.example"}]`, operation: `{servers: [{url: "https://{region}.b.example"}]}`},
		{top: `servers: [{url: "https://a.example"}]`, operation: `{servers: [{url: "https://{region}.b.example"}]}`, baseURL: "https://a.example", want: "https://a.example"},
		{top: `servers: [{url: "https://a.example/v1"}]`, operation: `{servers: [{url: /}]}`, want: "https://a.example"},
		{top: "swagger: '2.0'\nhost: a.example\nschemes: [http]", operation: `{schemes: [https]}`, want: "https://a.example"},
		{top: "swagger: '2.0'\nhost: a.example\nbasePath: v1\nschemes: [http]", want: "http://a.example/v1"},
	} {
		if c.operation == "" {
			c.operation = "{}"
		}
		Equal(t, Generate(t, c.top+"\npaths: {/a: {get: "+c.operation+"}}", "baseUrl: "+c.baseURL).Tools[0].HTTP.BaseURL, c.want)
	}
}

func TestJSONWithASchemaIsPreferredToJSONWithout(t *testing.T) {
	set := Generate(t, `paths: {/a: {patch: {requestBody: {content: {application/json: {}, application/merge-patch+json: {schema: {properties: {a: {}}}}}}}}}`)
	binding := Tool(t, set, "patch-a").HTTP
	Equal(t, binding.Body.MediaType, "application/merge-patch+json")
	Equal(t, binding.Inputs["a"].Name, "a")
}

func TestADeprecatedToolKeepsALongDescription(t *testing.T) {
	set := Generate(t, "paths: {/a: {get: {deprecated: true, description: "+strings.Repeat("word ", 300)+"}}}")
	got := Tool(t, set, "get-a").Description
	Equal(t, strings.HasPrefix(got, "Deprecated. word word") && len([]rune(got)) <= 1024, true)
}

func TestAPartWithoutATypeMayBeAFile(t *testing.T) {
	const paths = `
paths: {/a: {post: {requestBody: {content: {multipart/form-data: {
  schema: {properties: {bare: {}, list: {type: array, items: {}}, image: {}, data: {}, text: {type: string}}},
  encoding: {image: {contentType: "image/png, image/jpeg"}, data: {contentType: application/json}}}}}}}}`
	for version, want := range map[string]string{"3.1.0": "bare list image", "3.0.3": "image"} {
		set := Generate(t, "openapi: "+version+paths)
		tool := Tool(t, set, "post-a")
		var files []string
		for _, name := range []string{"bare", "list", "image", "data", "text"} {
			if tool.HTTP.Inputs[name].File {
				files = append(files, name)
			}
		}
		Equal(t, strings.Join(files, " "), want)
		Must(t, set.Check(tool.InputSchema, []byte(`{"bare":1,"image":{"base64":"AA=="}}`)))
	}
}
