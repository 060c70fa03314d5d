package dialect_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

func TestGeminiSchemas(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":["string","null"],"enum":["a",null]}`:           `{"type":"string","nullable":true,"enum":["a"]}`,
		`{"type":"integer","enum":[1,2],"exclusiveMinimum":0}`:   `{"type":"integer","description":"(exclusiveMinimum: 0, one of: 1, 2)"}`,
		`{"type":["string","integer","null"],"description":"x"}`: `{"anyOf":[{"type":"string","description":"x","nullable":true},{"type":"integer"}]}`,
		`{}`:                `{"type":"string","description":"Any JSON value, written as text.","nullable":true}`,
		`{"type":"object"}`: `{"type":"string","description":"A JSON object, written as text."}`,
		`{"properties":{"a.b":{"type":"boolean"},"a_b":{"type":"boolean"},"2fa":{"type":"boolean"}},"required":["a.b"],"additionalProperties":false}`: `{"type":"object","properties":{"a_b_2":{"type":"boolean"},"a_b":{"type":"boolean"},"_2fa":{"type":"boolean"}},"required":["a_b_2"]}`,
		`{"type":"integer","format":"int64"}`:             `{"type":"string","description":"An integer, written as text."}`,
		`{"type":"integer","format":"int64","maximum":9}`: `{"type":"integer","format":"int64","maximum":9}`,
		`{"$ref":"#/$defs/Node"}`:                         `{"type":"object","properties":{"x_id":{"type":"integer"},"kids":{"type":"array","items":{"type":"string","description":"A JSON object, written as text, with properties such as x-id, kids."}}}}`,
	} {
		if got := shown(t, listOf(t, dialect.Gemini, taking(schema, tree))); got != want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
	none := toolspec.Tool{Name: "t", InputSchema: []byte(`{"type":"object","additionalProperties":false,"properties":{}}`)}
	list := listOf(t, dialect.Gemini, none)
	if call, err := list.Read("t", nil); err != nil || string(call.Inputs) != "{}" || list.Tools[0].Schema != nil {
		t.Errorf("a tool without inputs has %s, and gives %v, %v", list.Tools[0].Schema, call, err)
	}
}

func TestGeminiArgumentsMapBack(t *testing.T) {
	const (
		keys = `{"properties":{"@odata.type":{"type":"string"},"a-b":{"type":["integer","null"]},"a_b":{"type":"string"}}}`
		open = `{"properties":{"a":{"type":"string"}},"additionalProperties":{"type":"integer"}}`
	)
	for _, c := range [][3]string{
		{keys, `{"odata_type":"x","a_b_2":5.0,"a_b":"y"}`, `{"@odata.type":"x","a-b":5,"a_b":"y"}`},
		{keys, `{"a_b_2":null,"a_b":null}`, `{"a-b":null}`},
		{keys, `{"a_b_2":1,"a-b":2}`, "refused"},
		{open, `{"a":"x","other_properties":"{\"n\":9007199254740993}"}`, `{"a":"x","n":9007199254740993}`},
		{open, `{"a":"x","other_properties":"{\"a\":\"y\"}"}`, "refused"},
		{open, `{"other_properties":"7"}`, "refused"},
		{`{"type":"object"}`, `"{\"a.b\": null}"`, `{"a.b":null}`},
		{`{"type":"object"}`, `{"a.b":1}`, `{"a.b":1}`},
		{`{"type":"object"}`, `"a: 1"`, "refused"},
		{`{"type":"integer","format":"int64"}`, `"9007199254740993"`, `9007199254740993`},
		{`{"type":"integer","format":"int64"}`, `7.0`, `7`},
		{`{"type":"integer","format":"int64"}`, `"seven"`, "refused"},
		{`{"type":["integer","string"],"format":"int64"}`, `"7"`, `"7"`},
		{`{}`, `"12"`, `12`},
		{`{}`, `"\"12\""`, `"12"`},
		{`{}`, `"null"`, `null`},
		{`{}`, `"plain words"`, `"plain words"`},
		{`{"type":"string"}`, `"{}"`, `"{}"`},
		{`{"type":["string","object"]}`, `"12"`, `"12"`},
		{`{"type":["string","object"]}`, `"\"{}\""`, `"{}"`},
		{`{"type":["integer","object"]}`, `"{}"`, `{}`},
		{`{"anyOf":[{"properties":{"a-a":{"type":"string"}}},{"properties":{"b-b":{"type":"string"}}}]}`, `{"b_b":"x"}`, `{"b-b":"x"}`},
		{`{"$ref":"#/$defs/Node"}`, `{"x_id":1,"kids":["{\"x-id\":2}"]}`, `{"x-id":1,"kids":[{"x-id":2}]}`},
	} {
		if got := readBack(t, listOf(t, dialect.Gemini, taking(c[0], tree)), c[1]); got != c[2] {
			t.Errorf("%s\n%s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestGeminiTakesAsTextWhatIsPastItsBudget(t *testing.T) {
	const levels = 12
	list := listOf(t, dialect.Gemini, taking(`{"$ref":"#/$defs/d0"}`, doubling(levels, `{"type":"object","properties":{"a-":NEXT,"b":NEXT}}`)))
	before, _, _ := strings.Cut(shown(t, list), "written as text")
	spelled := strings.Count(before, `"a_"`)
	if spelled < 5 || spelled >= levels {
		t.Fatalf("%d levels are spelled out", spelled)
	}
	nest := func(key string, n int, inner string) string {
		return strings.Repeat(`{"`+key+`":`, n) + inner + strings.Repeat("}", n)
	}
	if got := readBack(t, list, nest("a_", spelled, strconv.Quote(nest("a-", levels-spelled, `"x"`)))); got != nest("a-", levels, `"x"`) {
		t.Errorf("got %s", got)
	}
}
