package toolschema

import (
	"iter"
	"slices"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A Group is several schemas for one value, from the outermost in.
type Group []document.Node

// each returns what each of the schemas says under a keyword.
func (g Group) each(keyword string) (values Group) {
	for _, schema := range g {
		if value := schema.Get(keyword); value.Given() {
			values = append(values, value)
		}
	}
	return values
}

// get returns the outermost value of a keyword.
func (g Group) get(keyword string) document.Node {
	for _, schema := range g {
		if value := schema.Get(keyword); value.Given() {
			return value
		}
	}
	return document.Node{}
}

func (g Group) has(keyword string) bool { return g.get(keyword).Given() }

// Limit returns the outermost value of a keyword that holds a number, or otherwise if there is none.
func (g Group) Limit(keyword string, otherwise float64) float64 {
	value, err := strconv.ParseFloat(g.get(keyword).Text(), 64)
	if err != nil {
		return otherwise
	}
	return value
}

// Required returns the names that any of the schemas requires.
func (g Group) Required() (names document.Set[string]) {
	for _, list := range g.each("required") {
		for name := range list.Items() {
			names.Add(name.Text())
		}
	}
	return names
}

// properties yields each property that the schemas declare. A name comes once for each schema that has it.
func (g Group) properties() iter.Seq2[string, document.Node] {
	return func(yield func(string, document.Node) bool) {
		for _, declared := range g.each("properties") {
			for name, schema := range declared.Members() {
				if !yield(name, schema) {
					return
				}
			}
		}
	}
}

// values returns the outermost list of the only values that are allowed, from a const or an enum.
func (g Group) values() []document.Node {
	for _, schema := range g {
		if value := schema.Get("const"); value.Kind() != document.Missing {
			return []document.Node{value}
		}
		if values := slices.Collect(schema.Get("enum").Items()); len(values) > 0 {
			return values
		}
	}
	return nil
}

// types returns the types that every schema which declares some allows, or else those of the listed values.
// It returns none for a value that may have any type.
func (g Group) types() (types []string) {
	for _, declared := range g.each("type") {
		allowed := declaredTypes(declared)
		if types == nil {
			types = allowed
		} else if common := commonTypes(types, allowed); common != nil {
			types = common
		}
	}
	if types != nil {
		return types
	}
	for _, value := range g.values() {
		types = append(types, value.Kind().TypeName())
	}
	return types
}

func (g Group) takesOnlyNull() bool { return slices.Equal(g.types(), []string{"null"}) }

// declaredTypes reads the value of "type", which is one name or a list of them.
func declaredTypes(declared document.Node) (types []string) {
	if declared.Kind() == document.String {
		return []string{declared.Text()}
	}
	for name := range declared.Items() {
		types = append(types, name.Text())
	}
	return types
}

// commonTypes returns the types that both lists allow. Every integer is a number.
func commonTypes(a, b []string) (common []string) {
	for _, name := range a {
		switch {
		case slices.Contains(b, name), name == "integer" && slices.Contains(b, "number"):
			common = append(common, name)
		case name == "number" && slices.Contains(b, "integer"):
			common = append(common, "integer")
		}
	}
	return common
}
