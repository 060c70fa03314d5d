//go:build interop

package interop_test

import (
	"encoding/json"
	"maps"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// sampleInputs makes a tool's required inputs, and the optional ones down to this many levels.
func sampleInputs(tool *toolspec.Tool, levels int) []byte {
	var schema map[string]any
	_ = json.Unmarshal(tool.InputSchema, &schema) // Prepare refuses what comes of a bad one
	defs, _ := schema["$defs"].(map[string]any)
	if tool.HTTP.Body != nil && strings.Contains(string(tool.HTTP.Body.Rule), "minProperties") {
		levels = max(levels, 1)
	}
	inputs, _ := json.Marshal(sampler{defs, levels}.value(schema, 0))
	return inputs
}

// sampler makes values from a tool's input schema alone.
type sampler struct {
	defs map[string]any
	// levels is how many levels of objects get their optional properties too.
	levels int
}

func (m sampler) value(schema any, depth int) any {
	s, _ := schema.(map[string]any)
	if ref, ok := s["$ref"].(string); ok {
		return m.value(m.defs[strings.TrimPrefix(ref, "#/$defs/")], depth)
	}
	if branches, ok := s["anyOf"].([]any); ok {
		merged := maps.Clone(s)
		delete(merged, "anyOf")
		first, _ := branches[0].(map[string]any)
		for keyword, value := range first {
			own, isList := merged[keyword].([]any)
			if keyword == "required" && isList {
				value = slices.Concat(own, value.([]any))
			}
			if _, has := merged[keyword]; !has || keyword != "properties" {
				merged[keyword] = value
			}
		}
		return m.value(merged, depth)
	}
	if values, ok := s["enum"].([]any); ok {
		return values[0]
	}
	kind, _ := s["type"].(string)
	if kinds, ok := s["type"].([]any); ok {
		kind = kinds[0].(string)
	}
	bound := func(keyword string, otherwise float64) float64 {
		if n, ok := s[keyword].(float64); ok {
			return n
		}
		return otherwise
	}
	switch {
	case kind == "object" || s["properties"] != nil:
		return m.object(s, depth)
	case kind == "array":
		return slices.Repeat([]any{m.value(s["items"], depth)}, max(1, int(bound("minItems", 1))))
	case kind == "integer" || kind == "number":
		return min(max(bound("minimum", 1), 1), bound("maximum", 1e9))
	case kind == "boolean":
		return false
	}
	return sampleText(s, int(bound("minLength", 0)), int(bound("maxLength", 99)))
}

func (m sampler) object(s map[string]any, depth int) any {
	object := map[string]any{}
	properties, _ := s["properties"].(map[string]any)
	required, _ := s["required"].([]any)
	for _, name := range required {
		object[name.(string)] = m.value(properties[name.(string)], depth+1)
	}
	for name, property := range properties {
		if depth < m.levels {
			object[name] = m.value(property, depth+1)
		}
	}
	if rest, ok := s["additionalProperties"].(map[string]any); ok && len(object) == 0 {
		object["key"] = m.value(rest, depth+1)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) { // a form cannot tell an empty object from empty text
		if len(object) == 0 && depth < 12 && (depth > 0 || m.levels > 0) {
			object[name] = m.value(properties[name], depth+1)
		}
	}
	return object
}

func sampleText(s map[string]any, shortest, longest int) string {
	format, _ := s["format"].(string)
	if text, ok := map[string]string{"date": "2027-01-02", "date-time": "2027-01-02T03:04:05Z", "byte": "aGk="}[format]; ok {
		return text
	}
	if s["contentEncoding"] == "base64" {
		return "aGk="
	}
	if pattern, ok := s["pattern"].(string); ok {
		re, _ := syntax.Parse(pattern, syntax.Perl)
		text := matching(re.Simplify())
		return text + strings.Repeat(text[max(0, len(text)-1):], max(0, shortest-len(text)))
	}
	text := "a b&c" + strings.Repeat("x", shortest)
	return text[:min(len(text), longest)]
}

func matching(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return string(min(re.Rune[len(re.Rune)-1], 'z'))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpAlternate:
		return matching(re.Sub[0])
	default:
		text := ""
		for _, sub := range re.Sub {
			text += matching(sub)
		}
		return text
	}
}
