package toolspec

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

// exampleValues bounds an example, since a schema can require itself.
const exampleValues = 200

// Example returns a small value to start from: the schema's default, or its
// first example or allowed value, or else a placeholder of the right type. An
// object has only the fields it needs, those of its first alternative included.
func (in Input) Example() json.RawMessage {
	e := example{left: exampleValues}
	e.write(in.Name, in.schemas[:min(1, len(in.schemas))])
	return e.json
}

// Needed names the inputs that a smallest call gives: the required ones, and
// those that the first alternative of the binding's rule asks for.
func (t *Tool) Needed(inputs []Input) []string {
	var rule json.RawMessage
	covered := InMCPArgument
	if t.MCP != nil {
		rule = t.MCP.Rule
	} else if t.HTTP != nil && t.HTTP.Body != nil && t.HTTP.Body.Required {
		rule, covered = t.HTTP.Body.Rule, InBody
	}
	var asks way
	if doc, err := document.ParseJSON("rule", string(rule)); err == nil {
		asks = firstWay(doc.Root())
	}
	var needed, optional []string
	required, missing := asks.required(), int(asks.limit("minProperties", 0))
	for _, in := range inputs {
		place := t.Places()[in.Name]
		switch ruled := place.In == covered; {
		case in.Required, ruled && required.Has(place.Name):
			if needed = append(needed, in.Name); ruled {
				missing--
			}
		case ruled:
			optional = append(optional, in.Name)
		}
	}
	return append(needed, optional[:min(max(missing, 0), len(optional))]...)
}

// A way is the schemas that all hold for a value that takes the first of each
// set of alternatives, from the outermost in.
type way []document.Node

func firstWay(schemas ...document.Node) way {
	var all document.Set[document.Node]
	var enter func(schema document.Node)
	enter = func(schema document.Node) {
		if !schema.Given() || !all.Add(schema) {
			return
		}
		enter(referent(schema))
		for branch := range schema.Get("anyOf").Items() {
			if !slices.Equal(typesOf(branch), []string{"null"}) {
				enter(branch)
				break
			}
		}
		for part := range schema.Get("allOf").Items() {
			enter(part)
		}
	}
	for _, schema := range schemas {
		enter(schema)
	}
	return all.List()
}

// each returns what each schema says under a keyword.
func (w way) each(keyword string) (found way) {
	for _, schema := range w {
		if value := schema.Get(keyword); value.Given() {
			found = append(found, value)
		}
	}
	return found
}

func (w way) get(keyword string) document.Node { return cmp.Or(w.each(keyword)...) }

func (w way) limit(keyword string, otherwise float64) float64 {
	if value, err := strconv.ParseFloat(w.get(keyword).Text(), 64); err == nil {
		return value
	}
	return otherwise
}

func (w way) required() (names document.Set[string]) {
	for _, list := range w.each("required") {
		for name := range list.Items() {
			names.Add(name.Text())
		}
	}
	return names
}

func (w way) kind() string {
	for _, schema := range w {
		if types := slices.DeleteFunc(typesOf(schema), func(name string) bool { return name == "null" }); len(types) > 0 {
			return types[0]
		}
	}
	switch {
	case w.get("properties").Given(), w.get("required").Given():
		return "object"
	case w.get("type").Given(), w.get("$ref").Given() && len(w) == len(w.each("$ref")): // only null, or only a loop
		return "null"
	}
	return "string"
}

// stated returns a value that the schemas themselves give, if one will do.
func (w way) stated(kind string) document.Node {
	for _, schema := range slices.Backward(w) { // an alternative narrows what is around it
		if values := valuesOf(schema); slices.ContainsFunc(values, document.Node.Given) {
			return values[slices.IndexFunc(values, document.Node.Given)]
		}
	}
	// Descriptions often give these in the wrong type, or as whole documents.
	want := map[string]document.Kind{"string": document.String, "integer": document.Number, "number": document.Number}[kind]
	for _, n := range slices.AppendSeq(w.each("default"), w.get("examples").Items()) {
		if n.Kind() == want && n.Text() != "" && len(n.Text()) <= 60 && w.matches(n.Text()) {
			return n
		}
	}
	return document.Node{}
}

func (w way) matches(text string) bool {
	matched, err := regexp.MatchString(w.get("pattern").Text(), text)
	return matched || err != nil
}

type example struct {
	json []byte
	left int
}

func (e *example) write(name string, schemas []document.Node) {
	w := firstWay(schemas...)
	kind := w.kind()
	switch stated := w.stated(kind); {
	case kind == "null":
		e.json = append(e.json, "null"...)
	case stated.Given():
		e.json = stated.AppendJSON(e.json)
	case kind == "boolean":
		e.json = append(e.json, "true"...)
	case kind == "integer", kind == "number":
		e.json = strconv.AppendFloat(e.json, w.number(), 'f', -1, 64)
	case kind == "array":
		e.json = append(e.json, '[')
		for n := max(1, w.limit("minItems", 1)); n > 0 && e.spend(); n-- {
			e.json = document.AppendComma(e.json)
			e.write(name, w.each("items"))
		}
		e.json = append(e.json, ']')
	case kind == "object":
		e.writeObject(w)
	default:
		e.json = document.AppendString(e.json, w.text(name))
	}
}

func (e *example) spend() bool {
	e.left--
	return e.left > 0
}

func (e *example) writeObject(w way) {
	var names document.Set[string]
	properties, required := w.each("properties"), w.required()
	missing := int(w.limit("minProperties", 0)) - len(required.List())
	for _, declared := range properties {
		for name := range declared.Members() {
			if required.Has(name) {
				names.Add(name)
			} else if missing > 0 && names.Add(name) {
				missing--
			}
		}
	}
	for _, name := range required.List() {
		names.Add(name)
	}
	for n := 1; n <= min(missing, exampleValues); n++ { // a map, whose keys are the caller's to choose
		names.Add("key" + strconv.Itoa(n))
	}
	e.json = append(e.json, '{')
	for _, name := range names.List() {
		if e.spend() {
			e.json = document.AppendKey(e.json, name)
			schemas := properties.each(name)
			if schemas == nil {
				schemas = w.each("additionalProperties")
			}
			e.write(name, schemas)
		}
	}
	e.json = append(e.json, '}')
}

func (w way) number() float64 {
	value := max(1, math.Ceil(w.limit("minimum", 1)), math.Floor(w.limit("exclusiveMinimum", 0))+1)
	if step := w.limit("multipleOf", 0); step >= 1 {
		value = math.Ceil(value/step) * step
	}
	return min(value, math.Floor(w.limit("maximum", value)), math.Ceil(w.limit("exclusiveMaximum", value+1))-1)
}

func (w way) text(name string) string {
	if text := w.placeholder(name); w.matches(text) {
		return text
	}
	return matching(w.get("pattern").Text(), int(min(max(1, w.limit("minLength", 1)), longestSample)))
}

func (w way) placeholder(name string) string {
	switch w.get("format").Text() {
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
	text += strings.Repeat("X", max(0, int(min(w.limit("minLength", 0), 100))-len(text)))
	return text[:int(max(0, min(w.limit("maxLength", 200), float64(len(text)))))]
}
