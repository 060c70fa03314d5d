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
