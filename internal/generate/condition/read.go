package condition

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// keywords lists all that a condition takes.
const keywords = "type, const, enum, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, " +
	"minLength, maxLength, pattern, items, contains, minItems, maxItems, uniqueItems, " +
	"properties, required, additionalProperties, anyOf, allOf, not"

// A reader gathers the problems of one condition.
type reader struct{ problems []diagnostic.Diagnostic }

func (r *reader) refuse(code diagnostic.Code, path []string, format string, args ...any) {
	r.problems = append(r.problems, diagnostic.Diagnostic{Code: code, Path: path, Message: fmt.Sprintf(format, args...)})
}

func under(path []string, key string) []string { return slices.Concat(path, []string{key}) }

// expect reports whether n is of the wanted kind, and records a problem if it is not.
func (r *reader) expect(n document.Node, want document.Kind, path []string) bool {
	if n.Kind() != want {
		r.refuse(diagnostic.WrongType, path, "must be %s, not %s", want, n.Kind())
	}
	return n.Kind() == want
}

// eachMember visits an object's members. It refuses a repeated key, of which one bound would be lost.
func (r *reader) eachMember(n document.Node, path []string, visit func(key string, member document.Node)) {
	var seen document.Set[string]
	for key, member := range n.Written() {
		if seen.Add(key) {
			visit(key, member)
		} else {
			r.refuse(diagnostic.Conflict, under(path, key), "is given twice")
		}
	}
}

// items returns the items of a list that must have some.
func (r *reader) items(n document.Node, path []string) []document.Node {
	if r.expect(n, document.Array, path) && n.Len() == 0 {
		r.refuse(diagnostic.Missing, path, "must not be empty")
	}
	return slices.Collect(n.Items())
}

// properties reads an object of schemas. noun says what its keys are.
func (r *reader) properties(n document.Node, path []string, noun string) []property {
	if n.Kind() != document.Object || n.Len() == 0 {
		r.refuse(diagnostic.Missing, path, "must give a schema for at least one %s, as in {amount: {maximum: 5000}}", noun)
	}
	var properties []property
	r.eachMember(n, path, func(name string, schema document.Node) {
		properties = append(properties, property{name: name, rule: r.rule(schema, under(path, name))})
	})
	slices.SortFunc(properties, byName)
	return properties
}

func byName(a, b property) int { return strings.Compare(a.name, b.name) }

func (r *reader) rule(n document.Node, path []string) *rule {
	s := &rule{types: given | null, values: map[string]document.Node{}}
	if n.Kind() != document.Object || n.Len() == 0 {
		r.refuse(diagnostic.Missing, path, "must be a schema with at least one of the keywords %s", keywords)
		return s
	}
	problemsBefore := len(r.problems)
	r.eachMember(n, path, func(keyword string, value document.Node) {
		s.types &= r.keyword(s, keyword, value, under(path, keyword))
	})
	for name := range n.Get("required").Items() {
		if !s.names(name.Text()) {
			s.properties = append(s.properties, property{name: name.Text(), rule: &rule{types: given}})
		}
	}
	slices.SortFunc(s.properties, byName)
	switch {
	case len(r.problems) > problemsBefore:
	case s.types == 0:
		r.refuse(diagnostic.Conflict, path, "no value can fit, since each keyword implies its type and these differ")
	case s.closed && s.properties == nil:
		r.refuse(diagnostic.Missing, under(path, "properties"), "is needed beside additionalProperties")
	case s.values["const"].Kind() != document.Missing && s.values["enum"].Given():
		r.refuse(diagnostic.Conflict, path, "takes const or enum, not both")
	}
	return s
}

// keyword reads one keyword into s, and returns the kinds of value that it applies to.
func (r *reader) keyword(s *rule, keyword string, value document.Node, path []string) kinds {
	switch keyword {
	case "type":
		return r.types(s, value, path)
	case "properties":
		s.properties = r.properties(value, path, "property")
		return object
	case "required":
		for i, name := range r.items(value, path) {
			r.expect(name, document.String, under(path, strconv.Itoa(i)))
		}
		return object
	case "additionalProperties":
		s.closed = value.Kind() == document.Bool && !value.True()
		if !s.closed {
			r.refuse(diagnostic.Invalid, path, "can only be false")
		}
		return object
	case "items":
		s.items = r.rule(value, path)
		return list
	case "contains":
		s.contains = r.rule(value, path)
		return list
	case "not":
		s.not = r.exclusion(value, path)
		return s.not.types
	case "anyOf", "allOf":
		return r.combination(s, keyword, value, path)
	}
	s.values[keyword] = value
	return r.value(keyword, value, path)
}

// value checks a keyword that takes no schema, and returns the kinds of value that it applies to.
func (r *reader) value(keyword string, value document.Node, path []string) kinds {
	switch keyword {
	case "const":
		return kindOf(value)
	case "enum":
		var listed kinds
		for _, choice := range r.items(value, path) {
			listed |= kindOf(choice)
		}
		return listed
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		r.bound(keyword, value, path)
		return number
	case "minLength", "maxLength":
		r.count(value, path)
		return text
	case "minItems", "maxItems":
		r.count(value, path)
		return list
	case "uniqueItems":
		if value.Kind() != document.Bool || !value.True() {
			r.refuse(diagnostic.Invalid, path, "can only be true")
		}
		return list
	case "pattern":
		_, err := regexp.Compile(value.Text())
		if r.expect(value, document.String, path) && err != nil {
			r.refuse(diagnostic.Invalid, path, "%v", err)
		}
		return text
	}
	hint := naming.Suggest(keyword, strings.Split(keywords, ", "))
	r.refuse(diagnostic.UnknownKey, path, "unknown keyword; a condition takes %s%s", keywords, hint)
	return 0
}

func (r *reader) bound(keyword string, value document.Node, path []string) {
	limit, err := strconv.ParseFloat(value.JSON(), 64)
	switch {
	case !r.expect(value, document.Number, path):
	case err != nil:
		r.refuse(diagnostic.Invalid, path, "must be a finite number, not %s", value.Text())
	case keyword == "multipleOf" && limit <= 0:
		r.refuse(diagnostic.Invalid, path, "must be above 0")
	}
}

func (r *reader) count(value document.Node, path []string) {
	if _, err := strconv.ParseUint(value.JSON(), 10, 31); err != nil {
		r.refuse(diagnostic.WrongType, path, "must be a whole number of 0 or more, not %s", value.JSON())
	}
}

func (r *reader) types(s *rule, value document.Node, path []string) kinds {
	names := []document.Node{value}
	if value.Kind() == document.Array {
		names = r.items(value, path)
	}
	var types kinds
	takesFractions := false
	for _, name := range names {
		kind := kindNamed(name.Text())
		if kind == 0 {
			r.refuse(diagnostic.Invalid, path,
				`must be string, number, integer, boolean, array, object or "null", not %s`, name.JSON())
		}
		types |= kind
		takesFractions = takesFractions || name.Text() == "number"
	}
	s.integer = types&number != 0 && !takesFractions
	return types
}

func (r *reader) combination(s *rule, keyword string, value document.Node, path []string) kinds {
	var rules []*rule
	some, all := kinds(0), given|null
	for i, schema := range r.items(value, path) {
		part := r.rule(schema, under(path, strconv.Itoa(i)))
		rules = append(rules, part)
		some |= part.types
		all &= part.types
	}
	if keyword == "anyOf" {
		s.anyOf = rules
		return some
	}
	s.allOf = rules
	return all
}

// exclusion reads the schema of a not. Any wider one would be met by a value that lacks what it names.
func (r *reader) exclusion(value document.Node, path []string) *rule {
	problemsBefore := len(r.problems)
	s := r.rule(value, path)
	isOneKeyword := value.Len() == 1 && (s.choices() != nil || s.values["pattern"].Given())
	isOneKind := s.types == text || s.types == number || s.types == boolean
	if len(r.problems) == problemsBefore && (!isOneKeyword || !isOneKind) {
		r.refuse(diagnostic.Invalid, path, "takes one of const, enum and pattern, "+
			"with values of one type: text, numbers, or true or false")
	}
	return s
}
