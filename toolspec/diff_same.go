package toolspec

import (
	"encoding/binary"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A role says how a value in a schema is to be read.
type role uint8

const (
	plainValue role = iota
	proseValue
	unorderedList
	subschema
	subschemaMap
	subschemaList
)

func roleOf(keyword string) role {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas":
		return subschemaMap
	case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else",
		"unevaluatedItems", "unevaluatedProperties", "contentSchema":
		return subschema
	case "anyOf", "oneOf", "allOf", "prefixItems":
		return subschemaList
	case "description":
		return proseValue
	case "required", "enum", "type":
		return unorderedList
	}
	return plainValue
}

// isAnnotation reports whether a keyword only informs, and never refuses a value.
func isAnnotation(keyword string) bool {
	switch keyword {
	case "description", "title", "examples", "default", "deprecated", "readOnly", "writeOnly", "$comment",
		"format", "contentEncoding", "contentMediaType":
		return true
	}
	return false
}

// A part is a schema, or the value of one of its keywords.
type part struct {
	node document.Node
	role role
}

// A link leads from a part to one inside it, under a keyword, a name or an index.
type link struct {
	key string
	to  part
}

// links returns what a part holds, in an order that does not depend on how it was written.
func (p part) links() (links []link) {
	switch p.role {
	case subschema:
		links = keywordsOf(p.node)
	case subschemaMap:
		for name, schema := range p.node.Members() {
			links = append(links, link{key: name, to: part{node: schema, role: subschema}})
		}
	case subschemaList:
		for schema := range p.node.Items() {
			links = append(links, link{key: strconv.Itoa(len(links)), to: part{node: schema, role: subschema}})
		}
		return links
	}
	slices.SortStableFunc(links, func(a, b link) int { return strings.Compare(a.key, b.key) })
	return links
}

// reach yields a part and all that it leads to, once each.
func (p part) reach() iter.Seq[part] {
	return func(yield func(part) bool) {
		queue := []part{p}
		seen := map[part]bool{p: true}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for _, l := range queue[i].links() {
				if !seen[l.to] {
					seen[l.to] = true
					queue = append(queue, l.to)
				}
			}
		}
	}
}

// keywordsOf returns a schema's keywords, and those of what it refers to. Of two
// values of one keyword the outer one stands, unless they hold schemas, which both apply.
func keywordsOf(schema document.Node) (links []link) {
	given := map[string]bool{}
	seen := map[document.Node]bool{}
	for ; schema.Given() && !seen[schema]; schema = referent(schema) {
		seen[schema] = true
		for keyword, value := range schema.Members() {
			inner := part{node: value, role: roleOf(keyword)}
			if keyword == "$defs" || keyword == "$ref" || given[keyword] && !inner.holdsSchemas() {
				continue
			}
			given[keyword] = true
			links = append(links, link{key: keyword, to: inner})
		}
	}
	return links
}

func (p part) holdsSchemas() bool {
	if p.role == subschemaList {
		return p.node.Kind() == document.Array
	}
	return p.role >= subschema && p.node.Kind() == document.Object
}

// spelling returns the same text for equal parts that hold no schemas.
func (p part) spelling() string {
	switch {
	case p.node.Kind() == document.Missing:
		return ""
	case p.role == proseValue:
		return strings.Join(strings.Fields(p.node.Text()), " ")
	case p.role == unorderedList:
		return strings.Join(sortedItems(p.node), ",")
	}
	return string(appendSorted(nil, p.node))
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
		for _, member := range (part{node: value, role: subschemaMap}).links() {
			dst = strconv.AppendQuote(dst, member.key)
			dst = append(appendSorted(dst, member.to.node), ',')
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

// sameness compares schemas by what they say: neither the order of keys nor what is
// kept under $defs counts.
//
// Two recursive schemas can meet in as many ways as the product of their sizes, so it
// never follows them in pairs. It sorts all their parts into classes once, as one
// minimizes an automaton, and then a comparison is two lookups.
type sameness struct {
	index map[part]int
	// class holds a number for each indexed part, which equal parts share.
	class []int
}

// newSameness prepares to compare anything within the roots, without the keywords that it is told to ignore.
func newSameness(ignores func(keyword string) bool, roots nodePair) *sameness {
	s := &sameness{index: map[part]int{}}
	var parts []part
	number := func(p part) int {
		i, known := s.index[p]
		if !known {
			i = len(parts)
			s.index[p] = i
			parts = append(parts, p)
		}
		return i
	}
	for _, root := range roots {
		number(part{node: root, role: subschema})
	}

	// Parts start in one class if they look alike, whatever the schemas inside them say.
	var children [][]int
	classOfLook := map[string]int{}
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		look := []byte{byte(p.role), byte(p.node.Kind())}
		var inside []int
		if p.holdsSchemas() {
			for _, l := range p.links() {
				if p.role != subschema || !ignores(l.key) {
					look = strconv.AppendQuote(look, l.key)
					inside = append(inside, number(l.to))
				}
			}
		} else {
			look = append(look[:1], "="+p.spelling()...)
		}
		class, known := classOfLook[string(look)]
		if !known {
			class = len(classOfLook)
			classOfLook[string(look)] = class
		}
		s.class = append(s.class, class)
		children = append(children, inside)
	}
	s.refine(children, len(classOfLook))
	return s
}

// refine splits classes until the members of each have children of the same classes.
// A part is looked at again only after one of its children has moved.
func (s *sameness) refine(children [][]int, classes int) {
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
func (s *sameness) groupByChildren(parts []int, children [][]int) (groups [][]int) {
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

func (s *sameness) parts(a, b part) bool {
	if !a.holdsSchemas() && !b.holdsSchemas() {
		return a.spelling() == b.spelling()
	}
	i, knownA := s.index[a]
	j, knownB := s.index[b]
	return knownA && knownB && s.class[i] == s.class[j]
}

func (s *sameness) schemas(a, b document.Node) bool {
	return s.parts(part{node: a, role: subschema}, part{node: b, role: subschema})
}

// keyword compares two values of one keyword.
func (s *sameness) keyword(name string, a, b document.Node) bool {
	return s.parts(part{node: a, role: roleOf(name)}, part{node: b, role: roleOf(name)})
}
