package toolschema_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestFindDecimalInteger(t *testing.T) {
	t.Parallel()
	schema, err := toolschema.Parse("schema", []byte(`{
		"properties": {
			"cents": {"$ref": "#/$defs/cents"},
			"pair": {"prefixItems": [{"type": "number"}], "items": {"type": "integer"}},
			"either": {"anyOf": [{"type": "integer"}, {"type": "number"}]},
			"level": {"enum": [1, 2]}
		},
		"patternProperties": {"^n_": {"type": "integer"}},
		"$defs": {"cents": {"type": ["integer", "null"]}}
	}`))
	testkit.Must(t, err)
	for given, want := range map[string]string{
		`{"cents": 42.00}`:     "cents 42.00",
		`{"cents": 42}`:        "",
		`{"cents": 42.5}`:      "",
		`{"pair": [1.0, 1e3]}`: "pair.1 1e3",
		`{"either": 1.0}`:      "",
		`{"level": 2.0}`:       "level 2.0",
		`{"n_a": 1.0}`:         "n_a 1.0",
		`{"other": 1.0}`:       "",
	} {
		value, err := toolschema.Parse("value", []byte(given))
		testkit.Must(t, err)
		path, number := toolschema.FindDecimalInteger(schema, value)
		testkit.Equal(t, strings.TrimSpace(strings.Join(path, ".")+" "+number), want)
	}
}
