package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// The limits of OpenAI's strict mode, for one tool.
const (
	maxProperties = 5000
	maxLevels     = 10
	maxEnumValues = 1000
	// maxCharacters counts those of names and enum values.
	maxCharacters = 120_000
	// An enum with more values than largeEnum has at most largeEnumCharacters.
	largeEnum           = 250
	largeEnumCharacters = 15_000
	// maxStrictBytes is ours. Lists of alternatives are written out at each use, and this keeps that in bounds.
	maxStrictBytes = 1 << 20
)

// strict writes one schema for strict mode, in which every property is required.
// There null stands for an optional one that is left out, so an object whose
// optional properties take a real null gains one more, which names those to set so.
type strict struct {
	out    []byte
	uses   map[*form]int
	levels map[*form]int
	// why is the first reason that strict mode cannot describe the schema.
	why string

	defs  []*form
	names map[*form]string
	taken map[string]bool

	properties, enumValues, characters int
}

// rewriteForStrict leaves the schema as it is if strict mode cannot describe it, and says why.
func rewriteForStrict(shown Tool, root *form) (Tool, *reading) {
	written, why := writeStrict(root)
	if why != "" {
		shown.whyNotStrict = why
		return shown, nil
	}
	shown.Schema = written
	shown.Strict = true
	return shown, &reading{root: root}
}

// writeStrict returns the schema, or why there can be none.
func writeStrict(root *form) (json []byte, why string) {
	w := strict{uses: map[*form]int{}, levels: map[*form]int{}, names: map[*form]string{}, taken: map[string]bool{}}
	if w.measure(root, "its root") > maxLevels {
		w.refuse("it nests more than %d levels", maxLevels)
	}
	if w.why != "" {
		return nil, w.why
	}
	description := ""
	if slices.ContainsFunc(root.fields, func(f field) bool { return !f.required }) {
		description = "Give null for each optional input that you do not need."
	}
	w.form(root, description, false)
	w.addDefinitions()
	switch {
	case w.properties > maxProperties:
		w.refuse("it has more than %d properties", maxProperties)
	case w.enumValues > maxEnumValues:
		w.refuse("it has more than %d enum values", maxEnumValues)
	case w.characters > maxCharacters, len(w.out) > maxStrictBytes:
		w.refuse("it is too large")
	}
	if w.why != "" {
		return nil, w.why
	}
	return w.out, ""
}

// addDefinitions reopens the root, and adds the forms that are referred to.
func (w *strict) addDefinitions() {
	if w.defs == nil {
		return
	}
	w.out = w.out[:len(w.out)-1]
	w.out = append(document.AppendKey(w.out, "$defs"), '{')
	for i := 0; i < len(w.defs); i++ { // Writing one may add others.
		w.out = document.AppendKey(w.out, w.names[w.defs[i]])
		w.form(w.defs[i], "", false)
	}
	w.out = append(w.out, "}}"...)
}

func (w *strict) refuse(format string, args ...any) {
	if w.why == "" {
		w.why = fmt.Sprintf(format, args...)
	}
}

// measure counts the uses of each form, finds what strict mode cannot say, and
// returns how many levels f has. name is that of the property which holds it.
func (w *strict) measure(f *form, name string) int {
	w.uses[f]++
	if w.uses[f] > 1 || f.kind < schema.Object {
		return w.levels[f]
	}
	if f.expand().open {
		w.refuse("%s takes properties of any name", name)
	}
	below := 0
	visit := func(v *value, name string) {
		if v.anything {
			w.refuse("%s takes any value", name)
		}
		for _, o := range v.options {
			if w.why == "" {
				below = max(below, w.measure(o.form, name))
			}
		}
	}
	if f.items != nil {
		visit(f.items, name)
	}
	for _, field := range f.fields {
		visit(field.value, naming.Alias(field.name))
	}
	w.levels[f] = below + 1
	return below + 1
}

// value writes v. name is for any definition that this makes.
func (w *strict) value(v *value, name string, optional bool) {
	nullable := v.nullable || optional
	hasOneForm := len(v.options) == 1
	switch {
	case len(w.out) > maxStrictBytes:
		// The schema will be refused, so the rest is not written.
	case len(v.options) == 0:
		w.out = append(w.out, `{"type":"null"`...)
		w.out = appendText(w.out, "description", v.description)
		w.out = append(w.out, '}')
	case hasOneForm && !w.shared(v.options[0].form):
		w.form(v.options[0].form, v.description, nullable)
	case hasOneForm && !nullable && v.description == "": // Nothing may stand beside a reference.
		w.ref(v.options[0].form, name)
	default:
		w.alternatives(v, name, nullable)
	}
}

func (w *strict) alternatives(v *value, name string, nullable bool) {
	w.out = append(w.out, '{')
	w.out = appendText(w.out, "description", v.description)
	w.out = append(document.AppendKey(w.out, "anyOf"), '[')
	for _, o := range v.options {
		w.out = document.AppendComma(w.out)
		if w.shared(o.form) {
			w.ref(o.form, name)
		} else {
			w.form(o.form, o.description, false)
		}
	}
	if nullable {
		w.out = append(w.out, `,{"type":"null"}`...)
	}
	w.out = append(w.out, "]}"...)
}

// shared reports whether a form is written once as a definition, and referred to.
func (w *strict) shared(f *form) bool {
	const maxRepeatedEnum = 8
	return w.uses[f] > 1 && (f.kind >= schema.Object || len(f.enum) > maxRepeatedEnum)
}

func (w *strict) ref(f *form, name string) {
	if w.names[f] == "" {
		w.names[f] = naming.Unique(naming.Alias(name), w.taken)
		w.defs = append(w.defs, f)
		w.characters += len(w.names[f])
	}
	w.out = append(w.out, `{"$ref":"#/$defs/`...)
	w.out = append(w.out, w.names[f]...)
	w.out = append(w.out, `"}`...)
}

func (w *strict) form(f *form, description string, nullable bool) {
	kept, rest := f.splitKeywords(strictKeyword)
	enum := f.enum
	w.out = append(w.out, '{')
	if nullable {
		w.out = document.AppendStrings(document.AppendKey(w.out, "type"), []string{f.kind.String(), "null"})
		enum = append(slices.Clip(enum), "null")
	} else {
		w.out = appendText(w.out, "type", f.kind.String())
	}
	if f.enum != nil {
		kept = nil // Limits can add nothing to a list of values.
		w.enum(enum)
	}
	w.out = appendText(w.out, "description", withNotes(description, rest))
	w.out = appendKeywords(w.out, kept)
	switch f.kind {
	case schema.Array:
		w.out = document.AppendKey(w.out, "items")
		w.value(f.items, "item", false)
	case schema.Object:
		w.object(f)
	default:
	}
	w.out = append(w.out, '}')
}

func (w *strict) enum(values []string) {
	characters := 0
	for _, json := range values {
		characters += w.literal(json)
	}
	if len(values) > largeEnum && characters > largeEnumCharacters {
		w.refuse("it has too large an enum")
	}
	w.enumValues += len(values)
	w.out = appendList(w.out, "enum", values)
}

// literal counts a name or an enum's value, which is JSON, and returns its length.
func (w *strict) literal(json string) int {
	if strings.Contains(json, `\`) { // OpenAI refuses quotes and line breaks in what it compiles to a grammar.
		w.refuse("a name or an enum's value needs escaping")
	}
	length := len(strings.Trim(json, `"`))
	w.characters += length
	return length
}

func (w *strict) object(f *form) {
	var required, clearable []string
	w.out = append(document.AppendKey(w.out, "properties"), '{')
	writeKey := func(name string) (quoted string) {
		json := string(document.AppendString(nil, name))
		w.literal(json)
		w.out = document.AppendKey(w.out, name)
		required = append(required, json)
		return json
	}
	for _, field := range f.fields {
		quoted := writeKey(field.name)
		if field.clearable() {
			clearable = append(clearable, quoted)
		}
		w.value(field.value, field.name, !field.required)
	}
	if clearable != nil {
		writeKey(f.unusedKey(nullsKey))
		w.out = append(w.out, `{"type":["array","null"]`...)
		w.out = appendText(w.out, "description", nullsDescription)
		w.out = append(w.out, `,"items":{"type":"string"`...)
		w.enum(clearable)
		w.out = append(w.out, "}}"...)
	}
	w.properties += len(required)
	w.out = append(w.out, '}')
	w.out = appendList(w.out, "required", required)
	w.out = append(w.out, `,"additionalProperties":false`...)
}

// An object with fields that can be cleared gains this property, which lists those to clear.
const (
	nullsKey         = "set_to_null"
	nullsDescription = "The fields to set to null, which clears them. Any other that is null is left out."
)

// clearable reports whether null and nothing are two different things to send.
func (f field) clearable() bool { return !f.required && f.value.nullable }

// unusedKey returns name, or one like it that no field has.
func (f *form) unusedKey(name string) string {
	taken := make(map[string]bool, len(f.fields))
	for _, field := range f.fields {
		taken[field.name] = true
	}
	return naming.Unique(name, taken)
}

func strictKeyword(kind schema.Types, k schema.Keyword) bool {
	switch k.Name {
	case "format":
		formats := []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
		return kind == schema.String && slices.Contains(formats, strings.Trim(k.JSON, `"`))
	case "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return isSharedLimit(kind, "minimum")
	}
	return isSharedLimit(kind, k.Name)
}
