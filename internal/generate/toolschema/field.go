package toolschema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A Value is what may stand in one place: it fits any one of several groups of schemas.
// The zero Value has no schema.
type Value struct {
	// groups has one entry for each of the parent's alternatives that offers the value.
	groups []Group
}

// ValueOf returns the value that one schema describes.
func ValueOf(schema document.Node) Value { return Value{groups: []Group{{schema}}} }

// Schemas returns the value's own schemas, without those that they lead to.
func (v Value) Schemas() []document.Node { return slices.Concat(v.groups...) }

// Keyword returns the outermost value of a keyword, such as "description".
func (v Value) Keyword(name string) document.Node { return findAlternatives(v.groups).keyword(name) }

// keyword differs from [Group.get] in that it finds a null, which a default can be.
func (f *alternatives) keyword(name string) document.Node {
	for _, schema := range f.all {
		if value := schema.Get(name); value.Kind() != document.Missing {
			return value
		}
	}
	return document.Node{}
}

// Keywords returns the outermost value of each keyword.
func (v Value) Keywords() map[string]document.Node {
	found := map[string]document.Node{}
	for _, schema := range findAlternatives(v.groups).all {
		for keyword, value := range schema.Members() {
			found[keyword] = cmp.Or(found[keyword], value)
		}
	}
	return found
}

// Items returns what the items of a list may be, and whether any schema says so.
func (v Value) Items() (items Value, described bool) {
	groups := findAlternatives(v.groups).itemGroups()
	return Value{groups: groups}, groups != nil
}

// HasChoiceBesideType reports whether an anyOf stands beside the value's type or properties.
// There it is a rule, mostly of which fields are required, and not a list of types.
func (v Value) HasChoiceBesideType() bool {
	return slices.ContainsFunc(findAlternatives(v.groups).leaves, func(leaf *alternative) bool {
		return leaf.has("anyOf")
	})
}

// Object returns the first schema that gives the value fields, or else the first that makes it an object.
// Values that refer to one definition get the same node.
func (v Value) Object() document.Node {
	objects := v.objects()
	if len(objects) == 0 {
		return document.Node{}
	}
	schemas := objects[0].Group
	if i := slices.IndexFunc(schemas, DeclaresProperties); i >= 0 {
		return schemas[i]
	}
	for _, schema := range schemas {
		if (Group{schema}).types() != nil {
			return schema
		}
	}
	return schemas[0]
}

// DeclaresProperties reports whether a schema itself lists an object's properties.
func DeclaresProperties(schema document.Node) bool { return schema.Get("properties").Given() }

// objects returns the alternatives in which the value, or each of its items, is an object.
func (v Value) objects() []*alternative {
	own := findAlternatives(v.groups)
	items := findAlternatives(own.itemGroups())
	return slices.DeleteFunc(slices.Concat(own.leaves, items.leaves), func(a *alternative) bool {
		return !a.isObject()
	})
}

// A Field is a property of an object, with its references and alternatives resolved.
type Field struct {
	Value
	Name string
	// Required says that each of the object's alternatives requires the field.
	Required bool
	// RequiredBy counts the alternatives that themselves require it.
	RequiredBy int
	// Types lists the JSON types that it takes. It is empty when it takes any.
	Types []string
	// ItemTypes is Types for the items of a list.
	ItemTypes   []string
	Description string
	// Enum lists the only values that it, or each of its items, takes.
	Enum    []json.RawMessage
	Default json.RawMessage
}

// Fields lists the properties of an object, or of a list's objects, in the order of their schemas.
// Schemas can be recursive, so a caller that descends must bound its depth.
func (v Value) Fields() []Field {
	objects := v.objects()
	names, values := declaredProperties(objects)
	listedBy, neededBy := countRequirements(objects)
	var fields []Field
	for i, name := range names {
		field := values[i].Resolve()
		field.Name = name
		field.Required = neededBy[name] == len(objects)
		field.RequiredBy = listedBy[name]
		fields = append(fields, field)
	}
	return fields
}

// declaredProperties returns the name of each property that the objects declare, and its value.
func declaredProperties(objects []*alternative) ([]string, []Value) {
	var names document.Set[string]
	var values []Value
	var lastDeclaredBy []*alternative
	for _, object := range objects {
		for name, schema := range object.properties() {
			if names.Add(name) {
				values = append(values, Value{})
				lastDeclaredBy = append(lastDeclaredBy, nil)
			}
			i := names.Index(name)
			value := &values[i]
			if lastDeclaredBy[i] != object {
				lastDeclaredBy[i] = object
				value.groups = append(value.groups, nil)
			}
			last := len(value.groups) - 1
			value.groups[last] = append(value.groups[last], schema)
		}
	}
	for i := range values {
		values[i].groups = withoutRepeats(values[i].groups)
	}
	return names.List(), values
}

// withoutRepeats drops the groups that come again because several alternatives refer to one definition.
// Otherwise their number could multiply at each level of fields.
func withoutRepeats(groups []Group) []Group {
	if len(groups) == 1 {
		return groups
	}
	byFirstSchema := map[document.Node][]Group{}
	return slices.DeleteFunc(groups, func(group Group) bool {
		for _, earlier := range byFirstSchema[group[0]] {
			if slices.Equal(earlier, group) {
				return true
			}
		}
		byFirstSchema[group[0]] = append(byFirstSchema[group[0]], group)
		return false
	})
}

// Resolve describes the value as a field that has no name.
func (v Value) Resolve() Field {
	own := findAlternatives(v.groups)
	items := findAlternatives(own.itemGroups())
	field := Field{
		Value:       v,
		Types:       own.types(),
		ItemTypes:   items.types(),
		Description: own.keyword("description").Text(),
		Enum:        onlyValues(slices.Concat(own.leaves, items.leaves)),
	}
	if value := own.keyword("default"); value.Kind() != document.Missing {
		field.Default = value.AppendJSON(nil)
	}
	return field
}

// onlyValues returns the values that the alternatives list, or nil if one of them takes others too.
func onlyValues(leaves []*alternative) (enum []json.RawMessage) {
	var seen document.Set[string]
	for _, leaf := range leaves {
		values := leaf.values()
		if len(values) == 0 && !leaf.has("items") && !leaf.takesOnlyNull() {
			return nil
		}
		for _, value := range values {
			text := value.AppendJSON(nil)
			if seen.Add(string(text)) {
				enum = append(enum, text)
			}
		}
	}
	return enum
}

// DescribeTypes says, for people, what a value takes: "string or null", "list of integer", "file".
// isFile says that its objects are files.
func DescribeTypes(types, itemTypes []string, isFile bool) string {
	var words []string
	for _, name := range types {
		word := typeWord(name, isFile)
		if name == "array" {
			word = describeList(itemTypes, isFile)
		}
		words = append(words, word)
	}
	return cmp.Or(strings.Join(words, " or "), "any")
}

func describeList(itemTypes []string, isFile bool) string {
	if len(itemTypes) == 0 {
		return "list"
	}
	var words []string
	for _, name := range itemTypes {
		words = append(words, typeWord(name, isFile))
	}
	return "list of " + strings.Join(words, "/")
}

func typeWord(name string, isFile bool) string {
	if name == "object" && isFile {
		return "file"
	}
	return name
}

// Property returns the first schema that an object's schema gives a property, through $ref and allOf.
func Property(object document.Node, name string) document.Node {
	return allOf(object).each("properties").get(name)
}

// PropertyNames returns the names that an object's schema itself lists, which are all that a closed one takes.
func PropertyNames(object document.Node) (names document.Set[string]) {
	for name := range (Group{object}).properties() {
		names.Add(name)
	}
	return names
}
