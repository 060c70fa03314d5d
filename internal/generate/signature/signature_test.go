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
	testkit.Holds(t, short.Text, `"zone0"|`, "|… of 300 // The zone. Give it in UTC…")
	testkit.Equal(t, short.More, "zone")
	whole := write(t, tool, short.More)
	testkit.Holds(t, whole.Text, `"zone299"`, story)
	testkit.Equal(t, whole.More, "")
}

func TestWhatTellsLittleIsLeftToItsPath(t *testing.T) {
	const anyTime = `^[0-9T:-]+([.][0-9]+)?(Z|[+-][0-9:]+)$`
	for _, c := range []struct{ schema, brief, whole string }{
		{`"minLength":1,"maxLength":5000`, "string", "string (1..5000 chars)"},
		{`"maxLength":2000`, "string (max 2000 chars)", "string (max 2000 chars)"},
		{`"format":"date-time","pattern":"` + anyTime + `"`, "string (date-time)", "matches " + anyTime},
		{`"format":"date-time","pattern":"Z$"`, "string (date-time, matches Z$)", "matches Z$"},
		{`"enum":["on","off"],"description":"Its mode. Can be on or off."`, `"on"|"off" // Its mode.`, "Can be on or off."},
		{`"default":"on","description":"Its mode. Defaults to on."`, `string = "on" // Its mode.`, "Defaults to on."},
		{`"default":"on","description":"Defaults to off."`, `string = "on" // Defaults to off.`, "Defaults to off."},
		{`"enum":["on","off"],"description":"Must be on."`, `"on"|"off" // Must be on.`, "Must be on."},
	} {
		tool := toolWith(`"a":{"type":"string",`+c.schema+`}`, "")
		testkit.Equal(t, write(t, tool, "").Text, "a?: "+c.brief+"\n")
		testkit.Holds(t, write(t, tool, "a").Text, c.whole)
	}
}

func TestAnIDWithASourceNeedsNoMore(t *testing.T) {
	const limited = `"type":"string","pattern":"^[a-z]+$"`
	tool := toolWith(`"id":{`+limited+`,"description":"ID of the hook to delete."},`+
		`"id_name":{`+limited+`,"description":"Name of the team."}`, "")
	tool.IDSources = []toolspec.IDSource{
		{Input: "id", Tools: []string{"list-hooks"}},
		{Input: "id_name", Tools: []string{"list-groups"}},
	}
	testkit.Holds(t, write(t, tool, "").Text, "id?: string\n",
		"id_name?: string (matches ^[a-z]+$) // Name of the team.\n")
	const whole = "id?: string (matches ^[a-z]+$) // ID of the hook to delete.\nid: from list-hooks\n"
	testkit.Equal(t, write(t, tool, "id").Text, whole)
}

func TestANoteOnPagingStaysOnlyIfItHasAFact(t *testing.T) {
	tool := toolWith(`"page":{"description":"The page number (1-based)."},`+
		`"pageSize":{"description":"Number of results to return per page."}`, "")
	testkit.Equal(t, write(t, tool, "").Text, "page?: any // The page number (1-based).\npageSize?: any\n")
}

func TestASentenceThatIsCutDoesNotRunIntoTheNext(t *testing.T) {
	text := "A name" + strings.Repeat(" and a name", 12) + ". Give it in the format of a host."
	testkit.Holds(t, signature.Brief(text, 110), "… Give it in")
}

func TestANoteGoesOnPastACaveat(t *testing.T) {
	const text = "Optional. For cards only. The text on the buyer's statement. Banks show it in capitals."
	testkit.Equal(t, signature.Brief(text, 110), "Optional. For cards only. The text on the buyer's statement…")
}

func TestAPathFindsTheAlternativeThatHasItsField(t *testing.T) {
	with := func(name string) string { return `{"properties":{"data":{"properties":{"` + name + `":{}}}}}` }
	tool := toolWith(`"a":{"anyOf":[`+with("x")+","+with("y")+`]}`, "")
	testkit.Equal(t, write(t, tool, "a.data.y").Text, "a#2.data.y?: any\n")
}

func TestAPathIntoWhatWasNotSavedSaysSo(t *testing.T) {
	tool := toolWith(`"a":{"type":"object"}`, "")
	tool.Cut = true
	_, err := signature.Of(tool, signature.Options{Path: "a.b"})
	testkit.Holds(t, fmt.Sprint(err), "generated again")
}

func TestARuleOfTheBindingIsTold(t *testing.T) {
	tool := toolWith(`"id":{},"name":{}`, "")
	tool.MCP = &toolspec.MCP{Rule: []byte(`{"anyOf":[{"required":["id"]},{"required":["name"]}]}`)}
	testkit.Holds(t, write(t, tool, "").Text, "// the call needs id, or name\n")
}

func TestWhatABodyNeedsIsToldOnce(t *testing.T) {
	set := testkit.Generate(t, `paths: {/a: {post: {requestBody: {content: {application/json: {schema:
  {type: object, required: [size], properties: {size: {type: integer, description: In bytes.}}}}}}}}}`)
	testkit.Equal(t, write(t, &set.Tools[0], "").Text, "size?: integer // In bytes.\n// a call with a body needs size\n")
	testkit.Holds(t, write(t, &set.Tools[0], "size").Text, "Required if")
}

func TestWhatACallNeedsIsWholeHoweverLittleRoomThereIs(t *testing.T) {
	var names, properties []string
	for i := range 12 {
		names = append(names, fmt.Sprintf("input_number_%d", i))
		properties = append(properties, `"`+names[i]+`":{}`)
	}
	tool := toolWith(strings.Join(properties, ","), "")
	tool.MCP = &toolspec.MCP{Rule: []byte(`{"required":["` + strings.Join(names, `","`) + `"]}`)}
	written, err := signature.Of(tool, signature.Options{Room: 100})
	testkit.Must(t, err)
	testkit.Holds(t, written.Text, "needs "+strings.Join(names, " and ")+"\n")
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
