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

// maxValuesSentence bounds a sentence that lists a discriminator's values, in bytes.
const maxValuesSentence = 600

func readDiscriminator(n document.Node) discriminator {
	d := discriminator{property: n.Get("propertyName").Text()}
	for value, target := range n.Get("mapping").Members() {
		if d.values == nil {
			d.values = map[string][]string{}
		}
		quoted := quote(value)
		d.values[target.Text()] = append(d.values[target.Text()], quoted)
		d.all = append(d.all, quoted)
	}
	return d
}

func (d discriminator) sentence(values []string) string {
	return Clip("Set "+d.property+" to "+strings.Join(values, " or ")+".", maxValuesSentence)
}

// listsValues reports whether a schema lists the property's values itself, and no more than most.
func (r *Reader) listsValues(g gathered, property string, most int) bool {
	lists := func(p part) bool {
		enum := p.node.Get("enum")
		return p.node.Get("const").Given() || enum.Given() && enum.Len() <= most
	}
	for _, p := range g.parts {
		declaration := p.node.Get("properties").Get(property)
		if slices.ContainsFunc(r.gather(true, []document.Node{declaration}).parts, lists) {
			return true
		}
	}
	return false
}

// describeBranch adds, to an alternative's description, the value that chooses it.
func (m *merger) describeBranch(d discriminator, n document.Node, branch *Schema) *Schema {
	ref := n.Get("$ref").Text()
	if d.property == "" || ref == "" {
		return branch
	}
	g := m.gather(true, []document.Node{n})
	name := path.Base(ref)
	values := slices.Concat(d.values[ref], d.values[name])
	if values == nil && strings.Contains(ref, "#/") {
		values = []string{quote(name)}
	}
	if values == nil || m.listsValues(g, d.property, len(values)) {
		return branch
	}
	return branch.Described(Sentences(d.sentence(values), g.description))
}

// describeSubtypes lists the values in the description of a base that has no alternatives.
func (m *merger) describeSubtypes() {
	if !m.discriminator.Given() || len(m.parts) > 1 || m.choices != nil {
		return
	}
	d := readDiscriminator(m.discriminator)
	if d.property != "" && d.all != nil && !m.listsValues(m.gathered, d.property, unlimited) {
		m.notes = append(m.notes, d.sentence(d.all))
	}
}
