package dialect

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// geminiLevels keeps a schema, with its alternatives, inside Gemini's 32 levels.
const geminiLevels = 15

// gemini writes one schema for Gemini's "parameters", which has no references, no
// value without a type and no object without properties. What it cannot describe
// is asked for as JSON text: such values, a form inside itself, and the levels
// that would take the schema past its budget once references are written out.
type gemini struct {
	out    []byte
	budget int
	levels int     // objects and arrays below this many are text
	path   []*form // those that are being written or read
	keys   map[*form][]string
}

// writeGemini returns the deepest schema that fits, and the settings that made it.
// size is that of the schema which root was read from.
func writeGemini(root *form, size int) ([]byte, *gemini) {
	g := &gemini{budget: max(schema.DefaultBytes, size*3/2), levels: geminiLevels, keys: map[*form][]string{}}
	if len(root.fields) == 0 {
		return nil, g
	}
	fits := func(levels int) bool {
		g.levels, g.out = levels, g.out[:0]
		g.form(option{form: root}, false)
		return len(g.out) <= g.budget
	}
	if g.out = make([]byte, 0, size*3/2); fits(geminiLevels) {
		return g.out, g
	}
	var best []byte
	levels := 1
	for ; levels < geminiLevels-1 && fits(levels+1); levels++ {
		best = append(best[:0], g.out...)
	}
	if g.levels = levels; best == nil { // the inputs themselves always stay
		g.budget = document.MaxBytes
		fits(1)
		best = g.out
	}
	return best, g
}

// split returns the options that are spelled out here, and whether others are asked for as text.
func (g *gemini) split(v *value) (spelled []option, text bool) {
	isText := func(o option) bool {
		return o.kind >= schema.Object && (len(g.path) >= g.levels || slices.Contains(g.path, o.form) ||
			o.kind == schema.Object && len(o.expand().fields) == 0)
	}
	switch {
	case v.anything, len(v.options) == 0:
		return nil, true
	case !slices.ContainsFunc(v.options, isText):
		return v.options, false
	case slices.ContainsFunc(v.options, func(o option) bool { return o.kind == schema.String }):
		return nil, true // a string could not be told from text
	}
	return slices.DeleteFunc(slices.Clone(v.options), isText), true
}

func (g *gemini) value(v *value) {
	if len(g.out) > g.budget {
		return
	}
	spelled, text := g.split(v)
	switch {
	case len(spelled) == 0:
		g.text(schema.Sentences(v.description, textNote(v)), v.nullable)
		return
	case len(spelled) == 1 && !text:
		g.form(option{spelled[0].form, v.description}, v.nullable)
		return
	}
	// Vertex AI refuses any keyword beside anyOf, so the first alternative speaks for all.
	g.out = append(g.out, `{"anyOf":[`...)
	for i, o := range spelled {
		if i == 0 && o.description != v.description {
			o.description = schema.Sentences(v.description, o.description)
		}
		g.out = document.AppendComma(g.out)
		g.form(o, i == 0 && v.nullable)
	}
	if text {
		g.out = append(g.out, ',')
		g.text("Any other JSON value, written as text.", false)
	}
	g.out = append(g.out, "]}"...)
}

func (g *gemini) text(description string, nullable bool) {
	g.open(schema.String, description, nullable)
	g.out = append(g.out, '}')
}

func (g *gemini) open(kind schema.Types, description string, nullable bool) {
	if g.out = appendText(appendText(append(g.out, '{'), "type", kind.String()), "description", description); nullable {
		g.out = appendFlag(g.out, "nullable", true)
	}
}

// textNote asks for a value as text, and names what it can of the value's shape.
func textNote(v *value) string {
	const room = 200
	var kinds []string
	var names strings.Builder
	for _, o := range v.options {
		if !slices.Contains(kinds, o.kind.String()) {
			kinds = append(kinds, o.kind.String())
		}
		for _, p := range o.source.Properties {
			if len(v.options) == 1 && names.Len() <= room {
				names.WriteString(", " + p.Name)
			}
		}
	}
	switch {
	case v.anything || kinds == nil:
		return "Any JSON value, written as text."
	case names.Len() > 0:
		return "A JSON object, written as text, with properties such as" + names.String()[1:] + "."
	}
	return "A JSON " + strings.Join(kinds, " or ") + ", written as text."
}

func (g *gemini) form(o option, nullable bool) {
	kept, rest := o.sift(geminiKeyword)
	listed := o.enum != nil && o.kind == schema.String && !slices.Contains(o.enum, `""`) // it takes no other enum
	if o.enum != nil && !listed {
		rest = append(rest, schema.Keyword{Name: "one of", JSON: strings.Join(o.enum, ", ")})
	}
	if g.open(o.kind, noted(o.description, rest), nullable); listed {
		g.out = appendList(g.out, "enum", o.enum)
	}
	g.out, g.path = appendKeywords(g.out, kept), append(g.path, o.expand())
	switch o.kind {
	case schema.Array:
		g.out = document.AppendKey(g.out, "items")
		g.value(o.items)
	case schema.Object:
		g.object(o.form)
	default:
	}
	g.out, g.path = append(g.out, '}'), g.path[:len(g.path)-1]
}

func (g *gemini) object(f *form) {
	if len(g.out) > g.budget {
		return
	}
	keys := g.keysOf(f)
	var required []string
	g.out = append(document.AppendKey(g.out, "properties"), '{')
	for i, field := range f.fields {
		if g.out = document.AppendKey(g.out, keys[i]); field.required {
			required = append(required, keys[i])
		}
		g.value(field.value)
	}
	if f.open {
		g.out = document.AppendKey(g.out, keys[len(f.fields)])
		g.text("Any further properties, as a JSON object written as text.", false)
	}
	if g.out = append(g.out, '}'); required != nil {
		g.out = document.AppendStrings(document.AppendKey(g.out, "required"), required)
	}
}

// keysOf returns a key that Gemini takes for each field, and then one for an open
// object's other members. A name that it takes already is never displaced.
func (g *gemini) keysOf(f *form) []string {
	if keys, ok := g.keys[f]; ok {
		return keys
	}
	keys, taken := make([]string, len(f.fields), len(f.fields)+1), make(map[string]bool, len(f.fields))
	for i, field := range f.fields {
		if keys[i] = geminiKey(field.name); keys[i] == field.name {
			taken[field.name] = true
		}
	}
	for i, field := range f.fields {
		if keys[i] != field.name {
			keys[i] = naming.Unique(keys[i], taken)
		}
	}
	if f.open {
		keys = append(keys, naming.Unique("other_properties", taken))
	}
	g.keys[f] = keys
	return keys
}

func geminiKey(name string) string {
	key := strings.ReplaceAll(strings.ReplaceAll(naming.Alias(name), ".", "_"), "-", "_")
	if '0' <= key[0] && key[0] <= '9' {
		return naming.Shorten("_"+key, '_')
	}
	return key
}

func geminiKeyword(kind schema.Types, k schema.Keyword) bool {
	switch k.Name {
	case "format":
		return kind == schema.String && k.JSON == `"date-time"` ||
			kind == schema.Integer && (k.JSON == `"int32"` || k.JSON == `"int64"`) || kind == schema.Number && (k.JSON == `"float"` || k.JSON == `"double"`)
	case "minLength", "maxLength":
		return kind == schema.String
	case "default": // one that holds an object would have the tool's own keys
		return kindOf(k.JSON) < schema.Object
	}
	return bounds(kind, k.Name)
}
