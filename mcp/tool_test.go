package mcp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestOnlyAToolMarkedAsReadingRuns(t *testing.T) {
	for annotations, runs := range map[string]bool{
		`{"readOnlyHint":true}`:                          true,
		`{"readOnlyHint":true,"destructiveHint":false}`:  true,
		`{"readOnlyHint":true,"destructiveHint":true}`:   false,
		`{"readOnlyHint":true,"destructiveHint":"true"}`: false,
		`{"readOnlyHint":"true"}`:                        false,
		`{"destructiveHint":false}`:                      false,
		`null`:                                           false,
	} {
		set := generate(t, mcp.Settings{Document: `[{"name":"get","annotations":` + annotations + `}]`})
		if got := set.Tools[0].Approval == nil; got != runs {
			t.Errorf("%s: runs is %v", annotations, got)
		}
	}
	set := generate(t, mcp.Settings{Document: `[{"name":"get","annotations":{"readOnlyHint":true}},{"name":"get"},{"name":"get"}]`})
	if len(set.Tools) != 1 || set.Tools[0].Approval == nil || codes(set) != "[repeated-tool]" {
		t.Errorf("of entries that disagree, got %+v", set)
	}
}

// serverArguments returns what the server would get for inputs that include the tool's pins.
func serverArguments(t *testing.T, tool *toolspec.Tool, inputs string) (json.RawMessage, error) {
	t.Helper()
	tree, err := wire.Parse("inputs", []byte(inputs))
	if err != nil {
		t.Fatal(err)
	}
	call := source.Call{Set: &toolspec.Set{}, Tool: tool, Inputs: []byte(inputs), Tree: tree}
	return mcp.BuildArguments(t.Context(), call)
}

// arguments checks inputs as a call does, and returns what the server would get, or "refused".
func arguments(t *testing.T, tool *toolspec.Tool, inputs string) string {
	t.Helper()
	checker, err := toolspec.NewChecker(tool.InputSchema)
	if err != nil {
		t.Fatal(err)
	}
	var got json.RawMessage
	if err = checker.Check([]byte(inputs)); err == nil {
		got, err = serverArguments(t, tool, inputs)
	}
	var misfit *toolspec.InputError
	if errors.As(err, &misfit) {
		return "refused"
	} else if err != nil {
		t.Fatal(err)
	}
	return string(got)
}

func TestARuleAtTheRootIsLiftedAndKept(t *testing.T) {
	const id, path = `{"properties":{"id":{"type":"integer"}},"required":["id"]}`, `{"properties":{"path":{"type":"string"}},"required":["path"]}`
	for _, c := range []struct{ schema, takes, refuses string }{
		{`{"type":"object","anyOf":[` + id + `,` + path + `]}`, `{"id":1} {"path":"a"} {"id":1,"path":"a"}`, `{} {"id":"a"} {"id":1,"more":1}`},
		{`{"oneOf":[` + id + `,` + path + `]}`, `{"id":9007199254740993} {"path":"a"}`, `{} {"id":1,"path":"a"}`},
		{`{"properties":{"a":{"type":"string"},"b":{}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`, `{"a":"x"} {"b":1}`, `{} {"a":1} {"a":"x","b":1}`},
		{`{"oneOf":[` + id + `,{"properties":{"all":{"type":"boolean"}}}]}`, `{} {"id":1} {"all":true}`, `{"all":1}`},
		{`{"allOf":[` + id + `,` + path + `]}`, `{"id":1,"path":"a"}`, `{"id":1}`},
		{`{"$ref":"#/$defs/in","$defs":{"in":{"anyOf":[{"$ref":"#/$defs/id"},` + path + `,{"type":"null"}]},"id":` + id + `}}`, `{"id":1} {"path":"a"}`, `{}`},
		{`{"oneOf":[{"properties":{"k":{"const":"n"},"v":{"type":"integer"}},"required":["k"]},{"properties":{"k":{"const":"s"},"v":{"type":"string"}},"required":["k"]}]}`,
			`{"k":"n","v":1} {"k":"s","v":"a"}`, `{} {"k":"n","v":"a"} {"k":"x"}`},
		{`{"properties":{"k":{}},"if":{"properties":{"k":{"const":1}},"required":["k"]},"then":` + path + `}`, `{} {"k":2} {"k":1,"path":"a"}`, `{"k":1}`},
		{`{"properties":{"a":{}},"dependencies":{"a":["b"]}}`, `{} {"a":1,"b":2}`, `{"a":1}`},
		{`{"properties":{"a":{},"b":{}},"not":{"required":["a","b"]},"minProperties":1}`, `{"a":1}`, `{} {"a":1,"b":2}`},
		{`{"properties":{"n":{"type":"integer"},"more":{"$ref":"#"}},"anyOf":[{"$ref":"#"},{"required":["n"]}]}`, `{"n":1,"more":{"n":2}}`, `{"more":{"n":"a"}}`},
	} {
		tool := toolOf(t, c.schema)
		var root map[string]json.RawMessage
		if err := json.Unmarshal(tool.InputSchema, &root); err != nil {
			t.Fatal(err)
		}
		for key := range root {
			if !slices.Contains([]string{"type", "properties", "required", "additionalProperties", "$defs"}, key) {
				t.Errorf("%s is at the root of %s", key, tool.InputSchema)
			}
		}
		for inputs := range strings.FieldsSeq(c.takes) {
			if got := arguments(t, tool, inputs); got != inputs {
				t.Errorf("%s: %s gives %s", c.schema, inputs, got)
			}
		}
		for inputs := range strings.FieldsSeq(c.refuses) {
			if got := arguments(t, tool, inputs); got != "refused" {
				t.Errorf("%s takes %s", c.schema, inputs)
			}
		}
	}
	if tool := toolOf(t, `{"anyOf":[`+id+`,`+path+`]}`); !strings.Contains(string(tool.InputSchema), "Give id, or path.") {
		t.Errorf("the choice is not explained: %s", tool.InputSchema)
	}
	for inputs, want := range map[string]string{`{}`: "'id', or missing properties: 'path'", `{"id":1,"path":"a"}`: "give only one of its alternatives"} {
		if _, err := serverArguments(t, toolOf(t, `{"oneOf":[`+id+`,`+path+`]}`), inputs); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v", inputs, err)
		}
	}
}

func TestInputsBecomeTheServersArguments(t *testing.T) {
	const open = `{"properties":{"a":{"type":"integer"}},"additionalProperties":{"type":"string"}}`
	for _, c := range [][3]string{
		{`{"properties":{"page[size]":{}}}`, `{"page_size":1.50}`, `{"page[size]":1.50}`},
		{`{"type":"object"}`, `{}`, `{}`},
		{`{"type":"object"}`, `{"arguments":{"x":[1]}}`, `{"x":[1]}`},
		{`{"type":"object","properties":{}}`, `{"arguments":{}}`, "refused"},
		{`{"type":"object","additionalProperties":false}`, `{"arguments":{}}`, "refused"},
		{`{"required":["a"]}`, `{"a":1,"other_arguments":{"b":2}}`, `{"a":1,"b":2}`},
		{open, `{"a":1,"other_arguments":{"b":"x"}}`, `{"a":1,"b":"x"}`},
		{open, `{"other_arguments":{"b":1}}`, "refused"},
		{open, `{"other_arguments":{"a":"x"}}`, "refused"},
		{open, `{"other_arguments":{"A":"x"}}`, "refused"},
		{`{"patternProperties":{"^x-":{"type":"string"}},"additionalProperties":false}`, `{"arguments":{"x-a":"b"}}`, `{"x-a":"b"}`},
		{`{"patternProperties":{"^x-":{"type":"string"}},"additionalProperties":false}`, `{"arguments":{"y":"b"}}`, "refused"},
		{`{"properties":{"other_arguments":{}},"additionalProperties":true}`, `{"other_arguments":1,"other_arguments_2":{"b":2}}`, `{"other_arguments":1,"b":2}`},
		{`{"$ref":"https://acme.example/in.json"}`, `{"arguments":{"a":1}}`, `{"a":1}`},
	} {
		if got := arguments(t, toolOf(t, c[0]), c[1]); got != c[2] {
			t.Errorf("%s: %s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAPinCannotBeOverriddenAmongTheOthers(t *testing.T) {
	tool := generate(t, mcp.Settings{
		Document: `[{"name":"t","inputSchema":{"properties":{"team":{}},"additionalProperties":true}}]`,
		Tools:    toolspec.Rules{Adjust: map[string]toolspec.Adjustment{"t": {Inputs: map[string]toolspec.InputAdjustment{"team": {Value: []byte(`"ours"`)}}}}},
	}).Tool("t")
	if got, err := serverArguments(t, tool, `{"team":"ours","other_arguments":{"team":"theirs"}}`); err == nil {
		t.Errorf("the server would get %s", got)
	}
}

func TestAWrongHeaderMarkPassesTheToolOver(t *testing.T) {
	for _, properties := range []string{
		`{"a":{"type":"string","x-mcp-header":"a b"}}`,
		`{"a":{"type":"object","x-mcp-header":"A"}}`,
		`{"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}}`,
	} {
		set := generate(t, mcp.Settings{Document: `[{"name":"t","inputSchema":{"properties":` + properties + `}}]`})
		if len(set.Tools) != 0 || codes(set) != "[unreadable]" {
			t.Errorf("%s: got %s %s", properties, names(set), codes(set))
		}
	}
}

func TestASetKeepsWhatTheServerSaid(t *testing.T) {
	list, err := os.ReadFile("../fixtures/notes.mcp.json")
	if err != nil {
		t.Fatal(err)
	}
	var saved strings.Builder
	if err := generate(t, mcp.Settings{Document: string(list)}).WriteJSON(&saved); err != nil {
		t.Fatal(err)
	}
	set, err := toolspec.ParseSet([]byte(saved.String()))
	if err != nil {
		t.Fatal(err)
	}
	search := set.Tool("search-notes")
	if hints := search.MCP.Annotations; hints.Title != "Search notes" || *hints.OpenWorld || hints.Destructive != nil {
		t.Errorf("got %+v", hints)
	}
	if want := "{notes: [{id: integer, title: string}]}"; search.Answer != want {
		t.Errorf("the answer is %q, want %q", search.Answer, want)
	}
	if got := arguments(t, set.Tool("open-note"), `{}`); got != "refused" {
		t.Errorf("the rule was lost: got %s", got)
	}
}

// FuzzList holds every tool of any list to a schema and a rule that compile.
func FuzzList(f *testing.F) {
	f.Add(`{"anyOf":[{"properties":{"a":{"$ref":"#"}},"required":["a"]},{"$ref":"#/anyOf/0"}],"if":{"required":["b"]},"then":{"oneOf":[{},false]}}`)
	f.Add(`{"oneOf":[{"required":["a"]},{"required":["b"]}],"additionalProperties":{"$ref":"#"},"dependencies":{"a":{"properties":{"c":{}}}}}`)
	f.Fuzz(func(t *testing.T, inputSchema string) {
		set, err := try(t, mcp.Settings{Document: `[{"name":"t","inputSchema":` + inputSchema + `}]`}, integration.Limits{})
		if err != nil {
			return
		}
		for _, w := range set.Warnings {
			if strings.Contains(w.Message, "a fault in Spotlight") {
				t.Fatal(w.Message)
			}
		}
		for _, tool := range set.Tools {
			for _, text := range []json.RawMessage{tool.InputSchema, tool.MCP.Rule} {
				if _, err := toolspec.NewChecker(text); err != nil && text != nil {
					t.Fatalf("%s: %v", text, err)
				}
			}
		}
	})
}

func BenchmarkSavedList(b *testing.B) {
	for _, count := range []int{100, 1000, 10_000} {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(`{"name":"get_%d","inputSchema":{"type":"object","properties":{"id":{"type":"integer"},"q":{"type":"string"}},"required":["id"]}}`, i)
		}
		s := mcp.Settings{Document: "[" + strings.Join(entries, ",") + "]"}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				generate(b, s)
			}
		})
	}
}
