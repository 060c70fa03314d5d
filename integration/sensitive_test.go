package integration_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

const patients = `
paths:
  /patients:
    post:
      operationId: admit
      requestBody:
        content:
          application/json:
            schema:
              properties:
                ssn: {type: string}
                ward: {type: string}
                door: {type: string, format: password}
                safe: {properties: {digits: {$ref: "#/components/schemas/Digits"}}}
                login: {properties: {password: {type: string, format: password}}}
components: {schemas: {Digits: {type: string, format: password}}}`

func TestSensitiveInputsAreListedByTheirFinalNames(t *testing.T) {
	for rules, want := range map[string]string{
		``: "",
		`adjust: {admit: {inputs: {ssn: {sensitive: true, as: number}}}}`:                         "number",
		`adjust: {admit: {inputs: {ward: {sensitive: true, value: B}}}}`:                          "ward",
		`adjust: {"*": {inputs: {ssn: {sensitive: true}}}, admit: {inputs: {ssn: {as: number}}}}`: "number",
		`adjust: {admit: {inputs: {door: {value: "1234"}}}}`:                                      "door",
		`schemaBytes: 100`: "door safe",
	} {
		tool := Tool(t, Generate(t, patients, "tools: {"+rules+"}"), "admit")
		Equal(t, rules+": "+strings.Join(tool.Sensitive, " "), rules+": "+want)
	}
}

func TestMarkingAnInputSensitiveKeepsTheDigest(t *testing.T) {
	plain := Tool(t, Generate(t, patients), "admit")
	marked := Tool(t, Generate(t, patients, `tools: {adjust: {admit: {inputs: {ssn: {sensitive: true}}}}}`), "admit")
	Equal(t, marked.Digest(), plain.Digest())
	Equal(t, strings.Count(string(plain.InputSchema), `"format":"password"`), 3)
}

func TestAHandWrittenInputCanBeSensitive(t *testing.T) {
	def, err := integration.Parse([]byte(`
integration: acme
tools:
  admit: {does: admit, description: Admits., inputs: {ssn: {type: string, sensitive: true}, ward: {type: string}}}`))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	Equal(t, strings.Join(Tool(t, set, "admit").Sensitive, " "), "ssn")
}
