package document

import (
	"sort"
	"strings"
)

// A Builder makes a document out of parts of others. Each of its nodes remembers the one that it was taken from.
type Builder struct {
	doc *Document
	// offsets says where each source's text starts in the new text, which is all of them joined.
	offsets map[*Document]uint32
	texts   []string
	size    uint32
}

// An origin says that the cells from start on, up to the next origin, are copies of those from source on.
type origin struct {
	start  uint32
	source Node
}

// NewBuilder starts a document that takes the place of another, with room for that many more nodes.
func NewBuilder(replaced *Document, more int) *Builder {
	doc := &Document{Name: replaced.Name, URL: replaced.URL, cells: make([]cell, 0, replaced.Nodes()+more)}
	return &Builder{doc: doc, offsets: map[*Document]uint32{}}
}

// Nodes counts the document's keys and values.
func (d *Document) Nodes() int { return len(d.cells) }

// Add adds a key, or a value with all that it holds.
func (b *Builder) Add(n Node) { b.copyCells(n, n.doc.next(n.i)) }

// AddContainer adds a list or an object in the place of n. fill adds what it
// holds, and returns the number of its items, or of its keys and values.
func (b *Builder) AddContainer(n Node, fill func() int) {
	at := len(b.doc.cells)
	b.copyCells(n, n.i+1)
	count := fill()
	closeAt(b.doc.cells, at, count)
}

func (b *Builder) copyCells(from Node, end uint32) {
	offset, known := b.offsets[from.doc]
	if !known {
		offset = b.size
		b.offsets[from.doc] = offset
		b.texts = append(b.texts, from.doc.text)
		b.size += uint32(len(from.doc.text))
	}
	d := b.doc
	start := uint32(len(d.cells))
	if len(d.origins) == 0 || d.origins[len(d.origins)-1].of(start) != from {
		d.origins = append(d.origins, origin{start: start, source: from})
	}
	d.cells = append(d.cells, from.doc.cells[from.i:end]...)
	if offset > 0 {
		for i := range d.cells[start:] {
			d.cells[int(start)+i].at += offset
		}
	}
}

// Document returns what has been built.
func (b *Builder) Document() *Document {
	b.doc.text = strings.Join(b.texts, "")
	return b.doc
}

func (o origin) of(i uint32) Node { return Node{doc: o.source.doc, i: o.source.i + i - o.start} }

// Origin returns the node as it was written in a file. That is n itself, unless a [Builder] made its document.
func (n Node) Origin() Node {
	if n.doc == nil || n.doc.origins == nil {
		return n
	}
	origins := n.doc.origins
	after := sort.Search(len(origins), func(i int) bool { return origins[i].start > n.i })
	return origins[after-1].of(n.i).Origin()
}
