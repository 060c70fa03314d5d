package toolschema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A Form is a value with all the schemas that must hold for it. Unlike a [Field], it keeps
// its alternatives apart, so that it can be written as a type. The zero Form has no schema.
type Form struct{ schemas Group }

// FormOf returns the form of a value that fits all the schemas.
func FormOf(schemas ...document.Node) Form { return Form{schemas: allOf(schemas...)} }

// Given reports whether the form has a schema.
func (f Form) Given() bool { return len(f.schemas) > 0 }

// Keyword returns the outermost value of a keyword.
func (f Form) Keyword(name string) document.Node { return f.schemas.get(name) }

// Types lists the JSON types that the form itself names. It has none if it leaves that to its alternatives.
func (f Form) Types() []string {
	types := f.schemas.types()
	if types == nil && f.schemas.has("properties") {
		return []string{"object"}
	}
	return types
}

// Values lists the only values that it takes, if it has such a list.
func (f Form) Values() []document.Node { return f.schemas.values() }

// Required lists the properties that an object must have.
func (f Form) Required() []string {
	required := f.schemas.Required()
	return required.List()
}

// A Member is a property of an object.
type Member struct {
	Name     string
	Form     Form
	Required bool
}

// Members lists an object's properties, in the order of its schemas. It includes those that are only required.
func (f Form) Members() []Member {
	var names document.Set[string]
	var declared []Group
	for name, schema := range f.schemas.properties() {
		if names.Add(name) {
			declared = append(declared, nil)
		}
		i := names.Index(name)
		declared[i] = append(declared[i], schema)
	}
	required := f.schemas.Required()
	for _, name := range required.List() {
		if names.Add(name) {
			declared = append(declared, nil)
		}
	}
	members := make([]Member, len(declared))
	for i, name := range names.List() {
		members[i] = Member{Name: name, Form: FormOf(declared[i]...), Required: required.Has(name)}
	}
	return members
}

// Others returns the form of the properties that an object takes beside its members, if a schema describes them.
func (f Form) Others() Form {
	for _, schema := range f.schemas {
		if additional := schema.Get("additionalProperties"); additional.Kind() == document.Object {
			return FormOf(additional)
		}
		for _, patterned := range schema.Get("patternProperties").Members() {
			return FormOf(patterned)
		}
	}
	return Form{}
}

// Items returns the form of a list's items.
func (f Form) Items() Form { return FormOf(f.schemas.each("items")...) }

// Tuple returns the forms of a list's first items, where each has its own.
func (f Form) Tuple() []Form { return formsOf(f.schemas.get("prefixItems")) }

// Choices returns each list of alternatives. A value fits one alternative of each list.
func (f Form) Choices() (lists [][]Form) {
	for _, list := range f.schemas.alternativeLists() {
		lists = append(lists, formsOf(list))
	}
	return lists
}

func formsOf(list document.Node) (forms []Form) {
	for schema := range list.Items() {
		forms = append(forms, FormOf(schema))
	}
	return forms
}

// Definition returns the schema that gives the form its contents. It is the same node for the forms
// that refer to one definition and add nothing to it, and is missing for a form that holds no other.
func (f Form) Definition() document.Node {
	i := slices.IndexFunc(f.schemas, func(schema document.Node) bool {
		for keyword, value := range schema.Members() {
			if keyword != "allOf" && keyword != "$defs" && KeywordPart(keyword, value).HoldsSchemas() {
				return true
			}
		}
		return false
	})
	if i < 0 {
		return document.Node{}
	}
	return f.schemas[i]
}

// Detach returns a schema that is inside another as one that stands alone, with the definitions that it reaches.
func Detach(schema document.Node) []byte {
	var reached document.Set[document.Node]
	addReferents(&reached, schema)
	text := schema.AppendJSON(nil)
	if len(reached.List()) == 0 {
		return text
	}
	text = append(document.AppendKey(text[:len(text)-1], "$defs"), '{')
	for i := 0; i < len(reached.List()); i++ { // Each definition may add others.
		definition := reached.List()[i]
		text = definition.AppendJSON(document.AppendKey(text, definition.Key()))
		addReferents(&reached, definition)
	}
	return append(text, "}}"...)
}

func addReferents(reached *document.Set[document.Node], n document.Node) {
	if target := referent(n); target.Given() {
		reached.Add(target)
	}
	for _, member := range n.Members() {
		addReferents(reached, member)
	}
	for item := range n.Items() {
		addReferents(reached, item)
	}
}
