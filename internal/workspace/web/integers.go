package web

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// checkIntegers refuses a number such as 42.00 or 1e3 in what was typed for one input, where the tool takes an
// integer. JSON Schema lets it pass, but a person who types 42.00 into a field of cents did not mean 42.
func checkIntegers(inputSchema json.RawMessage, input string, typed json.RawMessage) error {
	if len(inputSchema) == 0 { // the call's tool is gone
		return nil
	}
	schema, err := toolschema.Parse("schema", inputSchema)
	if err != nil {
		return err
	}
	inputs, err := toolschema.Parse("input", api.Object{{Name: input, Value: typed}}.JSON())
	if err != nil {
		return err
	}
	path, number := toolschema.FindDecimalInteger(schema, inputs)
	if number == "" {
		return nil
	}
	const advice = "write an integer with digits alone, and check its unit"
	if len(path) == 1 {
		return fmt.Errorf("%s has a point or an exponent: %s", number, advice)
	}
	return fmt.Errorf("%s at %s has a point or an exponent: %s", number, strings.Join(path, "."), advice)
}
