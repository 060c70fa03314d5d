package condition_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/condition"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// FuzzParse shows that any text is refused with a reason, or gives a schema and words.
func FuzzParse(f *testing.F) {
	f.Add(`{"a":{"type":["integer","null"],"minimum":1,"multipleOf":2}}`)
	f.Add(`{"a":{"items":{"not":{"enum":["x","y"]}},"uniqueItems":true,"maxItems":2}}`)
	f.Add(`{"a":{"anyOf":[{"pattern":"^a"},{"properties":{"b":{"const":null}},"required":["c"],"additionalProperties":false}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		unless, problems := condition.Parse([]byte(text))
		if (unless == nil) == (problems == nil) {
			t.Fatalf("got %v with the problems %v", unless, problems)
		}
		if unless == nil {
			return
		}
		schema, err := document.ParseValue("schema", unless.Schema())
		if err != nil || schema.Get("required").Len() == 0 || unless.String() == "" {
			t.Fatalf("%s, in words %q: %v", unless.Schema(), unless, err)
		}
	})
}
