package signature_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/signature"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func toolWith(properties, defs string) *toolspec.Tool {
	schema := `{"type":"object","properties":{` + properties + `},"$defs":{` + defs + `}}`
	return &toolspec.Tool{Name: "make", InputSchema: []byte(schema)}
}

func write(t *testing.T, tool *toolspec.Tool, path string) signature.Signature {
	t.Helper()
	written, err := signature.Of(tool, signature.Options{Path: path, Room: 4000})
	testkit.Must(t, err)
	return written
}

func TestEachKindOfValueHasItsNotation(t *testing.T) {
	const defs = `"Any":{"anyOf":[{"type":"string"},{"type":"array","items":{"$ref":"#/$defs/Any"}}]}`
	for schema, want := range map[string]string{
		`{}`:                     "any",
		`{"$ref":"#/$defs/Any"}`: "string | [any]",
		`{"type":"number","exclusiveMinimum":0,"multipleOf":0.5}`:               "number (over 0, a multiple of 0.5)",
		`{"type":"integer","format":"int32","minimum":1,"maximum":2147483647}`:  "integer (min 1)",
		`{"type":"array","prefixItems":[{"type":"string"},{"type":"integer"}]}`: "[string, integer]",
		`{"type":"object","required":["id"]}`:                                   "{id: any}",
		`{"type":"boolean","deprecated":true}`:                                  "boolean // Deprecated.",
		`{"properties":{"x":{}},"minProperties":1,"maxProperties":1}`:           "{\n x?: any\n // takes exactly 1 of these\n}",
		`{"properties":{"x":{}},"anyOf":[{"properties":{"y":{"const":1}}},{}]}`: "{x?: any, and one of: #1{y?: 1} | any}",
		`{"properties":{"x\ny":{"type":"string","description":"Two\nlines."}}}`: "{\n \"x\\ny\"?: string // Two lines.\n}",
	} {
		testkit.Equal(t, write(t, toolWith(`"a":`+schema, defs), "").Text, "a?: "+want+"\n")
	}
}

func TestWhatIsShortenedIsWholeAtItsPath(t *testing.T) {
	var zones []string
	for i := range 300 {
		zones = append(zones, fmt.Sprintf(`"zone%d"`, i))
	}
	story := strings.Repeat("It has a long story. ", 30)
	tool := toolWith(`"zone":{"enum":[`+strings.Join(zones, ",")+`],"description":"The zone. `+story+`Give it in UTC."}`, "")
	short := write(t, tool, "")
	testkit.Holds(t, short.Text, `"zone0"|`, "|… of 300 // The zone. Give it in UTC.…")
	testkit.Equal(t, short.More, "zone")
	whole := write(t, tool, short.More)
	testkit.Holds(t, whole.Text, `"zone299"`, story)
	testkit.Equal(t, whole.More, "")
}

func TestAPathFindsTheAlternativeThatHasItsField(t *testing.T) {
	with := func(name string) string { return `{"properties":{"data":{"properties":{"` + name + `":{}}}}}` }
	tool := toolWith(`"a":{"anyOf":[`+with("x")+","+with("y")+`]}`, "")
	testkit.Equal(t, write(t, tool, "a.data.y").Text, "a#2.data.y?: any\n")
}

func TestARuleOfTheBindingIsTold(t *testing.T) {
	tool := toolWith(`"id":{},"name":{}`, "")
	tool.MCP = &toolspec.MCP{Rule: []byte(`{"anyOf":[{"required":["id"]},{"required":["name"]}]}`)}
	testkit.Holds(t, write(t, tool, "").Text, "// the call needs id, or name\n")
}

func TestAlternativesThatMultiplyEnd(t *testing.T) {
	defs := `"D40":{"type":"object","properties":{"x":{}}}`
	for i := range 40 {
		next := fmt.Sprintf(`{"$ref":"#/$defs/D%d"}`, i+1)
		defs += fmt.Sprintf(`,"D%d":{"anyOf":[%s,{"type":"array","items":%[2]s}]}`, i, next)
	}
	if text := write(t, toolWith(`"a":{"$ref":"#/$defs/D0"}`, defs), "").Text; len(text) > 4000 {
		t.Errorf("it takes %d bytes", len(text))
	}
}

func FuzzOf(f *testing.F) {
	f.Add(`"a":{"anyOf":[{"$ref":"#"},{"type":"array","items":{"properties":{"b.c":{"enum":[1]}}}}]}`, "a#2[0].b.c")
	f.Add(`"a":{"additionalProperties":{"$ref":"#"},"oneOf":[{"properties":{"b":{}}},{"required":["c"]}]}`, "a#1.b")
	f.Fuzz(func(t *testing.T, properties, path string) {
		tool := toolWith(properties, "")
		written, err := signature.Of(tool, signature.Options{Path: path, Room: 400})
		if err == nil && strings.Count(written.Text, "\n") > 100*len(properties)+100 {
			t.Errorf("too many lines: %s", written.Text)
		}
	})
}
