package openapi_test

import (
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func withJSON(method, schema string) string {
	return withBody(method, "application/json: {schema: "+schema+"}")
}

func withProperty(schema string) string { return withJSON("post", "{properties: {a: "+schema+"}}") }

func TestWhatFrameworksMean(t *testing.T) {
	const json = "application/json "
	sends := func(name, description, inputs string) sending {
		return sending{name: name, description: description, inputs: inputs, want: json + inputs}
	}
	flags := withProperty("{type: integer, enum: [1, 2, 4], x-enumFlags: true}")
	record := "{additionalProperties: false, properties: {id: {readOnly: true}, name: {}}}"
	cards := func(property string) string {
		return withProperty("{oneOf: ["+ref("Card")+", {additionalProperties: false, properties: {till: {}}}], discriminator: {propertyName: kind}}") +
			"components: {schemas: {Card: {additionalProperties: false, properties: {next: " + ref("Card") + property + "}}}}"
	}
	checkBodies(t, []sending{
		sends("a default, at any depth", withProperty("{required: [b], properties: {b: "+ref("B")+"}}")+"components: {schemas: {B: {default: 1}}}", `{"a":{}}`),
		{name: "a constant stays required", inputs: `{}`, refusal: "missing properties: 'a'",
			description: withJSON("post", "{required: [a], properties: {a: {enum: [x], default: x}}}")},
		{name: "and so does a discriminator", inputs: `{}`, refusal: "missing properties: 'a'",
			description: withJSON("post", "{required: [a], properties: {a: {default: x}}, discriminator: {propertyName: a}}")},
		sends("a layout", withProperty(`{type: string, pattern: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"}`), `{"a":"2027-03-04T05:06:07.000Z"}`),
		sends("strftime's", withProperty(`{type: string, pattern: "%Y%m%d"}`), `{"a":"20270304"}`),
		{name: "a pattern still holds", description: withProperty(`{pattern: '^\d{4}$'}`), inputs: `{"a":"x"}`, refusal: "does not match"},
		sends("a bare object with a number", withProperty("{type: object, example: 3}"), `{"a":4}`),
		sends("a bare object with an enum", withProperty("{type: object, enum: [x, z]}"), `{"a":"x"}`),
		{name: "an object's text is no sign", description: withProperty(`{type: object, example: '{"b":1}'}`), inputs: `{"a":"x"}`, refusal: "expected object"},
		sends("flags", flags, `{"a":5}`),
		{name: "no other flag", description: flags, inputs: `{"a":8}`, refusal: "7"},
		sends("flags by name", withProperty("{type: string, enum: [r, w], x-ms-enum-flags: {isFlags: true}}"), `{"a":"r,w"}`),
		sends("a discriminator", cards(""), `{"a":{"kind":"Card","next":{}}}`),
		sends("one that is readOnly", cards(", kind: {readOnly: true}"), `{"a":{"kind":"Card"}}`),
		sends("in an inline alternative", cards(""), `{"a":{"kind":"x","till":1}}`),
		{name: "no other key", description: cards(""), inputs: `{"a":{"knid":"Card"}}`, refusal: "knid"},
		sends("a base's discriminator", withJSON("post", "{properties: {a: {}}, discriminator: {propertyName: kind, mapping: {x: X}}}"), `{"kind":"x"}`),
		{name: "a record is put back", description: withJSON("put", record), inputs: `{"id":1,"name":"a"}`, want: json + `{"name":"a"}`},
		{name: "as a whole body too", inputs: `{"name":"b","body":{"id":1,"name":"a"}}`, want: json + `{"name":"a"}`,
			description: strings.Replace(withJSON("put", record), "/a", `"/{name}"`, 1)},
		{name: "a typo is still refused", description: withJSON("put", record), inputs: `{"id":1,"label":"a"}`, refusal: "label"},
		{name: "a patch cannot change it", description: withJSON("patch", record), inputs: `{"id":1}`, refusal: "id: is not an input"},
		{name: "integers are digits", inputs: `{"a":[42.0,1e3,-0.0,9007199254740993.00],"b":1.0,"c":1.0}`,
			description: withJSON("post", "{properties: {a: {type: array, items: {type: integer}}, b: {type: number}, c: {}}}"),
			want:        json + `{"a":[42,1000,0,9007199254740993],"b":1.0,"c":1.0}`},
	})
}

func TestARecordIsPutBackAsItWasRead(t *testing.T) {
	closed := func(properties string) string {
		return "{additionalProperties: false, properties: {" + properties + "}}"
	}
	tag := ref("Tag")
	schemas := "components: {schemas: {Tag: " + closed("id: {readOnly: true}, a/b: {readOnly: true}, name: {}, parent: "+tag) + "}}"
	const read, sent = `{"id":1,"a/b":2,"name":"a"}`, `{"name":"a"}`
	for _, c := range []struct{ name, schema, adjust, inputs, want string }{
		{name: "in an object", schema: "{properties: {t: " + tag + "}}", inputs: `{"t":` + read + `}`, want: `{"t":` + sent + `}`},
		{name: "in itself", schema: tag, inputs: `{"id":1,"parent":{"parent":` + read + `}}`, want: `{"parent":{"parent":` + sent + `}}`},
		{name: "in a list", schema: "{type: array, items: " + tag + "}", inputs: `{"body":[` + read + `,{}]}`, want: `[` + sent + `,{}]`},
		{name: "in a map", schema: "{additionalProperties: " + tag + "}", inputs: `{"body":{"id":` + read + `}}`, want: `{"id":` + sent + `}`},
		{name: "unless an alternative takes it", schema: "{oneOf: [" + tag + ", " + closed("id: {}, name: {}") + "]}",
			inputs: `{"body":` + read + `}`, want: `{"id":1,"name":"a"}`},
		{name: "another object's unknown key", schema: "{properties: {t: " + tag + ", u: " + closed("name: {}") + "}}",
			inputs: `{"u":{"id":1}}`, want: "u: additionalProperties 'id' not allowed"},
		{name: "a field that a correction adds", schema: "{properties: {t: " + tag + "}}", adjust: "t.id: {in: body, schema: {}}",
			inputs: `{"t":` + read + `}`, want: `{"t":{"id":1,"name":"a"}}`},
		{name: "an input that one adds", schema: tag, adjust: "id: {in: body, schema: {}, as: key}",
			inputs: `{"id":1}`, want: "id: is not an input"},
	} {
		t.Run(c.name, func(t *testing.T) {
			req, err := prepare(t, withJSON("put", c.schema)+schemas, c.inputs, `tools: {adjust: {"*": {inputs: {`+c.adjust+`}}}}`)
			if !strings.ContainsAny(c.want[:1], "{[") {
				Says(t, err, c.want)
				return
			}
			Must(t, err)
			Equal(t, req.Body, c.want)
		})
	}
}

func TestWhatReachesTheModel(t *testing.T) {
	parameter := func(rest string) string {
		return "paths: {/a: {get: {parameters: [{name: a, in: query, " + rest + "}]}}}\n"
	}
	body := func(operation, rest string) string {
		return "paths: {/a: {post: {" + operation + " requestBody: {" + rest + ", content: {application/json: {schema: {properties: {a: {}}}}}}}}}"
	}
	const state = "components: {schemas: {State: {type: integer, enum: [0, 1], x-enumNames: [Draft, Live]}, Month: {type: string}}, examples: {E: {value: 202703}}}"
	for _, c := range []struct{ name, description, has, lacks string }{
		{name: "a named example", description: parameter(`examples: {e: {$ref: "#/components/examples/E"}}, schema: `+ref("Month")) + state, has: `"examples":["202703"]`},
		{name: "Swagger's example", description: "swagger: '2.0'\n" + parameter("type: string, x-example: x1"), has: `"examples":["x1"]`},
		{name: "a list's example", description: parameter("example: [1, 2], schema: {type: array, items: {type: integer}}"), has: `"examples":[[1,2]]`},
		{name: "as it is sent", description: parameter("example: '1, 2', schema: {type: array, items: {type: integer}}"), has: `"examples":[[1,2]]`},
		{name: "as one item", description: parameter("example: a, schema: {type: array, items: {type: string}}"), has: `"examples":[["a"]]`},
		{name: "not if it does not fit", description: parameter("example: a, schema: {type: array, items: {type: integer}}"), lacks: "examples"},
		{name: "a body's example", description: withBody("post", "application/json: {example: {weight: 1}}"), has: `"examples":[{"weight":1}]`},
		{name: "as text", description: withJSON("post", `{type: object, example: '{"weight": 1}'}`), has: `"examples":[{"weight":1}]`},
		{name: "a long one", description: withJSON("post", `{type: object, example: {a: `+strings.Repeat("word ", 500)+`, last: 1}}`), has: `"last":1}]`},
		{name: "not beside fields", description: withJSON("post", `{properties: {a: {}}, example: {weight: 1}}`), lacks: "weight"},
		{name: "a text's example", description: withBody("post", "text/csv: {example: 'sku,count'}"), has: "For example: sku,count"},
		{name: "the body's description", description: body("summary: Look up.,", "description: Never both."), has: "The body: Never both."},
		{name: "after a long description", description: body("description: "+strings.Repeat("Word. ", 300)+",", "description: Never both."), has: "Never both."},
		{name: "unless it says nothing", description: body("summary: Add a pet.,", "description: The new pet object"), lacks: "The body"},
		{name: "an enum's names, under another description", description: parameter("description: Which., schema: "+ref("State")) + state, has: "Which. 0 = Draft, 1 = Live."},
		{name: "AutoRest's", description: parameter("schema: {enum: [1], x-ms-enum: {values: [{value: 1, name: Hot}]}}"), has: "1 = Hot."},
		{name: "not of text", description: parameter("schema: {enum: [a], x-enum-varnames: [KindA]}"), lacks: "KindA"},
		{name: "a name that is not Latin", description: "paths: {/a: {get: {parameters: [{name: 城市id, in: query, description: Where.}]}}}", has: "城市id: Where."},
		{name: "XML", has: `<p:Order xmlns:p=\"urn:p\" id=\"integer\"><all><code>string</code>…</all><note>a|b</note>…</p:Order>`,
			description: withBody("post", "application/xml: {schema: "+ref("Order")+"}") + `components: {schemas: {Order: {xml: {prefix: p, namespace: "urn:p"}, properties: {
  id: {type: integer, xml: {attribute: true}}, made: {readOnly: true},
  skus: {type: array, xml: {name: all, wrapped: true}, items: {type: string, xml: {name: code}}}, note: {type: array, items: {enum: [a, b]}}}}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			tool := Generate(t, c.description).Tools[0]
			shown := tool.Description + string(tool.InputSchema)
			if !strings.Contains(shown, c.has) || c.lacks != "" && strings.Contains(shown, c.lacks) {
				t.Errorf("it shows %s", shown)
			}
		})
	}
}

func TestAccept(t *testing.T) {
	const usual = "application/json, */*;q=0.8"
	answers := func(content string) string {
		return "paths: {/a: {get: {responses: {200: {content: {" + content + "}}, 400: {content: {application/json: {}}}}}}}"
	}
	for description, want := range map[string]string{
		answers("text/plain: {}, application/json; charset=utf-8: {}"): usual,
		answers(`"*/*": {}`):                                                         usual,
		answers(`"bad\ntype": {}`):                                                   usual,
		answers("text/csv: {}, application/vnd.a.v2+json: {}"):                       "application/vnd.a.v2+json, text/csv;q=0.8",
		answers("application/json; version=2: {}"):                                   "application/json; version=2",
		answers("text/csv: {}"):                                                      "text/csv, */*;q=0.8",
		"{swagger: '2.0', produces: [application/hal+json], paths: {/a: {get: {}}}}": "application/hal+json",
		"paths: {/a: {get: {parameters: [{name: accept, in: header, schema: {default: application/vnd.a+json}}]}}}": "application/vnd.a+json",
	} {
		req, err := prepare(t, description, `{}`)
		Must(t, err)
		Equal(t, req.Header.Get("Accept"), want)
	}
	req, err := prepare(t, answers("text/csv: {}"), `{}`, "headers: {accept: text/html}")
	Must(t, err)
	Equal(t, req.Header.Get("Accept"), "text/html")
}

func TestCookies(t *testing.T) {
	for given, want := range map[string]string{`a/b+c==%`: `a/b+c==%`, `\"a\"`: `"a"`, `a; b=100%`: `a%3B%20b=100%25`} {
		req, err := prepare(t, `paths: {/a: {get: {parameters: [{name: c, in: cookie}]}}}`, `{"c":"`+given+`"}`)
		Must(t, err)
		Equal(t, req.Header.Get("Cookie"), "c="+want)
	}
}

func TestASchemeHidesItsParameterOnlyWhereItApplies(t *testing.T) {
	set := Generate(t, `
security: [{Key: []}]
components: {securitySchemes: {Key: {type: apiKey, in: query, name: key}}}
paths: {/a: {parameters: [{name: key, in: query}], get: {operationId: inherits}, put: {operationId: open, security: []}}}`)
	Equal(t, places(t, Tool(t, set, "inherits")), "")
	Equal(t, places(t, Tool(t, set, "open")), "key=query:key")
}
