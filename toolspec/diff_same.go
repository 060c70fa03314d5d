package toolspec

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
)

// sameness compares schemas by what they say: neither the order of keys nor what
// is kept under $defs counts. It holds the pairs that it has begun, to end loops,
// and so must not be used again after it finds a difference.
type sameness map[nodePair]bool

func (s sameness) schemas(a, b document.Node) bool {
	if a.Kind() != document.Object || b.Kind() != document.Object {
		return sameValue(a, b)
	}
	if s[nodePair{a, b}] {
		return true
	}
	s[nodePair{a, b}] = true
	old, now := keywordsOf(a), keywordsOf(b)
	for keyword, x := range old {
		if !s.keyword(keyword, x, now[keyword]) {
			return false
		}
	}
	return len(old) == len(now)
}

// keyword compares two values of one keyword.
func (s sameness) keyword(name string, x, y document.Node) bool {
	switch name {
	case "properties", "patternProperties", "dependentSchemas":
		return sameMembers(x, y, s.schemas)
	case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else":
		return s.schemas(x, y)
	case "anyOf", "allOf", "prefixItems":
		return slices.EqualFunc(slices.Collect(x.Items()), slices.Collect(y.Items()), s.schemas)
	case "description":
		return slices.Equal(strings.Fields(x.Text()), strings.Fields(y.Text()))
	case "required", "enum", "type":
		return slices.Equal(sortedItems(x), sortedItems(y))
	}
	return sameValue(x, y)
}

// keywordsOf returns a schema's keywords, and those of what it refers to.
func keywordsOf(schema document.Node) map[string]document.Node {
	keywords := map[string]document.Node{}
	for seen := map[document.Node]bool{}; schema.Given() && !seen[schema]; schema = referent(schema) {
		seen[schema] = true
		for keyword, value := range schema.Members() {
			if _, set := keywords[keyword]; !set && keyword != "$defs" && keyword != "$ref" {
				keywords[keyword] = value
			}
		}
	}
	return keywords
}

func sortedItems(list document.Node) (items []string) {
	if list.Kind() == document.String {
		return []string{string(list.AppendJSON(nil))}
	}
	for item := range list.Items() {
		items = append(items, string(item.AppendJSON(nil)))
	}
	slices.Sort(items)
	return items
}

func sameMembers(a, b document.Node, same func(x, y document.Node) bool) bool {
	for key, value := range a.Members() {
		if !same(value, b.Get(key)) {
			return false
		}
	}
	return a.Len() == b.Len()
}

func sameValue(a, b document.Node) bool {
	return a.Kind() == b.Kind() && a.Text() == b.Text() && sameMembers(a, b, sameValue) &&
		slices.EqualFunc(slices.Collect(a.Items()), slices.Collect(b.Items()), sameValue)
}
