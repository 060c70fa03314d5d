package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// isConverted reports whether a keyword can change a converted schema, prose aside.
func isConverted(key string) bool {
	switch key {
	case "type", "enum", "const", "default", "required", "items", "prefixItems", "anyOf", "oneOf",
		"additionalProperties", "unevaluatedProperties", "patternProperties",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
		"pattern", "format", "contentEncoding", "contentMediaType", "uniqueItems", "deprecated",
		"not", "if", "contains", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies":
		return true
	}
	return false
}

// take folds in one keyword of the part n. One of the wrong type is dropped.
func (m *merger) take(n document.Node, key string, value document.Node) {
	switch key {
	case "type":
		m.takeTypes(value)
	case "enum":
		if value.Kind() == document.Array && value.Len() > 0 {
			m.enums = append(m.enums, value)
			m.enumOwner = n
		}
	case "const":
		m.enums = append(m.enums, value)
	case "default":
		m.defaultValue = value
	case "example", "x-example":
		m.example = value
	case "examples":
		for item := range value.Items() {
			m.example = item
			break
		}
	case "title":
		m.title = value
	case "discriminator":
		m.discriminator = value
	case "required":
		addNames(&m.required, value)
	case "anyOf", "oneOf":
		m.takeChoices(key, value)
	case "minimum", "maximum":
		exclusive := "exclusiveM" + key[1:]
		if n.Get(exclusive).True() {
			key = exclusive
		}
		m.takeBound(key, value)
	case "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		m.takeBound(key, value)
	case "pattern":
		m.takePattern(value)
	case "format", "contentEncoding", "contentMediaType":
		if value.Kind() == document.String && value.Text() != "" {
			m.set(key, quote(value.Text()))
			m.markLossy() // None of these is checked, so every value would pass a test for one.
		}
	case "uniqueItems", "deprecated":
		if value.True() {
			m.set(key, "true")
		}
	case "items", "prefixItems", "additionalProperties", "unevaluatedProperties", "patternProperties":
		m.takeContents(n, key, value)
	case "not", "if", "contains", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies":
		m.takeRule(n, key, value)
	case "unevaluatedItems":
		m.markLossy()
	}
}

// takeChoices notes a list of alternatives. A oneOf is read as an anyOf, which takes more.
func (m *merger) takeChoices(key string, list document.Node) {
	if list.Kind() != document.Array || list.LenUpTo(2) < 2 {
		return
	}
	if m.inherits(list) {
		m.markLossy()
		return
	}
	m.countList(list)
	m.choices = append(m.choices, list)
	if key == "oneOf" {
		m.markLossy()
	}
}

// set sets a keyword, in place of an earlier one of its name.
func (m *merger) set(name, json string) {
	for i, k := range m.s.Keywords {
		if k.Name == name {
			m.s.Keywords[i].JSON = json
			return
		}
	}
	m.s.Keywords = append(m.s.Keywords, Keyword{Name: name, JSON: json})
}

// assert sets a keyword that must hold beside an earlier one of its name.
func (m *merger) assert(name, json string) {
	earlier := m.s.keyword(name)
	if earlier != "" && earlier != json {
		m.s.addAllOf(&Schema{Keywords: []Keyword{{Name: name, JSON: earlier}}})
	}
	m.set(name, json)
}

func quote(text string) string {
	var room [64]byte
	return string(document.AppendString(room[:0], text))
}

func namesIn(list document.Node) []string {
	var names document.Set[string]
	addNames(&names, list)
	return names.List()
}

func addNames(names *document.Set[string], list document.Node) {
	names.Grow(list.Len())
	for item := range list.Items() {
		if name := item.Text(); name != "" {
			names.Add(name)
		}
	}
}

func (m *merger) takeTypes(value document.Node) {
	types := typesOf(value)
	if strings.EqualFold(value.Text(), "file") { // Swagger 2
		types = String
		m.set("format", `"binary"`)
	}
	if types == 0 {
		m.markLossy()
		return
	}
	both := m.s.Types & types
	if m.s.Types&(Integer|Number) != 0 && types&(Integer|Number) != 0 && both&Number == 0 {
		both |= Integer
	}
	if both == 0 {
		both = types
	}
	m.s.Types = both
}

// typesOf reads the value of "type". One name that is unknown allows any type.
func typesOf(value document.Node) Types {
	if value.Kind() != document.Array {
		return typeNamed(value.Text())
	}
	var all Types
	for item := range value.Items() {
		one := typeNamed(item.Text())
		if item.Kind() == document.Null { // YAML's [string, null]
			one = Null
		}
		if one == 0 {
			return 0
		}
		all |= one
	}
	return all
}

func typeNamed(name string) Types {
	for i, known := range &typeNames {
		if len(name) == len(known) && (name == known || strings.EqualFold(name, known)) {
			return 1 << i
		}
	}
	return 0
}

// takeBound keeps the tighter of two bounds.
func (m *merger) takeBound(key string, value document.Node) {
	if value.Kind() != document.Number {
		return
	}
	json, _ := document.JSONNumber(value.Text())
	bound, ok := document.Finite(json)
	switch {
	case !ok:
		m.markLossy()
		return
	case key == "multipleOf":
		if bound > 0 {
			m.assert(key, json)
		}
		return
	case !strings.HasSuffix(key, "imum"):
		// It is a count. Validators wrap around on one past int64, and stumble on 1e3.
		json = strings.TrimSuffix(json, ".0")
		_, err := strconv.ParseInt(json, 10, 64)
		if err != nil || bound < 0 {
			m.markLossy()
			return
		}
	}
	if earlier, ok := document.Finite(m.s.keyword(key)); ok {
		lower := strings.HasPrefix(key, "min") || key == "exclusiveMinimum"
		if lower && earlier > bound || !lower && earlier < bound {
			return
		}
	}
	m.set(key, json)
}

func (m *merger) takePattern(value document.Node) {
	pattern := value.Text()
	switch {
	case value.Kind() != document.String || pattern == "":
	case m.Habits && isDateLayout(pattern):
		m.layout = strings.Trim(pattern, "^$")
		m.markLossy()
	case portable(pattern):
		m.assert("pattern", quote(strictlySpelled(pattern)))
	default:
		m.notes = append(m.notes, "Must match the pattern "+pattern)
		m.markLossy()
	}
}

// takeContents reads the keywords that say what an array or object holds.
func (m *merger) takeContents(n document.Node, key string, value document.Node) {
	s := m.s
	allowed, isBool := value.Bool()
	isSchema := value.Kind() == document.Object || value.Kind() == document.Bool
	switch {
	case key == "items" && isSchema:
		m.items = append(m.items, value)
	case key == "items" && value.Kind() == document.Array && value.Len() == 1 && !m.Siblings:
		// OpenAPI 3.0 has no tuples, so this is the items' schema with a stray dash.
		m.items = slices.AppendSeq(m.items, value.Items())
	case (key == "items" || key == "prefixItems") && value.Kind() == document.Array:
		s.editExtras().prefix = nil
		for item := range value.Items() {
			s.editExtras().prefix = append(s.extras().prefix, m.read(nil, item))
		}
		rest := n.Get("additionalItems") // Draft 7 has this for the items after a tuple's.
		if key == "items" && rest.Given() {
			m.items = append(m.items, rest)
		}
	case key == "additionalProperties" && isBool && !allowed:
		s.Closed = true
	case key == "unevaluatedProperties" && isBool && !allowed:
		m.unevaluated = true
	case key == "additionalProperties" && (isSchema || isBool):
		m.additional = append(m.additional, value)
	case key == "unevaluatedProperties" && isSchema:
		s.Open = true
		m.markLossy()
	case key == "patternProperties":
		for pattern, item := range value.Members() {
			if !portable(pattern) {
				s.Open = true
				m.markLossy()
				continue
			}
			pattern = strictlySpelled(pattern)
			if m.patterned.Add(pattern) {
				property := Property{Name: pattern, Schema: m.read(nil, item)}
				s.editExtras().patterns = append(s.extras().patterns, property)
			}
		}
	}
}
