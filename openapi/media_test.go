package openapi_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// A sending is a call to a description's only operation, with what it must send or why it must be refused.
type sending struct{ name, description, inputs, want, refusal string }

var partHeader = regexp.MustCompile(
	`--[0-9a-f]+\r\nContent-Disposition: form-data; name="([^"]*)"[^\r]*\r\n(?:Content-Type: (\S+)\r\n)?\r\n(\[\d+ bytes)?([^\r]*)\r\n`)

// checkBodies compares the media type and the body. A part is written as name=value, and a file as name@type.
func checkBodies(t *testing.T, cases []sending) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			req, err := prepare(t, c.description, c.inputs)
			if c.refusal != "" {
				Says(t, err, c.refusal)
				return
			}
			Must(t, err)
			mediaType, _, _ := strings.Cut(req.Header.Get("Content-Type"), "; boundary")
			body, _, _ := strings.Cut(req.Body, ", sha256")
			var parts []string
			for _, m := range partHeader.FindAllStringSubmatch(req.Body, -1) {
				if m[3] != "" {
					parts = append(parts, m[1]+"@"+m[2])
				} else {
					parts = append(parts, m[1]+"="+m[4])
				}
			}
			Equal(t, mediaType+" "+cmp.Or(strings.Join(parts, " "), body), c.want)
		})
	}
}

func withBody(method, content string) string {
	return "paths: {/a: {" + method + ": {requestBody: {required: true, content: {" + content + "}}}}}\n"
}

func TestPatches(t *testing.T) {
	const steps, merge = "application/json-patch+json", "application/merge-patch+json"
	const step = `[{"op":"remove","path":"/a"}]`
	swagger := func(consumes, schema string) string {
		return "swagger: '2.0'\npaths: {/a: {patch: {consumes: [" + consumes + "], parameters: [{name: b, in: body, schema: " + schema + "}]}}}"
	}
	book := withBody("patch", "application/json: &b {schema: "+ref("Book")+"}, "+merge+": *b") + `components: {schemas: {Book: {
  required: [title, sequel], properties: {title: {type: string}, sequel: ` + ref("Book") + `, parts: {type: array, items: ` + ref("Book") + `}}}}}`
	checkBodies(t, []sending{
		{name: "a custom resource of Kubernetes", inputs: `{"body":{"a":1}}`, want: merge + ` {"a":1}`,
			description: swagger(steps+", "+merge+", application/apply-patch+yaml", "{type: object}")},
		{name: "a built-in resource of Kubernetes", inputs: `{"body":{"a":1}}`, want: `application/strategic-merge-patch+json {"a":1}`,
			description: swagger(steps+", "+merge+", application/strategic-merge-patch+json", "{type: object}")},
		{name: "a list is no merge patch", inputs: `{"body":` + step + `}`, want: steps + " " + step,
			description: swagger(merge+", "+steps, "{type: array}")},
		{name: "steps beside plain JSON", inputs: `{"body":` + step + `}`, want: steps + " " + step,
			description: swagger("application/json, "+steps, "{type: array, items: {properties: {op: {}, path: {}}}}")},
		{name: "another list beside plain JSON", inputs: `{"body":[1]}`, want: "application/json [1]",
			description: swagger(steps+", application/json", "{type: array, items: {type: integer}}")},
		{name: "an object beside a range", inputs: `{"a":1}`, want: `application/json {"a":1}`,
			description: swagger(steps+", application/*+json", "{type: object, properties: {a: {}}}")},
		{name: "a class for steps", inputs: `{"body":` + step + `}`, want: steps + " " + step,
			description: withBody("patch", "application/json: &p {schema: "+ref("PetJsonPatchDocument")+"}, "+steps+": *p") +
				"components: {schemas: {PetJsonPatchDocument: {type: object, properties: {operations: {type: array}}}}}"},
		{name: "steps that are called an object", inputs: `{"body":` + step + `}`, want: steps + " " + step,
			description: withBody("patch", steps+": {schema: {type: object}}")},
		{name: "nothing is required, and null removes", description: book,
			inputs: `{"sequel":{"sequel":{"title":null}}}`, want: merge + ` {"sequel":{"sequel":{"title":null}}}`},
		{name: "a list is given whole", description: book, inputs: `{"parts":[{}]}`, refusal: "missing properties"},
		{name: "types still hold", description: book, inputs: `{"title":1}`, refusal: "expected string"},
	})
}

func TestUploads(t *testing.T) {
	const file, binary = `{"filename":"a.png","base64":"aGk="}`, "{type: string, format: binary}"
	both := func(json, form string) string {
		return withBody("post", "application/json: {schema: "+json+"}, multipart/form-data: {schema: "+form+"}")
	}
	optional := "{properties: {tags: {type: array}, f: " + binary + "}}"
	more := both("{properties: {o: {type: object}, tags: {type: array}}}",
		"{required: [f, alt], properties: {o: {type: string}, tags: {type: array}, alt: {type: string}, f: "+binary+"}}")
	stored := both(ref("Doc"), ref("Doc")) +
		"components: {schemas: {Doc: {required: [f], properties: {f: {type: string, format: uri}, home: {type: string, format: uri, maxLength: 200}}}}}"
	inQuery := func(parameter, rest string) string {
		return "paths: {/a: {post: {parameters: [{name: f, in: query, " + parameter + "}], " + rest + "}}}"
	}
	labelled := func(types string) string {
		return withBody("post", "multipart/form-data: {schema: "+optional+`, encoding: {f: {contentType: "`+types+`"}}}`)
	}
	raw := withBody("post", "application/json: {schema: "+binary+"}")
	checkBodies(t, []sending{
		{name: "a file makes it multipart", description: both(optional, optional), inputs: `{"tags":[1],"f":` + file + `}`,
			want: "multipart/form-data tags=1 f@image/png"},
		{name: "without one it stays JSON", description: both(optional, optional), inputs: `{"tags":[]}`, want: `application/json {"tags":[]}`},
		{name: "a patch cannot clear a list beside a file", description: strings.Replace(both(optional, optional), "post", "patch", 1),
			inputs: `{"tags":[],"f":` + file + `}`, refusal: "tags: an empty list cannot be sent beside a file"},
		{name: "a form with more fields leaves JSON as it is", description: more, inputs: `{"o":{},"tags":[]}`, want: `application/json {"o":{},"tags":[]}`},
		{name: "until a call gives one of them", description: more, inputs: `{"o":{},"alt":"a"}`, want: "multipart/form-data o={} alt=a"},
		{name: "a file that both require leaves only the form", inputs: `{"f":` + file + `}`, refusal: "missing properties: 'alt'",
			description: both("{required: [f], properties: {f: "+binary+"}}", "{required: [f, alt], properties: {alt: {}, f: "+binary+"}}")},
		{name: "a form that lacks a property loses", description: both("{properties: {url: {}}}", optional),
			inputs: `{"url":"u"}`, want: `application/json {"url":"u"}`},
		{name: "and so does one beside a list", description: both("{type: array}", optional), inputs: `{"body":[]}`, want: `application/json []`},
		{name: "JSON keeps its text for the file", description: both("{properties: {f: {type: string}}}", "{properties: {f: "+binary+"}}"),
			inputs: `{"f":"aGk="}`, want: `application/json {"f":"aGk="}`},
		{name: "a file that is described by its URL", description: stored, inputs: `{"f":` + file + `}`, want: "multipart/form-data f@image/png"},
		{name: "may be a URL after all", description: stored, inputs: `{"f":"u"}`, want: `application/json {"f":"u"}`},
		{name: "a link is no file", description: stored, inputs: `{"f":"u","home":` + file + `}`, refusal: "home: expected string"},
		{name: "JSON that is only a file", description: withBody("post", "application/json: {schema: {properties: {f: "+binary+"}}}"),
			inputs: `{"f":` + file + `}`, want: "multipart/form-data f@image/png"},
		{name: "files in the query", description: inQuery("schema: {type: array, items: "+binary+"}", ""),
			inputs: `{"f":[` + file + `,` + file + `]}`, want: "multipart/form-data f@image/png f@image/png"},
		{name: "in Swagger's query", description: "swagger: '2.0'\n" + inQuery("type: file", ""),
			inputs: `{"f":` + file + `}`, want: "multipart/form-data f@image/png"},
		{name: "an object in the query", description: inQuery("schema: "+optional, ""),
			inputs: `{"tags":[1],"f":` + file + `}`, want: "multipart/form-data tags=1 f@image/png"},
		{name: "a file in the query joins the form", inputs: `{"a":1,"f":` + file + `}`, want: "multipart/form-data a=1 f@image/png",
			description: inQuery("schema: "+binary, "requestBody: {content: {multipart/form-data: {schema: {properties: {a: {}}}}}}")},
		{name: "a type by the name", description: labelled("image/gif, image/*"), inputs: `{"f":` + file + `}`, want: "multipart/form-data f@image/png"},
		{name: "a type in the API's spelling", description: labelled("image/png, image/jpg"),
			inputs: `{"f":{"filename":"A.JPG","base64":"aGk="}}`, want: "multipart/form-data f@image/jpg"},
		{name: "a type by the bytes", description: labelled("image/png, image/gif"), inputs: `{"f":{"base64":"R0lGODlh"}}`, want: "multipart/form-data f@image/gif"},
		{name: "a whole body's type", description: withBody("put", "image/gif: {}, image/png: {}"), inputs: `{"body":` + file + `}`, want: "image/png [2 bytes"},
		{name: "JSON as a file", description: raw, inputs: `{"body":{"base64":"e30="}}`, want: "application/json [2 bytes"},
		{name: "JSON as text", description: raw, inputs: `{"body":"{\"a\": 1}"}`, want: `application/json {"a": 1}`},
	})
}
