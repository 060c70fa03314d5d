package dialect_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

func recursiveTool() toolspec.Tool {
	const branch = `{"type":"object","additionalProperties":false,"required":["TAG"],` +
		`"properties":{"TAG":{"type":"string"},"k":{"$ref":"#/$defs/F"}}}`
	branches := strings.ReplaceAll(branch, "TAG", "a") + "," + strings.ReplaceAll(branch, "TAG", "b")
	schema := `{"type":"object","properties":{"v":{"$ref":"#/$defs/F"}},"$defs":{"F":{"anyOf":[` + branches + `]}}}`
	return toolspec.Tool{Name: "t", InputSchema: []byte(schema)}
}

func nestedArguments(levels int, text string) []byte {
	return []byte(`{"v":` + strings.Repeat(`{"b":"","k":`, levels) + `{"b":"` + text + `","k":null}` + strings.Repeat("}", levels+1))
}

func TestDeepArgumentsAreNotCopiedAtEachLevel(t *testing.T) {
	list := listOf(t, dialect.OpenAIStrict, recursiveTool())
	Equal(t, list.Tools[0].Strict, true)
	arguments := nestedArguments(100, strings.Repeat("x", 1<<20))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call, err := list.Read("t", arguments)
	runtime.ReadMemStats(&after)
	Must(t, err)
	Equal(t, len(call.Inputs), len(arguments)-len(`,"k":null`))
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 4*len(arguments) {
		t.Errorf("%d bytes allocated %d", len(arguments), allocated)
	}
}

func TestArgumentsPastALimitAreRefusedByName(t *testing.T) {
	for _, format := range formats {
		_, err := listOf(t, format, recursiveTool()).Read("t", nestedArguments(4500, ""))
		Says(t, err, "v: is nested deeper than the limit of 128 levels")
	}
}

func TestAModelIsToldWhichInputItMayHaveMeant(t *testing.T) {
	t.Parallel()
	tool := toolspec.Tool{
		Name:        "t",
		InputSchema: []byte(`{"type":"object","additionalProperties":false,"properties":{"filter":{"type":"string"}}}`),
		Pinned:      map[string]json.RawMessage{"owner": []byte(`"me"`)},
	}
	for _, format := range formats {
		_, err := listOf(t, format, tool).Read("t", []byte(`{"filtr":"a","owner":"you"}`))
		Says(t, err, `filtr: is not an input of t; did you mean "filter"?`, "owner: is pinned by the definition")
	}
}
