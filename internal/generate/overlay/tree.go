package overlay

import (
	"iter"
	"slices"

	"github.com/theory/jsonpath/spec"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A value is a part of the description as it now stands.
type value struct {
	// written is the value in the description or in an overlay.
	written document.Node
	// opened, if set, takes the place of what written holds.
	opened *contents
}

// contents is what a list or an object holds, once it has been opened for editing.
type contents struct {
	entries []*entry
	// members is nil for a list. Of a repeated key it has the last, and entries keeps the others for their warning.
	members map[string]*entry
}

// An entry is a value at its own place in the description, where it can be edited.
type entry struct {
	value
	// key is missing in a list.
	key     document.Node
	parent  *entry
	removed bool
}

// A child is an item of a list, or a member of an object.
type child struct {
	value
	key   document.Node
	index int
}

func (c child) name() string { return c.key.Text() }

func (v value) kind() document.Kind { return v.written.Kind() }

// children yields a list's items or an object's members, in order.
func (v value) children() iter.Seq[child] {
	return func(yield func(child) bool) {
		if v.opened != nil {
			for i, e := range v.opened.entries {
				if v.opened.counts(e) && !yield(child{value: e.value, key: e.key, index: i}) {
					return
				}
			}
			return
		}
		for _, n := range v.written.Members() {
			if !yield(child{value: value{written: n}, key: n.KeyNode()}) {
				return
			}
		}
		i := 0
		for n := range v.written.Items() {
			if !yield(child{value: value{written: n}, index: i}) {
				return
			}
			i++
		}
	}
}

// member returns an object's member, if it has one of that name.
func (v value) member(name string) (child, bool) {
	if v.opened != nil {
		e := v.opened.members[name]
		if e == nil {
			return child{}, false
		}
		return child{value: e.value, key: e.key}, true
	}
	n := v.written.Get(name)
	if n.Kind() == document.Missing {
		return child{}, false
	}
	return child{value: value{written: n}, key: n.KeyNode()}, true
}

// An extent is the size of a value. Its height is how deep its lists and objects nest.
type extent struct {
	nodes, bytes int64
	height       int
}

// measure counts a key for each value, and a repeated key each time, so that it never falls short.
func (v value) measure() extent {
	size := extent{nodes: 2, bytes: int64(len(v.written.Text()))}
	if v.kind() < document.Array {
		return size
	}
	for c := range v.everyChild() {
		inner := c.measure()
		size.nodes += inner.nodes
		size.bytes += inner.bytes + int64(len(c.name()))
		size.height = max(size.height, inner.height)
	}
	size.height++
	return size
}

// everyChild is children, with the members that a repeated key hides.
func (v value) everyChild() iter.Seq[child] {
	return func(yield func(child) bool) {
		switch {
		case v.opened != nil:
			for _, e := range v.opened.entries {
				if !yield(child{value: e.value, key: e.key}) {
					return
				}
			}
		case v.kind() == document.Object:
			for _, n := range v.written.Written() {
				if !yield(child{value: value{written: n}, key: n.KeyNode()}) {
					return
				}
			}
		default:
			v.children()(yield)
		}
	}
}

// clone returns an entry whose edits do not reach v.
func (v value) clone(parent *entry) *entry {
	e := &entry{parent: parent}
	e.replace(v)
	return e
}

// replace gives the entry a copy of another value.
func (e *entry) replace(v value) {
	e.value = value{written: v.written}
	if v.opened != nil {
		e.fill(v)
	}
}

// open makes a list or an object ready for editing, and returns what it holds.
func (e *entry) open() *contents {
	if e.opened == nil {
		e.fill(e.value)
	}
	return e.opened
}

func (e *entry) fill(from value) {
	e.opened = &contents{}
	if e.kind() == document.Object {
		e.opened.members = map[string]*entry{}
	}
	for c := range from.everyChild() {
		e.add(c.key, c.value)
	}
}

// add puts a copy of a value at the end of a list, or of an object under a key.
func (e *entry) add(key document.Node, v value) {
	added := v.clone(e)
	added.key = key
	held := e.open()
	held.entries = append(held.entries, added)
	if held.members != nil {
		held.members[key.Text()] = added
	}
}

// at returns the entry of one of e's children.
func (e *entry) at(c child) *entry {
	if e.kind() == document.Object {
		return e.open().members[c.name()]
	}
	return e.open().entries[c.index]
}

// counts reports whether no later member has the entry's key.
func (c *contents) counts(e *entry) bool {
	return c.members == nil || len(c.members) == len(c.entries) || c.members[e.key.Text()] == e
}

// dropRemoved drops the entries that are marked, with any earlier member that has the key of one.
func (c *contents) dropRemoved() {
	repeats := len(c.members) > 0 && len(c.members) < len(c.entries)
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		if e.removed {
			delete(c.members, e.key.Text())
		}
		return e.removed || repeats && c.members[e.key.Text()].removed
	})
}

// depth counts the lists and objects around the entry.
func (e *entry) depth() int {
	if e.parent == nil {
		return 0
	}
	return e.parent.depth() + 1
}

// path returns the JSONPath that leads to the entry.
func (e *entry) path() string {
	var path spec.NormalizedPath
	for ; e.parent != nil; e = e.parent {
		if e.key.Given() {
			path = append(path, spec.Name(e.key.Text()))
		} else if e.parent.opened != nil {
			path = append(path, spec.Index(slices.Index(e.parent.opened.entries, e)))
		}
	}
	slices.Reverse(path)
	return path.String()
}

// write adds the value to a new document.
func (v value) write(b *document.Builder) {
	if v.opened == nil {
		b.Add(v.written)
		return
	}
	b.AddContainer(v.written, func() (count int) {
		for _, e := range v.opened.entries {
			if v.kind() == document.Object {
				b.Add(e.key)
				count++
			}
			e.write(b)
			count++
		}
		return count
	})
}
