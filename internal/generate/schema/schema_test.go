package schema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// parse returns a reader of a schema that is written in YAML, and the schema's node.
// References of the form '#/defs/NAME' lead to defs.
func parse(t *testing.T, text, defs string) (*schema.Reader, document.Node) {
	t.Helper()
	limits := document.Limits{Bytes: 1 << 20, Depth: document.DefaultDepth}
	doc, err := document.Parse(t.Context(), "test", nil, "root: "+text+"\ndefs: {"+defs+"}", limits)
	if err != nil {
		t.Fatal(err)
	}
	return &schema.Reader{Refs: &document.Resolver{Root: doc}}, doc.Root().Get("root")
}

func read(t *testing.T, text, defs string) *schema.Schema {
	t.Helper()
	reader, root := parse(t, text, defs)
	return reader.Read(root)
}

func TestRead(t *testing.T) {
	tests := []struct{ name, text, defs, want string }{{
		name: "nullable becomes a type",
		text: `{type: string, nullable: true, enum: [a]}`,
		want: `{"type":["string","null"],"enum":["a",null]}`,
	}, {
		name: "values are read by their type",
		text: `{type: string, enum: [1.10, true]}`,
		want: `{"type":"string","enum":["1.10","true"]}`,
	}, {
		name: "a boolean bound becomes a number",
		text: `{minimum: 1, exclusiveMinimum: true}`,
		want: `{"exclusiveMinimum":1}`,
	}, {
		name: "allOf keeps the tighter bound",
		text: `{allOf: [{maxLength: 5}, {maxLength: 9}]}`,
		want: `{"maxLength":5}`,
	}, {
		name: "a readOnly property is neither offered nor required",
		text: `{properties: {id: {readOnly: true}, a: {}}, required: [id, a]}`,
		want: `{"properties":{"a":{}},"required":["a"]}`,
	}, {
		name: "oneOf takes any of its alternatives",
		text: `{oneOf: [{type: integer}, {type: number}]}`,
		want: `{"anyOf":[{"type":"integer"},{"type":"number"}]}`,
	}, {
		name: "a pattern that Go cannot check is told in words",
		text: `{pattern: '^(?!a)'}`,
		want: `{"description":"Must match the pattern ^(?!a)"}`,
	}, {
		name: "a pattern is respelled for JavaScript's Unicode mode",
		text: `{pattern: '^[\w-.]{1,2}\:}$'}`,
		want: `{"pattern":"^[\\w\\-.]{1,2}:\\}$"}`,
	}, {
		name: "a rule is kept if it is exact",
		text: `{not: {required: [a]}}`,
		want: `{"not":{"required":["a"]}}`,
	}, {
		name: "a rule is dropped if it rests on what is not checked",
		text: `{not: {format: email}}`,
		want: `{}`,
	}, {
		name: "a recursive schema is shared",
		text: `{$ref: '#/defs/Tree'}`,
		defs: `Tree: {items: {$ref: '#/defs/Tree'}}`,
		want: `{"$ref":"#/$defs/Tree","$defs":{"Tree":{"items":{"$ref":"#/$defs/Tree"}}}}`,
	}, {
		name: "a loop that consumes no input is cut",
		text: `{$ref: '#/defs/Loop'}`,
		defs: `Loop: {type: string, anyOf: [{anyOf: [{$ref: '#/defs/Loop'}, {maxLength: 1}]}, {minLength: 3}]}`,
		want: `{"type":"string"}`,
	}}
	for _, test := range tests {
		if got := string(schema.Whole(read(t, test.text, test.defs))); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestABrokenReferenceIsReportedAndTakesAnything(t *testing.T) {
	written := schema.Write(read(t, `{properties: {a: {$ref: '#/gone'}}}`, ""), schema.DefaultBytes)
	if string(written.JSON) != `{"properties":{"a":{}}}` || len(written.Broken) != 1 {
		t.Fatalf("got %s, with %v", written.JSON, written.Broken)
	}
	if broken := written.Broken[0]; broken.At != "#/root/properties/a" || broken.Node.Line() != 1 {
		t.Errorf("got %+v", broken)
	}
}

func TestWriteShedsDeepProseBeforeStructureAndKeepsEveryInput(t *testing.T) {
	var fields []string
	for i := range 20 {
		fields = append(fields, fmt.Sprintf("field%d: {type: string, description: %s}", i, strings.Repeat("deep ", 20)))
	}
	input := "{type: object, description: The input., properties: {" + strings.Join(fields, ", ") + "}}"
	root := read(t, "{type: object, properties: {input: "+input+"}}", "")
	tests := []struct {
		budget           int
		prose, structure bool
	}{
		{budget: 4000, prose: true, structure: true},
		{budget: 1000, structure: true},
		{budget: 150},
	}
	for _, test := range tests {
		written := schema.Write(root, test.budget)
		text := string(written.JSON)
		if len(text) > test.budget || !json.Valid(written.JSON) || !strings.Contains(text, "The input.") {
			t.Errorf("within %d bytes: %s", test.budget, text)
		}
		if strings.Contains(text, "deep") != test.prose || strings.Contains(text, "field19") != test.structure {
			t.Errorf("%+v: %s", test, text)
		}
		if written.Cut == test.prose {
			t.Errorf("%+v: Cut is %t", test, written.Cut)
		}
	}
}

func TestAReaderStopsAtItsMetersLimit(t *testing.T) {
	reader, root := parse(t, `{properties: {a: {type: string}, b: {type: string}}}`, "")
	reader.Meter = &schema.Meter{Limit: 300}
	written := schema.Write(reader.Read(root), schema.DefaultBytes)
	if !reader.Meter.Exceeded() || len(written.Broken) == 0 {
		t.Errorf("got %s", written.JSON)
	}
}

func TestLiftJoinsThePropertiesOfAlternatives(t *testing.T) {
	reader, root := parse(t, `{anyOf: [
  {properties: {id: {}, email: {}}, required: [id, email]},
  {properties: {id: {}, phone: {}}, required: [id, phone]}]}`, "")
	lifted, ok := reader.Lift(root)
	var names []string
	for _, p := range lifted.Properties {
		names = append(names, p.Name)
	}
	got := fmt.Sprint(ok, names, lifted.Required, lifted.Choices)
	if got != "true [id email phone] [id] [[email] [phone]]" {
		t.Error(got)
	}
}

func TestOnlyAPlainObjectIsSpread(t *testing.T) {
	properties, plain := read(t, `{properties: {a: {}}, required: [b]}`, "").Spread()
	if !plain || !slices.ContainsFunc(properties, func(p schema.Property) bool { return p.Name == "b" }) {
		t.Errorf("got %v, %t", properties, plain)
	}
	if _, plain := read(t, `{properties: {a: {}}, additionalProperties: true}`, "").Spread(); plain {
		t.Error("an object that expects other properties is spread")
	}
}

func TestShape(t *testing.T) {
	const defs = `Pet: {properties: {id: {type: integer}, secret: {writeOnly: true}, 'a b': {}}}`
	for text, want := range map[string]string{
		`{}`:                            "",
		`{items: {$ref: '#/defs/Pet'}}`: `[{id: integer, "a b": any}]`,
		`{anyOf: [{type: string}, {type: 'null'}, {type: [integer, boolean]}]}`: "string | integer | boolean",
	} {
		reader, root := parse(t, text, defs)
		if got := reader.Shape(root); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{
		"Short.":                          "Short.",
		"One sentence. Another sentence.": "One sentence.",
		"Use e.g. this long way of words": "Use e.g. this long…",
		strings.Repeat("é", 20):           strings.Repeat("é", 20),
	} {
		if got := schema.Clip(text, 20); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
