package integration_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// Each suggestion is applied, and must then allow the call that it was made for.
func TestASuggestedCorrectionAllowsTheCall(t *testing.T) {
	set := Generate(t, misdescribed)
	for _, c := range []struct{ tool, call, want string }{
		{"configure", `{"id":"1","kind":1,"url":"db"}`, `{"url":{"schema":{"type":"string"},"in":"body"}}`},
		{"tags", `{"limit":5}`, `{"limit":{"schema":{"type":"integer"},"in":"query"}}`},
		{"bare", `{"a":true}`, `{"a":{"schema":{"type":"boolean"},"in":"body"}}`},
		{"configure", `{"id":"1"}`, `{"kind":{"required":false}}`},
		{"configure", `{"id":"","kind":1}`, `{"id":{"required":false}}`},
		{"optional", `{"a":1}`, `{"b":{"required":false}}`},
		{"configure", `{"id":"1","kind":1,"content":{}}`, `{"content":{"schema":{"type":["string","object"]}}}`},
		{"configure", `{"id":"1","kind":1,"mode":"b"}`, `{"mode":{"schema":{"type":"string"}}}`},
		{"configure", `{"id":"1","kind":1,"ports":[{"number":"http"}]}`, `{"ports.number":{"schema":{"type":["integer","string"]}}}`},
		{"configure", `{"id":"1","kind":1,"ports":[80]}`, `{"ports":{"schema":{"type":"array"}}}`},
		{"configure", `{"id":"1","kind":1,"main":{"name":"x"}}`, `{"main.name":{"schema":{"type":"string"},"in":"body"},"main.number":{"required":false}}`},
		{"configure", `{"id":"1","kind":1,"limits":{"cpu":1.5}}`, `{"limits.*":{"schema":{}}}`},
		{"configure", `{"id":"1","kind":1,"limits":{"cpu":1.5,"disk":"1G"}}`, `{"limits.*":`},
		{"configure", `{"id":"1","kind":1,"note":null}`, `{"note":{"schema":{},"in":"body"}}`},
		{"configure", `{"id":"1","kind":1,"password":"p"}`, `{"password":{"schema":{"type":"string"},"in":"body"}}`},
		{"tags", `{"X-Tenant":"a"}`, `{"X-Tenant":{"schema":{"type":"string"},"in":"header"}}`},
		{"open", `{"c":1,"body":{}}`, `{"c":`},
	} {
		t.Run(c.call, func(t *testing.T) {
			correction := integration.SuggestCorrection(Tool(t, set, c.tool), []byte(c.call))
			inputs, err := json.Marshal(correction.Inputs)
			Must(t, err)
			Holds(t, string(inputs), c.want)
			corrected := Generate(t, misdescribed, fmt.Sprintf("tools: {adjust: {%s: {inputs: %s}}}", correction.Tool, inputs))
			outcome := outcomeOf(corrected, c.tool, c.call)
			if strings.HasPrefix(outcome, "refused") {
				t.Fatal(outcome)
			}
		})
	}
}

func TestNothingIsSuggestedWhereNoCorrectionHelps(t *testing.T) {
	set := Generate(t, misdescribed, `tools: {adjust: {configure: {inputs: {mode: {value: a}, content: {as: text}}}}}`)
	for _, c := range []struct{ tool, call string }{
		{"configure", `{"id":"1","kind":1}`},
		{"configure", `{"kind":1}`},
		{"configure", `{"id":"1","kind":1,"mode":"a"}`},
		{"configure", `{"id":"1","kind":1,"content":"x"}`},
		{"configure", `[`},
		{"configure", `[]`},
		{"tags", `{"_method":"DELETE"}`},
		{"tags", `{"api_key":"k"}`},
		{"configure", `{"id":"1","kind":1,"Authorization":"k","X-Auth-Token":"k"}`},
	} {
		Equal(t, integration.SuggestCorrection(Tool(t, set, c.tool), []byte(c.call)), nil)
	}
}

func TestNoSuggestionFreesAResourceNameOfItsPattern(t *testing.T) {
	set := Generate(t, `paths: {"/{name=shelves/*}": {get: {operationId: get}}}`)
	Equal(t, integration.SuggestCorrection(Tool(t, set, "get"), []byte(`{"name":"vaults/1"}`)), nil)
}

func ExampleSuggestCorrection() {
	def, _ := integration.Parse([]byte(`
integration: acme
openapi:
  document: {openapi: 3.0.3, paths: {/notes: {get: {operationId: listNotes}}}}`))
	set, _ := integration.Generate(context.Background(), def, integration.Options{})

	correction := integration.SuggestCorrection(set.Tool("list-notes"), []byte(`{"limit": 5}`))
	limit := correction.Inputs["limit"]
	fmt.Println(correction.Kind, correction.Tool, limit.In, string(limit.Schema))
	// Output: openapi list-notes query {"type":"integer"}
}
