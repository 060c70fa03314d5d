package schema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// readChoices converts each anyOf and oneOf.
func (m *merger) readChoices() {
	for _, list := range m.choices {
		var branches []*Schema
		d := readDiscriminator(m.discriminator)
		for n := range list.Items() {
			branch := m.admitDiscriminator(d, n, m.read(m.hiddenFrom(n), n))
			branches = append(branches, m.describeBranch(d, n, branch))
		}
		if m.s.AnyOf == nil {
			m.s.AnyOf = branches
		} else {
			m.s.addAllOf(&Schema{AnyOf: branches})
		}
	}
}

// longList is the number of alternatives from which their targets are worth remembering.
const longList = 32

// inherits reports whether the schema is one of a list's alternatives, and has the
// list only because it inherits from the schema that holds it.
func (m *merger) inherits(list document.Node) bool {
	if m.entered.List() == nil {
		return false
	}
	if known, ok := m.listed.Load(list); ok {
		return slices.ContainsFunc(m.entered.List(), known.(*document.Set[document.Node]).Has)
	}
	targets := &document.Set[document.Node]{}
	for branch := range list.Items() {
		if ref := branch.Get("$ref"); ref.Kind() == document.String {
			target, _ := m.Refs.Resolve(ref) // A broken one is reported when the branch is read.
			targets.Add(target)
		}
	}
	if list.Len() >= longList {
		m.listed.Store(list, targets)
	}
	return slices.ContainsFunc(m.entered.List(), targets.Has)
}

// hiddenFrom returns the readOnly properties that an alternative must not ask
// for. A shared schema gets only those that it names, and so mostly stays shared.
func (m *merger) hiddenFrom(branch document.Node) []string {
	if len(m.hidden.List()) == 0 {
		return nil
	}
	if g := m.gather(false, []document.Node{branch}); g.targets.List() == nil {
		return m.hidden.List()
	}
	var names document.Set[string]
	for _, p := range m.gather(true, []document.Node{branch}).parts {
		addNames(&names, p.node.Get("required"))
	}
	return slices.DeleteFunc(names.List(), func(name string) bool { return !m.hidden.Has(name) })
}

// relaxForChoices drops what an object asks that its alternatives rule out: that a
// property be given which they make readOnly, and that none be given which only
// they declare. Kept, either would leave no value that fits.
func (m *merger) relaxForChoices() {
	if len(m.choices) == 0 || !m.s.Closed && len(m.required.List()) == 0 {
		return
	}
	own := m.s.names()
	if !m.s.Closed && !slices.ContainsFunc(m.required.List(), func(name string) bool { return !own.Has(name) }) {
		return
	}
	for _, list := range m.choices {
		for branch := range list.Items() {
			g := m.gather(true, []document.Node{branch})
			for _, p := range g.properties() {
				switch {
				case own.Has(p.name) || m.hidden.Has(p.name):
				case m.isReadOnly(p.nodes):
					if m.required.Has(p.name) {
						m.hidden.Add(p.name)
						m.markLossy()
					}
				case m.s.Closed:
					m.s.Closed = false
					m.markLossy()
				}
			}
		}
	}
}
