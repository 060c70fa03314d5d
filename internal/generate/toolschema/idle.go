package toolschema

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// idleLength is a length of text that a model does not reach by chance. Some APIs put it on every string.
const idleLength = 5000

// IsIdleLimit reports whether a keyword of a string with that format tells a model nothing,
// although calls are checked against it.
func IsIdleLimit(keyword, value, format string) bool {
	switch keyword {
	case "maxLength":
		length, _ := strconv.ParseFloat(value, 64)
		return length >= idleLength
	case "pattern":
		// One that refuses an offset or a fraction of a second says more than the format does.
		takesZones := strings.Contains(value, "Z") && strings.Contains(value, "[+-]")
		takesFraction := strings.Contains(value, "([.]") || strings.Contains(value, `(\.`)
		return format == "date-time" && takesZones && takesFraction
	}
	return false
}

// WithoutIdleLimits returns a schema for a model to read, without what [IsIdleLimit] reports.
func WithoutIdleLimits(schema []byte) []byte {
	hasDatePattern := bytes.Contains(schema, []byte(`"pattern"`)) && bytes.Contains(schema, []byte(`"date-time"`))
	if !hasDatePattern && !bytes.Contains(schema, []byte(`"maxLength"`)) {
		return schema
	}
	doc, err := document.ParseJSON("schema", document.View(schema))
	if err != nil {
		return schema
	}
	return appendWithoutIdle(make([]byte, 0, len(schema)), doc.Root())
}

// appendWithoutIdle appends a schema, or a list of them.
func appendWithoutIdle(dst []byte, n document.Node) []byte {
	if n.Kind() == document.Array {
		dst = append(dst, '[')
		for item := range n.Items() {
			dst = appendWithoutIdle(document.AppendComma(dst), item)
		}
		return append(dst, ']')
	}
	if n.Kind() != document.Object {
		return n.AppendJSON(dst)
	}
	dst = append(dst, '{')
	format := n.Get("format").Text()
	for keyword, value := range n.Members() {
		if IsIdleLimit(keyword, value.Text(), format) {
			continue
		}
		dst = document.AppendKey(dst, keyword)
		// Under any other keyword a looser schema could refuse more, as it does under "not" and "oneOf".
		switch keyword {
		case "items", "prefixItems", "additionalProperties", "anyOf", "allOf":
			dst = appendWithoutIdle(dst, value)
		case "properties", "$defs":
			dst = appendEachWithoutIdle(dst, value)
		default:
			dst = value.AppendJSON(dst)
		}
	}
	return append(dst, '}')
}

// appendEachWithoutIdle appends an object whose members are schemas.
func appendEachWithoutIdle(dst []byte, schemas document.Node) []byte {
	dst = append(dst, '{')
	for name, schema := range schemas.Members() {
		dst = appendWithoutIdle(document.AppendKey(dst, name), schema)
	}
	return append(dst, '}')
}
