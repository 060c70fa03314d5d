package schema

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// finishValues settles enum and default, which are read by the type.
func (m *merger) finishValues() {
	s := m.s
	for _, n := range m.enums {
		values := m.enumValues(n)
		if values == nil {
			m.markLossy()
			continue
		}
		if s.Enum != nil {
			earlier := document.SetOf(s.Enum)
			both := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !earlier.Has(v) })
			if len(both) > 0 {
				values = both
			}
		}
		s.Enum = values
		s.Const = n.Key() == "const"
	}
	if len(s.Enum) == 1 && s.Description == "" && m.title.Kind() == document.String {
		s.Description = Prose(m.title) // The title names one constant among alternatives.
	}
	if m.defaultValue.Given() {
		if json, ok := typed(m.defaultValue, s.Types); ok {
			m.set("default", json)
		}
	}
}

// enumValues returns the values of an enum or const that the type allows.
func (m *merger) enumValues(n document.Node) []string {
	var distinct document.Set[string]
	add := func(item document.Node) {
		if json, ok := typed(item, m.s.Types); ok {
			distinct.Add(json)
		}
	}
	if n.Key() == "const" {
		add(n)
	} else {
		distinct.Grow(n.Len())
		for item := range n.Items() {
			add(item)
		}
	}
	values := distinct.List()
	if len(values) == 0 || len(values) == 1 && values[0] == "null" && n.Len() > 1 {
		if m.s.Types&Array != 0 && n.Key() == "enum" { // The author meant it for the items.
			m.notes = append(m.notes, "Items are among "+string(n.AppendJSON(nil))+".")
		}
		return nil
	}
	return values
}

// typed returns n as JSON of one of the types, and whether that could be done.
// A scalar is read as its schema means it: under "type: string", 1.10 is the
// text "1.10", and under "type: integer", "5" is the number.
func typed(n document.Node, types Types) (string, bool) {
	kind := n.Kind()
	text := n.Text()
	allows := func(t Types) bool { return types == 0 || types&t != 0 }
	switch {
	case kind == document.Null:
		return "null", true
	case kind == document.Array && allows(Array), kind == document.Object && allows(Object):
		return string(n.AppendJSON(nil)), holdsOnlyFinite(n)
	case kind >= document.Array:
		return "", false
	case kind == document.String && allows(String):
		return quote(text), true
	}
	number, ok := document.JSONNumber(text)
	if ok && allows(Integer|Number) {
		_, ok = document.Finite(number)
		return number, ok
	}
	lower := strings.ToLower(text)
	if (lower == "true" || lower == "false") && allows(Boolean) {
		return lower, true
	}
	return quote(text), allows(String)
}

func holdsOnlyFinite(n document.Node) bool {
	if n.Kind() == document.Number {
		number, _ := document.JSONNumber(n.Text())
		_, ok := document.Finite(number)
		return ok
	}
	for item := range n.Items() {
		if !holdsOnlyFinite(item) {
			return false
		}
	}
	for _, value := range n.Members() {
		if !holdsOnlyFinite(value) {
			return false
		}
	}
	return true
}
