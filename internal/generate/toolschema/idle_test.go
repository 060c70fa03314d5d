package toolschema_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestOnlyIdleLimitsAreLeftOut(t *testing.T) {
	const anyTime = `"pattern":"^[0-9T:-]+([.][0-9]+)?(Z|[+-][0-9:]+)$"`
	for schema, want := range map[string]string{
		`{"anyOf":[{"maxLength":5000},{"maxLength":4999}]}`:          `{"anyOf":[{},{"maxLength":4999}]}`,
		`{"properties":{"maxLength":{"items":{"maxLength":65536}}}}`: `{"properties":{"maxLength":{"items":{}}}}`,
		`{"format":"date-time",` + anyTime + `}`:                     `{"format":"date-time"}`,
		`{"format":"date-time","pattern":"Z$"}`:                      `{"format":"date-time","pattern":"Z$"}`,
		`{"not":{"maxLength":5000},"const":{"maxLength":5000}}`:      `{"not":{"maxLength":5000},"const":{"maxLength":5000}}`,
	} {
		testkit.Equal(t, string(toolschema.WithoutIdleLimits([]byte(schema))), want)
	}
}
