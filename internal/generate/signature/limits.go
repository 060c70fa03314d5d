package signature

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// A scope says which of a type's limits are told.
type scope uint8

const (
	everyLimit scope = iota
	// usefulLimits leaves out those that no call comes near, or that only spell out a format.
	usefulLimits
	// onlyFormat is for an id, which is copied from an answer.
	onlyFormat
)

// limits puts into words what a form asks of its values of one JSON type.
func limits(form toolschema.Form, jsonType string, told scope) []string {
	formatName := form.Keyword("format").Text()
	text := func(keyword string) string {
		value := form.Keyword(keyword).Text()
		if told != everyLimit && isIdle(keyword, value, formatName) || told == onlyFormat && keyword != "format" {
			return ""
		}
		return value
	}
	var words []string
	switch jsonType {
	case "string":
		words = []string{
			format(text("format")),
			text("contentEncoding"),
			text("contentMediaType"),
			count(text("minLength"), text("maxLength"), " chars"),
			prefixed("matches ", text("pattern")),
		}
	case "integer", "number":
		words = []string{
			format(text("format")),
			span(bound(text("minimum")), bound(text("maximum")), ""),
			prefixed("over ", text("exclusiveMinimum")),
			prefixed("under ", text("exclusiveMaximum")),
			prefixed("a multiple of ", text("multipleOf")),
		}
	case "array":
		words = []string{count(text("minItems"), text("maxItems"), " items")}
		if form.Keyword("uniqueItems").True() {
			words = append(words, "unique")
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// isIdle reports whether a limit is worth its room only where its field was asked for.
func isIdle(keyword, value, format string) bool {
	isSpelledOut := keyword == "pattern" && (format == "duration" || format == "uuid")
	return isSpelledOut || keyword == "minLength" && value == "1" || toolschema.IsIdleLimit(keyword, value, format)
}

// format drops the formats that only say how a server stores a value.
func format(name string) string {
	switch name {
	case "int32", "int64", "float", "double", "string", "integer":
		return ""
	}
	return name
}

// bound drops the bounds of the usual integer types, which no caller comes near.
func bound(number string) string {
	switch number {
	case "-2147483648", "2147483647", "-9223372036854775808", "9223372036854775807":
		return ""
	}
	return number
}

// count is span for things that cannot be fewer than none.
func count(least, most, unit string) string {
	if least == "0" {
		least = ""
	}
	return span(least, bound(most), unit)
}

func span(least, most, unit string) string {
	switch {
	case least == "" && most == "":
		return ""
	case least == most:
		return "exactly " + least + unit
	case least == "":
		return "max " + most + unit
	case most == "":
		return "min " + least + unit
	}
	return least + ".." + most + unit
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// objectRules puts into words what a form asks of an object's fields together.
// A rule that has no short wording stays JSON Schema.
func objectRules(form toolschema.Form) (rules []string) {
	if fields := count(form.Keyword("minProperties").Text(), form.Keyword("maxProperties").Text(), ""); fields != "" {
		rules = append(rules, "takes "+fields+" of these")
	}
	for name, needed := range form.Keyword("dependentRequired").Members() {
		rules = append(rules, "needs "+needed.JSON()+" with "+name)
	}
	var schema []string
	for _, keyword := range [...]string{"propertyNames", "not", "if", "then", "else", "dependentSchemas"} {
		if value := form.Keyword(keyword); value.Given() {
			schema = append(schema, `"`+keyword+`":`+value.JSON())
		}
	}
	if schema != nil {
		rules = append(rules, "must fit {"+strings.Join(schema, ",")+"}")
	}
	return rules
}

// neededByOne says which fields the alternatives require. It is empty if one of them requires none.
func neededByOne(choices []toolschema.Form) string {
	var ways []string
	for _, choice := range choices {
		way := strings.Join(choice.Required(), " and ")
		if way == "" && !slices.Equal(choice.Types(), []string{"null"}) {
			return ""
		}
		if way != "" && !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	return prefixed("needs ", strings.Join(ways, ", or "))
}
