package trim

import (
	"bytes"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// A node is one step of the paths that start alike.
type node struct {
	children map[string]*node
	// keeps and removes say that a path ends here.
	keeps, removes bool
	// seen says that the answer has this field, and empty that it had nothing in it to look for the next steps in.
	seen, empty bool
}

// add returns the node at the end of keys.
func (n *node) add(keys []string) *node {
	for _, key := range keys {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		if n.children[key] == nil {
			n.children[key] = &node{}
		}
		n = n.children[key]
	}
	return n
}

// appendNext appends the nodes that a key leads to. A key with dots in it, such as a label's, takes several steps.
func (n *node) appendNext(next []*node, key []byte) []*node {
	if child := n.children[anyKey]; child != nil {
		next = append(next, child)
	}
	for more := true; more; {
		var step []byte
		step, key, more = bytes.Cut(key, []byte{'.'})
		if n = n.children[string(step)]; n == nil {
			return next
		}
	}
	return append(next, n)
}

// A filter copies some fields of compact, valid JSON, in one pass.
type filter struct {
	in  *rawjson.Scanner
	out []byte
	// step appends the nodes that a key leads to from those of its object.
	step func(next, active []*node, key []byte) []*node
	// text, if set, may change each string. It also makes the filter look inside values that no path leads into.
	text func(value []byte, active []*node) []byte
	// stack holds the active nodes of each object that is being copied.
	stack []*node
}

// copy copies the next value. active holds the nodes that have led to it, and kept says that one of them keeps it.
func (f *filter) copy(active []*node, kept bool) {
	switch first := f.in.Peek(); {
	case len(active) == 0 && f.text == nil:
		f.out = append(f.out, f.in.Take()...)
	case first == '{':
		f.out = append(f.out, '{')
		for key := range f.in.Members() {
			f.copyMember(key, active, kept)
		}
		f.out = append(f.out, '}')
	case first == '[':
		f.copyList(active, kept)
	case first == '"' && f.text != nil:
		f.out = append(f.out, f.text(f.in.Take(), active)...)
	default:
		if first == 'n' {
			markEmpty(active)
		}
		f.out = append(f.out, f.in.Take()...)
	}
}

func (f *filter) copyList(active []*node, kept bool) {
	f.out = append(f.out, '[')
	start := len(f.out)
	active = withItems(active)
	for range f.in.Items() {
		f.out = document.AppendComma(f.out)
		f.copy(active, kept)
	}
	if len(f.out) == start {
		markEmpty(active)
	}
	f.out = append(f.out, ']')
}

// withItems adds the nodes that a list's items are at when a path spells the step into them, as items.*.id does.
func withItems(active []*node) []*node {
	for _, n := range active {
		if item := n.children[anyKey]; item != nil && len(item.children) > 0 && !slices.Contains(active, item) {
			active = append(slices.Clip(active), item)
		}
	}
	return active
}

func markEmpty(nodes []*node) {
	for _, n := range nodes {
		n.empty = true
	}
}

func (f *filter) copyMember(key []byte, active []*node, kept bool) {
	base := len(f.stack)
	f.stack = f.step(f.stack, active, rawjson.Text(key))
	next := f.stack[base:]
	removed := false
	for _, n := range next {
		n.seen = true
		kept = kept || n.keeps
		removed = removed || n.removes
	}
	first := f.in.Peek()
	leadsOn := len(next) > 0 && (first == '{' || first == '[' || first == 'n')
	if !removed && (kept || leadsOn) {
		f.out = rawjson.AppendKey(f.out, key)
		f.copy(next, kept)
	}
	f.stack = f.stack[:base]
}
