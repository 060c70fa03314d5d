package openapi_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestPathValues(t *testing.T) {
	const dots, unfit = `cannot be`, "does not match"
	for _, c := range []struct{ path, parameter, value, want, refusal string }{
		{path: "/{*c}", value: "a/b c%41:x", want: "/a/b%20c%2541%3Ax"},
		{path: "/{**c}", value: "a/b", want: "/a/b"},
		{path: "/{c+}", value: "a/b", want: "/a/b"},
		{path: "/{c...}", value: "a/b", want: "/a/b"},
		{path: "/{c:path}", value: "a/b", want: "/a/b"},
		{path: "/{c: .+}/x", value: "a/b", want: "/a/b/x"},
		{path: "/<path:c>", value: "a/b", want: "/a/b"},
		{path: "/*c", value: "a/b", want: "/a/b"},
		{path: "/:c*", value: "a/b", want: "/a/b"},
		{path: "/:c(.*)", value: "a/b", want: "/a/b"},
		{path: "/{c=*}", value: "a/b", want: "/a%2Fb"},
		{path: "/{c:[^/]+}", value: "a/b", want: "/a%2Fb"},
		{path: "/{c?}", value: "a", want: "/a"},
		{path: `/{c:[a-z]{1,3}(?:#)?}/x`, value: "a", want: "/a/x"},
		{path: "/{c=a/*}:run", value: "a/b", want: "/a/b:run"},
		{path: "/{c=a/*}", value: "a/b/c/d", refusal: unfit},
		{path: "/{c=a/**}", value: "a/b/c", want: "/a/b/c"},
		{path: "/{c}", parameter: `schema: {pattern: "a/[^/]+"}`, value: "a/b%2Fc", want: "/a/b%252Fc"},
		{path: "/{c}", parameter: `schema: {pattern: "a/[^/]+"}`, value: "a/b/c/d", refusal: unfit},
		{path: "/{c}", parameter: `schema: {pattern: "^a/[^/]+$|^b/[^/]+$"}`, value: "b/c", want: "/b/c"},
		{path: "/{c}", parameter: `schema: {pattern: "^[a-z/]+$"}`, value: "a/b", want: "/a%2Fb"},
		{path: "/{c}", parameter: `schema: {pattern: "^arn:.+/.+$"}`, value: "arn:a/b", want: "/arn%3Aa%2Fb"},
		{path: "/{c}", parameter: `schema: {pattern: "^communities/[^/]+/addresses/[^/]+$"}`, value: "communities/1/addresses/2", want: "/communities/1/addresses/2"},
		{path: "/{c}", parameter: `schema: {pattern: "^summary/add$"}`, value: "summary/add", want: "/summary/add"},
		{path: "/{c}", parameter: `schema: {pattern: dd/MM/yy}`, value: "01/02/27", want: "/01%2F02%2F27"},
		{path: "/f%28a=%27{c}%27%29", value: "'", want: "/f%28a=%27%27%27%27%29"},
		{path: "/{*c}", value: "a/../b", refusal: dots},
		{path: "/{*c}", value: "a//b", refusal: dots},
		{path: "/{*c}", value: `a\\..\\b`, refusal: dots},
		{path: "/{*c}", value: "a/%2e%2e/b", refusal: dots},
		{path: "/{+c}", value: "a/..;x/b", refusal: dots},
		{path: "/{+c}", value: "a%2F..%2Fb", refusal: dots},
		{path: "/a/{c}", parameter: "allowEmptyValue: true", want: "/a/"},
		{path: "/a/{c}/", parameter: "allowEmptyValue: true", want: "/a/"},
		{path: "/a/{c}", parameter: "allowEmptyValue: true", value: "..", refusal: dots},
		{path: "/a/{c}", parameter: "allowEmptyValue: false", refusal: dots},
		{path: "/f(a='{c}',b='x')", value: "it's')", want: "/f(a='it%27%27s%27%27%29',b='x')"},
		{path: "/f(a='x',b={c})", value: "'s'", want: "/f(a='x',b=%27s%27)"},
		{path: "/it's/{c}", value: "'", want: "/it's/%27"},
		{path: "/a?$filter=n eq '{c}'", value: "'", want: "/a?$filter=n%20eq%20'%27%27'"},
	} {
		t.Run(c.path+" "+c.value, func(t *testing.T) {
			description := `paths: {"` + c.path + `": {get: {parameters: [{name: c, in: path, ` + c.parameter + `}]}}}`
			req, err := prepare(t, description, `{"c":"`+c.value+`"}`)
			if c.refusal != "" {
				Says(t, err, c.refusal)
				return
			}
			Must(t, err)
			Equal(t, req.URL, base+c.want)
		})
	}
}

// A slash or an empty value changes a request's route, so even a tool that waits must not reach another operation.
func TestAPathValueReachesNoOtherOperation(t *testing.T) {
	const free, empty = "{name: c, in: path}", "{name: c, in: path, allowEmptyValue: true}"
	for _, c := range []struct{ path, parameter, other, reaches, stays string }{
		{path: "/f/{*c}", parameter: free, other: "/f/{id}/purge", reaches: "a/b/purge", stays: "a/b"},
		{path: "/f/{c:.*}", parameter: free, other: "/f/admin/{id:[0-9]{1,3}}", reaches: "admin/1", stays: "a/1"},
		{path: "/f/<path:c>", parameter: free, other: "/f/a/b/c", reaches: "a/b/c", stays: "a/b"},
		{path: "/f/:c", parameter: `{name: c, in: path, schema: {pattern: "a/.+"}}`, other: "/f/a/b/c", reaches: "a/b/c", stays: "a/b"},
		{path: "/f/{c}", parameter: empty, other: "/f", stays: "a"},
		{path: "/f/{c}/x", parameter: empty, other: "/f/{id}", stays: "a"},
	} {
		for _, method := range []string{"get", "delete"} {
			t.Run(method+" "+c.path, func(t *testing.T) {
				description := `paths: {"` + c.path + `": {` + method + `: {operationId: own, parameters: [` + c.parameter + `]}}, "` +
					c.other + `": {` + method + `: {operationId: other}}}`
				set := Generate(t, description, "baseUrl: "+base, "tools: {exclude: [other]}")
				_, err := integration.Prepare(set, "own", []byte(`{"c":"`+c.reaches+`"}`))
				Says(t, err, "would send the request of other")
				_, err = integration.Prepare(set, "own", []byte(`{"c":"`+c.stays+`"}`))
				Must(t, err)
			})
		}
	}
}

func TestAzuresPaths(t *testing.T) {
	set := Generate(t, `
swagger: "2.0"
paths: {/blobs: {get: {operationId: list}}}
x-ms-paths:
  /blobs?comp=tags: {get: {operationId: tags, parameters: [{name: comp, in: query, required: true, type: string, enum: [tags]}]}}
  /blobs?_overload=other: {get: {operationId: other}}`, "baseUrl: "+base)
	for name, want := range map[string]string{"list": "/blobs", "tags": "/blobs?comp=tags", "other": "/blobs"} {
		call, err := integration.Prepare(set, name, nil)
		Must(t, err)
		Equal(t, call.Request.URL, base+want)
	}
}

func TestAKeysQueryCannotBeGivenASecondValue(t *testing.T) {
	set := Generate(t, `
paths:
  /a?op=list: {get: {operationId: list, parameters: [{name: Op, in: query}, {name: limit, in: query}]}}
  /a?op=: {get: {operationId: any, parameters: [{name: op, in: query}]}}`)
	Equal(t, places(t, Tool(t, set, "list")), "limit=query:limit")
	Equal(t, places(t, Tool(t, set, "any")), "op=query:op")
	Equal(t, len(set.Warnings), 1)
	Equal(t, string(set.Warnings[0].Code)+" "+set.Warnings[0].At, "dropped-parameter #/paths/~1a?op=list/get")
}

// Parameters that are written alike are converted once, which must not show.
func TestRepeatedParameters(t *testing.T) {
	set := Generate(t, `
paths:
  /a: {get: {operationId: a, parameters: [{name: v, in: query, schema: {enum: [1]}}, {name: r, in: query, schema: {$ref: "#/no"}}]}}
  /b: {get: {operationId: b, parameters: [{name: v, in: query, schema: {enum: [1]}}, {name: r, in: query, schema: {$ref: "#/no"}}]}}
  /c: {get: {operationId: c, parameters: [{name: v, in: query, schema: {enum: ["1"]}}]}}`,
		"tools: {adjust: {a: {inputs: {v: {schema: {type: boolean}}}}}}")
	Holds(t, string(Tool(t, set, "a").InputSchema), `"v":{"type":"boolean"}`)
	Holds(t, string(Tool(t, set, "b").InputSchema), `"v":{"enum":[1]}`)
	Holds(t, string(Tool(t, set, "c").InputSchema), `"v":{"enum":["1"]}`)
	Equal(t, len(set.Warnings), 2)
	for _, w := range set.Warnings {
		Holds(t, w.At, "#/paths/~1"+w.Tool+"/")
	}
}

func TestOperationsInExtensionsAreReported(t *testing.T) {
	set := Generate(t, `
x-beta-paths: {/b: {get: {}, put: {}}}
x-webhooks: {/hook: {post: {}}}
x-logo: {url: a}
paths: {/a: {get: {}, x-any-method: {responses: {}}, x-owner: {team: a}}}`)
	var told []string
	for _, w := range set.Warnings {
		told = append(told, string(w.Code)+" "+w.At)
	}
	Equal(t, strings.Join(told, ", "), "unread-operations #/paths/~1a/x-any-method, unread-operations #/x-beta-paths")
}
