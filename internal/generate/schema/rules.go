package schema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// takeRule reads a keyword whose schemas are tests rather than descriptions.
// Loosening such a schema can tighten the whole, so a rule is kept only if it
// converts without loss.
func (m *merger) takeRule(n document.Node, key string, value document.Node) {
	c := &conversion{Reader: m.Reader, exact: m.exact}
	if c.exact == nil {
		c.exact = &exactness{}
	}
	var rule []Keyword
	add := func(name string) {
		kind := n.Get(name).Kind()
		if kind == document.Object || kind == document.Bool {
			rule = append(rule, Keyword{Name: name, JSON: c.render(n.Get(name))})
		}
	}
	switch key {
	case "not", "propertyNames":
		add(key)
	case "if":
		add(key)
		if rule != nil {
			add("then")
			add("else")
		}
	case "contains":
		if n.Get("minContains").Given() || n.Get("maxContains").Given() {
			c.markLossy()
		}
		add(key)
	default:
		rule = c.dependencies(value)
	}
	switch {
	case rule == nil:
	case c.exact.lost, len(m.hidden.List()) > 0 && key != "propertyNames": // It may ask for a readOnly property.
		m.markLossy()
	case slices.ContainsFunc(m.s.extras().rules, func(k Keyword) bool {
		return slices.ContainsFunc(rule, func(r Keyword) bool { return r.Name == k.Name })
	}):
		m.s.addAllOf(&Schema{extra: &extras{rules: rule}})
	default:
		m.s.editExtras().rules = append(m.s.extras().rules, rule...)
	}
}

func (c *conversion) render(n document.Node) string {
	return string(Whole(c.read(nil, n)))
}

// dependencies reads dependentRequired, dependentSchemas, or draft 7's mix of both.
func (c *conversion) dependencies(value document.Node) []Keyword {
	names := []byte("{")
	schemas := []byte("{")
	for name, needs := range value.Members() {
		switch needs.Kind() {
		case document.Array:
			names = document.AppendStrings(document.AppendKey(names, name), namesIn(needs))
		case document.Object:
			schemas = append(document.AppendKey(schemas, name), c.render(needs)...)
		default:
		}
	}
	var rule []Keyword
	if len(names) > 1 {
		rule = append(rule, Keyword{Name: "dependentRequired", JSON: string(names) + "}"})
	}
	if len(schemas) > 1 {
		rule = append(rule, Keyword{Name: "dependentSchemas", JSON: string(schemas) + "}"})
	}
	return rule
}
