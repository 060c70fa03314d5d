package toolschema_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func parse(t *testing.T, schema string) document.Node {
	t.Helper()
	root, err := toolschema.Parse("schema", []byte(schema))
	testkit.Must(t, err)
	return root
}

// describe gives each field's name and type, with a "!" after the name of one that is required.
func describe(fields []toolschema.Field) string {
	var lines []string
	for _, field := range fields {
		name := field.Name
		if field.Required {
			name += "!"
		}
		lines = append(lines, name+" "+toolschema.DescribeTypes(field.Types, field.ItemTypes, false))
	}
	return strings.Join(lines, ", ")
}

func TestFields(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ schema, want string }{
		"parts of an allOf": {
			`{"allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"b":{}}}]}`,
			"a! string, b any",
		},
		"required by another part": {
			`{"properties":{"a":{},"b":{}},"allOf":[{"allOf":[{"required":["b"]}]}]}`,
			"a any, b! any",
		},
		"a reference beside properties": {
			`{"$ref":"#/$defs/A","properties":{"b":{}},"required":["b"],
			  "$defs":{"A":{"properties":{"a":{}},"required":["a"]}}}`,
			"b! any, a! any",
		},
		"parts narrow a type": {
			`{"allOf":[{"properties":{"a":{"type":["number","null"]}}},{"properties":{"a":{"type":"integer"}}}]}`,
			"a integer",
		},
		"alternatives widen a type": {
			`{"oneOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"a":{"type":"integer"}}}]}`,
			"a string or integer",
		},
		"required around the alternatives": {
			`{"required":["a"],"anyOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`,
			"a! any, b any",
		},
		"required by every branch under an allOf": {
			`{"type":"object","allOf":[{"anyOf":[
			  {"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}},"required":["a","b"]}]}]}`,
			"a! any, b any",
		},
		"required on only one way to a shared list": {
			`{"anyOf":[{"$ref":"#/$defs/U","required":["a"]},{"$ref":"#/$defs/U"}],
			  "$defs":{"U":{"anyOf":[{"properties":{"a":{}}}]}}}`,
			"a any",
		},
		"an object or null": {
			`{"anyOf":[{"allOf":[{"properties":{"a":{}},"required":["a"]}]},{"type":"null"}]}`,
			"a! any",
		},
		"the items of a list": {
			`{"allOf":[{"items":{"properties":{"a":{}}}},{"items":{"required":["a"]}}]}`,
			"a! any",
		},
		"a pointer into a list": {
			`{"properties":{"a":{"$ref":"#/allOf/0/properties/b"}},"allOf":[{"properties":{"b":{"type":"string"}}}]}`,
			"a string, b string",
		},
		"a schema among its own parts and branches": {
			`{"properties":{"a":{"$ref":"#"}},"type":"object","allOf":[{"$ref":"#"}],"anyOf":[{"$ref":"#"}]}`,
			"a object",
		},
	} {
		if got := describe(toolschema.ValueOf(parse(t, c.schema)).Fields()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSchemasDoNotMultiplyAtEachLevel(t *testing.T) {
	t.Parallel()
	const either = `{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`
	value := toolschema.ValueOf(parse(t, `{"properties":{"a":`+either+`}}`))
	for range 5 {
		value = value.Fields()[0].Value
		testkit.Equal(t, len(value.Schemas()), 1)
	}
}

func TestAnExampleHasWhatEveryPartRequires(t *testing.T) {
	t.Parallel()
	const schema = `{"allOf":[{"properties":{"n":{"type":"integer"}}},{"properties":{"n":{"minimum":5}},"required":["n"]}],
		"oneOf":[{"type":"null"},{"required":["kind"],"properties":{"kind":{"const":"x"}}}]}`
	testkit.Equal(t, string(toolschema.ValueOf(parse(t, schema)).Example("v")), `{"kind":"x","n":5}`)
}

func TestAPositionHasEverySchemaThatMayApply(t *testing.T) {
	t.Parallel()
	root := toolschema.NewPosition(parse(t, `{"$defs":{"P":{"format":"password"}},
		"allOf":[{"properties":{"list":{"prefixItems":[{"$ref":"#/$defs/P"}]},"plain":{}}}],
		"then":{"properties":{"map":{"oneOf":[{"additionalProperties":{"$ref":"#/$defs/P"}}]}}}}`))
	testkit.Equal(t, root.Member("list").Item().IsPassword(), true)
	testkit.Equal(t, root.Member("map").Member("any").IsPassword(), true)
	testkit.Equal(t, root.Member("plain").IsPassword(), false)
	testkit.Equal(t, root.Member("unknown").Item().Member("a").IsPassword(), false)
}

func TestAnAbridgedSchemaHasTheSameBriefs(t *testing.T) {
	t.Parallel()
	schema := []byte(`{"required":["id","input"],"$defs":{"State":{"enum":["open","closed",null]}},"properties":{
		"id":{"type":"string","description":"Long prose."},
		"draft":{"type":"boolean"},
		"input":{"required":["teamIds"],"properties":{
			"teamIds":{"type":"array","items":{"type":"string"}},
			"state":{"anyOf":[{"$ref":"#/$defs/State"},{"type":"null"}]},
			"deep":{"properties":{"unread":{}}}}}}}`)
	want := []toolschema.Brief{
		{Name: "id", Required: true, Plain: true},
		{Name: "draft"},
		{Name: "input", Required: true, Fields: []toolschema.Brief{
			{Name: "teamIds", Required: true, Plain: true},
			{Name: "state", Values: []string{"open", "closed"}},
			{Name: "deep"},
		}},
	}
	for _, text := range [][]byte{schema, toolschema.Abridge(schema)} {
		if got := toolschema.Briefs(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
	testkit.Equal(t, string(toolschema.Abridge([]byte("not JSON"))), `{"properties":{}}`)
}
