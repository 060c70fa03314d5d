package document

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlTree writes the YAML library's nodes as cells. Aliases and merge keys are
// expanded, so the rest of the program cannot tell that they were used.
type yamlTree struct {
	doc         *Document
	limits      Limits
	substituted bool // see substitute
	text        strings.Builder
	anchors     map[*yaml.Node]extent
	aliased     int64 // the bytes that aliases add
	merged      bool  // whether a mapping had a merge key
}

func newYAMLTree(doc *Document, limits Limits, substituted bool) *yamlTree {
	return &yamlTree{doc: doc, limits: limits, substituted: substituted, anchors: map[*yaml.Node]extent{}}
}

// extent is the size of a node with its aliases expanded. The zero value marks
// an anchor that is still being measured.
type extent struct{ cells, bytes int64 }

// cellBytes is about what a cell and its place take. Charging it for each aliased value
// keeps a bomb of tiny values within the size limit's worth of memory.
const cellBytes = 16

func (t *yamlTree) fail(n *yaml.Node, err error) error {
	return &Error{File: t.doc.Name, Line: n.Line, Err: err}
}

// measure finds the expanded size without expanding, in time linear in the file.
func (t *yamlTree) measure(n *yaml.Node) (extent, error) {
	if n.Kind == yaml.AliasNode {
		size := t.anchors[n.Alias]
		if size.cells == 0 {
			err := fmt.Errorf("the alias *%s stands inside its own anchor; use $ref for a recursive schema", n.Value)
			return size, t.fail(n, err)
		}
		// A few lines can ask for all of this memory, and the tools need room beside it.
		t.aliased += size.bytes + size.cells*cellBytes
		if t.aliased > t.limits.Bytes/4 {
			return size, t.fail(n, fmt.Errorf("%w: its YAML aliases expand to more than a quarter of the size limit of %s",
				ErrLimit, ByteSize(t.limits.Bytes)))
		}
		return size, nil
	}
	size := extent{cells: 1, bytes: int64(len(n.Value))}
	for _, child := range n.Content {
		inner, err := t.measure(child)
		if err != nil {
			return size, err
		}
		size.cells += inner.cells
		size.bytes += inner.bytes
		if len(t.anchors) > 0 && size.bytes+size.cells*cellBytes > t.limits.Bytes {
			return size, t.fail(child, fmt.Errorf("%w, once its YAML aliases are expanded", t.limits.TooLarge()))
		}
	}
	if n.Anchor != "" {
		t.anchors[n] = size
	}
	return size, nil
}

// write fills the document from a root that has been measured.
func (t *yamlTree) write(root *yaml.Node, size extent) error {
	t.doc.reserve(size)
	t.text.Grow(int(size.bytes))
	err := t.add(root, 0)
	t.doc.text = t.text.String()
	return err
}

func (d *Document) reserve(size extent) {
	d.cells = make([]cell, 0, size.cells)
	d.lines = make([]uint32, 0, size.cells)
	d.columns = make([]uint16, 0, size.cells)
}

func (t *yamlTree) add(n *yaml.Node, depth int) error {
	n = unaliased(n)
	if n.Kind == yaml.ScalarNode {
		t.addScalar(n, 0)
		return nil
	}
	if depth >= t.limits.Depth {
		return t.fail(n, t.limits.tooDeep())
	}
	at := len(t.doc.cells)
	kind := Array
	children := n.Content
	if n.Kind == yaml.MappingNode {
		var err error
		if children, err = t.members(n); err != nil {
			return err
		}
		kind = Object
	}
	t.push(cell{kind: kind}, n)
	for i, child := range children {
		if kind == Object && i%2 == 0 {
			t.addKey(child)
		} else if err := t.add(child, depth+1); err != nil {
			return err
		}
	}
	closeAt(t.doc.cells, at, len(children))
	return nil
}

func (t *yamlTree) push(c cell, n *yaml.Node) {
	t.doc.cells = append(t.doc.cells, c)
	t.doc.lines = append(t.doc.lines, uint32(n.Line))
	column := n.Column
	if column > math.MaxUint16 {
		column = 0
	}
	t.doc.columns = append(t.doc.columns, uint16(column))
}

// addKey takes any key as text. One that is a list or a mapping, as the
// unquoted template {{name}} in an example is, reads as empty.
func (t *yamlTree) addKey(n *yaml.Node) { t.addScalar(unaliased(n), isKey) }

func (t *yamlTree) addScalar(n *yaml.Node, flags uint8) {
	value := n.Value
	kind := String
	if t.substituted {
		value = restore(value, n.Style&yaml.DoubleQuotedStyle != 0)
	}
	plain := n.Style == 0 || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str"
	if flags&isKey == 0 && plain {
		kind = coreKind(value)
		flags = unquoted
	}
	t.push(cell{at: uint32(t.text.Len()), size: uint32(len(value)), kind: kind, flags: flags}, n)
	t.text.WriteString(value)
}

// coreKind types a plain scalar by YAML 1.2's core schema, in which NO and
// 2024-01-01 are text. So are .inf and .nan here, since JSON has neither.
func coreKind(value string) Kind {
	switch value {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if _, ok := JSONNumber(value); ok {
		return Number
	}
	return String
}

// members returns a mapping's keys and values with each "<<" replaced by what
// it merges in. The mapping's own keys win, then earlier merges.
func (t *yamlTree) members(n *yaml.Node) ([]*yaml.Node, error) {
	var taken map[string]bool
	for i := 0; i < len(n.Content) && taken == nil; i += 2 {
		if isMerge(n.Content[i]) {
			taken = map[string]bool{}
		}
	}
	if taken == nil {
		return n.Content, nil
	}
	t.merged = true
	for i := 0; i < len(n.Content); i += 2 {
		taken[unaliased(n.Content[i]).Value] = true
	}
	var all []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		value := n.Content[i+1]
		if !isMerge(key) {
			all = append(all, key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if list := unaliased(value); list.Kind == yaml.SequenceNode {
			sources = list.Content
		}
		for _, source := range sources {
			source = unaliased(source)
			if source.Kind != yaml.MappingNode {
				return nil, t.fail(key, errors.New("<< merges a mapping, or a list of mappings"))
			}
			merged, err := t.members(source)
			if err != nil {
				return nil, err
			}
			for j := 0; j < len(merged); j += 2 {
				if name := unaliased(merged[j]).Value; !taken[name] {
					taken[name] = true
					all = append(all, merged[j], merged[j+1])
				}
			}
		}
	}
	n.Content = all // so that a chain of merges is worked out once
	return all, nil
}

func isMerge(key *yaml.Node) bool {
	return key.Value == "<<" && key.Kind == yaml.ScalarNode && key.Style&^yaml.TaggedStyle == 0
}

func unaliased(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
