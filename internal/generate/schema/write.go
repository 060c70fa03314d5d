package schema

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// DefaultBytes is the size past which an input schema is cut, unless a definition gives another.
const DefaultBytes = 32768

// Written is one tool's input schema.
type Written struct {
	JSON   []byte
	Cut    bool
	Broken []Broken // the references in it that could not be followed
}

// Write returns root as JSON of at most budget bytes. Past that it sheds, in
// order: deep descriptions, long enums, deep structure, most of each input's
// description, and all but each input's type. The inputs themselves always stay.
func Write(root *Schema, budget int) Written { return write(root, budget, nil) }

func write(root *Schema, budget int, cleaner *Cleaner) Written {
	var broken []Broken
	for _, clip := range [...]int{unlimited, 200} {
		// The survey may count too little, so each try that does not fit aims further below the budget.
		target := budget
		for margin := 1; target > 0; margin *= 4 {
			v, fits := plan(root, target, clip)
			if broken == nil {
				broken = v.broken
			}
			if !fits {
				break
			}
			w := writer{layout: v.layout, cleaner: cleaner, out: make([]byte, 0, v.expected())}
			w.root(root)
			if w.size() <= budget {
				return Written{JSON: w.out, Cut: w.cut, Broken: broken}
			}
			target -= w.size() - budget + margin*(budget/64+1)
		}
	}
	var w writer
	for _, clip := range [...]int{200, 60, 0} {
		w = writer{layout: layout{depth: 1, prose: 1, clip: clip, bare: true}, cleaner: cleaner}
		w.root(root)
		if w.size() <= budget {
			break
		}
	}
	return Written{JSON: w.out, Cut: w.cut, Broken: broken}
}

// Whole returns s as self-contained JSON, with nothing cut.
func Whole(s *Schema) []byte {
	v, _ := plan(s, unlimited, unlimited)
	w := writer{layout: v.layout}
	w.write(s, 0)
	w.writeDefs()
	return w.out
}

// expected is a little more than the size of the result, to allocate once.
func (v *survey) expected() int {
	size := v.size + v.enums
	for _, prose := range v.deep {
		size += prose
	}
	return min(size+size/8+128, v.target+v.target/16+128)
}

type writer struct {
	layout
	out []byte
	cut bool

	cleaner *Cleaner
	saved   int // the bytes that cleaning has kept out of out

	defs  []*Def // under $defs, in order of first use
	names map[*Def]string
	taken map[string]bool
}

// size is what counts against the budget: the size before cleaning, unless that made it grow.
func (w *writer) size() int { return len(w.out) + max(w.saved, 0) }

func (w *writer) root(s *Schema) {
	w.write(s, 0)
	if len(s.Properties) == 0 { // Some clients need the keyword even so.
		w.out = append(document.AppendKey(w.out[:len(w.out)-1], "properties"), "{}}"...)
	}
	w.writeDefs()
}

func (w *writer) writeDefs() {
	if len(w.defs) == 0 {
		return
	}
	w.out = append(document.AppendKey(w.out[:len(w.out)-1], "$defs"), '{')
	for i := 0; i < len(w.defs); i++ { // Writing one may add others.
		d := w.defs[i]
		w.out = document.AppendKey(w.out, w.names[d])
		w.write(d.Body(), w.uses[d].depth)
	}
	w.out = append(w.out, "}}"...)
}

func (w *writer) write(s *Schema, depth int) {
	body := s
	if s.Ref != nil {
		body = s.Ref.Body()
		u := w.uses[s.Ref]
		if (u.count > 1 || u.shared) && !body.isSmall() {
			w.writeRef(s, depth)
			return
		}
		s = s.Resolved()
	}
	open := depth < w.depth || depth == w.depth && w.opened[body]
	w.out = append(w.out, '{')
	switch {
	case s.Never:
		w.out = append(w.out, `"not":{}`...)
	case s.Nullable && !w.bare && len(s.extras().allOf)+len(s.extras().rules) > 0: // These might refuse null.
		w.out = append(w.out, `"anyOf":[{`...)
		w.writeTypes(s)
		w.writeContents(s, depth, open)
		w.out = append(w.out, `},{"type":"null"}]`...)
		w.writeProse(s, depth)
	default:
		w.writeTypes(s)
		w.writeProse(s, depth)
		w.writeContents(s, depth, open)
	}
	w.out = append(w.out, '}')
}

func (w *writer) writeRef(s *Schema, depth int) {
	name, ok := w.names[s.Ref]
	if !ok {
		if w.names == nil {
			w.names = map[*Def]string{}
			w.taken = map[string]bool{}
		}
		name = naming.Unique(naming.Alias(s.Ref.name), w.taken)
		w.names[s.Ref] = name
		w.defs = append(w.defs, s.Ref)
	}
	if s.Nullable {
		w.out = append(w.out, `{"anyOf":[`...)
	}
	w.out = append(w.out, `{"$ref":"#/$defs/`...)
	w.out = append(w.out, name...)
	w.out = append(w.out, '"')
	if s.Nullable {
		w.out = append(w.out, `},{"type":"null"}]`...)
	}
	w.writeProse(s, depth)
	w.writeKeywords(s.Keywords, 0)
	w.out = append(w.out, '}')
}

func (w *writer) writeTypes(s *Schema) {
	types := s.Types
	if types == 0 {
		return
	}
	if s.Nullable {
		types |= Null
	}
	w.out = append(w.out, `"type":`...)
	several := bits.OnesCount8(uint8(types)) > 1
	if several {
		w.out = append(w.out, '[')
	}
	for i, name := range &typeNames {
		if types&(1<<i) != 0 {
			w.out = append(appendQuoted(w.out, name), ',')
		}
	}
	w.out = w.out[:len(w.out)-1] // Drop the last comma.
	if several {
		w.out = append(w.out, ']')
	}
}

func (w *writer) writeProse(s *Schema, depth int) {
	examples := s.Examples
	if s.Description == "" && examples == "" && s.Keywords == nil {
		return
	}
	if depth > w.prose || w.clip == 0 {
		w.cut = w.cut || s.Description != "" || examples != ""
		return
	}
	if description := w.description(s); description != "" {
		w.out = document.AppendString(w.keyword("description"), description)
	}
	if examples != "" && w.clip == unlimited {
		w.out = append(w.keyword("examples"), examples...)
	}
	w.cut = w.cut || examples != "" && w.clip != unlimited
}

// description returns what is written as the description of s.
func (w *writer) description(s *Schema) string {
	result := w.cleaner.description(s)
	text := result.text
	if w.cleaner != nil {
		text = Sentences(text, s.strayLimits())
	}
	switch {
	case len(s.Description) > w.clip:
		w.cut = true
		text = Clip(text, w.clip)
		w.saved += jsonSize(Clip(s.Description, w.clip)) - jsonSize(text)
	case len(text) != len(result.text):
		w.saved += jsonSize(s.Description) - jsonSize(text)
	default:
		w.saved += result.saved
	}
	return text
}

// keyword returns the output with a key appended that needs no escaping.
func (w *writer) keyword(name string) []byte {
	return append(appendQuoted(document.AppendComma(w.out), name), ':')
}

// appendQuoted appends a word that needs no escaping as a JSON string.
func appendQuoted(dst []byte, word string) []byte {
	dst = append(dst, '"')
	dst = append(dst, word...)
	return append(dst, '"')
}

// writeKeywords writes the keywords of a value of these types.
func (w *writer) writeKeywords(keywords []Keyword, types Types) {
	for _, k := range keywords {
		if w.cleaner != nil && !types.applies(k.Name) {
			w.saved += len(k.Name) + len(k.JSON) + len(`"":,`)
		} else {
			w.out = append(w.keyword(k.Name), k.JSON...)
		}
	}
}

func (w *writer) writeContents(s *Schema, depth int, open bool) {
	if w.bare && depth > 0 {
		w.cut = w.cut || s.holdsSchemas() || len(s.Enum)+len(s.Keywords) > 0
		if s.Types&Array != 0 {
			w.out = append(w.keyword("items"), "{}"...)
		}
		return
	}
	w.writeEnum(s)
	w.writeKeywords(s.Keywords, s.Types)
	if open {
		w.writeStructure(s, depth)
	} else if s.hasStructure() {
		w.cut = true
	}
	w.writeList("prefixItems", s.extras().prefix, depth)
	if s.Items != nil {
		w.out = w.keyword("items")
		w.write(s.Items, depth)
	} else if s.Types&Array != 0 {
		w.out = append(w.keyword("items"), "{}"...)
	}
	w.writeList("anyOf", s.AnyOf, depth)
	if s.Nullable && s.AnyOf != nil && !bytes.HasSuffix(w.out, []byte(`{"type":"null"}]`)) {
		w.out = append(w.out[:len(w.out)-1], `,{"type":"null"}]`...)
	}
	w.writeList("allOf", s.extras().allOf, depth)
}

func (w *writer) writeEnum(s *Schema) {
	addNull := s.Nullable && !slices.Contains(s.Enum, "null")
	switch {
	case len(s.Enum) == 0:
	case !w.longEnums && s.enumBytes() >= longEnum:
		w.cut = true
	case s.Const && !addNull:
		w.out = append(w.keyword("const"), s.Enum[0]...)
	default:
		w.out = append(w.keyword("enum"), '[')
		for _, value := range s.Enum {
			w.out = append(append(w.out, value...), ',')
		}
		if addNull {
			w.out = append(w.out, "null,"...)
		}
		w.out[len(w.out)-1] = ']'
	}
}

func (w *writer) writeStructure(s *Schema, depth int) {
	w.writeProperties("properties", s.Properties, depth)
	w.writeProperties("patternProperties", s.extras().patterns, depth)
	if len(s.Required) > 0 {
		w.out = document.AppendStrings(w.keyword("required"), s.Required)
	}
	if s.Closed {
		w.out = append(w.keyword("additionalProperties"), "false"...)
	} else if s.Additional != nil {
		w.out = w.keyword("additionalProperties")
		w.write(s.Additional, depth+1)
	}
	w.writeKeywords(s.extras().rules, 0)
}

func (w *writer) writeProperties(keyword string, properties []Property, depth int) {
	if len(properties) == 0 {
		return
	}
	w.out = append(w.keyword(keyword), '{')
	for _, p := range properties {
		w.out = document.AppendKey(w.out, p.Name)
		w.write(p.Schema, depth+1)
	}
	w.out = append(w.out, '}')
}

func (w *writer) writeList(keyword string, list []*Schema, depth int) {
	if len(list) == 0 {
		return
	}
	w.out = append(w.keyword(keyword), '[')
	var last []byte
	lastSaved := 0
	for _, s := range list {
		before := len(w.out)
		w.out = document.AppendComma(w.out)
		start := len(w.out)
		savedBefore := w.saved
		w.write(s, depth)
		// Cut alternatives often come out alike.
		if keyword == "anyOf" && bytes.Equal(w.out[start:], last) && w.saved-savedBefore == lastSaved {
			w.out = w.out[:before]
			w.saved = savedBefore
		} else {
			last = w.out[start:]
			lastSaved = w.saved - savedBefore
		}
	}
	w.out = append(w.out, ']')
}
