package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A schema is one decoded object of a JSON Schema. It is nil where there is none.
type schema = map[string]any

// An integerCheck finds numbers such as 42.00 and 1e3 where a tool takes an integer. JSON Schema lets them
// pass, but a person who types 42.00 into a field of cents did not mean 42.
type integerCheck struct {
	root schema
}

// checkIntegers returns an error for the first such number in what was typed for one input of a tool.
func checkIntegers(inputSchema json.RawMessage, input string, typed json.RawMessage) error {
	root, _ := decodeJSON(inputSchema).(schema)
	inputs := map[string]any{input: decodeJSON(typed)}
	path, number := integerCheck{root: root}.find(inputs, []schema{root})
	if number == "" {
		return nil
	}
	const advice = "write an integer with digits alone, and check its unit"
	if len(path) == 1 {
		return fmt.Errorf("%s has a point or an exponent: %s", number, advice)
	}
	slices.Reverse(path)
	return fmt.Errorf("%s at %s has a point or an exponent: %s", number, strings.Join(path, "."), advice)
}

// decodeJSON keeps the spelling of numbers. It returns nil for what is not JSON.
func decodeJSON(text []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// find returns the first misspelled integer in a value that the schemas describe, with its path from the inside out.
func (c integerCheck) find(value any, schemas []schema) (path []string, number json.Number) {
	if len(schemas) == 0 {
		return nil, ""
	}
	switch value := value.(type) {
	case json.Number:
		if isWholeButNotDigits(value) && slices.ContainsFunc(schemas, c.takesOnlyIntegers) {
			return nil, value
		}
	case map[string]any:
		parents := c.expand(schemas)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if path, number := c.find(value[name], memberSchemas(parents, name)); number != "" {
				return append(path, name), number
			}
		}
	case []any:
		parents := c.expand(schemas)
		for i, item := range value {
			if path, number := c.find(item, itemSchemas(parents, i)); number != "" {
				return append(path, strconv.Itoa(i)), number
			}
		}
	}
	return nil, ""
}

// isWholeButNotDigits passes over fractions, which the workspace refuses wherever they do not fit.
func isWholeButNotDigits(number json.Number) bool {
	value, err := number.Float64()
	return err == nil && value == math.Trunc(value) && strings.ContainsAny(number.String(), ".eE")
}

// takesOnlyIntegers reports whether a schema takes integers, and no other numbers.
func (c integerCheck) takesOnlyIntegers(s schema) bool {
	var types []any
	for _, part := range c.expand([]schema{s}) {
		types = append(types, listOf(part["type"])...)
		if part["type"] == nil {
			types = append(types, numberTypes(part["enum"])...)
			types = append(types, numberTypes(part["const"])...)
		}
	}
	return slices.Contains(types, "integer") && !slices.Contains(types, "number")
}

// numberTypes returns the type of each number in an enum or a const, going by how it is written.
func numberTypes(values any) []any {
	var types []any
	for _, value := range listOf(values) {
		number, isNumber := value.(json.Number)
		if isNumber && strings.ContainsAny(number.String(), ".eE") {
			types = append(types, "number")
		} else if isNumber {
			types = append(types, "integer")
		}
	}
	return types
}

// expand returns the schemas with all that they refer to or are composed of. It follows each reference once.
func (c integerCheck) expand(schemas []schema) []schema {
	all := slices.Clone(schemas)
	followed := map[string]bool{}
	for i := 0; i < len(all); i++ {
		if ref, ok := all[i]["$ref"].(string); ok && !followed[ref] {
			followed[ref] = true
			all = appendSchemas(all, c.resolve(ref))
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf", "then", "else"} {
			all = appendSchemas(all, listOf(all[i][keyword])...)
		}
	}
	return all
}

// resolve follows a reference, which in a tool's schema is always local.
func (c integerCheck) resolve(ref string) any {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err != nil {
		return nil
	}
	var target any = c.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		object, _ := target.(schema)
		target = object[token]
	}
	return target
}

func memberSchemas(parents []schema, name string) []schema {
	var found []schema
	for _, parent := range parents {
		var own []any
		properties, _ := parent["properties"].(schema)
		if property, listed := properties[name]; listed {
			own = append(own, property)
		}
		patterns, _ := parent["patternProperties"].(schema)
		for pattern, property := range patterns {
			if matches, _ := regexp.MatchString(pattern, name); matches {
				own = append(own, property)
			}
		}
		if len(own) == 0 {
			own = append(own, parent["additionalProperties"])
		}
		found = appendSchemas(found, own...)
	}
	return found
}

func itemSchemas(parents []schema, index int) []schema {
	var found []schema
	for _, parent := range parents {
		if prefix := listOf(parent["prefixItems"]); index < len(prefix) {
			found = appendSchemas(found, prefix[index])
		} else {
			found = appendSchemas(found, parent["items"])
		}
	}
	return found
}

// appendSchemas passes over values that are not objects, such as the schema true.
func appendSchemas(schemas []schema, values ...any) []schema {
	for _, value := range values {
		if s, ok := value.(schema); ok {
			schemas = append(schemas, s)
		}
	}
	return schemas
}

// listOf returns a list as it is, nothing for nil, and any other value as a list of one.
func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}
