package openapi_test

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const base = "https://acme.example/v2"

func prepare(t *testing.T, description, inputs string, settings ...string) (integration.Request, error) {
	t.Helper()
	set := Generate(t, description, append(settings, "baseUrl: "+base)...)
	call, err := integration.Prepare(set, set.Tools[0].Name, []byte(inputs))
	if err != nil {
		return integration.Request{}, err
	}
	return call.Request, nil
}

// TestStyles follows the table of style examples in the OpenAPI specification.
func TestStyles(t *testing.T) {
	values := []string{`"blue"`, `["blue","black"]`, `{"R":100,"G":200}`}
	for parameter, want := range map[string][]string{
		"in: path":                                   {"/blue", "/blue,black", "/R,100,G,200"},
		"in: path, explode: true":                    {"/blue", "/blue,black", "/R=100,G=200"},
		"in: path, style: label":                     {"/.blue", "/.blue,black", "/.R,100,G,200"},
		"in: path, style: label, explode: true":      {"/.blue", "/.blue.black", "/.R=100.G=200"},
		"in: path, style: matrix":                    {"/;c=blue", "/;c=blue,black", "/;c=R,100,G,200"},
		"in: path, style: matrix, explode: true":     {"/;c=blue", "/;c=blue;c=black", "/;R=100;G=200"},
		"in: query":                                  {"/a?c=blue", "/a?c=blue&c=black", "/a?R=100&G=200"},
		"in: query, explode: false":                  {"/a?c=blue", "/a?c=blue,black", "/a?c=R,100,G,200"},
		"in: query, style: spaceDelimited":           {"/a?c=blue", "/a?c=blue%20black", "/a?c=R%20100%20G%20200"},
		"in: query, style: pipeDelimited":            {"/a?c=blue", "/a?c=blue%7Cblack", "/a?c=R%7C100%7CG%7C200"},
		"in: query, style: deepObject":               {"/a?c=blue", "/a?c%5B%5D=blue&c%5B%5D=black", "/a?c%5BR%5D=100&c%5BG%5D=200"},
		"in: header":                                 {"/a blue", "/a blue,black", "/a R,100,G,200"},
		"in: header, explode: true":                  {"/a blue", "/a blue,black", "/a R=100,G=200"},
		"in: cookie":                                 {"/a c=blue", "/a c=blue; c=black", "/a R=100; G=200"},
		"in: cookie, explode: false":                 {"/a c=blue", "/a c=blue,black", "/a c=R,100,G,200"},
		"in: query, content: {application/json: {}}": {"/a?c=%22blue%22", "/a?c=%5B%22blue%22%2C%22black%22%5D", "/a?c=%7B%22R%22%3A100%2C%22G%22%3A200%7D"},
	} {
		path := "/a"
		if strings.Contains(parameter, "path") {
			path = "/{c}"
		}
		for i, value := range values {
			req, err := prepare(t, `paths: {"`+path+`": {get: {parameters: [{name: c, `+parameter+`}]}}}`, `{"c":`+value+`}`)
			Must(t, err)
			Equal(t, parameter+": "+strings.TrimSpace(req.URL+" "+req.Header.Get("C")+req.Header.Get("Cookie")), parameter+": "+base+want[i])
		}
	}
}

func TestURLs(t *testing.T) {
	for _, c := range []struct{ version, path, parameters, inputs, want string }{
		{path: "/{c}/x", inputs: `{"c":"a/b c?d#e%"}`, want: "/a%2Fb%20c%3Fd%23e%25/x"},
		{path: "/{c}", inputs: `{"c":"@other.example/../é"}`, want: "/%40other.example%2F..%2F%C3%A9"},
		{path: "/{+c}:run", inputs: `{"c":"a/b?c"}`, want: "/a/b%3Fc:run"},
		{path: "/{c}", parameters: `{name: c, in: path}`, inputs: `{"c":9007199254740993}`, want: "/9007199254740993"},
		{path: "/:a/<int:b>/:c.json/:literal", parameters: `{name: a, in: path}, {name: b, in: path}, {name: c, in: path}`, inputs: `{"a":"x/y","b":2,"c":3}`, want: "/x%2Fy/2/3.json/:literal"},
		{path: "/{c}/:c", parameters: `{name: c, in: path}`, inputs: `{"c":1}`, want: "/1/:c"},
		{path: "/{c}/roles", parameters: `{name: c, in: path, x-ms-skip-url-encoding: true}`, inputs: `{"c":"subscriptions/1"}`, want: "/subscriptions/1/roles"},
		{path: "a b/{c}.json", inputs: `{"c":"x"}`, want: "/a%20b/x.json"},
		{path: "/a?op=list&v={c}#second", inputs: `{"c":"x&y"}`, want: "/a?op=list&v=x%26y"},
		{path: "/a?q={q}&r", parameters: `{name: q, in: query}`, inputs: `{"q":"x"}`, want: "/a?r&q=x"},
		{path: "/a", parameters: `{name: a, in: query}, {name: b, in: query}, {name: c, in: query}, {name: d, in: query, schema: {default: 1}}`,
			inputs: `{"a":false,"b":0,"c":null}`, want: "/a?a=false&b=0"},
		{path: "/a", parameters: `{name: $top, in: query, explode: false}`, inputs: `{"top":["a,1",7654321]}`, want: "/a?$top=a%2C1,7654321"},
		{path: "/a", parameters: `{name: c, in: query, allowReserved: true}`, inputs: `{"c":"a/b:c&d#e"}`, want: "/a?c=a/b:c%26d%23e"},
		{path: "/a", parameters: `{name: w, in: query, style: deepObject}`, inputs: `{"w":{"due":{"lt":5}}}`, want: "/a?w%5Bdue%5D%5Blt%5D=5"},
		{path: "/a", parameters: `{name: w, in: query, style: deepObject}`, inputs: `{"w":{"a":null,"b":{},"c":[],"d":""}}`, want: "/a?w%5Bd%5D="},
		{version: "openapi: 3.2.0", path: "/a", parameters: `{name: q, in: querystring, content: {application/x-www-form-urlencoded: {}}}`, inputs: `{"q":{"a":1,"b":"x y"}}`, want: "/a?a=1&b=x%20y"},
		{version: "swagger: '2.0'", path: "/a", inputs: `{"a":[1,2],"b":[1,2],"c":[1,2]}`, want: "/a?a=1,2&b=1&b=2&c=1%092",
			parameters: `{name: a, in: query, type: array}, {name: b, in: query, type: array, collectionFormat: multi}, {name: c, in: query, type: array, collectionFormat: tsv}`},
	} {
		req, err := prepare(t, c.version+"\npaths: {\""+c.path+`": {get: {parameters: [`+c.parameters+`]}}}`, c.inputs)
		Must(t, err)
		Equal(t, req.URL, base+c.want)
	}
}

func TestInputsThatCannotBeSent(t *testing.T) {
	const description = `
paths: {"/{id}/{+rest}": {get: {parameters: [{name: H, in: header}, {name: n, in: query, schema: {type: integer}}, {name: filter, in: query}, {name: tenant, in: query}]}}}`
	for inputs, want := range map[string]string{
		`{"rest":"a"}`:                                                   "missing properties: 'id'",
		`{"id":"..","rest":"a"}`:                                         "id: a path segment",
		`{"id":"","rest":"a"}`:                                           "id: a path segment",
		`{"id":"a","rest":"a/%2e%2e/b"}`:                                 "rest: a path segment",
		`{"id":"a","rest":"a","H":"a\r\nX: 1"}`:                          "H: a header cannot hold a line break",
		`{"id":"a","rest":"a","n":"x"}`:                                  "n: expected integer",
		`{"id":"a","rest":"a","n":1e9999999}`:                            "n: the number is out of range",
		`{"id":"a","rest":"a","n":0.` + strings.Repeat("1", 1<<20) + `}`: "n: the number is longer than",
		`{"id":"a","rest":"a","filtr":1}`:                                `filtr: is not an input of get-by-id-by-rest; did you mean "filter"?`,
		`{"id":"a","rest":"a","tenant":"x"}`:                             "tenant: is pinned",
		`{"id":"a","rest":"a","filter":{"tenant":"x"}}`:                  `filter: "tenant" is pinned`,
		`{"id":"a","rest":"a","filter":{"_method":"PUT"}}`:               "would change the request's method",
		`{"id":"a","id":"b","rest":"a"}`:                                 "duplicate",
		`[]`:                                                             "expected object",
		`{"id":`:                                                         "not valid JSON",
	} {
		_, err := prepare(t, description, inputs, `tools: {adjust: {"*": {inputs: {tenant: {value: ours}}}}}`)
		if Says(t, err, want); !errors.As(err, new(*toolspec.InputError)) {
			t.Errorf("%s: %T is no InputError", inputs, err)
		}
	}
}

func TestWhatIsFixedCannotBeGivenUnderAnotherName(t *testing.T) {
	const description = `
paths: {"/a?op=list": {get: {parameters: [{name: free, in: query}, {name: tenant, in: query}, {name: scope, in: query},
  {name: "where[org]", in: query}, {name: where, in: query, style: deepObject}, {name: org, in: cookie}, {name: Cookie, in: header}]}}}`
	const pins = `tools: {adjust: {"*": {inputs: {tenant: {value: a}, scope: {value: {team: b}}, where_org: {value: c}, org: {value: d}}}}}`
	for _, inputs := range []string{
		`{"free":{"Tenant":1}}`, `{"free":{"tenant[]":1}}`, `{"free":{"team":1}}`, `{"free":{"op":"delete"}}`, `{"free":{"where":1}}`,
		`{"where":{"org":1}}`, `{"where":{"org":{"ne":1}}}`, `{"Cookie":"a=1; org=2"}`,
	} {
		_, err := prepare(t, description, inputs, pins)
		Says(t, err, "is pinned")
	}
	_, err := prepare(t, description, `{"free":{"tenants":1},"where":{"state":1},"Cookie":"a=1"}`, pins)
	Must(t, err)
}

func TestBodies(t *testing.T) {
	const form, object = "application/x-www-form-urlencoded", `{schema: {properties: {a: {}, b: {}}}}`
	const parts = "multipart/form-data; boundary=H"
	file := func(name string) string {
		return "--H\r\nContent-Disposition: form-data; name=\"" + name + "\"; filename=\"f\"\r\nContent-Type: application/octet-stream\r\n\r\n[2 bytes, sha256 H]\r\n"
	}
	for _, c := range []struct {
		name, content, inputs, mediaType, body string
		optional                               bool
	}{
		{name: "null, false, zero and exact numbers", content: `application/json: ` + object, inputs: `{"b": [false, 0, 1.10, 1234567890123456789], "a": null}`, body: `{"b":[false,0,1.10,1234567890123456789],"a":null}`},
		{name: "required and empty", content: `application/json: ` + object, inputs: `{}`, body: `{}`},
		{name: "optional and empty", content: `application/json: ` + object, optional: true, inputs: `{}`, mediaType: "none"},
		{name: "alternatives reach the wire", content: `application/json: {schema: {oneOf: [{required: [a]}, {required: [b]}]}}`, inputs: `{"body":{"b":1}}`, body: `{"b":1}`},
		{name: "JSON is preferred", content: `text/xml: {}, ` + form + `: {}, application/json-patch+json: {}`, inputs: `{"body":[]}`, mediaType: "application/json-patch+json", body: `[]`},
		{name: "a wildcard with a schema is JSON", content: `"*/*": ` + object, inputs: `{"a":1}`, body: `{"a":1}`},
		{name: "text", content: `application/xml: ` + object, inputs: `{"body":"<a b=\"c\"/>"}`, mediaType: "application/xml", body: `<a b="c"/>`},
		{name: "lines", content: `application/x-ndjson: ` + object, inputs: `{"body":[{"a":1},{"a":2}]}`, mediaType: "application/x-ndjson", body: "{\"a\":1}\n{\"a\":2}\n"},
		{name: "a form", content: form + `: ` + object, inputs: `{"a":["x y",null],"b":{"c":1}}`, mediaType: form, body: `a=x+y&a=&b=%7B%22c%22%3A1%7D`},
		{name: "a nested form, as Stripe documents it", mediaType: form,
			content: form + `: {schema: {properties: {items: {}, expand: {}, metadata: {}, note: {}}}, encoding: {items: &d {style: deepObject, explode: true}, expand: *d, metadata: *d}}`,
			inputs:  `{"items":[{"price":"p_1","quantity":2},{"price":"p_2"}],"expand":["customer","invoice.subscription"],"metadata":{"order_id":"6735"},"note":null}`,
			body:    `items[0][price]=p_1&items[0][quantity]=2&items[1][price]=p_2&expand[]=customer&expand[]=invoice.subscription&metadata[order_id]=6735&note=`},
		{name: "null and an empty list clear, and an empty object does not", mediaType: form,
			content: form + `: {schema: {properties: {a: {}, b: {}}}, encoding: {a: &d {style: deepObject}, b: *d}}`,
			inputs:  `{"a":{"key":null,"list":[]},"b":{}}`, body: `a[key]=&a[list]=`},
		{name: "a file keeps a type that the API takes", content: `image/png: {}, image/jpeg: {}`, inputs: `{"body":{"base64":"aGk","contentType":"image/jpeg"}}`, mediaType: "image/jpeg", body: `[2 bytes, sha256 H]`},
		{name: "and no other", content: `application/octet-stream: {}`, inputs: `{"body":{"base64":"aGk=","contentType":"text/plain"}}`, mediaType: "application/octet-stream", body: `[2 bytes, sha256 H]`},
		{name: "a binary string inside a JSON part is text", mediaType: "multipart/form-data; boundary=H",
			content: `multipart/form-data: {schema: {properties: {a: {type: object, properties: {b: {type: string, format: binary}}}}}}`, inputs: `{"a":{"b":"x"}}`,
			body: "--H\r\nContent-Disposition: form-data; name=\"a\"\r\nContent-Type: application/json\r\n\r\n{\"b\":\"x\"}\r\n--H--\r\n"},
		{name: "multipart that is itself a file", mediaType: parts, content: `multipart/form-data: {schema: {type: string, format: binary}}`,
			inputs: `{"body":{"filename":"f","base64":"aGk="}}`, body: file("file") + "--H--\r\n"},
		{name: "multipart without a schema", mediaType: parts, content: `multipart/form-data: {}`,
			inputs: `{"body":{"a":{"filename":"f","base64":"aGk="}}}`, body: file("a") + "--H--\r\n"},
		{name: "multipart that is called a string", mediaType: parts, content: `multipart/form-data: {schema: {type: string}}`,
			inputs: `{"body":{"a":1}}`, body: "--H\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--H--\r\n"},
		{name: "multipart with files under any name", mediaType: parts,
			content: `multipart/form-data: {schema: {properties: {a: {type: object}}, additionalProperties: {type: string, format: binary}}}`,
			inputs:  `{"body":{"b":{"filename":"f","base64":"aGk="},"a":{"base64":"x"}}}`,
			body:    file("b") + "--H\r\nContent-Disposition: form-data; name=\"a\"\r\nContent-Type: application/json\r\n\r\n{\"base64\":\"x\"}\r\n--H--\r\n"},
		{name: "multipart", mediaType: "multipart/form-data; boundary=H",
			content: form + `: {}, multipart/form-data: {schema: {properties: {a: {}, f: {type: array, items: {type: string, format: binary}}}}}`,
			inputs:  `{"a":{"b":1},"f":[{"filename":"x\".txt","base64":"aGk="}]}`,
			body: "--H\r\nContent-Disposition: form-data; name=\"a\"\r\nContent-Type: application/json\r\n\r\n{\"b\":1}\r\n" +
				"--H\r\nContent-Disposition: form-data; name=\"f\"; filename=\"x\\\".txt\"\r\nContent-Type: text/plain\r\n\r\n[2 bytes, sha256 H]\r\n--H--\r\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			required := "true"
			if c.optional {
				required = "false"
			}
			req, err := prepare(t, `paths: {/a: {delete: {requestBody: {required: `+required+`, content: {`+c.content+`}}}}}`, c.inputs)
			Must(t, err)
			hashes := regexp.MustCompile(`[0-9a-f]{32,}`)
			Equal(t, hashes.ReplaceAllString(cmp.Or(req.Header.Get("Content-Type"), "none"), "H"), cmp.Or(c.mediaType, "application/json"))
			Equal(t, hashes.ReplaceAllString(req.Body, "H"), c.body)
		})
	}
}

func TestAnOptionalBodyRequiresOnceAnyOfItIsGiven(t *testing.T) {
	const description = `paths: {/a: {post: {requestBody: {content: {application/json: {schema: {required: [a], properties: {a: {}, b: {}}}}}}}}}`
	_, err := prepare(t, description, `{}`)
	Must(t, err)
	_, err = prepare(t, description, `{"b":1}`)
	Says(t, err, "missing properties: 'a'")
	Equal(t, strings.Contains(string(Generate(t, description).Tools[0].InputSchema), "Required if any input of the body is given."), true)
}

func TestAMessageListsOnlyTheFirstProblems(t *testing.T) {
	const description = `paths: {/a: {get: {parameters: [{name: ids, in: query, schema: {type: array, items: {enum: [1, null]}}}]}}}`
	_, err := prepare(t, description, `{"ids":[`+strings.Repeat(`2,`, 999)+`2]}`)
	Says(t, err, "ids.0: value must be one of", ", null", "; and 990 more")
}

func TestRecursiveAlternativesAreChecked(t *testing.T) {
	const description = `
paths: {/a: {get: {parameters: [{name: f, in: query, schema: &f {$ref: "#/components/schemas/F"}}]}}}
components: {schemas: {F: {anyOf: [{required: [a], properties: {k: *f}}, {required: [b], properties: {k: *f}}]}}}`
	nested := func(levels int) string {
		return `{"f":` + strings.Repeat(`{"b":1,"k":`, levels) + `{"b":1}` + strings.Repeat("}", levels+1)
	}
	_, err := prepare(t, description, nested(40))
	Must(t, err)
	_, err = prepare(t, description, strings.Replace(nested(40), `{"b":1}`, `{}`, 1))
	Says(t, err, "k.k: missing properties: 'a', or ")
	_, err = prepare(t, description, nested(4500))
	Says(t, err, "f: is nested deeper than the limit of 128 levels")
}

func TestACallNeedsAHost(t *testing.T) {
	_, err := integration.Prepare(Generate(t, `paths: {/a: {get: {}}}`), "get-a", nil)
	Says(t, err, "baseUrl")
}
