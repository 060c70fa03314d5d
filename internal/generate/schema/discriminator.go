package schema

import (
	"path"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A discriminator names the property whose value says which subtype an object is.
// That value is often written nowhere else, or is only the subtype's name, which
// a tool's schema does not keep. It is told in words, since servers take others too.
type discriminator struct {
	property string
	values   map[string][]string // as JSON, by the reference or name that they map to
	all      []string
}

// mostValues bounds a sentence that lists a discriminator's values, in bytes.
const mostValues = 600

func readDiscriminator(n document.Node) discriminator {
	d := discriminator{property: n.Get("propertyName").Text()}
	for value, target := range n.Get("mapping").Members() {
		if d.values == nil {
			d.values = map[string][]string{}
		}
		d.values[target.Text()], d.all = append(d.values[target.Text()], quote(value)), append(d.all, quote(value))
	}
	return d
}

func (d discriminator) sentence(values []string) string {
	return Clip("Set "+d.property+" to "+strings.Join(values, " or ")+".", mostValues)
}

// lists reports whether a schema lists the property's values itself, and no more than most.
func (r *Reader) lists(g gathered, property string, most int) bool {
	for _, p := range g.parts {
		if slices.ContainsFunc(r.gather(true, []document.Node{p.node.Get("properties").Get(property)}).parts, func(p part) bool {
			enum := p.node.Get("enum")
			return p.node.Get("const").Given() || enum.Given() && enum.Len() <= most
		}) {
			return true
		}
	}
	return false
}

// tell adds, to an alternative's description, the value that chooses it.
func (m *merger) tell(d discriminator, n document.Node, branch *Schema) *Schema {
	ref := n.Get("$ref").Text()
	if d.property == "" || ref == "" {
		return branch
	}
	g, name := m.gather(true, []document.Node{n}), path.Base(ref)
	values := slices.Concat(d.values[ref], d.values[name])
	if values == nil && strings.Contains(ref, "#/") {
		values = []string{quote(name)}
	}
	if values == nil || m.lists(g, d.property, len(values)) {
		return branch
	}
	return branch.Described(Sentences(d.sentence(values), g.description))
}

// tellOfSubtypes lists the values in the description of a base that has no alternatives.
func (m *merger) tellOfSubtypes() {
	if !m.discriminator.Given() || len(m.parts) > 1 || m.choices != nil {
		return
	}
	if d := readDiscriminator(m.discriminator); d.property != "" && d.all != nil && !m.lists(m.gathered, d.property, unlimited) {
		m.notes = append(m.notes, d.sentence(d.all))
	}
}
