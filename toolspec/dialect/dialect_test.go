package dialect_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var formats = dialect.Formats()

func listOf(t testing.TB, format dialect.Format, tools ...toolspec.Tool) *dialect.List {
	t.Helper()
	list, err := dialect.New(&toolspec.Set{Tools: tools}, format)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

// taking returns a tool named t, whose required input v has this schema.
func taking(schema, defs string) toolspec.Tool {
	return toolspec.Tool{Name: "t", InputSchema: fmt.Appendf(nil,
		`{"type":"object","properties":{"v":%s},"required":["v"],"additionalProperties":false,"$defs":{%s}}`, schema, defs)}
}

// shown returns what the model is shown of v.
func shown(t *testing.T, list *dialect.List) string {
	t.Helper()
	var root struct{ Properties struct{ V json.RawMessage } }
	if err := json.Unmarshal(list.Tools[0].Schema, &root); err != nil {
		t.Fatalf("%s: %v", list.Tools[0].Schema, err)
	}
	return string(root.Properties.V)
}

// readBack returns the input that a model's v gives, or "refused".
func readBack(t *testing.T, list *dialect.List, v string) string {
	t.Helper()
	call, err := list.Read("t", []byte(`{"v":`+v+`}`))
	var misfit *toolspec.InputError
	if errors.As(err, &misfit) {
		return "refused"
	} else if err != nil {
		t.Fatal(err)
	}
	return string(call.Inputs[len(`{"v":`) : len(call.Inputs)-1])
}

func TestGolden(t *testing.T) {
	for _, format := range formats {
		var got bytes.Buffer
		list := listOf(t, format, notes().Tools...)
		if err := list.WriteJSON(&got); err != nil {
			t.Fatal(err)
		}
		name := "testdata/notes." + string(format) + ".json"
		if *update {
			if err := os.WriteFile(name, got.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(name); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s differs (%v); got:\n%s", name, err, &got)
		}
		for _, list := range []*dialect.List{list, listOf(t, format)} {
			if _, err := json.Marshal(map[string]*dialect.List{"tools": list}); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
	}
}

func TestIntent(t *testing.T) {
	waits := toolspec.Tool{Name: "t", InputSchema: []byte(`{ "type": "object", "additionalProperties": false }`), Approval: &toolspec.Approval{Because: "It pays."}}
	own := toolspec.Tool{Name: "own", InputSchema: []byte(`{"type":"object","properties":{"intent":{"type":"string"}}}`)}
	for _, format := range formats {
		list := listOf(t, format, waits, own)
		if call, err := list.Read("t", []byte(`{"intent":" Pay the bill. "}`)); err != nil || call.Intent != "Pay the bill." || string(call.Inputs) != "{}" {
			t.Errorf("%s: got %+v, %v", format, call, err)
		}
		if call, err := list.Read("own", []byte(`{"intent":"x"}`)); err != nil || call.Intent != "" || string(call.Inputs) != `{"intent":"x"}` {
			t.Errorf("%s: an input of the tool's own gives %+v, %v", format, call, err)
		}
		for _, arguments := range []string{``, `{}`, `{"intent":" "}`, `{"intent":1}`, `{"intent":"a","intent":"b"}`, `[]`, `intent: a`, `{"intent":"a","x":1}`} {
			var misfit *toolspec.InputError
			if _, err := list.Read("t", []byte(arguments)); !errors.As(err, &misfit) {
				t.Errorf("%s: %s gives %v", format, arguments, err)
			}
		}
		if _, err := list.Read("owm", nil); !errors.Is(err, integration.ErrNoTool) || !strings.Contains(err.Error(), "own") {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestALongDescriptionKeepsTheReason(t *testing.T) {
	tool := taking("{}", "")
	tool.Description, tool.Approval = strings.Repeat("Ça dure. ", 113), &toolspec.Approval{Because: "It pays."}
	got := listOf(t, dialect.OpenAI, tool).Tools[0].Description
	if utf8.RuneCountInString(got) > 1024 || !strings.HasSuffix(got, "dure.\n\nEach call waits for a person's approval. It pays.") {
		t.Errorf("got %q", got)
	}
}

func TestAnnotations(t *testing.T) {
	waits := &toolspec.Approval{Because: "x"}
	for _, c := range []struct {
		tool toolspec.Tool
		want string // read-only, destructive, idempotent, open-world
	}{
		{toolspec.Tool{ReadOnly: true, HTTP: &toolspec.HTTP{Method: "GET"}}, "true false true true"},
		{toolspec.Tool{ReadOnly: true, HTTP: &toolspec.HTTP{Method: "GET"}, Approval: waits}, "false true false true"},
		{toolspec.Tool{HTTP: &toolspec.HTTP{Method: "POST"}}, "false true false true"},
		{toolspec.Tool{HTTP: &toolspec.HTTP{Method: "DELETE"}, Approval: waits}, "false true true true"},
		{toolspec.Tool{MCP: &toolspec.MCP{Annotations: toolspec.MCPAnnotations{Destructive: new(false), OpenWorld: new(false)}}, Approval: waits}, "false false false false"},
	} {
		c.tool.Name, c.tool.InputSchema = "t", taking("{}", "").InputSchema
		var got struct {
			Tools []struct{ Annotations map[string]json.RawMessage }
		}
		text, _ := listOf(t, dialect.MCP, c.tool).MarshalJSON()
		if err := json.Unmarshal(text, &got); err != nil {
			t.Fatal(err)
		}
		a := got.Tools[0].Annotations
		if hints := fmt.Sprintf("%s %s %s %s", a["readOnlyHint"], a["destructiveHint"], a["idempotentHint"], a["openWorldHint"]); hints != c.want {
			t.Errorf("%+v: got %s, want %s", c.tool, hints, c.want)
		}
	}
}

func TestTooManyTools(t *testing.T) {
	for format, most := range map[dialect.Format]int{dialect.OpenAI: 128, dialect.OpenAIStrict: 128, dialect.Gemini: 512, dialect.Anthropic: 0, dialect.MCP: 0} {
		tools := make([]toolspec.Tool, 600)
		for i := range tools {
			tools[i] = taking(`{"type":"string"}`, "")
		}
		if most == 0 {
			most = len(tools)
		} else if w := listOf(t, format, tools[:most+1]...).Warnings; len(w) != 1 || w[0].Code != dialect.TooManyTools || !strings.Contains(w[0].Message, "tools.include") {
			t.Errorf("%s: got %v", format, w)
		}
		if w := listOf(t, format, tools[:most]...).Warnings; w != nil {
			t.Errorf("%s: got %v", format, w)
		}
	}
}

func TestWhatCannotBeListed(t *testing.T) {
	waits := &toolspec.Approval{Because: "x"}
	for _, tool := range []toolspec.Tool{
		{}, {InputSchema: []byte("[]")}, {InputSchema: []byte(`{"type":`), Approval: waits},
		{InputSchema: []byte(`{"type":"object","properties":{"intent":{}}}`), Approval: waits},
	} {
		tool.Name = "odd"
		if _, err := dialect.New(&toolspec.Set{Tools: []toolspec.Tool{tool}}, dialect.Anthropic); err == nil || !strings.Contains(err.Error(), "odd") {
			t.Errorf("%s: got %v", tool.InputSchema, err)
		}
	}
	if _, err := dialect.New(&toolspec.Set{}, "soap"); err == nil {
		t.Error("an unknown format was taken")
	}
}

// doubling returns definitions d0 to dN, each of which uses the next twice.
func doubling(n int, shape string) string {
	var defs []string
	for i := range n {
		defs = append(defs, fmt.Sprintf(`"d%d":`, i)+strings.ReplaceAll(shape, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
	}
	return strings.Join(append(defs, fmt.Sprintf(`"d%d":{"type":"string"}`, n)), ",")
}

func TestReferencesNeverExplode(t *testing.T) {
	for _, shape := range []string{
		`{"type":"object","properties":{"a":NEXT,"b":NEXT,"c":NEXT}}`,
		`{"anyOf":[NEXT,NEXT]}`,
		`{"anyOf":[{"type":"array","items":NEXT},{"type":"array","items":NEXT,"minItems":1}]}`,
	} {
		for _, format := range formats {
			list := listOf(t, format, taking(`{"$ref":"#/$defs/d0"}`, doubling(60, shape)))
			if size := len(list.Tools[0].Schema); size > 32768 {
				t.Errorf("%s makes %d bytes of %s", format, size, shape)
			}
		}
	}
}

// FuzzRead holds any schema to valid JSON in each format, and any arguments to inputs that fit or a refusal.
func FuzzRead(f *testing.F) {
	f.Add(`{"type":["object","null"],"properties":{"a-b":{"$ref":"#/properties/v"},"c":{"enum":[1,"x",null]}}}`, `{"a_b":"{}","c":null,"set_to_null":["c"]}`)
	f.Add(`{"anyOf":[{"type":"array","prefixItems":[{"const":1}],"items":false},{"type":"object"}]}`, `[1.0]`)
	f.Fuzz(func(t *testing.T, schema, v string) {
		tool := taking(schema, "")
		checker, err := toolspec.NewChecker(tool.InputSchema)
		if err != nil {
			return
		}
		for _, format := range []dialect.Format{dialect.OpenAIStrict, dialect.AnthropicStrict, dialect.Gemini} {
			list, err := dialect.New(&toolspec.Set{Tools: []toolspec.Tool{tool}}, format)
			if err != nil {
				return
			}
			if text, _ := list.MarshalJSON(); !json.Valid(text) {
				t.Fatalf("%s wrote %s", format, text)
			}
			if call, err := list.Read("t", []byte(`{"v":`+v+`}`)); err == nil && checker.Check(call.Inputs) != nil {
				t.Fatalf("%s read %s", format, call.Inputs)
			}
		}
	})
}
