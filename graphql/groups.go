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
	// What queries return too, and has an id, is a record: the User of "logout: User".
	record := func(def *ast.Definition) bool { return def.Fields.ForName("id") != nil && queried()[def] }
	type use struct {
		def       *ast.Definition
		arguments bool
	}
	judged := map[use]bool{}
	for queue := []*ast.Definition{m.Mutation}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Fields {
			def := m.of(f.Type)
			u := use{def, len(f.Arguments) > 0}
			if judged[u] {
				continue
			}
			if judged[u] = true; len(def.Fields) > 0 && !m.barred(def) && (hasAnySuffix(def.Name, "Mutations", "_mutations", "Ops", "_ops") || shapedLikeGroup(f, def) && !record(def)) {
				m.groups[def], queue = true, append(queue, def)
			}
		}
	}
}

// shapedLikeGroup reports whether the arguments are on the fields inside f, where a payload has them on f itself.
func shapedLikeGroup(f *ast.FieldDefinition, def *ast.Definition) bool {
	return (len(f.Arguments) == 0 || hasAnySuffix(def.Name, "Actions", "Commands", "Operations")) && !strings.HasSuffix(def.Name, "Payload") &&
		slices.ContainsFunc(def.Fields, func(inner *ast.FieldDefinition) bool { return len(inner.Arguments) > 0 })
}
