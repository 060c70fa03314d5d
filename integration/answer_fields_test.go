package integration_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestSelect(t *testing.T) {
	t.Parallel()
	const issue = `{"z": 1e999, "id": 9007199254740993, "by": {"name": "\u00e9<", "age": 1.10}, "tags": [{"n": 1, "m": 2}], "to": null}`
	for _, c := range []struct{ body, fields, want, missing string }{
		{issue, "id, by.name,z", `{"z":1e999,"id":9007199254740993,"by":{"name":"\u00e9<"}}`, ""},
		{issue, "-by,-tags.m,-z", `{"id":9007199254740993,"tags":[{"n":1}],"to":null}`, ""},
		{issue, "by,-by.name", `{"by":{"age":1.10}}`, ""},
		{issue, "$.tags[*].n,.to.name", `{"tags":[{"n":1}],"to":null}`, ""},
		{issue, "*.n", `{"by":{},"tags":[{"n":1}],"to":null}`, ""},
		{issue, "name,z.a", `{}`, "name z.a"},
		{`{"labels":{"app":1,"app.io/name":2}}`, "labels.app.io/name", `{"labels":{"app.io/name":2}}`, ""},
		{`{"data":{"all":{"edges":[{"node":{"id":1,"a":2}}],"pageInfo":{"hasNextPage":true}}}}`, "id", `{"data":{"all":{"edges":[{"node":{"id":1}}]}}}`, ""},
		{`{"total":1,"items":[{"id":1,"a":2}]}`, "-a", `{"total":1,"items":[{"id":1}]}`, ""},
		{`{"total":1,"items":[{"id":1,"a":2}]}`, "total,id", `{"total":1,"items":[{"id":1}]}`, ""},
		{`{"kind":"List","metadata":{"v":1},"items":[{"metadata":{"name":"a"}}]}`, "metadata.name", `{"items":[{"metadata":{"name":"a"}}]}`, ""},
		{`{"total":0,"items":[]}`, "id", `{"items":[]}`, ""},
		{`{"status":"ok","data":[{"id":1,"status":"late","a":2}]}`, "id,status", `{"status":"ok","data":[{"id":1,"status":"late"}]}`, ""},
		{`{"url":"/all","data":[{"id":1,"url":"/1","a":2}]}`, "-a,-url", `{"data":[{"id":1}]}`, ""},
		{`{"total":1,"data":[{"total":9}]}`, "total", `{"total":1}`, ""},
		{`{"a.b":{"id":1,"n":2},"c":{"n":30,"id":4}}`, "id", `{"a.b":{"id":1},"c":{"id":4}}`, ""},
		{`{"data":{"open":[{"id":1,"n":2}],"shut":[{"id":3,"n":4}]}}`, "-n", `{"data":{"open":[{"id":1}],"shut":[{"id":3}]}}`, ""},
		{`[]`, "id", `[]`, ""},
		{"\ufeff{\"a\":1,\"b\":2}\r\n{\"\\u0061\":3}\r\n", "a", `[{"a":1},{"\u0061":3}]`, ""},
		{"a,b\n1,2\n", "a", "a,b\n1,2\n", "a"},
	} {
		answer, missing, err := (&integration.Answer{Status: 200, Body: []byte(c.body)}).Select([]string{c.fields})
		Must(t, err)
		Equal(t, string(answer.Body), c.want)
		Equal(t, strings.Join(missing, " "), c.missing)
	}
	Says(t, integration.CheckFields([]string{"items[0].id"}), "names a position")
}

func TestTheDefaultFieldsHoldUntilACallerChooses(t *testing.T) {
	t.Parallel()
	server := serve(t, text(`{"a":1,"b":2,"next_page":2,"items":[]}`))
	set := listAt(t, server, "/items", "page=INT", "tools: {adjust: {list: {fields: [a]}}}")
	for fields, want := range map[string]string{"": `{"a":1}`, "b": `{"b":2}`, "*": `{"a":1,"b":2,"next_page":2,"items":[]}`} {
		call, err := integration.Prepare(set, "list", nil)
		Must(t, err)
		call.Fields = strings.Fields(fields)
		answer, err := integration.Send(t.Context(), set, call, trusting(server))
		Must(t, err)
		Equal(t, string(answer.Body), want)
		Equal(t, string(answer.Next), `{"page":2}`)
	}
}

func TestHiddenFieldsLeaveEveryKindOfBody(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status                  int
		contentType, body, want string
	}{
		{body: `{"z": 1.10, "PIN": 4242, "a": [{"p\u0069n": {"x": 4242}, "pin": 4242}]}`, want: `{"z":1.10,"a":[{}]}`},
		{body: `{"card": [{"number": 4242, "n": 1}], "number": 1, "card.number": 4242}`, want: `{"card":[{"n":1}],"number":1}`},
		{body: `{"by.pin": 4242, "pin.raw": 4242, "a.card": {"number": 4242}, "card.a.number": 1}`, want: `{"a.card":{},"card.a.number":1}`},
		{body: `{"said": "it clashes with {\"pin\": 4242}", "a": "a \"pin\""}`, want: `{"said":"` + trim.Withheld + `","a":"a \"pin\""}`},
		{body: `{"applied": "{\"a\":1,\"pin\":4242}\n"}`, want: `{"applied":"{\"a\":1}\n"}`},
		{body: "{\n  \"untouched\": \"pin\"\n}\n", want: "{\n  \"untouched\": \"pin\"\n}\n"},
		{body: "{\"pin\":4242}\n{\"a\":\"\xff\",\"pin\":4242}\n", want: "{}\n{\"a\":\"\xff\"}\n"},
		{body: "event: a\r\ndata: {\"pin\":4242}\r\n\r\n", want: "event: a\r\ndata:{}\r\n\r\n"},
		{status: 422, body: `{"error":"taken","by":{"pin":4242}}`, want: `{"error":"taken","by":{}}`},
		{contentType: "application/json; charset=utf-16be", body: inUTF16(t, unicode.BigEndian, unicode.IgnoreBOM, `{"pin":4242}`), want: `{}`},
		{body: "spinning up\n", want: "spinning up\n"},
		{body: "id,pin\n1,4242\n"},
		{body: `<a><Pin>4242</Pin></a>`},
		{status: 500, body: `{"pin": 4242, "broken`},
	} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", cmp.Or(c.contentType, "text/plain"))
			w.WriteHeader(cmp.Or(c.status, 200))
			text(c.body)(w, r)
		})
		set := listAt(t, server, "/items", "q", `tools: {adjust: {list: {hide: [pin]}, "*": {hide: [card.number]}}}`)
		answer, err := approved(t, set, "list", "", trusting(server))
		Equal(t, err != nil, c.status != 0)
		Equal(t, string(answer.Body), c.want)
		Equal(t, strings.Contains(answer.Cut, "withheld"), c.want == "")
		Lacks(t, fmt.Sprint(err), "4242")
	}
}

func TestASketchHasNoHiddenField(t *testing.T) {
	t.Parallel()
	const sketch = "[{PIN?: integer, card: {number: string, cvc: string, …} | null, number: integer}]"
	Equal(t, trim.HideInSketch(sketch, []string{"pin", "card.number"}), "[{card: {cvc: string, …} | null, number: integer}]")
}

func TestAnAliasDoesNotShowAHiddenField(t *testing.T) {
	t.Parallel()
	server := serve(t, text(`{"data":{"me":{"a":4242,"c":{"n":4242},"name":"Ann"}},"errors":[{"pin":4242,"code":"LATE"}]}`))
	set := define(t, fmt.Sprintf(`graphql:
  url: %s
  document: "type Query { me: User } type User { name: String pin: Int card: Card } type Card { number: Int }"
  tools: {adjust: {me: {hide: [pin, card.number, errors]}}}`, server.URL))
	answer, err := approved(t, set, "me", `{"select": "... on User { a: pin } c: card { n: number } name"}`, trusting(server))
	Says(t, err, "LATE")
	Lacks(t, err.Error(), "4242")
	Equal(t, string(answer.Body), `{"data":{"me":{"c":{},"name":"Ann"}},"errors":[{"code":"LATE"}]}`)
}

func TestHiddenFieldsLeaveAnMCPResult(t *testing.T) {
	t.Parallel()
	file := base64.StdEncoding.EncodeToString([]byte(`{"pin":4242}`))
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"{\"pin\": 4242, \"text\": 1, \"a\": 1}"}]}`:                         `{"a":1}`,
		`{"content":[{"type":"text","text":"Yours is 4242."}],"structuredContent":{"pin":4242},"isError":true}`: `"text":"[withheld`,
		`{"content":[{"type":"text","text":"Yours is 4242."},{"type":"text","text":"{\"pin\":4242,\"a\":1}"}]}`: "field]\n" + `{"a":1}`,
		`{"content":[{"type":"resource","resource":{"uri":"a:b","text":"{\"pin\":4242}"}}]}`:                    `"text":"{}"`,
		`{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"` + file + `"}}]}`:                      `"blob":"e30="`,
		`{"content":[{"type":"text","text":"Hello."},{"type":"image","data":"AA==","mimeType":"image/png"}]}`:   `"text":"Hello."`,
	} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			var body strings.Builder
			var message struct{ ID json.RawMessage }
			r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
			if !mcpHandshake(w, r) && json.Unmarshal([]byte(body.String()), &message) == nil {
				w.Header().Set("Content-Type", "application/json")
				text(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, message.ID, result))(w, r)
			}
		})
		set := define(t, "mcp: {url: '"+server.URL+"/mcp', document: {tools: [{name: get, inputSchema: {type: object}}]}, "+
			"tools: {adjust: {get: {hide: [pin, text]}}}}")
		answer, err := approved(t, set, "get", "", trusting(server))
		Holds(t, string(answer.Body), want)
		Lacks(t, fmt.Sprint(string(answer.Body), err), "4242")
	}
}

func TestAnotherToolCannotFetchWhatOneHides(t *testing.T) {
	t.Parallel()
	server := serve(t, text(`{"pin":4242}`))
	set := Generate(t, `paths:
  /users/me: {get: {operationId: me}}
  /users/{id}: {get: {operationId: user, parameters: [{name: id, in: path, required: true, schema: {type: string}}]}}`,
		"baseUrl: "+server.URL, "tools: {adjust: {me: {hide: [pin]}}}")
	set.Tools = set.Tools[1:] // as a host that stores each tool alone has it
	for id, want := range map[string]string{"me": `{}`, "ann": `{"pin":4242}`} {
		answer, err := approved(t, set, "user", `{"id":"`+id+`"}`, trusting(server))
		Must(t, err)
		Equal(t, string(answer.Body), want)
	}
}

func TestAHostsActionHidesToo(t *testing.T) {
	t.Parallel()
	set := define(t, "tools: {own: {description: Reads., does: own, hide: [pin]}}")
	given := &integration.Answer{Status: 400, Body: []byte(`{"pin":4242}`)}
	run := func(context.Context, json.RawMessage) (*integration.Answer, error) {
		return given, &integration.APIError{Answer: given, Message: string(given.Body)}
	}
	answer, err := approved(t, set, "own", "", integration.Options{Actions: map[string]integration.Action{"own": run}})
	Equal(t, string(answer.Body), `{}`)
	Equal(t, err.Error(), "the action failed: {}")
	Equal(t, string(given.Body), `{"pin":4242}`)
}

func TestFieldsThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	_, err := Try(t, notes, `tools: {adjust: {read: {hide: [-pin, "cards[0].pin"], fields: [""]}}}`)
	Says(t, err, "needs no minus sign", "names a position", "is not a field")
	_, err = Try(t, notes, `tools: {adjust: {read: {fields: [a]}, "*": {fields: [b]}}}`)
	Says(t, err, "conflicts with")
}
