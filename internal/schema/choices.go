package schema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/document"
)

// readChoices converts each anyOf and oneOf.
func (m *merger) readChoices() {
	for _, list := range m.choices {
		var branches []*Schema
		for n := range list.Items() {
			if m.isPart(n) {
				// This is one of the alternatives, inheriting from the schema that lists it.
				branches = nil
				m.lose()
				break
			}
			branches = append(branches, m.read(m.hiddenFrom(n), n))
		}
		if m.s.AnyOf == nil {
			m.s.AnyOf = branches
		} else if branches != nil {
			m.s.edit().allOf = append(m.s.rare().allOf, &Schema{AnyOf: branches})
		}
	}
}

func (m *merger) isPart(branch document.Node) bool {
	ref := branch.Get("$ref")
	if m.entered.List() == nil || ref.Kind() != document.String {
		return false
	}
	target, _ := m.Refs.Resolve(ref) // a broken one is reported when the branch is read
	return m.entered.Has(target)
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

// heedChoices drops what an object asks that its alternatives rule out: that a
// property be given which they make readOnly, and that none be given which only
// they declare. Kept, either would leave no value that fits.
func (m *merger) heedChoices() {
	if len(m.choices) == 0 || !m.s.Closed && len(m.required.List()) == 0 {
		return
	}
	own := m.s.names()
	if !m.s.Closed && !slices.ContainsFunc(m.required.List(), func(name string) bool { return !own.Has(name) }) {
		return
	}
	for _, list := range m.choices {
		for branch := range list.Items() {
			if m.isPart(branch) {
				break
			}
			g := m.gather(true, []document.Node{branch})
			for _, p := range g.properties() {
				switch {
				case own.Has(p.name) || m.hidden.Has(p.name):
				case m.isReadOnly(p.nodes):
					if m.required.Has(p.name) {
						m.hidden.Add(p.name)
						m.lose()
					}
				case m.s.Closed:
					m.s.Closed = false
					m.lose()
				}
			}
		}
	}
}
