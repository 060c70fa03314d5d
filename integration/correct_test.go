package integration_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const misdescribed = `
servers: [{url: "https://acme.example"}]
components:
  securitySchemes: {key: {type: apiKey, in: query, name: api_key}}
  schemas:
    Port: {type: object, additionalProperties: false, required: [number], properties: {number: {type: integer}, a.b: {type: integer}}}
    Tree: {type: object, properties: {size: {type: integer}, children: {type: array, items: {$ref: "#/components/schemas/Tree"}}}}
paths:
  /config/{id}:
    post:
      operationId: configure
      parameters: [{name: mode, in: query, schema: {enum: [a]}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [kind]
              properties:
                kind: {type: integer}
                content: {type: string, description: What is saved.}
                pin: {type: string, format: password}
                ports: {type: array, items: {$ref: "#/components/schemas/Port"}}
                main: {$ref: "#/components/schemas/Port"}
                tree: {$ref: "#/components/schemas/Tree"}
                limits: {type: object, additionalProperties: {type: string}}
  /optional: {post: {operationId: optional, requestBody: {content: {application/json: {schema: {required: [a, b], properties: {a: {}, b: {}}}}}}}}
  /either:
    post:
      operationId: either
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: object, additionalProperties: false, required: [a], properties: {a: {type: string}}}
                - {type: object, additionalProperties: false, required: [b], properties: {b: {type: string}}}
  /open: {post: {operationId: open, requestBody: {required: true, content: {application/json: {schema: {type: object}}}}}}
  /bare: {post: {operationId: bare}}
  /blobs?comp=tags: {get: {operationId: tags}}
  /text: {post: {operationId: text, requestBody: {content: {text/plain: {}}}}}
  /form: {post: {operationId: form, requestBody: {content: {multipart/form-data: {schema: {properties: {doc: {type: string}}}}}}}}`

// outcomeOf returns the request of a call, or else why it is refused.
func outcomeOf(set *toolspec.Set, tool, inputs string) string {
	call, err := integration.Prepare(set, tool, []byte(inputs))
	if err != nil {
		return "refused: " + err.Error()
	}
	return call.Request.String()
}

func TestCorrectedInputsAreSent(t *testing.T) {
	const text = "schema: {type: string}"
	for _, c := range []struct{ tool, inputs, call, want string }{
		{"configure", `content: {schema: {type: object}}`, `{"id":"1","kind":1,"content":{"cells":[]}}`, `"content":{"cells":[]}`},
		{"configure", `content: {schema: {type: object}}`, `{"id":"1","kind":1,"content":"x"}`, "refused: content"},
		{"configure", `kind: {required: false}`, `{"id":"1"}`, "\n\n{}"},
		{"configure", `id: {required: false}`, `{"kind":1}`, "POST https://acme.example/config/\n"},
		{"configure", `mode: {required: true}`, `{"id":"1","kind":1}`, "refused: missing"},
		{"configure", `mode: {schema: {enum: [a, b]}, value: b}`, `{"id":"1","kind":1}`, "/config/1?mode=b"},
		{"configure", `url: {in: body, ` + text + `}`, `{"id":"1","kind":1,"url":"db"}`, `{"kind":1,"url":"db"}`},
		{"configure", `url: {in: body, ` + text + `}`, `{"id":"1","kind":1,"uri":"db"}`, "refused: uri: is not an input"},
		{"configure", `id: {in: body, ` + text + `}`, `{"id":"1","kind":1,"body_id":"2"}`, `{"kind":1,"id":"2"}`},
		{"configure", `"page[size]": {in: query, ` + text + `}`, `{"id":"1","kind":1,"page_size":"2"}`, "?page%5Bsize%5D=2"},
		{"configure", `X-Tenant: {in: header, as: tenant, ` + text + `}`, `{"id":"1","kind":1,"tenant":"t"}`, "X-Tenant: t"},
		{"configure", `lang: {in: cookie, value: en, ` + text + `}`, `{"id":"1","kind":1}`, "Cookie: lang=en"},
		{"configure", `mode: {in: body}`, `{"id":"1","kind":1,"mode":"a"}`, `{"kind":1,"mode":"a"}`},
		{"configure", `kind: {in: query}`, `{"id":"1","kind":1}`, "/config/1?kind=1"},

		{"configure", `ports.number: {` + text + `}`, `{"id":"1","kind":1,"ports":[{"number":"http"}]}`, `[{"number":"http"}]`},
		{"configure", `ports.number: {` + text + `}`, `{"id":"1","kind":1,"main":{"number":"http"}}`, "refused: main.number"},
		{"configure", `main.number: {required: false}`, `{"id":"1","kind":1,"main":{}}`, `"main":{}`},
		{"configure", `main.a.b: {` + text + `}`, `{"id":"1","kind":1,"main":{"number":1,"a.b":"x"}}`, `"a.b":"x"`},
		{"configure", `main.name: {in: body, required: true, ` + text + `}`, `{"id":"1","kind":1,"main":{"number":1}}`, "refused: main"},
		{"configure", `main.name: {in: body, ` + text + `}`, `{"id":"1","kind":1,"main":{"number":1,"name":"x"}}`, `"name":"x"`},
		{"configure", `tree.children.size: {` + text + `}`, `{"id":"1","kind":1,"tree":{"size":1,"children":[{"size":"x"}]}}`, `"size":"x"`},
		{"configure", `limits.*: {schema: {type: number}}`, `{"id":"1","kind":1,"limits":{"cpu":2}}`, `{"cpu":2}`},

		{"optional", `a: {required: false}`, `{"b":1}`, `{"b":1}`},
		{"optional", `a: {required: false}`, `{"a":1}`, "refused: missing"},
		{"optional", `a: {` + text + `}`, `{"b":1}`, "refused: missing"},
		{"either", `body.a: {schema: {type: integer}}`, `{"body":{"a":1}}`, `{"a":1}`},
		{"either", `a: {schema: {type: integer}}`, `{"body":{"a":1}}`, `{"a":1}`},
		{"either", `body.c: {in: body, ` + text + `}`, `{"body":{"b":"x","c":"y"}}`, `{"b":"x","c":"y"}`},
		{"either", `c: {in: body, ` + text + `}`, `{"body":{"b":"x"},"c":"y"}`, `{"c":"y","b":"x"}`},
		{"open", `c: {in: body, ` + text + `}`, `{"c":"y"}`, `{"c":"y"}`},
		{"open", `c: {in: body, value: x, ` + text + `}`, `{"body":{"C":"y"}}`, `refused: body: "C" is an input of its own`},
		{"optional", `all: {in: whole-body, schema: {type: object}}`, `{"all":{"z":1}}`, "\n\n" + `{"z":1}`},
		{"optional", `all: {in: whole-body, schema: {type: object}}, a: {value: 1}`, `{"all":{"a":2}}`, "refused: all"},
		{"bare", `ids: {in: whole-body, schema: {type: array}}`, `{"ids":[1]}`, "\n\n[1]"},
		{"either", `body: {required: false}`, `{}`, "POST https://acme.example/either"},
		{"bare", `a: {in: body, ` + text + `}`, `{"a":"x"}`, "Content-Type: application/json"},
		{"form", `doc: {schema: {type: string, format: binary}}`, `{"doc":{"filename":"a.txt","base64":"aGk="}}`, `name="doc"; filename="a.txt"`},
		{"form", `more: {in: body, schema: {type: array, items: {type: string, format: binary}}}`, `{"more":[{"base64":"aGk="}]}`, "[2 bytes"},
	} {
		t.Run(c.inputs, func(t *testing.T) {
			set := Generate(t, misdescribed, "tools: {adjust: {"+c.tool+": {inputs: {"+c.inputs+"}}}}")
			Holds(t, outcomeOf(set, c.tool, c.call), c.want)
		})
	}
}

func TestCorrectionsThatCannotHoldAreRefused(t *testing.T) {
	const text = "schema: {type: string}"
	for adjust, want := range map[string]string{
		`configure: {inputs: {extra: {` + text + `}}}`:                             "to add it, give both in and schema",
		`configure: {inputs: {main.nothing: {required: false}}}`:                   "has this input",
		`configure: {inputs: {main.number: {value: 1}}}`:                           "only a whole input can be renamed or pinned",
		`configure: {inputs: {content: {schema: {type: strng}}}}`:                  "is not a type of JSON Schema",
		`configure: {inputs: {content: {schema: {type: string, format: binary}}}}`: "multipart/form-data",
		`configure: {inputs: {a: {in: form, ` + text + `}}}`:                       "must be query, header, cookie",
		`configure: {inputs: {a: {in: argument, ` + text + `}}}`:                   "an OpenAPI operation takes inputs in",
		`configure: {inputs: {a: {in: path, ` + text + `}}}`:                       "has no such variable",
		`configure: {inputs: {Authorization: {in: header, ` + text + `}}}`:         "no caller may set it",
		`configure: {inputs: {Host: {in: header, ` + text + `}}}`:                  "no caller may set it",
		`configure: {inputs: {api_key: {in: query, ` + text + `}}}`:                "no caller may set it",
		`tags: {inputs: {_method: {in: query, ` + text + `}}}`:                     "change the request's method",
		`tags: {inputs: {COMP: {in: query, ` + text + `}}}`:                        "fixes that parameter",
		`either: {inputs: {a: {required: true, as: x}}}`:                           "only a whole input",
		`text: {inputs: {body: {schema: {type: object}}}}`:                         "choose another with mediaType",
		`bare: {mediaType: text/plain}`:                                            "has no input in its body",
		`text: {mediaType: "text/*"}`:                                              "must be one media type",
		`configure: {headers: {content-type: application/x-www-form-urlencoded}}`:  "content-type: does not suit the tool configure: its body is written as application/json",
		`form: {headers: {Content-Type: application/json}}`:                        "its body is written as multipart/form-data",
		`text: {inputs: {a: {in: body, ` + text + `}}}`:                            "has no fields",

		`configure: {inputs: {kind: {required: false}}}, "*": {inputs: {kind: {required: true}}}`: "conflicts with",
	} {
		_, err := Try(t, misdescribed, "tools: {adjust: {"+adjust+"}}")
		Says(t, err, want)
	}
}

func TestTheBodyIsWrittenInTheChosenMediaType(t *testing.T) {
	const form, file = "application/x-www-form-urlencoded", "schema: {type: string, format: binary}"
	for _, c := range []struct{ adjust, tool, call, mediaType, body string }{
		{`optional: {mediaType: ` + form + `}`, "optional", `{"a":1,"b":"x y"}`, form, "a=1&b=x+y"},
		{`"*": {mediaType: ` + form + `}`, "optional", `{"a":1,"b":2}`, form, "a=1&b=2"},
		{`optional: {mediaType: application/merge-patch+json}`, "optional", `{"a":null}`, "application/merge-patch+json", `{"a":null}`},
		{`optional: {mediaType: application/json-patch+json}`, "optional", `{"body":[{"op":"remove","path":"/a"}]}`, "application/json-patch+json", `[{"op"`},
		{`optional: {mediaType: application/xml}`, "optional", `{"body":"<a/>"}`, "application/xml", "<a/>"},
		{`optional: {mediaType: multipart/form-data, inputs: {a: {` + file + `}}}`, "optional", `{"a":{"base64":"aGk="},"b":1}`, "multipart/form-data; boundary=", "[2 bytes"},
		{`form: {mediaType: application/json}`, "form", `{"doc":"x"}`, "application/json", `{"doc":"x"}`},
		{`bare: {mediaType: multipart/form-data, inputs: {f: {in: body, ` + file + `}}}`, "bare", `{"f":{"base64":"aGk="}}`, "multipart/form-data", `name="f"; filename=`},
		{`bare: {mediaType: image/png, inputs: {f: {in: whole-body, ` + file + `}}}`, "bare", `{"f":{"base64":"aGk="}}`, "image/png", "[2 bytes"},
		{`optional: {headers: {Content-Type: application/vnd.acme+json}}`, "optional", `{"a":1,"b":2}`, "application/vnd.acme+json", `{"a":1,"b":2}`},
		{`text: {headers: {Content-Type: text/csv}}`, "text", `{"body":"a,b"}`, "text/csv", "a,b"},
	} {
		t.Run(c.adjust, func(t *testing.T) {
			set := Generate(t, misdescribed, "tools: {adjust: {"+c.adjust+"}}")
			Holds(t, outcomeOf(set, c.tool, c.call), "Content-Type: "+c.mediaType, c.body)
		})
	}
	_, err := Try(t, misdescribed, "headers: {content-type: text/xml}", "tools: {include: [optional]}")
	Says(t, err, "openapi.headers.content-type: does not suit the tool optional")
}

func TestAToolSaysNothingOfAMediaTypeThatItNoLongerSends(t *testing.T) {
	const description = `paths: {/a: {patch: {operationId: edit, summary: Edits., requestBody: {content: {
  application/merge-patch+json: {schema: {properties: {a: {}}}}}}}}}`
	Holds(t, Tool(t, Generate(t, description), "edit").Description, "merge patch")
	set := Generate(t, description, `tools: {adjust: {edit: {mediaType: application/json}}}`)
	Equal(t, Tool(t, set, "edit").Description, "Edits.")
}

func TestACorrectionKeepsWhatItDoesNotReplace(t *testing.T) {
	set := Generate(t, misdescribed, `tools: {adjust: {
    configure: {inputs: {content: {schema: {type: object}}, pin: {schema: {type: integer}}}},
    optional: {inputs: {a: {required: false}}}}}`)
	tool := Tool(t, set, "configure")
	Holds(t, string(tool.InputSchema), `"content":{"type":"object","description":"What is saved."}`)
	Equal(t, strings.Join(tool.Sensitive, " "), "pin")
	Equal(t, strings.Count(string(Tool(t, set, "optional").InputSchema), "Required if"), 1)
}

func TestAnOptionalPathValueCannotSpellAToolThatWaits(t *testing.T) {
	set := Generate(t, `servers: [{url: "https://acme.example"}]
paths: {"/keys/{path}": {get: {operationId: read}}, /keys/: {get: {operationId: dump}}}`,
		`tools: {approval: {dump: true}, adjust: {read: {inputs: {path: {required: false}}}}}`)
	Holds(t, outcomeOf(set, "read", `{}`), "refused: ", "would send the request of dump")
}

func TestOneEntryAddsAnInputAndAnotherPinsIt(t *testing.T) {
	set := Generate(t, misdescribed, `tools: {adjust: {
    "*": {inputs: {tenant: {in: query, schema: {type: string}}}}, bare: {inputs: {tenant: {value: acme}}}}}`)
	Holds(t, outcomeOf(set, "bare", `{}`), "/bare?tenant=acme")
	Holds(t, outcomeOf(set, "tags", `{"tenant":"b"}`), "/blobs?comp=tags&tenant=b")
}

func TestRulesHoldUnderEitherNameOfARenamedTool(t *testing.T) {
	const rename = `include: ["*pet*", tidy], adjust: {delete-pet: {name: tidy}}, `
	for rules, want := range map[string]string{
		rename:                                          "add-pet! list-pets tidy!",
		rename + `exclude: [delete-pet]`:                "add-pet! list-pets",
		rename + `exclude: ["delete-*"]`:                "add-pet! list-pets",
		rename + `exclude: [tidy]`:                      "add-pet! list-pets",
		rename + `approval: {deletePet: false}`:         "add-pet! list-pets tidy",
		rename + `approval: {tidy: false}`:              "add-pet! list-pets tidy",
		rename + `approval: {tidy: false, "de*": true}`: "add-pet! list-pets tidy!",

		`include: [list-pets], adjust: {list-pets: {name: all}}, approval: {list-pets: true}`: "all!",
		`include: [save], adjust: {"POST /users": {name: save}}, approval: {save: false}`:     "save! save-post-admin-users!",
	} {
		Equal(t, rules+": "+Names(Generate(t, shop, "tools: {"+rules+"}")), rules+": "+want)
	}
	set := Generate(t, shop, `tools: {adjust: {delete-pet: {name: tidy, description: Tidies.}, tidy: {inputs: {tenant: {value: a}}}}}`)
	tool := Tool(t, set, "acme.tidy")
	Equal(t, tool.Description+string(tool.Pinned["tenant"]), `Tidies."a"`)
	Equal(t, set.Select(nil, []string{"delete-*"}).Tool("tidy"), nil)
}

func TestARenameDoesNotFreeAReadThatLooksLikeAWrite(t *testing.T) {
	set := Generate(t, `paths: {/a: {get: {operationId: deleteUser}}}`, `tools: {adjust: {delete-user: {name: get-user}}}`)
	Equal(t, Names(set), "get-user!")
}

func TestANameThatClashesIsRefused(t *testing.T) {
	for rules, want := range map[string]string{
		`adjust: {delete-pet: {name: list-pets}}`:                       "is already a name of list-pets",
		`adjust: {delete-pet: {name: list-pets}}, exclude: [list-pets]`: "is already a name of list-pets",
		`adjust: {delete-pet: {name: save}}`:                            "is already a name of save-post-admin-users",
		`adjust: {delete-pet: {name: x}, add-pet: {name: x}}`:           "is also the new name of add-pet",
		`adjust: {delete-pet: {name: x}, deletePet: {name: y}}`:         "conflicts with",
		`adjust: {save: {name: x}}`:                                     "could mean",
		`adjust: {"delete-*": {name: x}}`:                               "takes no pattern",
		`adjust: {delete-pet: {name: Tidy_Up}}`:                         "lowercase words joined by dashes",
	} {
		_, err := Try(t, shop, "tools: {"+rules+"}")
		Says(t, err, want)
	}
	_, err := Try(t, shop, "tools: {adjust: {delete-pet: {name: mine}}}\ntools: {mine: {does: x, description: Mine.}}")
	Says(t, err, "is the name of a hand-written tool")
}
