package diff

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// spelling returns the same text for equal parts that hold no schemas.
func spelling(p toolschema.Part) string {
	switch {
	case p.Node.Kind() == document.Missing:
		return ""
	case p.Role == toolschema.Prose:
		return strings.Join(strings.Fields(p.Node.Text()), " ")
	case p.Role == toolschema.UnorderedList:
		return strings.Join(sortedItems(p.Node), ",")
	}
	return string(appendSorted(nil, p.Node))
}

// appendSorted writes a value with the keys of its objects in order.
func appendSorted(dst []byte, value document.Node) []byte {
	switch value.Kind() {
	case document.Array:
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = append(appendSorted(dst, item), ',')
		}
		return append(dst, ']')
	case document.Object:
		dst = append(dst, '{')
		members := maps.Collect(value.Members())
		for _, key := range slices.Sorted(maps.Keys(members)) {
			dst = strconv.AppendQuote(dst, key)
			dst = append(appendSorted(dst, members[key]), ',')
		}
		return append(dst, '}')
	case document.String:
		return strconv.AppendQuote(dst, value.Text())
	}
	return value.AppendJSON(dst)
}

func sortedItems(list document.Node) (items []string) {
	if list.Kind() == document.String {
		return []string{string(appendSorted(nil, list))}
	}
	for item := range list.Items() {
		items = append(items, string(appendSorted(nil, item)))
	}
	slices.Sort(items)
	return items
}

// An equality compares schemas by what they say: neither the order of keys nor what is
// kept under $defs counts.
//
// Two recursive schemas can meet in as many ways as the product of their sizes, so it
// never follows them in pairs. It sorts all their parts into classes once, as one
// minimizes an automaton, and then a comparison is two lookups.
type equality struct {
	index map[toolschema.Part]int
	// class holds a number for each indexed part, which equal parts share.
	class []int
}

// newEquality prepares to compare anything within the roots, without the keywords for which ignores is true.
func newEquality(ignores func(keyword string) bool, roots nodePair) *equality {
	s := &equality{index: map[toolschema.Part]int{}}
	var parts []toolschema.Part
	number := func(p toolschema.Part) int {
		i, known := s.index[p]
		if !known {
			i = len(parts)
			s.index[p] = i
			parts = append(parts, p)
		}
		return i
	}
	for _, root := range []document.Node{roots.old, roots.now} {
		number(toolschema.SchemaPart(root))
	}

	// Parts start in one class if they have the same outline, whatever the schemas inside them say.
	var children [][]int
	classOfOutline := map[string]int{}
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		outline := []byte{byte(p.Role), byte(p.Node.Kind())}
		var inside []int
		if p.HoldsSchemas() {
			for _, l := range p.Links() {
				if p.Role != toolschema.Schema || !ignores(l.Key) {
					outline = strconv.AppendQuote(outline, l.Key)
					inside = append(inside, number(l.To))
				}
			}
		} else {
			outline = append(outline[:1], "="+spelling(p)...)
		}
		class, known := classOfOutline[string(outline)]
		if !known {
			class = len(classOfOutline)
			classOfOutline[string(outline)] = class
		}
		s.class = append(s.class, class)
		children = append(children, inside)
	}
	s.refine(children, len(classOfOutline))
	return s
}

// refine splits classes until the members of each have children of the same classes.
// A part is looked at again only after one of its children has moved.
func (s *equality) refine(children [][]int, classes int) {
	sizes := make([]int, classes)
	parents := make([][]int, len(children))
	unsettled := make([]int, len(children))
	for i, inside := range children {
		unsettled[i] = i
		sizes[s.class[i]]++
		for _, child := range inside {
			parents[child] = append(parents[child], i)
		}
	}
	for len(unsettled) > 0 {
		groups := s.groupByChildren(unsettled, children)
		unsettled = unsettled[:0]
		for _, group := range groups {
			class := s.class[group[0]]
			if len(group) == sizes[class] {
				continue
			}
			sizes[class] -= len(group)
			for _, i := range group {
				s.class[i] = len(sizes)
				unsettled = append(unsettled, parents[i]...)
			}
			sizes = append(sizes, len(group))
		}
		slices.Sort(unsettled)
		unsettled = slices.Compact(unsettled)
	}
}

// groupByChildren puts together the parts that agree in their own class and in their
// children's. The largest groups come last, so that they are the ones that need not move.
func (s *equality) groupByChildren(parts []int, children [][]int) (groups [][]int) {
	groupOf := map[string]int{}
	var key []byte
	for _, i := range parts {
		key = binary.AppendVarint(key[:0], int64(s.class[i]))
		for _, child := range children[i] {
			key = binary.AppendVarint(key, int64(s.class[child]))
		}
		group, known := groupOf[string(key)]
		if !known {
			group = len(groups)
			groupOf[string(key)] = group
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], i)
	}
	slices.SortFunc(groups, func(a, b []int) int { return len(a) - len(b) })
	return groups
}

func (s *equality) parts(a, b toolschema.Part) bool {
	if !a.HoldsSchemas() && !b.HoldsSchemas() {
		return spelling(a) == spelling(b)
	}
	i, knownA := s.index[a]
	j, knownB := s.index[b]
	return knownA && knownB && s.class[i] == s.class[j]
}

func (s *equality) schemas(a, b document.Node) bool {
	return s.parts(toolschema.SchemaPart(a), toolschema.SchemaPart(b))
}

// keyword compares two values of one keyword.
func (s *equality) keyword(name string, a, b document.Node) bool {
	return s.parts(toolschema.KeywordPart(name, a), toolschema.KeywordPart(name, b))
}
