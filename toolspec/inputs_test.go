package toolspec_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestInputsAreResolved(t *testing.T) {
	tool := toolspec.Tool{
		HTTP: &toolspec.HTTP{Inputs: map[string]toolspec.Place{"photos": {Encoding: toolspec.Encoding{File: true}}}},
		InputSchema: json.RawMessage(`{"type":"object","required":["petId","state"],"properties":{
			"petId":{"type":"integer","minimum":9,"default":"wrong"},
			"state":{"$ref":"#/$defs/a~1b","description":"outer"},
			"either":{"anyOf":[{"$ref":"#/$defs/a~1b"},{"type":"integer"},{"type":"null"}]},
			"states":{"type":["array","null"],"minItems":2,"items":{"$ref":"#/$defs/a~1b"}},
			"pageSize":{"const":9007199254740993},
			"page_size":{"type":"number","exclusiveMaximum":1},
			"photos":{"type":"array","items":{"type":"object"}},
			"loop":{"$ref":"#/$defs/loop"},
			"anything":{"anyOf":[{"type":"string","format":"date"},{}]},
			"owner":{"anyOf":[
				{"type":"object","required":["id","kind"],"properties":{"id":{"type":"string","maxLength":1},"kind":{"const":"a"}}},
				{"type":"object","required":["kind"],"properties":{"kind":{"const":"b"},"note":true}}]}},
			"$defs":{"a/b":{"type":"string","enum":["on","off"],"default":"off","description":"inner"},"loop":{"$ref":"#/$defs/loop"}}}`),
	}
	inputs, err := tool.Inputs()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, in := range append(inputs, inputs[len(inputs)-1].Fields()...) {
		got = append(got, fmt.Sprintf("%s|%s|%s|%t|%s|%s|%s|%s", in.Name, in.Flag, in.Type(), in.Required, in.Description, in.Enum, in.Default, in.Example()))
	}
	want := []string{
		`petId|pet-id|integer|true||[]|"wrong"|9`,
		`state|state|string|true|outer|["on" "off"]|"off"|"on"`,
		`either|either|string or integer or null|false|inner|[]|"off"|"on"`,
		`states|states|list of string or null|false||["on" "off"]||["on","on"]`,
		`pageSize|pageSize|number|false||[9007199254740993]||9007199254740993`,
		`page_size|page_size|number|false||[]||0`,
		`photos|photos|list of file|false||[]||[{}]`,
		`loop|loop|any|false||[]||null`,
		`anything|anything|any|false||[]||"2030-01-31"`,
		`owner|owner|object|false||[]||{"id":"I","kind":"a"}`,
		`id||string|false||[]||"I"`,
		`kind||string|true||["a" "b"]||"a"`,
		`note||any|false||[]||"NOTE"`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func FuzzInputs(f *testing.F) {
	f.Add(`{"required":["a"],"properties":{"a":{"$ref":"#"}},"type":"object"}`)
	f.Add(`{"properties":{"a":{"type":"array","minItems":1e99,"items":{"type":"string","minLength":1e99,"maxLength":-1}}}}`)
	f.Fuzz(func(t *testing.T, schema string) {
		inputs, _ := (&toolspec.Tool{InputSchema: json.RawMessage(schema)}).Inputs()
		for _, in := range inputs {
			if example := in.Example(); !json.Valid(example) {
				t.Errorf("the example of %s is %s", in.Name, example)
			}
		}
	})
}

func TestExamplesFit(t *testing.T) {
	for _, schema := range []string{
		`{"type":"string","pattern":"^AC[0-9a-fA-F]{32}$","examples":["AC..."]}`,
		`{"type":"string","pattern":"^(?:arn|urn):[^:A-Za-z]+/\\d{2,}(-x)?$"}`,
		`{"type":"string","pattern":"^[a-z]+$","minLength":12}`,
		`{"type":"integer","multipleOf":20}`,
		`{"type":"object","minProperties":2,"additionalProperties":{"type":"integer"}}`,
		`{"type":"object","properties":{"a":{"type":"integer"},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
		`{"required":["kind"],"anyOf":[{"type":"object","required":["n"],"properties":{"n":{"type":"number"},"kind":{"const":"x"}}}]}`,
		`{"type":"object","required":["undeclared"],"allOf":[{"anyOf":[{"required":["a"]},{"required":["b"]}]}]}`,
	} {
		tool := toolspec.Tool{InputSchema: json.RawMessage(`{"properties":{"v":` + schema + `}}`)}
		inputs, err := tool.Inputs()
		checker, unfit := toolspec.NewChecker(json.RawMessage(schema))
		if err != nil || unfit != nil {
			t.Fatal(err, unfit)
		}
		if err := checker.Check(inputs[0].Example()); err != nil {
			t.Errorf("%s: %s: %v", schema, inputs[0].Example(), err)
		}
	}
}

func TestNeededHeedsTheBindingsRule(t *testing.T) {
	for rule, want := range map[string]string{
		``: "[c]",
		`{"anyOf":[{"required":["$b"]},{"required":["a"]}]}`: "[b c]",
		`{"minProperties":2}`:                                "[c a]",
	} {
		argument := func(name string) toolspec.Place { return toolspec.Place{In: toolspec.InMCPArgument, Name: name} }
		tool := toolspec.Tool{
			InputSchema: json.RawMessage(`{"properties":{"a":{},"b":{},"c":{}},"required":["c"]}`),
			MCP:         &toolspec.MCP{Rule: json.RawMessage(rule), Inputs: map[string]toolspec.Place{"a": argument("a"), "b": argument("$b"), "c": argument("c")}},
		}
		inputs, err := tool.Inputs()
		if got := fmt.Sprint(tool.Needed(inputs)); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", rule, got, err, want)
		}
	}
}
