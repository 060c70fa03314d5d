package toolschema

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// FindDecimalInteger returns the first number, such as 42.00 or 1e3, that is written with a point or an exponent where
// the schema takes only integers. JSON Schema lets such a number pass. The number is empty if the value has none.
func FindDecimalInteger(schema, value document.Node) (path []string, number string) {
	path, number = findDecimalInteger(Group{schema}, value)
	slices.Reverse(path)
	return path, number
}

// findDecimalInteger returns the path from the inside out.
func findDecimalInteger(schemas Group, value document.Node) (path []string, number string) {
	if value.Kind() == document.Number {
		if isWholeButNotDigits(value.Text()) && slices.ContainsFunc(schemas, takesOnlyIntegers) {
			return nil, value.Text()
		}
		return nil, ""
	}
	parents := mayApply(schemas)
	if len(parents) == 0 {
		return nil, ""
	}
	for name, member := range value.Members() {
		if path, number := findDecimalInteger(parents.schemasOfMember(name), member); number != "" {
			return append(path, name), number
		}
	}
	for i, item := range slices.Collect(value.Items()) {
		if path, number := findDecimalInteger(parents.schemasOfItem(i), item); number != "" {
			return append(path, strconv.Itoa(i)), number
		}
	}
	return nil, ""
}

// isWholeButNotDigits ignores fractions, which the check of inputs refuses wherever they do not fit.
func isWholeButNotDigits(number string) bool {
	if isDigits(number) {
		return false
	}
	value, err := strconv.ParseFloat(number, 64)
	return err == nil && value == math.Trunc(value)
}

func isDigits(number string) bool { return !strings.ContainsAny(number, ".eE") }

// takesOnlyIntegers reports whether a schema takes integers, and no other numbers.
func takesOnlyIntegers(schema document.Node) bool {
	var types []string
	for _, part := range mayApply(Group{schema}) {
		if declared := part.Get("type"); declared.Given() {
			types = append(types, declaredTypes(declared)...)
		} else {
			types = append(types, numberTypes(Group{part}.values())...)
		}
	}
	return slices.Contains(types, "integer") && !slices.Contains(types, "number")
}

// numberTypes returns the type of each number among the values, going by how it is written.
func numberTypes(values []document.Node) []string {
	var types []string
	for _, value := range values {
		if value.Kind() != document.Number {
			continue
		}
		if isDigits(value.Text()) {
			types = append(types, "integer")
		} else {
			types = append(types, "number")
		}
	}
	return types
}

// schemasOfMember returns the schemas that the group gives an object's member.
// Unlike [Position.Member], it tries each pattern, and so finds only those that apply.
func (g Group) schemasOfMember(name string) Group {
	var found Group
	for _, parent := range g {
		var own Group
		if property := parent.Get("properties").Get(name); property.Given() {
			own = append(own, property)
		}
		for pattern, property := range parent.Get("patternProperties").Members() {
			if matches, _ := regexp.MatchString(pattern, name); matches {
				own = append(own, property)
			}
		}
		if len(own) == 0 {
			own = append(own, parent.Get("additionalProperties"))
		}
		found = append(found, own...)
	}
	return found
}

// schemasOfItem returns the schemas that the group gives the item at one index of a list.
func (g Group) schemasOfItem(index int) Group {
	var found Group
	for _, parent := range g {
		if prefix := slices.Collect(parent.Get("prefixItems").Items()); index < len(prefix) {
			found = append(found, prefix[index])
		} else {
			found = append(found, parent.Get("items"))
		}
	}
	return found
}
