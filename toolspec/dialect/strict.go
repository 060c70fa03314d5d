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
	maxCharacters = 120_000 // of names and enum values
	// An enum with more values than largeEnum has at most largeEnumCharacters.
	largeEnum, largeEnumCharacters = 250, 15_000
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
	why    string // it cannot be done

	defs  []*form
	names map[*form]string
	taken map[string]bool

	properties, enumValues, characters int
}

// writeStrict returns the schema, or why there can be none.
func writeStrict(root *form) (json []byte, why string) {
	w := strict{uses: map[*form]int{}, levels: map[*form]int{}, names: map[*form]string{}, taken: map[string]bool{}}
	if w.survey(root, "its root") > maxLevels {
		w.refuse("it nests more than %d levels", maxLevels)
	}
	if w.why != "" {
		return nil, w.why
	}
	description := ""
	if slices.ContainsFunc(root.fields, func(f field) bool { return !f.required }) {
		description = "Give null for each optional input that you do not need."
	}
	if w.form(root, description, false); w.defs != nil {
		w.out = append(document.AppendKey(w.out[:len(w.out)-1], "$defs"), '{')
		for i := 0; i < len(w.defs); i++ { // writing one may add others
			w.out = document.AppendKey(w.out, w.names[w.defs[i]])
			w.form(w.defs[i], "", false)
		}
		w.out = append(w.out, "}}"...)
	}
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

func (w *strict) refuse(format string, args ...any) {
	if w.why == "" {
		w.why = fmt.Sprintf(format, args...)
	}
}

// survey counts the uses of each form, finds what strict mode cannot say, and
// returns how many levels f has. name is that of the property which holds it.
func (w *strict) survey(f *form, name string) int {
	if w.uses[f]++; w.uses[f] > 1 || f.kind < schema.Object {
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
				below = max(below, w.survey(o.form, name))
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
	switch {
	case len(w.out) > maxStrictBytes:
		return
	case len(v.options) == 0:
		w.out = append(appendText(append(w.out, `{"type":"null"`...), "description", v.description), '}')
		return
	case len(v.options) > 1:
	case !w.shared(v.options[0].form):
		w.form(v.options[0].form, v.description, nullable)
		return
	case !nullable && v.description == "": // nothing may stand beside a reference
		w.ref(v.options[0].form, name)
		return
	}
	w.out = appendText(append(w.out, '{'), "description", v.description)
	w.out = append(document.AppendKey(w.out, "anyOf"), '[')
	for _, o := range v.options {
		if w.out = document.AppendComma(w.out); w.shared(o.form) {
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

func (w *strict) shared(f *form) bool {
	return w.uses[f] > 1 && (f.kind >= schema.Object || len(f.enum) > 8)
}

func (w *strict) ref(f *form, name string) {
	if w.names[f] == "" {
		w.names[f], w.defs = naming.Unique(naming.Alias(name), w.taken), append(w.defs, f)
		w.characters += len(w.names[f])
	}
	w.out = append(append(append(w.out, `{"$ref":"#/$defs/`...), w.names[f]...), `"}`...)
}

func (w *strict) form(f *form, description string, nullable bool) {
	kept, rest := f.sift(strictKeyword)
	enum := f.enum
	if w.out = append(w.out, '{'); nullable {
		w.out = document.AppendStrings(document.AppendKey(w.out, "type"), []string{f.kind.String(), "null"})
		enum = append(slices.Clip(enum), "null")
	} else {
		w.out = appendText(w.out, "type", f.kind.String())
	}
	if f.enum != nil {
		kept = nil // they can add nothing to a list of values
		w.enum(enum)
	}
	w.out = appendKeywords(appendText(w.out, "description", noted(description, rest)), kept)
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
	if strings.Contains(json, `\`) { // OpenAI refuses quotes and line breaks in what it compiles to a grammar
		w.refuse("a name or an enum's value needs escaping")
	}
	length := len(strings.Trim(json, `"`))
	w.characters += length
	return length
}

func (w *strict) object(f *form) {
	var required, clearable []string
	w.out = append(document.AppendKey(w.out, "properties"), '{')
	key := func(name string) string {
		json := string(document.AppendString(nil, name))
		w.literal(json)
		w.out, required = document.AppendKey(w.out, name), append(required, json)
		return json
	}
	for _, field := range f.fields {
		if json := key(field.name); field.clearable() {
			clearable = append(clearable, json)
		}
		w.value(field.value, field.name, !field.required)
	}
	if clearable != nil {
		key(f.spareKey(nullsKey))
		w.out = append(w.out, `{"type":["array","null"],"description":"The fields to set to null, which clears them. Any other that is null is left out.","items":{"type":"string"`...)
		w.enum(clearable)
		w.out = append(w.out, "}}"...)
	}
	w.properties += len(required)
	w.out = append(appendList(append(w.out, '}'), "required", required), `,"additionalProperties":false`...)
}

const nullsKey = "set_to_null"

// clearable reports whether null and nothing are two different things to send.
func (f field) clearable() bool { return !f.required && f.value.nullable }

// spareKey returns name, or one like it that no field has.
func (f *form) spareKey(name string) string {
	taken := make(map[string]bool, len(f.fields))
	for _, field := range f.fields {
		taken[field.name] = true
	}
	return naming.Unique(name, taken)
}

func strictKeyword(kind schema.Types, k schema.Keyword) bool {
	switch k.Name {
	case "format":
		return kind == schema.String && slices.Contains(
			[]string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}, strings.Trim(k.JSON, `"`))
	case "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return bounds(kind, "minimum")
	}
	return bounds(kind, k.Name)
}
