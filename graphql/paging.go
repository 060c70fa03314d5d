package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// pageSize is sent when a call gives none.
const pageSize = 20

func (m *model) findConnections() {
	m.items = map[*ast.Definition]*ast.FieldDefinition{}
	for _, def := range m.order {
		if items := m.itemsOf(def); items != nil {
			m.items[def] = items
		}
	}
}

// itemsOf returns the field that lists a connection's items, or nil if def is no
// connection. It prefers nodes to edges, which only wrap them.
func (m *model) itemsOf(def *ast.Definition) *ast.FieldDefinition {
	var best *ast.FieldDefinition
	names := [...]string{"nodes", "edges", "items", "results", "data", "records"}
	bestRank := len(names)
	paged := hasAnySuffix(def.Name, "Connection", "Page")
	for _, f := range def.Fields {
		if f.Name == "id" && !strings.HasSuffix(def.Name, "Connection") {
			return nil // It is a record that happens to have such a list.
		}
		paged = paged || isPageInfo(f)
		rank := slices.Index(names[:], f.Name)
		if rank < 0 || f.Type.Elem == nil || !m.selectable(f) {
			continue
		}
		paged = paged || f.Name == "edges" && m.of(f.Type).Fields.ForName("node") != nil
		if rank < bestRank {
			best = f
			bestRank = rank
		}
	}
	if !paged {
		return nil
	}
	return best
}

func isPageInfo(f *ast.FieldDefinition) bool {
	return slices.Contains([]string{"pageInfo", "page_info", "paginatorInfo", "pagination", "paging"}, f.Name)
}

// nodeIn returns the field that an edge wraps, or nil if def is no edge.
func (m *model) nodeIn(def *ast.Definition) *ast.FieldDefinition {
	node := def.Fields.ForName("node")
	if node == nil || !m.selectable(node) {
		return nil
	}
	if def.Fields.ForName("cursor") == nil && !strings.HasSuffix(strings.ToLower(def.Name), "edge") {
		return nil
	}
	return node
}

// nodeOf returns the type of a connection's items, or nil.
func (m *model) nodeOf(def *ast.Definition) *ast.Definition {
	items := m.items[def]
	if items == nil {
		return nil
	}
	if node := m.nodeIn(m.of(items.Type)); node != nil {
		items = node
	}
	return m.of(items.Type)
}

// sizeArguments returns the arguments that bound how many items a field gives.
func sizeArguments(f *ast.FieldDefinition) []*ast.ArgumentDefinition {
	var sizes []*ast.ArgumentDefinition
	for _, name := range [...]string{"first", "limit", "take", "pageSize", "page_size", "perPage", "per_page", "last"} {
		a := f.Arguments.ForName(name)
		if a != nil && (strings.Contains(a.Type.NamedType, "Int") || a.Type.NamedType == "Float") {
			sizes = append(sizes, a)
		}
	}
	return sizes
}

// page returns the page size for a root field that would otherwise fail, or give
// a whole table: a connection, or a query's list that has a way to its next page.
func (m *model) page(kind ast.Operation, f *ast.FieldDefinition) *toolspec.GraphQLPage {
	sizes := sizeArguments(f)
	if len(sizes) == 0 || slices.ContainsFunc(sizes, func(a *ast.ArgumentDefinition) bool {
		return a.Type.NonNull || a.DefaultValue != nil && a.DefaultValue.Kind != ast.NullValue
	}) {
		return nil
	}
	continues := slices.ContainsFunc(f.Arguments, func(a *ast.ArgumentDefinition) bool {
		return slices.Contains([]string{"offset", "skip", "after", "page", "cursor"}, a.Name)
	})
	// In a mutation, a limit may say how much to change.
	if kind != ast.Query || m.items[m.of(f.Type)] == nil && (f.Type.Elem == nil || !continues) {
		return nil
	}
	page := &toolspec.GraphQLPage{Size: pageSize, Variable: strings.Clone(sizes[0].Name)}
	if len(sizes) > 1 && sizes[len(sizes)-1].Name == "last" {
		page.Backward = "last"
	}
	return page
}
