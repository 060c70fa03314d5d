package dialect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

func TestAnthropicsStrictSchemas(t *testing.T) {
	const defs = `"day":{"type":"string","format":"date"}`
	for _, c := range []struct{ schema, want, given string }{
		{`{"type":"integer","minimum":1}`, `{"type":"integer","description":"(minimum: 1)"}`, `1`},
		{`{"type":"string","format":"uri","pattern":"^h"}`,
			`{"type":"string","description":"(pattern: \"^h\")","format":"uri"}`, `"https://a.example"`},
		{`{"type":["string","null"],"enum":["a",null]}`, `{"anyOf":[{"type":"string","enum":["a"]},{"type":"null"}]}`, `null`},
		{`{"type":"array","items":{"$ref":"#/$defs/day"},"minItems":1,"maxItems":3}`,
			`{"type":"array","description":"(maxItems: 3)","minItems":1,"items":{"type":"string","format":"date"}}`,
			`["2027-03-01"]`},
		{`{"type":"array","items":{"type":"boolean"},"minItems":2}`,
			`{"type":"array","description":"(minItems: 2)","items":{"type":"boolean"}}`, `[true,false]`},
		{`{"type":"object","properties":{"a":{"type":"boolean"}}}`,
			`{"type":"object","properties":{"a":{"type":"boolean"}},"required":[],"additionalProperties":false}`, `{}`},
	} {
		list := listOf(t, dialect.AnthropicStrict, taking(c.schema, defs))
		testkit.Equal(t, list.Tools[0].Strict, true)
		testkit.Equal(t, shown(t, list), c.want)
		testkit.Equal(t, readBack(t, list, c.given), c.given)
	}
	bounded := listOf(t, dialect.AnthropicStrict, taking(`{"type":"integer","minimum":1}`, ""))
	testkit.Equal(t, readBack(t, bounded, "0"), "refused")
}

// withFields returns a tool whose input v has that many properties of one schema, all optional.
func withFields(name string, count int, schema string) toolspec.Tool {
	var fields []string
	for i := range count {
		fields = append(fields, fmt.Sprintf(`"f%d":%s`, i, schema))
	}
	tool := taking(`{"type":"object","properties":{`+strings.Join(fields, ",")+`},"additionalProperties":false}`, "")
	tool.Name = name
	return tool
}

func TestWhatAnthropicsStrictModeCannotDescribe(t *testing.T) {
	const node = `"node":{"type":"object","properties":{"next":{"$ref":"#/$defs/node"}}}`
	for why, tool := range map[string]toolspec.Tool{
		"v takes any value":                    taking(`{}`, ""),
		"v takes properties of any name":       taking(`{"type":"object"}`, ""),
		"next holds itself":                    taking(`{"$ref":"#/$defs/node"}`, node),
		"more than 24 optional properties":     withFields("t", 25, `{"type":"string"}`),
		"more than 16 values of several types": withFields("t", 17, `{"type":["string","null"]}`),
	} {
		list := listOf(t, dialect.AnthropicStrict, tool)
		testkit.Equal(t, list.Tools[0].Strict, false)
		testkit.Equal(t, string(list.Tools[0].Schema), string(tool.InputSchema))
		testkit.Holds(t, list.Warnings[0].Message, why)
	}
}

func TestAnthropicsLimitsHoldForTheWholeRequest(t *testing.T) {
	strictNames := func(tools ...toolspec.Tool) (names []string) {
		for _, tool := range listOf(t, dialect.AnthropicStrict, tools...).Tools {
			if tool.Strict {
				names = append(names, tool.Name)
			}
		}
		return names
	}
	const text = `{"type":"string"}`
	read := withFields("read", 5, text)
	read.ReadOnly = true
	names := strictNames(read, withFields("large", 20, text), withFields("small", 4, text))
	testkit.Equal(t, fmt.Sprint(names), "[large small]")

	var many []toolspec.Tool
	for i := range 25 {
		many = append(many, withFields(fmt.Sprint("t", i), 0, text))
	}
	testkit.Equal(t, len(strictNames(many...)), 20)
}
