package paging

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// Input is one of a tool's inputs.
type Input struct {
	// Name is what a caller gives it as, and Wire what the API calls it.
	Name, Wire string
	InQuery    bool
	// Pinned says that no caller can give it.
	Pinned bool
	// Value is the JSON that the call sent for it, or nil.
	Value []byte

	// field is set if this is a field of the input, as number is of page: {number, size}.
	field string
	// plain is the name that the role comes from.
	plain string
	role  role
}

func (in *Input) isGiven() bool { return in.Value != nil && string(in.Value) != "null" }

// Positions reports whether an input of this name may say where a page starts.
func Positions(name string) bool {
	role := roleOf(plain(name))
	return role.isPosition() || role == groupRole
}

// withRoles gives each input its role, and adds the fields of those that group the paging.
func (f *finder) withRoles(inputs []Input) []Input {
	all := make([]Input, 0, len(inputs))
	for _, in := range inputs {
		in.plain = plain(in.Wire)
		in.role = roleOf(in.plain)
		if in.role == groupRole || in.plain == "page" {
			if fields := f.describe(&in).Fields(); len(fields) > 0 {
				all = append(all, fieldsAsInputs(in, fields)...)
				continue
			}
		}
		all = append(all, in)
	}
	return all
}

func fieldsAsInputs(group Input, fields []toolschema.Field) []Input {
	var inputs []Input
	for _, field := range fields {
		in := group
		in.field = field.Name
		in.Wire = group.Wire + "[" + field.Name + "]"
		in.Value = rawjson.Get(group.Value, field.Name)
		if in.plain = plain(field.Name); in.plain == "number" {
			in.plain = "page"
		}
		in.role = roleOf(in.plain)
		inputs = append(inputs, in)
	}
	return inputs
}

// input returns the first input with one of these roles, which are in order of preference.
func (f *finder) input(roles ...role) *Input {
	for _, role := range roles {
		if i := slices.IndexFunc(f.inputs, func(in Input) bool { return in.role == role }); i >= 0 {
			return &f.inputs[i]
		}
	}
	return nil
}

// describe returns what the tool's schema says of an input.
func (f *finder) describe(in *Input) toolschema.Field {
	if !f.schema.Given() {
		f.schema, _ = toolschema.Parse("schema", f.Schema) // The call has been checked against it.
	}
	described := toolschema.ValueOf(toolschema.Property(f.schema, in.Name)).Resolve()
	if in.field == "" {
		return described
	}
	for _, field := range described.Fields() {
		if field.Name == in.field {
			return field
		}
	}
	return described
}

// keyword returns a whole number that the schema states for an input.
func (f *finder) keyword(in *Input, name string) (int, bool) {
	return wholeNumber([]byte(f.describe(in).Keyword(name).Text()))
}

// typed returns the texts of a query's parameter, or a header's, as the JSON that an input takes.
func (f *finder) typed(in *Input, texts ...string) []byte {
	described := f.describe(in)
	if len(texts) == 1 && !slices.Contains(described.Types, "array") {
		return scalar(texts[0], described.Types)
	}
	if len(texts) == 1 {
		texts = strings.Split(texts[0], ",")
	}
	list := []byte{'['}
	for _, text := range texts {
		list = append(document.AppendComma(list), scalar(text, described.ItemTypes)...)
	}
	return append(list, ']')
}

func scalar(text string, types []string) []byte {
	takes := func(name string) bool { return slices.Contains(types, name) }
	number, isNumber := document.JSONNumber(text)
	if isNumber && number == text && (takes("integer") || takes("number")) {
		return []byte(text)
	}
	if value, err := strconv.ParseBool(text); err == nil && takes("boolean") {
		return strconv.AppendBool(nil, value)
	}
	return document.AppendString(nil, text)
}

// A change gives an input another value. A nil value takes the input away.
type change struct {
	input *Input
	value []byte
}

// apply returns the caller's inputs with the changes.
func (f *finder) apply(changes []change) []byte {
	inputs := f.Given
	for _, c := range changes {
		value := c.value
		if c.input.field != "" {
			value = withMember(rawjson.Get(inputs, c.input.Name), c.input.field, value)
		}
		inputs = withMember(inputs, c.input.Name, value)
	}
	return inputs
}

// withMember sets a member of an object, in its place if it has one. A nil value removes it.
func withMember(object []byte, name string, value []byte) []byte {
	had := false
	object = rawjson.Rewrite(object, func(key string, old []byte) []byte {
		if key != name {
			return old
		}
		had = true
		return value
	})
	if had || value == nil {
		return object
	}
	object = append(document.AppendKey(object[:len(object)-1], name), value...)
	return append(object, '}')
}
