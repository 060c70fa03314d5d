package toolspec

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// WithoutReadOnly returns a call's inputs without the properties that [Body.ReadOnly] lists.
// Inputs that are not a JSON object within the limits are returned as they are, for the check to refuse.
func (t *Tool) WithoutReadOnly(inputs json.RawMessage) json.RawMessage {
	if t.HTTP == nil || t.HTTP.Body == nil || len(t.HTTP.Body.ReadOnly) == 0 {
		return inputs
	}
	given, err := validate.Read(inputs)
	if err != nil || given.Kind() != document.Object {
		return inputs
	}
	readOnly := newFieldTree(t.HTTP.Body.ReadOnly)
	dropped := fieldTree{}
	for name := range given.Members() {
		place, isInput := t.HTTP.Inputs[name]
		switch {
		case !isInput && readOnly.ends(name):
			dropped[name] = fieldTree{}
		case place.In == InWholeBody && !place.File:
			dropped[name] = readOnly
		case place.In == InBody && len(readOnly[place.Name]) > 0:
			dropped[name] = readOnly[place.Name]
		}
	}
	if !dropped.leadsInto(given) {
		return inputs // They may hold a file, so they are not copied for nothing.
	}
	return dropped.appendWithout(make([]byte, 0, given.Size()), given)
}

// A fieldTree holds the ways to some fields of a value, name by name.
type fieldTree map[string]fieldTree

func newFieldTree(pointers []string) fieldTree {
	root := fieldTree{}
	for _, pointer := range pointers {
		tree := root
		for name := range jsontext.Pointer(pointer).Tokens() {
			if tree[name] == nil {
				tree[name] = fieldTree{}
			}
			tree = tree[name]
		}
	}
	return root
}

// ends reports whether a way ends at the member of this name.
func (t fieldTree) ends(name string) bool { return t[name] != nil && len(t[name]) == 0 }

// below returns the ways that go on from the member of this name.
func (t fieldTree) below(name string) fieldTree {
	if within := t[name]; within != nil {
		return within
	}
	return t["*"]
}

// leadsInto reports whether a value has any of the fields that the tree leads to.
func (t fieldTree) leadsInto(value document.Node) bool {
	if len(t) == 0 {
		return false
	}
	for item := range value.Items() {
		if t.leadsInto(item) {
			return true
		}
	}
	for name, member := range value.Members() {
		if t.ends(name) || t.below(name).leadsInto(member) {
			return true
		}
	}
	return false
}

// appendWithout appends a value as JSON, less the fields that the tree leads to.
func (t fieldTree) appendWithout(dst []byte, value document.Node) []byte {
	if len(t) == 0 || value.Kind() < document.Array {
		return value.AppendJSON(dst)
	}
	if value.Kind() == document.Array {
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = t.appendWithout(document.AppendComma(dst), item)
		}
		return append(dst, ']')
	}
	dst = append(dst, '{')
	for name, member := range value.Members() {
		if !t.ends(name) {
			dst = t.below(name).appendWithout(document.AppendKey(dst, name), member)
		}
	}
	return append(dst, '}')
}
