package toolspec

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/naming"
)

// exampleValues bounds an example, since a schema can require itself.
const exampleValues = 200

// Example returns a small value to start from: the schema's default, or its
// first example or allowed value, or else a placeholder of the right type. An
// object has only the fields it needs. A placeholder may not fit a pattern.
func (in Input) Example() json.RawMessage {
	budget := exampleValues
	return in.appendExample(nil, &budget)
}

func (in Input) appendExample(dst []byte, budget *int) []byte {
	choices := alternatives(in.schemas)
	first := slices.IndexFunc(choices, func(n document.Node) bool { return !slices.Equal(typesOf(n), []string{"null"}) })
	if *budget--; *budget < 0 || first < 0 {
		return append(dst, "null"...)
	}
	schema := choices[first]
	types := slices.DeleteFunc(typesOf(schema), func(name string) bool { return name == "null" })
	kind := cmp.Or(append(types, "string")...)

	stated := valuesOf(schema)
	if len(stated) == 0 {
		stated = slices.Concat([]document.Node{in.keyword("default")}, slices.Collect(in.keyword("examples").Items()))
		// Descriptions often give these in the wrong type, or as whole documents.
		want := map[string]document.Kind{"string": document.String, "integer": document.Number, "number": document.Number}[kind]
		stated = slices.DeleteFunc(stated, func(n document.Node) bool { return n.Kind() != want || n.Text() == "" || len(n.Text()) > 60 })
	}
	if i := slices.IndexFunc(stated, document.Node.Given); i >= 0 {
		return stated[i].AppendJSON(dst)
	}
	switch kind {
	case "boolean":
		return append(dst, "true"...)
	case "integer", "number":
		value := max(1, math.Ceil(limit(schema, "minimum", 1)), math.Floor(limit(schema, "exclusiveMinimum", 0))+1)
		value = min(value, math.Floor(limit(schema, "maximum", value)), math.Ceil(limit(schema, "exclusiveMaximum", value+1))-1)
		return strconv.AppendFloat(dst, value, 'f', -1, 64)
	case "array":
		dst = append(dst, '[')
		item := Input{Name: in.Name, schemas: []document.Node{schema.Get("items")}}
		for n := max(1, limit(schema, "minItems", 1)); n > 0 && *budget > 0; n-- {
			dst = item.appendExample(document.AppendComma(dst), budget)
		}
		return append(dst, ']')
	case "object":
		dst = append(dst, '{')
		missing := limit(schema, "minProperties", 0) - float64(schema.Get("required").Len())
		for _, field := range (Input{schemas: []document.Node{schema}}).Fields() {
			if (field.Required || missing > 0) && *budget > 0 {
				if !field.Required {
					missing--
				}
				dst = field.appendExample(document.AppendKey(dst, field.Name), budget)
			}
		}
		return append(dst, '}')
	}
	return document.AppendString(dst, placeholder(in.Name, schema))
}

func placeholder(name string, schema document.Node) string {
	switch schema.Get("format").Text() {
	case "date":
		return "2030-01-31"
	case "date-time":
		return "2030-01-31T12:00:00Z"
	case "email":
		return "name@example.com"
	case "uri", "url":
		return "https://example.com"
	case "hostname":
		return "example.com"
	case "uuid":
		return "00000000-0000-0000-0000-000000000000"
	}
	text := cmp.Or(strings.ToUpper(strings.ReplaceAll(naming.Kebab(name), "-", "_")), "TEXT")
	text += strings.Repeat("X", max(0, int(min(limit(schema, "minLength", 0), 100))-len(text)))
	return text[:int(max(0, min(limit(schema, "maxLength", 200), float64(len(text)))))]
}

func limit(schema document.Node, keyword string, otherwise float64) float64 {
	if value, err := strconv.ParseFloat(schema.Get(keyword).Text(), 64); err == nil {
		return value
	}
	return otherwise
}
