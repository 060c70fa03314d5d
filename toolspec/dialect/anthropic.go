package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// A grammarCost is what strict tools use of Anthropic's limits, which hold for all those of a request together.
type grammarCost struct {
	tools, optional, unions int
	// literals counts properties and enum values.
	literals int
}

// plus returns the cost of both.
func (c grammarCost) plus(other grammarCost) grammarCost {
	return grammarCost{
		tools:    c.tools + other.tools,
		optional: c.optional + other.optional,
		unions:   c.unions + other.unions,
		literals: c.literals + other.literals,
	}
}

// excess names a limit that the cost is past. It is empty if there is none.
func (c grammarCost) excess() string {
	// Anthropic states the first three. It also refuses a grammar that is too large without saying what that is,
	// so the last is our own caution.
	const maxTools, maxOptional, maxUnions, maxLiterals = 20, 24, 16, 200
	switch {
	case c.tools > maxTools:
		return fmt.Sprintf("%d strict tools", maxTools)
	case c.optional > maxOptional:
		return fmt.Sprintf("%d optional properties", maxOptional)
	case c.unions > maxUnions:
		return fmt.Sprintf("%d values of several types", maxUnions)
	case c.literals > maxLiterals:
		return fmt.Sprintf("%d properties and enum values", maxLiterals)
	}
	return ""
}

// A strictOffer is a tool's schema for Anthropic's strict mode, which it gets if the request has room.
type strictOffer struct {
	schema []byte
	cost   grammarCost
}

// rewriteForAnthropic only makes an offer, for chooseStrict to take up. The strict schema takes the tool's inputs as
// they stand, so there is nothing to read back.
func rewriteForAnthropic(shown Tool, root *form) (Tool, *reading) {
	w := anthropic{cost: grammarCost{tools: 1}}
	w.form(root, "its root", "")
	if w.refused() {
		shown.whyNotStrict = w.why
	} else {
		shown.offer = &strictOffer{schema: w.out, cost: w.cost}
	}
	return shown, nil
}

// chooseStrict makes as many tools strict as one request has room for. Writes come first, since a wrong one costs
// more than a wrong read, and then those that take the least room.
func chooseStrict(tools []Tool) {
	var offered []*Tool
	for i := range tools {
		if tools[i].offer != nil {
			offered = append(offered, &tools[i])
		}
	}
	rank := func(t *Tool) int {
		const afterEveryWrite = 1 << 10
		room := t.offer.cost.optional + t.offer.cost.unions
		if t.source.ReadOnly {
			return room + afterEveryWrite
		}
		return room
	}
	slices.SortStableFunc(offered, func(a, b *Tool) int { return cmp.Compare(rank(a), rank(b)) })

	var used grammarCost
	for _, t := range offered {
		with := used.plus(t.offer.cost)
		if limit := with.excess(); limit != "" {
			t.whyNotStrict = "the request has room for only " + limit
		} else {
			used = with
			t.Schema = t.offer.schema
			t.Strict = true
		}
		t.offer = nil
	}
}

// anthropic writes one schema for Anthropic's strict mode. References are written out, which the limits keep small.
type anthropic struct {
	out  []byte
	cost grammarCost
	// path holds the objects and lists that are being written.
	path []*form
	// why is the first reason that strict mode cannot describe the schema.
	why string
}

func (w *anthropic) refused() bool {
	if limit := w.cost.excess(); w.why == "" && limit != "" {
		w.why = "it has more than " + limit
	}
	return w.why != ""
}

// value writes v. name is that of the property which holds it.
func (w *anthropic) value(v *value, name string) {
	switch {
	case w.refused():
	case v.anything:
		w.why = name + " takes any value"
	case len(v.options) == 0:
		w.out = appendText(append(w.out, `{"type":"null"`...), "description", v.description)
		w.out = append(w.out, '}')
	case len(v.options) == 1 && !v.nullable:
		w.form(v.options[0].form, name, v.description)
	default:
		// Null too is written as an alternative, since Anthropic refuses an enum beside a list of types.
		w.cost.unions++
		w.out = appendText(append(w.out, '{'), "description", v.description)
		w.out = append(document.AppendKey(w.out, "anyOf"), '[')
		for _, o := range v.options {
			w.out = document.AppendComma(w.out)
			w.form(o.form, name, o.description)
		}
		if v.nullable {
			w.out = append(w.out, `,{"type":"null"}`...)
		}
		w.out = append(w.out, "]}"...)
	}
}

func (w *anthropic) form(f *form, name, description string) {
	switch {
	case w.refused():
		return
	case slices.Contains(w.path, f):
		w.why = name + " holds itself"
		return
	case f.expand().open:
		w.why = name + " takes properties of any name"
		return
	}
	w.path = append(w.path, f)
	defer func() { w.path = w.path[:len(w.path)-1] }()

	kept, rest := f.splitKeywords(anthropicKeyword)
	w.out = appendText(append(w.out, '{'), "type", f.kind.String())
	if f.enum != nil {
		kept = nil // Limits can add nothing to a list of values.
		w.cost.literals += len(f.enum)
		w.out = appendList(w.out, "enum", f.enum)
	}
	w.out = appendText(w.out, "description", withNotes(description, rest))
	w.out = appendKeywords(w.out, kept)
	switch f.kind {
	case schema.Array:
		w.out = document.AppendKey(w.out, "items")
		w.value(f.items, name)
	case schema.Object:
		w.object(f)
	default:
	}
	w.out = append(w.out, '}')
}

func (w *anthropic) object(f *form) {
	var required []string
	w.out = append(document.AppendKey(w.out, "properties"), '{')
	for _, field := range f.fields {
		w.cost.literals++
		if field.required {
			required = append(required, field.name)
		} else {
			w.cost.optional++
		}
		w.out = document.AppendKey(w.out, field.name)
		w.value(field.value, naming.Alias(field.name))
	}
	w.out = document.AppendStrings(append(w.out, `},"required":`...), required)
	w.out = append(w.out, `,"additionalProperties":false`...)
}

// anthropicKeyword leaves patterns to the description. Anthropic takes only simple ones, and does not say which.
func anthropicKeyword(kind schema.Types, k schema.Keyword) bool {
	switch k.Name {
	case "format":
		return kind == schema.String && (strings.Trim(k.JSON, `"`) == "uri" || strictKeyword(kind, k))
	case "minItems":
		return kind == schema.Array && (k.JSON == "0" || k.JSON == "1")
	}
	return false
}
