package toolschema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// An alternative is one of the forms that a value may take, with the schemas that all hold for it.
type alternative struct {
	Group
	// list is the anyOf or oneOf that it is a branch of, if any.
	list *branchList
}

// A branchList is one anyOf or oneOf.
type branchList struct {
	// outer is what holds for every branch. It is nil for a list that is
	// reached in several ways, since what holds in one need not in another.
	outer *alternative
}

func (a *alternative) outer() *alternative {
	if a.list == nil {
		return nil
	}
	return a.list.outer
}

// types returns the alternative's own types, or else those of the schemas around it.
func (a *alternative) types() []string {
	for at := a; at != nil; at = at.outer() {
		if types := at.Group.types(); types != nil {
			return types
		}
	}
	return nil
}

// isObject reports whether the alternative itself describes an object.
func (a *alternative) isObject() bool {
	return a.has("properties") || slices.Contains(a.Group.types(), "object")
}

// alternatives is the outcome of following all the branches of a value's schemas.
type alternatives struct {
	// all holds every schema that was met, from the outermost in.
	all Group
	// leaves holds the alternatives that themselves say what they take, and do not just list others.
	leaves []*alternative
	lists  map[document.Node]*branchList
}

// findAlternatives follows the branches of a value that fits any one of the groups.
func findAlternatives(groups []Group) *alternatives {
	found := &alternatives{}
	for _, group := range groups {
		found.enter(&alternative{Group: allOf(group...)})
	}
	return found
}

func (f *alternatives) enter(a *alternative) {
	f.all = append(f.all, a.Group...)
	lists := a.alternativeLists()
	hasShape := a.has("type") || a.has("properties")
	if hasShape || len(lists) == 0 {
		f.leaves = append(f.leaves, a)
	}
	for _, list := range lists {
		f.enterList(list, a, hasShape)
	}
}

// enterList follows each list only once, since a schema can be among its own alternatives.
// Beside a type, branches mostly add rules, such as which fields are required.
// So if the outer schema has a shape, only the branches that may add fields are followed.
func (f *alternatives) enterList(list document.Node, outer *alternative, outerHasShape bool) {
	if met := f.lists[list]; met != nil {
		met.outer = nil
		return
	}
	if f.lists == nil {
		f.lists = map[document.Node]*branchList{}
	}
	branches := &branchList{outer: outer}
	f.lists[list] = branches
	for branch := range list.Items() {
		inner := &alternative{Group: allOf(branch), list: branches}
		if !outerHasShape || inner.has("properties") || inner.has("$ref") {
			f.enter(inner)
		}
	}
}

// itemGroups returns the schemas of the items of each alternative that is a list.
func (f *alternatives) itemGroups() (groups []Group) {
	for _, leaf := range f.leaves {
		if items := leaf.each("items"); items != nil {
			groups = append(groups, items)
		}
	}
	return groups
}

// types returns the types of all the alternatives, or none if one of them takes any.
func (f *alternatives) types() (union []string) {
	for _, leaf := range f.leaves {
		types := leaf.types()
		if len(types) == 0 {
			return nil
		}
		for _, name := range types {
			if !slices.Contains(union, name) {
				union = append(union, name)
			}
		}
	}
	return union
}
