package toolschema

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

const (
	// maxExampleValues bounds an example, since a schema can require itself.
	maxExampleValues = 200
	// maxStatedLength is the length of the longest default or example that is used.
	maxStatedLength = 60
	// maxPadding is the most that a placeholder is padded to, to meet a minLength.
	maxPadding = 100
	// maxPlaceholder is the length of the longest placeholder where a schema has no maxLength.
	maxPlaceholder = 200
)

// Example returns a small value to start from: the schema's default, or its first example or allowed value,
// or else a placeholder that is made from name. An object has only the fields that its first alternative needs.
func (v Value) Example(name string) json.RawMessage {
	var schemas Group
	if len(v.groups) > 0 {
		schemas = v.groups[0]
	}
	e := exampleWriter{valuesLeft: maxExampleValues}
	e.write(name, schemas)
	return e.out
}

type exampleWriter struct {
	out        []byte
	valuesLeft int
}

func (e *exampleWriter) write(name string, schemas Group) {
	g := FirstChoice(schemas...)
	kind := exampleType(g)
	stated := statedValue(g, kind)
	switch {
	case kind == "null":
		e.out = append(e.out, "null"...)
	case stated.Given():
		e.out = stated.AppendJSON(e.out)
	case kind == "boolean":
		e.out = append(e.out, "true"...)
	case kind == "integer", kind == "number":
		e.out = strconv.AppendFloat(e.out, exampleNumber(g), 'f', -1, 64)
	case kind == "array":
		e.writeList(name, g)
	case kind == "object":
		e.writeObject(g)
	default:
		e.out = document.AppendString(e.out, exampleText(g, name))
	}
}

// reserve counts one more value, and reports whether there is room for it.
func (e *exampleWriter) reserve() bool {
	e.valuesLeft--
	return e.valuesLeft > 0
}

func (e *exampleWriter) writeList(name string, g Group) {
	e.out = append(e.out, '[')
	for n := max(1, g.Limit("minItems", 1)); n > 0 && e.reserve(); n-- {
		e.out = document.AppendComma(e.out)
		e.write(name, g.each("items"))
	}
	e.out = append(e.out, ']')
}

func (e *exampleWriter) writeObject(g Group) {
	e.out = append(e.out, '{')
	for _, name := range neededMembers(g) {
		if !e.reserve() {
			break
		}
		schemas := g.each("properties").each(name)
		if schemas == nil {
			schemas = g.each("additionalProperties")
		}
		e.out = document.AppendKey(e.out, name)
		e.write(name, schemas)
	}
	e.out = append(e.out, '}')
}

// neededMembers names an object's required members, and as many others as its minProperties asks for.
func neededMembers(g Group) []string {
	var names document.Set[string]
	required := g.Required()
	missing := int(g.Limit("minProperties", 0)) - len(required.List())
	for name := range g.properties() {
		if required.Has(name) {
			names.Add(name)
		} else if missing > 0 && names.Add(name) {
			missing--
		}
	}
	for _, name := range required.List() {
		names.Add(name)
	}
	// What is still missing belongs to a map, whose keys are the caller's to choose.
	for n := 1; n <= min(missing, maxExampleValues); n++ {
		names.Add("key" + strconv.Itoa(n))
	}
	return names.List()
}

// exampleType returns the outermost type that is not null, or else the likeliest.
func exampleType(g Group) string {
	for _, schema := range g {
		for _, name := range (Group{schema}).types() {
			if name != "null" {
				return name
			}
		}
	}
	onlyLoops := g.has("$ref") && len(g.each("$ref")) == len(g)
	switch {
	case g.has("properties"), g.has("required"):
		return "object"
	case g.has("type"), onlyLoops:
		return "null"
	}
	return "string"
}

// statedValue returns a value that the schemas themselves give, if one will do.
func statedValue(g Group, kind string) document.Node {
	// An alternative narrows what is around it, so the innermost list of values counts.
	for _, schema := range slices.Backward(g) {
		for _, value := range (Group{schema}).values() {
			if value.Given() {
				return value
			}
		}
	}
	// Descriptions often give defaults and examples in the wrong type, or as whole documents.
	var wanted document.Kind
	switch kind {
	case "string":
		wanted = document.String
	case "integer", "number":
		wanted = document.Number
	default:
		return document.Node{}
	}
	for _, value := range slices.AppendSeq(g.each("default"), g.get("examples").Items()) {
		text := value.Text()
		if value.Kind() == wanted && text != "" && len(text) <= maxStatedLength && fitsPattern(g, text) {
			return value
		}
	}
	return document.Node{}
}

// fitsPattern takes a pattern that cannot be compiled to match.
func fitsPattern(g Group, text string) bool {
	matched, err := regexp.MatchString(g.get("pattern").Text(), text)
	return matched || err != nil
}

// exampleNumber returns 1, or the nearest whole number within the limits.
func exampleNumber(g Group) float64 {
	value := max(1, math.Ceil(g.Limit("minimum", 1)))
	value = max(value, math.Floor(g.Limit("exclusiveMinimum", 0))+1)
	if step := g.Limit("multipleOf", 0); step >= 1 {
		value = math.Ceil(value/step) * step
	}
	value = min(value, math.Floor(g.Limit("maximum", value)))
	return min(value, math.Ceil(g.Limit("exclusiveMaximum", value+1))-1)
}

func exampleText(g Group, name string) string {
	text := placeholder(g, name)
	if fitsPattern(g, text) {
		return text
	}
	minLength := min(max(1, g.Limit("minLength", 1)), maxSampleLength)
	return sampleOf(g.get("pattern").Text(), int(minLength))
}

// placeholder returns a text of the schema's format, or else the name in capitals.
func placeholder(g Group, name string) string {
	switch g.get("format").Text() {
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
	snakeCase := strings.ReplaceAll(naming.Kebab(name), "-", "_")
	text := cmp.Or(strings.ToUpper(snakeCase), "TEXT")
	minLength := int(min(g.Limit("minLength", 0), maxPadding))
	text += strings.Repeat("X", max(0, minLength-len(text)))
	length := min(g.Limit("maxLength", maxPlaceholder), float64(len(text)))
	return text[:int(max(0, length))]
}
