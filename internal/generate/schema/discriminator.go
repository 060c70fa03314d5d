package schema

import (
	"cmp"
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

// discriminatingProperty returns a discriminator's property, of which Swagger 2 gives only the name.
func discriminatingProperty(n document.Node) string {
	return cmp.Or(n.Get("propertyName").Text(), n.Text())
}

func readDiscriminator(n document.Node) discriminator {
	d := discriminator{property: discriminatingProperty(n)}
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
// It also makes sure that an object with a discriminator takes that property.
func (m *merger) describeSubtypes() {
	if !m.discriminator.Given() {
		return
	}
	d := discriminator{property: discriminatingProperty(m.discriminator)}
	if d.property == "" {
		return
	}
	if len(m.parts) == 1 && m.choices == nil {
		d = readDiscriminator(m.discriminator) // Each subtype inherits the mapping, which can be long.
	}
	asks := d.all != nil && !m.listsValues(m.gathered, d.property, unlimited)
	if asks {
		m.notes = append(m.notes, d.sentence(d.all))
	}
	if (asks || m.s.Closed || m.unevaluated) && m.s.Properties != nil {
		m.s.declare(d.property)
	}
	if asks && m.s.Closed {
		m.s.Closed = false // The subtypes have properties of their own.
		m.markLossy()
	}
}

// declare gives an object that is being built a property that is text, unless it has one of that name.
func (s *Schema) declare(name string) {
	if !slices.ContainsFunc(s.Properties, func(p Property) bool { return p.Name == name }) {
		s.Properties = append(slices.Clip(s.Properties), Property{Name: name, Schema: &Schema{Types: String}})
	}
}

// A discriminatedKey names a shared schema that has been given a discriminator's property.
type discriminatedKey struct {
	def      *Def
	property string
}

// admitDiscriminator lets a closed alternative take the property that chooses it. Serializers
// add that property themselves, so the class that the alternative was made from lacks it.
func (m *merger) admitDiscriminator(d discriminator, n document.Node, branch *Schema) *Schema {
	if d.property == "" || !m.refuses(n, d.property) {
		return branch
	}
	m.markLossy()
	admitting := *branch
	if branch.Ref == nil {
		admitting.declare(d.property)
		return &admitting
	}
	def, _ := m.defs.LoadOrStore(discriminatedKey{def: branch.Ref, property: d.property},
		NewDef(branch.Ref.name, func() *Schema {
			body := *branch.Ref.built()
			body.declare(d.property)
			return &body
		}))
	admitting.Ref = def.(*Def)
	return &admitting
}

// refuses reports whether the object at n is closed, and takes no property of this name.
func (r *Reader) refuses(n document.Node, name string) bool {
	closed := false
	var declarations []document.Node
	for _, p := range r.gather(true, []document.Node{n}).parts {
		for _, keyword := range [...]string{"additionalProperties", "unevaluatedProperties"} {
			allowed, isBool := p.node.Get(keyword).Bool()
			closed = closed || isBool && !allowed
		}
		if declaration := p.node.Get("properties").Get(name); declaration.Given() {
			declarations = append(declarations, declaration)
		}
	}
	return closed && (declarations == nil || r.isReadOnly(declarations))
}
