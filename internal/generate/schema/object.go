package schema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Spread returns the properties of a plain object, each of which can be an input
// of its own, and whether s is such an object. A required property that is not
// declared takes any value.
func (s *Schema) Spread() ([]Property, bool) {
	objectOnly := s.Types == 0 || s.Types&^Null == Object
	declares := s.Properties != nil || s.Closed
	combines := len(s.Enum)+len(s.AnyOf)+len(s.extras().allOf)+len(s.extras().patterns) > 0
	if !objectOnly || !declares || combines || s.Open || s.Never || s.file {
		return nil, false
	}
	return s.withRequired(), true
}

// withRequired returns the properties, and after them any that is only required.
func (s *Schema) withRequired() []Property {
	properties := slices.Clip(s.Properties)
	if len(s.Required) == 0 {
		return properties
	}
	declared := s.names()
	for _, name := range s.Required {
		if !declared.Has(name) {
			properties = append(properties, Property{Name: name, Schema: &Schema{}})
		}
	}
	return properties
}

func (s *Schema) names() document.Set[string] {
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = p.Name
	}
	return document.SetOf(names)
}

// Rest returns, as JSON, what an object asks beyond its properties' own schemas,
// with these names as required. It is nil when there is nothing.
func (s *Schema) Rest(required []string) []byte {
	rest := Schema{Required: required, extra: &extras{rules: s.extras().rules}}
	for _, k := range s.Keywords {
		if k.Name == "minProperties" || k.Name == "maxProperties" {
			rest.Keywords = append(rest.Keywords, k)
		}
	}
	if len(rest.Required)+len(rest.extras().rules)+len(rest.Keywords) == 0 {
		return nil
	}
	return Whole(new(rest))
}

// Fields returns the properties of s and of its alternatives. A name may repeat.
func (s *Schema) Fields() []Property {
	var fields []Property
	seen := map[*Def]bool{}
	var walk func(s *Schema)
	walk = func(s *Schema) {
		if s.Ref != nil && seen[s.Ref] {
			return
		}
		seen[s.Ref] = true
		s = s.Resolved()
		fields = append(fields, s.Properties...)
		for _, branch := range slices.Concat(s.AnyOf, s.extras().allOf) {
			walk(branch)
		}
	}
	walk(s)
	return fields
}

// Refusing returns a copy of an object in which the chosen properties take no value.
func (s *Schema) Refusing(chosen func(name string) bool) *Schema {
	refusing := *s
	refusing.Required = slices.DeleteFunc(slices.Clone(s.Required), chosen)
	refusing.Properties = slices.Clone(s.Properties)
	for i, p := range s.Properties {
		if chosen(p.Name) {
			refusing.Properties[i].Schema = &Schema{Never: true}
		}
	}
	return &refusing
}
