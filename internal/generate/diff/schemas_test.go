package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// told returns the changes between two sets as one line.
func told(t *testing.T, before, after *toolspec.Set) string {
	t.Helper()
	changes, err := toolspec.Diff(before, after)
	testkit.Must(t, err)
	var lines []string
	for _, c := range changes {
		words := strings.Fields(fmt.Sprintln(c.Impact, c.Kind, c.Input, c.Field, c.Old, c.New))
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func setOf(tool toolspec.Tool) *toolspec.Set {
	tool.Name = "it"
	return &toolspec.Set{Tools: []toolspec.Tool{tool}}
}

func readTaking(schema string) *toolspec.Set {
	return setOf(toolspec.Tool{ReadOnly: true, InputSchema: []byte(schema)})
}

func TestDiffTellsARewordingAnywhereAsMinor(t *testing.T) {
	const described = `{"type":"string","maxLength":5,"description":"Old."}`
	for keyword, value := range map[string]string{
		"allOf":             `[{"minLength":1},INNER]`,
		"anyOf":             `[{"type":"integer","description":"First."},INNER]`,
		"oneOf":             `[{"type":"integer"},INNER]`,
		"prefixItems":       `[INNER]`,
		"patternProperties": `{"^x-":INNER}`,
		"dependentSchemas":  `{"a":{"not":INNER}}`,
		"propertyNames":     `INNER`,
		"contains":          `INNER`,
		"items":             `{"allOf":[{"$ref":"#/$defs/Shared"}]}`,
		"not":               `INNER`,
		"if":                `INNER`,
		"then":              `INNER`,
		"else":              `INNER`,
	} {
		t.Run(keyword, func(t *testing.T) {
			schema := `{"properties":{"a":{"` + keyword + `":` + value + `}},"$defs":{"Shared":INNER}}`
			schema = strings.ReplaceAll(schema, "INNER", described)
			after := func(old, now string) string {
				return told(t, readTaking(schema), readTaking(strings.ReplaceAll(schema, old, now)))
			}
			testkit.Equal(t, after("Old.", "New."), "minor description-changed a Old. New.")
			if got := after(`"Old."`, `"Old.","examples":["x"]`); !strings.HasPrefix(got, "minor input-changed a") {
				t.Errorf("a new example: %s", got)
			}
			if keyword != "items" {
				got := after(`5,"description":"Old."`, `3,"description":"New."`)
				testkit.Holds(t, got, "breaking input-changed a", "minor description-changed a Old. New.")
			}
		})
	}
}

func TestDiffTellsARewordingInABindingsRuleAsMinor(t *testing.T) {
	ruled := func(rule string) *toolspec.Set {
		return setOf(toolspec.Tool{InputSchema: []byte(`{}`), ReadOnly: true, MCP: &toolspec.MCP{Rule: []byte(rule)}})
	}
	const rule = `{"anyOf":[{"required":["a"],"description":"Old."},{"required":["b"]}]}`
	reworded := ruled(strings.Replace(rule, "Old.", "New.", 1))
	testkit.Equal(t, told(t, ruled(rule), reworded), "minor description-changed mcp.rule Old. New.")
	testkit.Holds(t, told(t, ruled(rule), ruled(strings.Replace(rule, `"b"`, `"c"`, 1))), "breaking request-changed")
}

func TestDiffTakesAPropertyNamedDescriptionForARule(t *testing.T) {
	const schema = `{"properties":{"a":{"allOf":[{"properties":{"description":{"type":"string"}}}]}}}`
	got := told(t, readTaking(schema), readTaking(strings.Replace(schema, "string", "integer", 1)))
	testkit.Holds(t, got, "breaking input-changed a")
}

func TestDiffCallsANewInputOnAFreedWriteSensitive(t *testing.T) {
	const schema = `{"properties":{"to":{"type":"object","properties":{"id":{}},"additionalProperties":false},
		"note":{"type":"string"},"pair":{"prefixItems":[{"properties":{"x":{}}}]}}}`
	for _, c := range []struct{ old, now, want string }{
		{`"note":`, `"force":{"description":"Skip checks."},"note":`, "input-added force Skip checks."},
		{`{"properties":{"to"`, `{"required":["all"],"properties":{"all":{},"to"`, "input-required all"},
		{`"id":{}`, `"id":{},"admin":{}`, "input-added to.admin"},
		{`false`, `true`, "input-changed to false true"},
		{`{"type":"string"}`, `{"anyOf":[{"type":"string"},{"type":"object","properties":{"run":{}}}]}`, "input-added note.run"},
		{`"x":{}`, `"x":{},"y":{}`, "input-changed pair"},
	} {
		changed := []byte(strings.Replace(schema, c.old, c.now, 1))
		after := func(tool toolspec.Tool) string {
			tool.InputSchema = []byte(schema)
			before := setOf(tool)
			tool.InputSchema = changed
			return told(t, before, setOf(tool))
		}
		testkit.Holds(t, after(toolspec.Tool{}), "sensitive "+c.want)
		for _, guarded := range []toolspec.Tool{{ReadOnly: true}, {Approval: &toolspec.Approval{}}} {
			if got := after(guarded); got == "" || strings.Contains(got, "sensitive") {
				t.Errorf("%s, on a read or a tool that waits: %q", c.now, got)
			}
		}
	}
}

func TestDiffTellsOfMasks(t *testing.T) {
	tool := func(name, schema string, marked ...string) toolspec.Tool {
		return toolspec.Tool{
			ReadOnly:    true,
			Sensitive:   marked,
			InputSchema: []byte(`{"properties":{"` + name + `":` + schema + `}}`),
			HTTP:        &toolspec.HTTP{Inputs: map[string]toolspec.Place{name: {In: toolspec.InBody, Name: "wire"}}},
		}
	}
	const password = `{"format":"password"}`
	cut := tool("login", `{"type":"object"}`, "login")
	cut.Cut = true
	for name, c := range map[string]struct {
		old, now toolspec.Tool
		unmasked string
	}{
		"a mark goes":              {tool("ssn", `{}`, "ssn"), tool("ssn", `{}`), "ssn"},
		"a mark goes with a name":  {tool("ssn", `{}`, "ssn"), tool("number", `{}`), "number"},
		"a credential is renamed":  {tool("apiKey", `{}`), tool("value", `{}`), "value"},
		"a format goes":            {tool("word", password), tool("word", `{}`), "word"},
		"a mark comes":             {tool("ssn", `{}`), tool("ssn", `{}`, "ssn"), ""},
		"a mark replaces a format": {tool("word", password), tool("word", `{}`, "word"), ""},
		"a format replaces a mark": {tool("word", `{}`, "word"), tool("word", password), ""},
		"a cut ends":               {cut, tool("login", `{"type":"object","properties":{"word":`+password+`}}`), ""},
	} {
		got := told(t, setOf(c.old), setOf(c.now))
		first, _, _ := strings.Cut(got, ";")
		switch {
		case c.unmasked != "" && first != "sensitive input-changed "+c.unmasked,
			c.unmasked == "" && !strings.HasPrefix(got, "minor"):
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDiffShowsNoCredential(t *testing.T) {
	const set = `{"formatVersion":1,"integration":"shop","name":"Shop",CONNECTION"tools":[
	{"name":"get","inputSchema":{},"readOnly":true,"sensitive":["ssn"],
	 "pinned":{"sig":"HIDDEN","ssn":"HIDDEN","apiKey":"HIDDEN","login":[{"password":"HIDDEN"}]},
	 "http":{"method":"GET","path":"/","baseUrl":"https://shop.example?k=HIDDEN","inputs":{"sig":{"in":"query"}}}},
	{"name":"post","inputSchema":{},"readOnly":true,"does":"post","action":{"request":{"method":"POST",
	 "url":"https://shop.example/","body":{"token":"HIDDEN","next":"https://u:HIDDEN@shop.example/?k=HIDDEN"}}}}]}`
	const connection = `"connection":{"oauth2":{"token":"https://id.example/token?k=HIDDEN"}},`
	version := func(connection, value string) *toolspec.Set {
		return parseCompared(t, strings.ReplaceAll(strings.Replace(set, "CONNECTION", connection, 1), "HIDDEN", value))
	}
	for _, before := range []*toolspec.Set{version(connection, "s3cr3t-1"), version("", "s3cr3t-1")} {
		got := told(t, before, version(connection, "s3cr3t-2"))
		if strings.Contains(got, "s3cr3t") || strings.Count(got, "sensitive") != 8 {
			t.Error(got)
		}
	}
}

// tangle returns a schema of types that refer to each other as the seed has it. Only the last has the field odd.
func tangle(types int, seed uint64, odd string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	defs := make([]string, types)
	for i := range defs {
		own := `"id":{"type":"string"}`
		if i == types-1 {
			own = odd
		}
		defs[i] = fmt.Sprintf(`"T%d":{"type":"object","properties":{%s,"next":{"$ref":"#/$defs/T%d"},
			"any":{"type":"array","items":{"$ref":"#/$defs/T%d"}},
			"map":{"additionalProperties":{"$ref":"#/$defs/T%d"}}}}`,
			i, own, (i+1)%types, random.IntN(types), random.IntN(types))
	}
	return `{"properties":{"where":{"$ref":"#/$defs/T0"}},"$defs":{` + strings.Join(defs, ",") + `}}`
}

// Allocations stand for work, since they do not depend on the machine.
func TestDiffsCostGrowsWithTheSchemasSize(t *testing.T) {
	for name, odd := range map[string]string{"alike": `"id":{"type":"string"}`, "unlike": `"odd":{"description":"Odd."}`} {
		cost := func(types int) float64 {
			before, after := readTaking(tangle(types, 1, odd)), readTaking(tangle(types, 2, odd))
			return testing.AllocsPerRun(1, func() {
				changes, err := toolspec.Diff(before, after)
				testkit.Must(t, err)
				testkit.Equal(t, len(changes) == 0, name == "alike")
			})
		}
		if small, large := cost(50), cost(400); large > 12*small {
			t.Errorf("%s: eight times the types took %.0f allocations against %.0f", name, large, small)
		}
	}
}

// However two schemas are tangled, a walk that stops early must not pass a new input as harmless.
func TestDiffFindsANewInputInAnyTangle(t *testing.T) {
	for seed := range uint64(20) {
		before := setOf(toolspec.Tool{InputSchema: []byte(tangle(30, seed, `"id":{"type":"string"}`))})
		after := setOf(toolspec.Tool{InputSchema: []byte(tangle(30, seed+1, `"id":{"type":"string"},"odd":{}`))})
		changes, err := toolspec.Diff(before, after)
		testkit.Must(t, err)
		found := slices.ContainsFunc(changes, func(c toolspec.Change) bool {
			return c.Impact == toolspec.Sensitive && strings.HasSuffix(c.Input, ".odd")
		})
		if !found {
			t.Errorf("seed %d: the new input is not among %d changes", seed, len(changes))
		}
	}
}

func TestDiffOfReadsThatLookLikeWrites(t *testing.T) {
	const description = `{"openapi":"3.1.0","paths":{"/cache/{key}":{"get":{"operationId":"getEntry"}},
		"/cache/flush":{"get":{"operationId":"deleteEntries"}}}}`
	waiting := testkit.Generate(t, description)
	excluded := waiting.Select(nil, []string{"delete-entries"})
	freed := testkit.Generate(t, description)
	freed.Tool("delete-entries").Approval = nil
	freed.FindOverlaps()

	testkit.Equal(t, told(t, waiting, freed), "sensitive no-longer-waits")
	testkit.Equal(t, told(t, excluded, freed), "sensitive added GET /cache/flush")
	testkit.Equal(t, told(t, excluded, waiting), "minor added GET /cache/flush")

	older := testkit.Generate(t, description)
	testkit.Equal(t, len(older.Tool("get-entry").Overlaps), 1)
	older.Tool("get-entry").Overlaps = nil
	testkit.Equal(t, told(t, older, waiting), "")
}

// Each keyword that holds schemas is nested in each other, directly and through a reference.
func TestNoRewordingIsBreakingAtAnyDepth(t *testing.T) {
	holders := []string{
		`{"allOf":[{"minLength":1},X]}`, `{"anyOf":[X,{"type":"null"}]}`, `{"oneOf":[{"type":"null"},X]}`,
		`{"type":"object","anyOf":[{"required":["p"],"properties":{"p":X}}]}`, `{"prefixItems":[X]}`,
		`{"properties":{"p":X}}`, `{"patternProperties":{"^x":X}}`, `{"dependentSchemas":{"p":X}}`,
		`{"additionalProperties":X}`, `{"unevaluatedProperties":X}`, `{"propertyNames":X}`,
		`{"items":X}`, `{"unevaluatedItems":X}`, `{"contains":X}`, `{"contentSchema":X}`,
		`{"not":X}`, `{"if":X}`, `{"then":X}`, `{"else":X}`,
	}
	const described = `{"type":"string","description":"Old."}`
	for _, outer := range holders {
		for _, inner := range holders {
			for _, leaf := range []string{described, `{"$ref":"#/$defs/Shared"}`} {
				input := strings.Replace(outer, "X", strings.Replace(inner, "X", leaf, 1), 1)
				schema := `{"properties":{"a":` + input + `}}`
				if leaf != described {
					schema = `{"properties":{"a":` + input + `},"$defs":{"Shared":` + described + `}}`
				}
				// The tool is a write that runs unasked, for which changes are gravest.
				before := setOf(toolspec.Tool{InputSchema: []byte(schema)})
				after := setOf(toolspec.Tool{InputSchema: []byte(strings.Replace(schema, "Old.", "New.", 1))})
				got := told(t, before, after)
				if !strings.HasPrefix(got, "minor description-changed a") || strings.Contains(got, ";") {
					t.Errorf("%s: %q", input, got)
				}
			}
		}
	}
}
