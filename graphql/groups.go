package graphql

import (
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
)

// findGroups finds the types that only group further mutations. A default
// selection on one would run them all.
func (m *model) findGroups() {
	m.groups = map[*ast.Definition]bool{}
	if m.Mutation == nil {
		return
	}
	queried := sync.OnceValue(func() map[*ast.Definition]bool {
		return m.reach(func(def *ast.Definition) bool { return def != m.Mutation }, m.Query)
	})
	for queue := []*ast.Definition{m.Mutation}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Fields {
			def := m.of(f.Type)
			// What queries return too, and has an id, is a record: the User of "logout: User".
			if !m.barred(def) && looksLikeGroup(f, def) && (def.Fields.ForName("id") == nil || !queried()[def]) {
				m.groups[def], queue = true, append(queue, def)
			}
		}
	}
}

func looksLikeGroup(f *ast.FieldDefinition, def *ast.Definition) bool {
	switch {
	case len(def.Fields) == 0:
		return false
	case hasAnySuffix(def.Name, "Mutations", "_mutations", "Ops", "_ops"):
		return true
	}
	return len(f.Arguments) == 0 && !strings.HasSuffix(def.Name, "Payload") &&
		slices.ContainsFunc(def.Fields, func(inner *ast.FieldDefinition) bool { return len(inner.Arguments) > 0 })
}
