package integration_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// allocatedBy returns the bytes that work allocates.
func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// numbered joins n entries, with % standing for each one's number.
func numbered(n int, entry string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(entry, "%", fmt.Sprint(i))
	}
	return strings.Join(all, ",")
}

func postTool(t *testing.T, path, operation string) *toolspec.Set {
	return Generate(t, `paths: {? "`+path+`": {post: {operationId: t, `+operation+`}}}`, "baseUrl: https://api.example")
}

func actionTool(t *testing.T, request string) *toolspec.Set {
	def, err := integration.Parse([]byte(`
integration: acme
tools: {t: {description: Posts., does: post, inputs: {v: {type: object}}}}
actions: {post: {request: {method: POST, ` + request + `}}}`))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	return set
}

func TestARequestCannotBeFarLargerThanItsInputs(t *testing.T) {
	const (
		form  = "application/x-www-form-urlencoded"
		parts = "multipart/form-data"
		url   = `url: "https://api.example/`
		input = "${{ inputs.v }}"
	)
	long := strings.Repeat("k", 10_000)
	underLongKey := `{"v":{"` + long + `":[` + numbered(5000, "1") + `]}}`
	text := `{"v":"` + long + long + `"}`
	parameter := func(rest string) string { return "parameters: [{name: v, " + rest + "}]" }
	deepBody := func(mediaType string) string {
		return "requestBody: {content: {" + mediaType + ": {schema: {properties: {v: {}}}, encoding: {v: {style: deepObject}}}}}"
	}
	openBody := func(mediaType string) string {
		return "requestBody: {content: {" + mediaType + ": {schema: {type: object}}}}"
	}
	asBody := strings.Replace(underLongKey, `"v"`, `"body"`, 1)
	often := strings.Repeat(input, 2000)
	for _, c := range []struct {
		name   string
		set    *toolspec.Set
		inputs string
	}{
		{"deepObject", postTool(t, "/a", parameter("in: query, style: deepObject")), underLongKey},
		{"an exploded query", postTool(t, "/a", parameter("in: query")), underLongKey},
		{"cookies", postTool(t, "/a", parameter("in: cookie")), underLongKey},
		{"a repeated path variable", postTool(t, strings.Repeat("/{v}", 2000), parameter("in: path")), text},
		{"a repeated query variable", postTool(t, "/{v}?"+strings.Repeat("a={v}&", 2000), parameter("in: path")), text},
		{"a deep form", postTool(t, "/a", deepBody(form)), underLongKey},
		{"deep parts", postTool(t, "/a", deepBody(parts)), underLongKey},
		{"a form", postTool(t, "/a", openBody(form)), asBody},
		{"parts", postTool(t, "/a", openBody(parts)), asBody},
		{"an action's query", actionTool(t, url+`", query: {q: "`+input+`"}`), underLongKey},
		{"an action's form", actionTool(t, url+`", headers: {Content-Type: `+form+`}, body: "`+input+`"`), underLongKey},
		{"an action's path", actionTool(t, url+strings.Repeat(input+"/", 2000)+`"`), underLongKey},
		{"an action's header", actionTool(t, url+`", headers: {X: "`+often+`"}`), underLongKey},
		{"an action's text", actionTool(t, url+`", body: "`+often+`"`), underLongKey},
		{"an action's list", actionTool(t, url+`", body: [`+numbered(2000, `"`+input+`"`)+`]`), underLongKey},
	} {
		t.Run(c.name, func(t *testing.T) {
			var err error
			allocated := allocatedBy(func() { _, err = integration.Prepare(c.set, "t", []byte(c.inputs)) })
			Says(t, err, "the request would be larger than the limit")
			Equal(t, errors.As(err, new(*toolspec.InputError)), true)
			if allocated > 20<<20 {
				t.Errorf("refusing %d bytes allocated %d", len(c.inputs), allocated)
			}
		})
	}
}

func TestValuesThatWriteNothingDoNotCopyTheirName(t *testing.T) {
	set := postTool(t, "/a", "parameters: [{name: v, in: query, style: deepObject}]")
	inputs := []byte(`{"v":{"` + strings.Repeat("k", 10_000) + `":[` + numbered(5000, "{}") + `]}}`)
	allocated := allocatedBy(func() {
		_, err := integration.Prepare(set, "t", inputs)
		Must(t, err)
	})
	if allocated > 2<<20 {
		t.Errorf("%d bytes allocated %d", len(inputs), allocated)
	}
}

func TestALargeFileIsCopiedFewTimes(t *testing.T) {
	set := postTool(t, "/a", "requestBody: {content: {multipart/form-data: {schema: {properties: {f: {type: string, format: binary}}}}}}")
	inputs := []byte(`{"f":{"base64":"` + base64.StdEncoding.EncodeToString(make([]byte, 8<<20)) + `"}}`)
	allocated := allocatedBy(func() {
		call, err := integration.Prepare(set, "t", inputs)
		Must(t, err)
		Equal(t, len(call.Request.Body) < 500, true)
	})
	if allocated > 4*len(inputs) {
		t.Errorf("%d bytes allocated %d", len(inputs), allocated)
	}
}

func TestACallDoesNotShareTheCallersMemory(t *testing.T) {
	set := postTool(t, "/a", "parameters: [{name: H, in: header}], requestBody: {content: {text/plain: {}}}")
	inputs := []byte(`{"H":"one","body":"two"}`)
	call, err := integration.Prepare(set, "t", inputs)
	Must(t, err)
	clear(inputs)
	clear(call.Inputs)
	Equal(t, call.Request.Header.Get("H")+call.Request.Body, "onetwo")
}

func TestUnknownInputsAreListedWithinBounds(t *testing.T) {
	inputs := `{"` + strings.Repeat("k", 100_000) + `":1,` + numbered(999, `"k%":1`) + "}"
	_, err := integration.Prepare(postTool(t, "/a", "parameters: [{name: v, in: query}]"), "t", []byte(inputs))
	Says(t, err, "kk…: is not an input of t", "; and 990 more")
	Equal(t, len(err.Error()) < 1000, true)
}

// A shortContext ends once it has been asked a number of times.
type shortContext struct {
	context.Context
	left, asked int
}

func (c *shortContext) Err() error {
	c.asked++
	if c.asked > c.left {
		return context.Canceled
	}
	return nil
}

func generateFrom(t *testing.T, block, text string, limits integration.Limits) (*toolspec.Set, error) {
	def, err := integration.Parse([]byte("integration: acme\n" + block))
	Must(t, err)
	files := fstest.MapFS{"source": {Data: []byte(text)}}
	return integration.Generate(t.Context(), def, integration.Options{Files: files, Limits: limits})
}

func TestEachCheckOfACallStopsWithItsContext(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`
	listed, err := generateFrom(t, "mcp: {url: https://mcp.example, file: source}",
		`{"tools":[{"name":"t","inputSchema":`+schema+`}]}`, integration.Limits{})
	Must(t, err)
	described := postTool(t, "/a", "requestBody: {content: {application/json: {schema: {required: [a], properties: {a: {}, b: {}}}}}}")
	Equal(t, listed.Tools[0].MCP.Rule != nil && described.Tools[0].HTTP.Body.Rule != nil, true)

	const values, valuesPerLook = 100_000, 5000
	inputs := []byte(`{"a":[` + numbered(values, "1") + `]}`)
	for _, set := range []*toolspec.Set{listed, described} {
		whole := &shortContext{Context: t.Context(), left: values}
		_, err := integration.PrepareContext(whole, set, "t", inputs)
		Must(t, err)
		if whole.asked < 2*values/valuesPerLook {
			t.Errorf("two checks looked at the context only %d times", whole.asked)
		}
		for _, left := range []int{whole.asked / 4, whole.asked * 3 / 4} {
			_, err := integration.PrepareContext(&shortContext{Context: t.Context(), left: left}, set, "t", inputs)
			Equal(t, errors.Is(err, context.Canceled), true)
		}
	}
}

func TestASetPastItsLimitIsRefusedWhileItIsBuilt(t *testing.T) {
	const operations = 1000
	properties := `{"properties":{` + numbered(300, `"p%":{"type":"string"}`) + `}}`
	post := `"/o%":{"post":{"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/x"}}}}}}`
	passedOver := strings.Replace(properties, `"p0"`, `"intent"`, 1)
	for name, c := range map[string]struct{ block, text string }{
		"OpenAPI": {"openapi: {url: source}", `{"openapi":"3.0.3","x":` + properties + `,"paths":{` + numbered(operations, post) + `}}`},
		"operations that are passed over": {
			"openapi: {url: source}", `{"openapi":"3.0.3","x":` + passedOver + `,"paths":{` + numbered(operations, post) + `}}`},
		"one tool whose inputs each extend a large schema": {"mcp: {url: https://mcp.example, file: source}",
			`{"tools":[{"name":"t","inputSchema":{"$defs":{"B":` + properties + `},"properties":{` +
				numbered(operations/4, `"b%":{"allOf":[{"$ref":"#/$defs/B"},{"required":["own%"]}]}`) + `}}}]}`},
		"GraphQL": {"graphql: {files: [source]}",
			"input B {" + numbered(300, "p%: String") + "} type Query {" + numbered(operations, "o%(b: B): Int") + "}"},
		"MCP": {"mcp: {url: https://mcp.example, file: source}",
			"x: &b " + properties + "\ntools: [" + numbered(operations/10, "{name: o%, inputSchema: *b}") + "]"},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			refusing := allocatedBy(func() { _, err = generateFrom(t, c.block, c.text, integration.Limits{Set: 1 << 20}) })
			Says(t, err, "larger than the limit of 1 MiB for a tool set")
			Equal(t, errors.Is(err, integration.ErrLimit), true)

			building := allocatedBy(func() { _, err = generateFrom(t, c.block, c.text, integration.Limits{}) })
			Must(t, err)
			if runtime.GOMAXPROCS(0) <= 16 && refusing > building*3/4 {
				t.Errorf("refusing allocated %d bytes, and building %d", refusing, building)
			}
		})
	}
}
