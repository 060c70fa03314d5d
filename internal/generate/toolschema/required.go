package toolschema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// countRequirements counts, for each name, the objects whose own schemas list it as required, and the objects
// that cannot do without it. Those include any whose outer schemas, or all of whose branches, require it.
func countRequirements(objects []*alternative) (listed, needed map[string]int) {
	listed = map[string]int{}
	needed = map[string]int{}
	known := sharedRequirements{}
	for _, object := range objects {
		own := object.Required()
		for _, name := range own.List() {
			listed[name]++
		}
		var names document.Set[string]
		for at := object; at != nil; at = at.outer() {
			known.addRequired(&names, at.Group)
		}
		for _, name := range names.List() {
			needed[name]++
		}
	}
	return listed, needed
}

// sharedRequirements remembers, for each list of alternatives, the names that all its branches require.
type sharedRequirements map[document.Node][]string

// addRequired adds the names that every object which fits the schemas has.
func (s sharedRequirements) addRequired(names *document.Set[string], schemas Group) {
	own := schemas.Required()
	for _, name := range own.List() {
		names.Add(name)
	}
	for _, list := range schemas.alternativeLists() {
		for _, name := range s.of(list) {
			names.Add(name)
		}
	}
}

// of ignores the branches that take no object, such as null.
func (s sharedRequirements) of(list document.Node) []string {
	if shared, known := s[list]; known {
		return shared
	}
	s[list] = nil // A list that is among its own branches must not be followed again.
	var shared []string
	isFirst := true
	for branch := range list.Items() {
		schemas := allOf(branch)
		if types := schemas.types(); types != nil && !slices.Contains(types, "object") {
			continue
		}
		var required document.Set[string]
		s.addRequired(&required, schemas)
		if isFirst {
			shared = slices.Clone(required.List())
			isFirst = false
		}
		shared = slices.DeleteFunc(shared, func(name string) bool { return !required.Has(name) })
	}
	s[list] = shared
	return shared
}
