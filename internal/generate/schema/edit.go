package schema

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// This file changes one field of a schema, for a definition that corrects its source.

// Field is a property of an object, as an edit sees it.
type Field struct {
	// Schema is nil for a property that the object does not have.
	Schema   *Schema
	Required bool
}

// anyKey stands, in a path, for each value of an object whose keys are the caller's own.
const anyKey = "*"

// FieldPath splits names that are joined by dots into the path of a field, at any depth. Lists and
// alternatives are looked through, and a name that holds dots itself is found too. If exists is false,
// the path's last name is one that its object lacks. The path is nil if s takes no object there.
func (s *Schema) FieldPath(dotted string) (path []string, exists bool) {
	level := []*Schema{s}
	for {
		fields, takesObject := fieldsOf(level)
		name := dotted
		for fields[name] == nil && strings.Contains(name, ".") {
			name = name[:strings.LastIndexByte(name, '.')]
		}
		switch {
		case !takesObject:
			return nil, false
		case fields[name] == nil:
			return append(path, dotted), false
		case name == dotted:
			return append(path, name), true
		}
		path = append(path, name)
		level = fields[name]
		dotted = dotted[len(name)+len("."):]
	}
}

// fieldsOf returns each schema that a field has in any of these, and whether one of them takes an object.
func fieldsOf(schemas []*Schema) (fields map[string][]*Schema, takesObject bool) {
	fields = map[string][]*Schema{}
	for _, s := range withInner(schemas) {
		takesObject = takesObject || s.holdsFields()
		for _, p := range s.withRequired() {
			fields[p.Name] = append(fields[p.Name], p.Schema)
		}
		if s.Additional != nil {
			fields[anyKey] = append(fields[anyKey], s.Additional)
		}
	}
	return fields, takesObject
}

// withInner resolves the schemas, and adds their alternatives and their items at any depth.
func withInner(schemas []*Schema) (resolved []*Schema) {
	pending := slices.Clone(schemas)
	var seen document.Set[*Def]
	for i := 0; i < len(pending); i++ {
		if pending[i].Ref != nil && !seen.Add(pending[i].Ref) {
			continue
		}
		s := pending[i].Resolved()
		resolved = append(resolved, s)
		pending = append(pending, s.AnyOf...)
		pending = append(pending, s.extras().allOf...)
		if s.Items != nil {
			pending = append(pending, s.Items)
		}
	}
	return resolved
}

// holdsFields reports whether s itself, and not only its alternatives or its items, describes an object.
func (s *Schema) holdsFields() bool {
	if !s.takesObject() || s.file {
		return false
	}
	return s.Types != 0 || s.hasStructure() || s.takesAnything()
}

// FieldEdit is a change to one field.
type FieldEdit struct {
	// Path comes from [Schema.FieldPath].
	Path []string
	// Adds says that objects which lack the field get it.
	Adds bool
	// Change is called for each object that has the field, or gets it.
	Change func(Field) Field
}

// Edited returns s with a field changed. Only the way to that field is copied, so
// another use of a shared schema, in this tool or in any other, stays as it is.
func (s *Schema) Edited(edit FieldEdit) *Schema {
	e := editor{FieldEdit: edit, done: map[editVisit]*Schema{}}
	return e.edit(s, 0)
}

type editor struct {
	FieldEdit
	// done holds nil for a shared schema that needs no change, or whose edit is under way.
	done map[editVisit]*Schema
}

type editVisit struct {
	def   *Def
	depth int
}

// edit returns s itself if nothing in it changes. depth counts the names of the path that lead to s.
func (e *editor) edit(s *Schema, depth int) *Schema {
	if s == nil {
		return nil
	}
	if s.Ref != nil {
		return e.editShared(s, depth)
	}
	edited := *s
	edited.extra = new(*s.extras())
	edited.Items = e.edit(s.Items, depth)
	edited.AnyOf = e.editEach(s.AnyOf, depth)
	edited.extra.allOf = e.editEach(s.extras().allOf, depth)
	changed := e.editOwn(&edited, depth)
	if !changed && edited.Items == s.Items &&
		slices.Equal(edited.AnyOf, s.AnyOf) && slices.Equal(edited.extra.allOf, s.extras().allOf) {
		return s
	}
	edited.extra.rules = slices.DeleteFunc(slices.Clone(edited.extra.rules), func(rule Keyword) bool {
		return mayRefuse(rule.JSON, e.Path[depth])
	})
	return &edited
}

// editShared gives a changed schema a Def of its own, so that it is still written once however often it is used.
func (e *editor) editShared(s *Schema, depth int) *Schema {
	visit := editVisit{def: s.Ref, depth: depth}
	if _, visited := e.done[visit]; !visited {
		e.done[visit] = nil
		if body := e.edit(s.Ref.Body(), depth); body != s.Ref.Body() {
			e.done[visit] = &Schema{Ref: NewDef(s.Ref.name, func() *Schema { return body })}
		}
	}
	if e.done[visit] == nil {
		return s
	}
	edited := *s
	edited.Ref = e.done[visit].Ref
	return &edited
}

func (e *editor) editEach(schemas []*Schema, depth int) []*Schema {
	edited := slices.Clone(schemas)
	for i, s := range schemas {
		edited[i] = e.edit(s, depth)
	}
	return edited
}

// editOwn changes the property that an object declares itself, and reports whether it did.
func (e *editor) editOwn(object *Schema, depth int) bool {
	name := e.Path[depth]
	properties := slices.Clone(object.withRequired())
	at := slices.IndexFunc(properties, func(p Property) bool { return p.Name == name })
	field := Field{Required: slices.Contains(object.Required, name)}
	isOthers := at < 0 && name == anyKey && object.Additional != nil
	if isOthers {
		field.Schema = object.Additional
	} else if at >= 0 {
		field.Schema = properties[at].Schema
	}

	edited := field
	switch {
	case depth < len(e.Path)-1:
		edited.Schema = e.edit(field.Schema, depth+1)
	case field.Schema != nil, e.Adds && object.holdsFields():
		edited = e.Change(field)
	}
	switch {
	case edited == field:
		return false
	case isOthers:
		object.Additional = edited.Schema
		return true
	case at >= 0:
		properties[at].Schema = edited.Schema
	default:
		// An object that listed no properties took any, and one new name must not hide that.
		object.Open = object.Open || object.Properties == nil && !object.Closed && object.AnyOf == nil
		properties = append(properties, Property{Name: name, Schema: edited.Schema})
	}
	object.Properties = properties
	if edited.Required != field.Required {
		object.Required = without(object.Required, []string{name})
		if edited.Required {
			object.Required = append(object.Required, name)
		}
	}
	return true
}

// mayRefuse reports whether a rule, as JSON, may have a say about the property of that name. Loosening
// a part of a rule can tighten the whole, so a rule that may is dropped, as one that cannot be read is.
func mayRefuse(rule, name string) bool {
	return strings.Contains(rule, string(document.AppendString(nil, name))) ||
		strings.Contains(rule, `"additionalProperties":`) || strings.Contains(rule, `"$ref":`)
}

// Relaxed returns a rule from [Schema.Rest] or [Reader.Lift] without what it says of one property's
// value. With optional, it no longer requires the property either. The result is nil if nothing is left.
func Relaxed(rule []byte, name string, optional bool) []byte {
	doc, err := document.ParseJSON("rule", string(rule))
	if err != nil {
		return nil // There is no rule.
	}
	kept := []byte("{")
	for key, value := range doc.Root().Members() {
		switch {
		case key == "required":
			names := slices.DeleteFunc(namesIn(value), func(other string) bool { return optional && other == name })
			if len(names) > 0 {
				kept = document.AppendStrings(document.AppendKey(kept, key), names)
			}
		case key != "$defs" && !mayRefuse(value.JSON(), name):
			kept = value.AppendJSON(document.AppendKey(kept, key))
		}
	}
	if len(kept) == len("{") {
		return nil
	}
	return append(kept, '}')
}

// IsObject reports whether s takes objects and nothing else, null aside.
func (s *Schema) IsObject() bool { return s.Resolved().Types&^Null == Object }

// AsksForFile reports whether s, or each of its items, has the format of raw bytes.
func (s *Schema) AsksForFile() bool {
	s = s.Resolved()
	if s.Items != nil {
		s = s.Items.Resolved()
	}
	return s.IsBinary() && s.keyword("contentMediaType") == ""
}
