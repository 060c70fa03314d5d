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
	// levels is the depth below which objects and arrays are asked for as text.
	levels int
	// path holds the forms that are being written or read.
	path []*form
	keys map[*form][]string
}

// rewriteForGemini gives a tool the deepest schema that fits. The reading keeps the settings that made it.
func rewriteForGemini(shown Tool, root *form) (Tool, *reading) {
	room := len(shown.Schema) * 3 / 2
	g := &gemini{budget: max(schema.DefaultBytes, room), levels: geminiLevels, keys: map[*form][]string{}}
	shown.Schema = nil
	if len(root.fields) > 0 {
		g.out = make([]byte, 0, room)
		shown.Schema = g.writeDeepest(root)
	}
	return shown, &reading{root: root, gemini: g}
}

func (g *gemini) writeDeepest(root *form) []byte {
	if g.fits(root, geminiLevels) {
		return g.out
	}
	var best []byte
	levels := 1
	for levels < geminiLevels-1 && g.fits(root, levels+1) {
		best = append(best[:0], g.out...)
		levels++
	}
	g.levels = levels
	if best != nil {
		return best
	}
	// The inputs themselves always stay, whatever their size.
	g.budget = document.MaxBytes
	g.fits(root, 1)
	return g.out
}

// fits writes the schema to a depth, and reports whether it is within the budget.
func (g *gemini) fits(root *form, levels int) bool {
	g.levels = levels
	g.out = g.out[:0]
	g.form(option{form: root}, false)
	return len(g.out) <= g.budget
}

// split returns the options that are spelled out here, and whether others are asked for as text.
func (g *gemini) split(v *value) (spelled []option, text bool) {
	isText := func(o option) bool {
		if o.kind < schema.Object {
			return false
		}
		tooDeep := len(g.path) >= g.levels || slices.Contains(g.path, o.form)
		return tooDeep || o.kind == schema.Object && len(o.expand().fields) == 0
	}
	switch {
	case v.anything, len(v.options) == 0:
		return nil, true
	case !slices.ContainsFunc(v.options, isText):
		return v.options, false
	case slices.ContainsFunc(v.options, func(o option) bool { return o.kind == schema.String }):
		return nil, true // A string could not be told from JSON text.
	}
	return slices.DeleteFunc(slices.Clone(v.options), isText), true
}

func (g *gemini) value(v *value) {
	if len(g.out) > g.budget {
		return
	}
	spelled, text := g.split(v)
	wide := wideInteger(spelled)
	switch {
	case len(spelled) == 0:
		g.text(schema.Sentences(v.description, textNote(v)), v.nullable)
		return
	case len(spelled) == 1 && !text && wide != nil:
		g.digits(option{form: wide, description: v.description}, v.nullable)
		return
	case len(spelled) == 1 && !text:
		g.form(option{form: spelled[0].form, description: v.description}, v.nullable)
		return
	}
	// Vertex AI refuses any keyword beside anyOf, so the first alternative speaks for all.
	g.out = append(g.out, `{"anyOf":[`...)
	for i, o := range spelled {
		if i == 0 && o.description != v.description {
			o.description = schema.Sentences(v.description, o.description)
		}
		g.out = document.AppendComma(g.out)
		if o.form == wide {
			g.digits(o, i == 0 && v.nullable)
		} else {
			g.form(o, i == 0 && v.nullable)
		}
	}
	if text {
		g.out = append(g.out, ',')
		g.text("Any other JSON value, written as text.", false)
	}
	g.out = append(g.out, "]}"...)
}

// wideInteger returns the option that is asked for as digits in a string, or nil. Gemini holds every number
// as a double, which would round a 64-bit id to another one. Beside a string, digits could mean either.
func wideInteger(options []option) *form {
	var wide *form
	for _, o := range options {
		if o.kind == schema.String {
			return nil
		}
		if wide == nil && o.kind == schema.Integer && o.enum == nil && passesDouble(o.source) {
			wide = o.form
		}
	}
	return wide
}

// passesDouble reports whether an integer's format or its maximum lets it pass what a double holds exactly.
func passesDouble(s *schema.Schema) bool {
	const exact = 1 << 53
	wide := false
	for _, k := range s.Keywords {
		switch k.Name {
		case "format":
			wide = slices.Contains([]string{`"int64"`, `"uint64"`, `"long"`, `"snowflake"`, `"bigint"`}, k.JSON)
		case "maximum", "exclusiveMaximum":
			maximum, _ := document.Finite(k.JSON)
			return maximum > exact
		}
	}
	return wide
}

func (g *gemini) digits(o option, nullable bool) {
	_, notes := o.splitKeywords(func(_ schema.Types, k schema.Keyword) bool { return k.Name == "format" })
	g.text(withNotes(schema.Sentences(o.description, "An integer, written as text."), notes), nullable)
}

func (g *gemini) text(description string, nullable bool) {
	g.open(schema.String, description, nullable)
	g.out = append(g.out, '}')
}

func (g *gemini) open(kind schema.Types, description string, nullable bool) {
	g.out = append(g.out, '{')
	g.out = appendText(g.out, "type", kind.String())
	g.out = appendText(g.out, "description", description)
	if nullable {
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
	kept, rest := o.splitKeywords(geminiKeyword)
	// Gemini takes an enum only of strings that are not empty.
	listed := o.enum != nil && o.kind == schema.String && !slices.Contains(o.enum, `""`)
	if o.enum != nil && !listed {
		rest = append(rest, schema.Keyword{Name: "one of", JSON: strings.Join(o.enum, ", ")})
	}
	g.open(o.kind, withNotes(o.description, rest), nullable)
	if listed {
		g.out = appendList(g.out, "enum", o.enum)
	}
	g.out = appendKeywords(g.out, kept)
	g.path = append(g.path, o.expand())
	switch o.kind {
	case schema.Array:
		g.out = document.AppendKey(g.out, "items")
		g.value(o.items)
	case schema.Object:
		g.object(o.form)
	default:
	}
	g.out = append(g.out, '}')
	g.path = g.path[:len(g.path)-1]
}

func (g *gemini) object(f *form) {
	if len(g.out) > g.budget {
		return
	}
	keys := g.keysOf(f)
	var required []string
	g.out = append(document.AppendKey(g.out, "properties"), '{')
	for i, field := range f.fields {
		g.out = document.AppendKey(g.out, keys[i])
		if field.required {
			required = append(required, keys[i])
		}
		shown := *field.value
		if naming.AliasLoses(field.name) {
			shown.description = schema.Named(field.name, shown.description)
		}
		g.value(&shown)
	}
	if f.open {
		g.out = document.AppendKey(g.out, keys[len(f.fields)])
		g.text("Any further properties, as a JSON object written as text.", false)
	}
	g.out = append(g.out, '}')
	if required != nil {
		g.out = document.AppendStrings(document.AppendKey(g.out, "required"), required)
	}
}

// keysOf returns a key that Gemini takes for each field, and then one for an open
// object's other members. A name that it takes already is never displaced.
func (g *gemini) keysOf(f *form) []string {
	if keys, ok := g.keys[f]; ok {
		return keys
	}
	keys := make([]string, len(f.fields), len(f.fields)+1)
	taken := make(map[string]bool, len(f.fields))
	for i, field := range f.fields {
		keys[i] = geminiKey(field.name)
		if keys[i] == field.name {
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
		return isGeminiFormat(kind, strings.Trim(k.JSON, `"`))
	case "minLength", "maxLength":
		return kind == schema.String
	case "default": // One that holds an object would have the tool's own keys, and not Gemini's.
		return kindOf(k.JSON) < schema.Object
	}
	return isSharedLimit(kind, k.Name)
}

func isGeminiFormat(kind schema.Types, format string) bool {
	switch format {
	case "date-time":
		return kind == schema.String
	case "int32", "int64":
		return kind == schema.Integer
	case "float", "double":
		return kind == schema.Number
	}
	return false
}
