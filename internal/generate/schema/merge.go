package schema

import (
	"cmp"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A merger folds a schema's parts into one Schema. Where parts contradict each
// other, the one nearest the surface wins, as its author meant it to.
type merger struct {
	*conversion
	gathered
	s                   *Schema
	hidden              document.Set[string] // readOnly properties
	required, patterned document.Set[string]

	enums, items, additional, choices           []document.Node
	defaultValue, example, title, discriminator document.Node
	defaulted                                   []declared    // the properties that may have a default
	enumOwner                                   document.Node // the part that has the last enum
	layout                                      string        // of a date, which was given as a pattern
	notes                                       []string      // for the description
	unevaluated                                 bool          // unevaluatedProperties is false
}

func (c *conversion) merge(g gathered, hidden []string) *Schema {
	if c.meter().Exceeded() {
		c.markLossy()
		return tooLarge()
	}
	c.meter().used.Add(int64(len(g.parts)) * entryBytes)
	s := &Schema{Description: g.description, Nullable: g.nullable, Never: g.never}
	if g.broken != nil {
		s.editExtras().broken = g.broken
	}
	m := merger{conversion: c, gathered: g, s: s, hidden: document.SetOf(hidden)}
	if g.broken != nil || len(g.parts) > 1 {
		c.markLossy()
	}
	m.readProperties()
	if len(g.parts) > 1 {
		slices.SortStableFunc(g.parts, func(a, b part) int { return cmp.Compare(b.depth, a.depth) })
	}
	for _, p := range g.parts {
		for key, value := range p.node.Members() {
			if key != "anyOf" && key != "oneOf" { // These count only if they are read, and a subtype skips its base's.
				c.countList(value)
			}
			m.take(p.node, key, value)
		}
	}
	// Kubernetes uses this format where "80" names a port and 80 is one.
	if s.Types == String && s.keyword("format") == `"int-or-string"` {
		s.Types |= Integer
	}
	m.widenBareObject()
	m.finishValues()
	m.explainEnum()
	m.explainLayout()
	m.describeSubtypes()
	m.finishContainers()
	m.readChoices()
	s.takeExample(m.example, c.Habits)
	for _, note := range m.notes {
		s.note = Sentences(s.note, note)
	}
	s.Description = Sentences(s.Description, s.note)
	if c.Files && s.IsBinary() {
		file := File(s.Description)
		file.Nullable = s.Nullable || s.Types&Null != 0
		return file
	}
	return s
}

// declared is a property with each place that declares it.
type declared struct {
	name  string
	nodes []document.Node
}

func (g *gathered) properties() []declared {
	var all []declared
	var at map[string]int
	if len(g.parts) > 1 {
		at = map[string]int{}
	}
	for _, p := range g.parts {
		properties := p.node.Get("properties")
		count := properties.Len()
		all = slices.Grow(all, count)
		nodes := make([]document.Node, 0, count) // The properties share this for their first nodes.
		for name, n := range properties.Members() {
			if i, again := at[name]; again {
				all[i].nodes = append(all[i].nodes, n)
				continue
			}
			if at != nil {
				at[name] = len(all)
			}
			nodes = append(nodes, n)
			all = append(all, declared{name: name, nodes: slices.Clip(nodes[len(nodes)-1:])})
		}
	}
	return all
}

func (m *merger) readProperties() {
	all := m.properties()
	if len(all) == 0 {
		return
	}
	m.s.Properties = make([]Property, 0, len(all))
	for _, p := range all {
		if m.isReadOnly(p.nodes) {
			m.hidden.Add(p.name)
			m.markLossy()
			continue
		}
		property := m.read(nil, p.nodes...)
		m.s.Properties = append(m.s.Properties, Property{Name: p.name, Schema: property})
		if m.Habits && (property.Ref != nil || property.keyword("default") != "") {
			m.defaulted = append(m.defaulted, p)
		}
	}
}

func (r *Reader) isReadOnly(nodes []document.Node) bool {
	readOnly := false
	alone := len(nodes) == 1 // Then no other schema has a say, and none need be gathered.
	for key, value := range nodes[0].Written() {
		switch key {
		case "readOnly":
			readOnly = value.True()
		case "$ref", "$dynamicRef", "allOf":
			alone = false
		case "anyOf", "oneOf":
			alone = alone && value.LenUpTo(2) != 1
		}
	}
	if alone {
		return readOnly
	}
	return r.gather(true, nodes).readOnly
}

func (m *merger) finishContainers() {
	s := m.s
	m.relaxForChoices()
	s.Required = slices.DeleteFunc(m.required.List(), func(name string) bool { return m.hidden.Has(name) })
	m.leaveDefaultsToServer()
	if len(m.items) > 0 {
		s.Items = m.read(nil, m.items...)
	}
	if m.unevaluated {
		// It means "closed" only when no alternative or condition can add properties.
		plain := len(m.choices) == 0 && len(s.extras().rules) == 0 && len(m.additional) == 0
		s.Closed = s.Closed || plain
		if !plain {
			m.markLossy()
		}
	}
	switch {
	case s.extras().broken != nil, s.Open: // What was lost may have allowed more properties.
		s.Closed = false
		s.Open = true
	case s.Closed:
		// The API wants a required property even though its description forgot to declare it.
		all := s.withRequired()
		if s.extras().patterns == nil && len(all) > len(s.Properties) {
			s.Properties = all
			m.markLossy()
		}
		if hidden := m.hidden.List(); len(hidden) > 0 {
			s.editExtras().readOnly = hidden
		}
	case len(m.additional) > 0:
		s.Open = true
		s.Additional = m.read(nil, m.additional...)
	}
}
