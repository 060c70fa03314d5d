package dialect_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

const tree = `"Node":{"type":"object","properties":{"x-id":{"type":"integer"},"kids":{"type":"array","items":{"$ref":"#/$defs/Node"}}}}`

func TestStrictSchemas(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"string","format":"uri","maxLength":9,"pattern":"^a"}`: `{"type":"string","description":"(format: \"uri\", maxLength: 9)","pattern":"^a"}`,
		`{"type":"integer","exclusiveMaximum":9223372036854775807}`:     `{"type":"integer","exclusiveMaximum":9223372036854775807}`,
		`{"const":"a"}`:                                 `{"type":"string","enum":["a"]}`,
		`{"enum":["a",1,null]}`:                         `{"anyOf":[{"type":"string","enum":["a"]},{"type":"number","enum":[1]},{"type":"null"}]}`,
		`{"type":"string","not":{"const":"a"}}`:         `{"type":"string"}`,
		`{"$ref":"#/$defs/Node"}`:                       `{"$ref":"#/$defs/v"}`,
		`{"$ref":"#/$defs/Node","description":"x"}`:     `{"description":"x","anyOf":[{"$ref":"#/$defs/v"}]}`,
		`{"properties":{"a":{"enum":["x"]},"b":false}}`: `{"type":"object","properties":{"a":{"type":["string","null"],"enum":["x",null]}},"required":["a"],"additionalProperties":false}`,
		`{"type":"array","prefixItems":[{"type":"string"},{"type":"integer"}],"items":false}`:                                                            `{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"integer"}]}}`,
		`{"properties":{"a":{"type":"string"}},"required":["a"],"anyOf":[{"properties":{"a":{"const":"x"},"b":{"type":"boolean"}}},{"required":["a"]}]}`: `{"type":"object","properties":{"a":{"type":"string"},"b":{"type":["boolean","null"]}},"required":["a","b"],"additionalProperties":false}`,
	} {
		list := listOf(t, dialect.OpenAIStrict, taking(schema, tree))
		if got := shown(t, list); got != want || !list.Tools[0].Strict {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestWhatCannotBeStrictGoesOutAsItIs(t *testing.T) {
	for _, c := range [][2]string{
		{`{}`, "v takes any value"},
		{`{"type":"array","items":{}}`, "v takes any value"},
		{`{"type":"object"}`, "v takes properties of any name"},
		{`{"properties":{"a":{"type":"string"}},"additionalProperties":{"type":"string"}}`, "v takes properties of any name"},
		{`{"properties":{"a":{"type":"string"}},"if":{"required":["a"]},"then":{"properties":{"b":{"type":"string"}}}}`, "v takes properties of any name"},
		{`{"enum":["a\"b"]}`, "needs escaping"},
		{`{"enum":[` + repeated(1001, "%d") + `]}`, "more than 1000 enum values"},
		{`{"enum":[` + repeated(251, `"%060d"`) + `]}`, "too large an enum"},
		{`{"properties":{` + repeated(5000, `"p%d":{"type":"string"}`) + `}}`, "more than 5000 properties"},
		{`{"properties":{` + repeated(2001, `"%060d":{"type":"string"}`) + `}}`, "too large"},
		{strings.Repeat(`{"properties":{"a":`, 10) + `{"type":"string"}` + strings.Repeat(`}}`, 10), "more than 10 levels"},
	} {
		tool := taking(c[0], "")
		list := listOf(t, dialect.OpenAIStrict, tool)
		if list.Tools[0].Strict || !bytes.Equal(list.Tools[0].Schema, tool.InputSchema) || !strings.Contains(fmt.Sprint(list.Warnings), c[1]) {
			t.Errorf("%.80s: got %v, want %s", c[0], list.Warnings, c[1])
		}
	}
	// Nothing was made required, so a null is meant.
	list := listOf(t, dialect.OpenAIStrict, taking(`{"properties":{"a":{}}}`, ""))
	if got := readBack(t, list, `{"a":null}`); got != `{"a":null}` {
		t.Errorf("got %s", got)
	}
}

func TestStrictNullMeansLeftOutAndARealNullCanBeSent(t *testing.T) {
	const (
		filter = `{"properties":{"search":{"type":"string"},"limit":{"type":"integer","default":20},"on":{"type":"boolean"}}}`
		patch  = `{"properties":{"due":{"type":["string","null"]},"owner":{"type":["string","null"]},"title":{"type":"string"}},"required":["owner"]}`
		either = `{"anyOf":[{"properties":{"k":{"const":"a"},"x":{"type":"string"}},"required":["k"]},{"properties":{"k":{"const":"b"},"x":{"type":["string","null"]}},"required":["k","x"]}]}`
	)
	for _, c := range [][3]string{
		{filter, `{"search":null,"limit":null,"on":null}`, `{}`},
		{filter, `{"search":"","limit":0,"on":false}`, `{"search":"","limit":0,"on":false}`},
		{filter, `{"search":null,"limit":9007199254740993,"on":null}`, `{"limit":9007199254740993}`},
		{filter, `{"search":1,"limit":null,"on":null}`, "refused"},
		{patch, `{"due":null,"owner":null,"title":null,"set_to_null":null}`, `{"owner":null}`},
		{patch, `{"due":null,"owner":"o","title":null,"set_to_null":["due"]}`, `{"due":null,"owner":"o"}`},
		{patch, `{"owner":"o","set_to_null":["due","due"]}`, `{"owner":"o","due":null}`},
		{patch, `{"due":"d","owner":"o","title":null,"set_to_null":["due"]}`, "refused"},
		{patch, `{"due":null,"owner":"o","title":null,"set_to_null":["title"]}`, "refused"},
		{patch, `{"due":null,"owner":"o","title":null,"set_to_null":"due"}`, "refused"},
		{`{"properties":{"set_to_null":{"type":["string","null"]}}}`, `{"set_to_null":null,"set_to_null_2":["set_to_null"]}`, `{"set_to_null":null}`},
		{`{"type":"array","items":{"type":["string","null"]}}`, `[null,"a"]`, `[null,"a"]`},
		{`{"type":"array","items":` + either + `}`, `[{"k":"a","x":null},{"k":"b","x":null}]`, `[{"k":"a"},{"k":"b","x":null}]`},
		{`{"$ref":"#/$defs/Node"}`, `{"x-id":1,"kids":[{"x-id":null,"kids":null}]}`, `{"x-id":1,"kids":[{}]}`},
	} {
		if got := readBack(t, listOf(t, dialect.OpenAIStrict, taking(c[0], tree)), c[1]); got != c[2] {
			t.Errorf("%s\n%s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
