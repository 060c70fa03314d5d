// Package document reads JSON and YAML into one ordered, read-only tree that
// remembers where each value stood, and follows $ref between documents.
//
// The tree is a flat slice of cells that point into the text, so parsing
// allocates almost nothing, and a part that no one asks for is never decoded.
package document

import (
	"iter"
	"math"
	"net/url"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the JSON type of a Node.
type Kind uint8

// The kinds. Missing is that of the zero Node.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as an error message would.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "text", "a list", "an object"}[k]
}

// TypeName names the kind as JSON Schema does. It is empty for Missing.
func (k Kind) TypeName() string {
	return [...]string{"", "null", "boolean", "number", "string", "array", "object"}[k]
}

// A cell is one key or value. A container's cell is followed by its contents;
// an object's alternate between key and value.
type cell struct {
	at    uint32 // offset in the text
	size  uint32 // bytes of a scalar; cells inside a container
	kind  Kind
	flags uint8
}

const (
	isKey    = 1 << iota
	escaped  // a JSON string with escapes
	unquoted // a plain YAML scalar
	wide     // an object that is searched through an index
)

// wideFrom is the number of members at which a map beats a scan.
const wideFrom = 24

// Document is one parsed file. It is safe for concurrent use.
type Document struct {
	// Name is how errors refer to the document.
	Name string
	// URL is what references resolve against: an http(s) URL, or a bare path
	// for a local file.
	URL *url.URL

	text  string
	cells []cell
	// lines and columns place each cell of a YAML document, whose text is not the source.
	lines   []uint32
	columns []uint16
	indexes sync.Map // cell number -> map[string]uint32
	// distinct says that no object repeats a key, so that none need be looked for.
	distinct bool
	// origins places each cell of a document that a Builder made.
	origins []origin

	// These help to place a node, which only a warning or an error needs.
	children   sync.Map // cell number -> []uint32
	startsOnce sync.Once
	starts     []int

	scopesOnce sync.Once
	scopes     scopes
}

// Root returns the document's top value.
func (d *Document) Root() Node { return Node{doc: d, i: 0} }

// Node is a value in a Document. It is comparable, and every method works on
// the zero Node, which stands for a value that is not there.
type Node struct {
	doc *Document
	i   uint32
}

// Document returns the document that holds n.
func (n Node) Document() *Document { return n.doc }

// Ordinal returns n's position among the nodes of its document, which no other has.
func (n Node) Ordinal() uint32 { return n.i }

// Kind returns the node's type.
func (n Node) Kind() Kind {
	if n.doc == nil {
		return Missing
	}
	return n.doc.cells[n.i].kind
}

// Given reports whether the node is there and is not null.
func (n Node) Given() bool { return n.Kind() > Null }

// Unquoted reports whether n is a YAML scalar written without quotes, whose
// type its author may not have meant.
func (n Node) Unquoted() bool { return n.doc != nil && n.doc.cells[n.i].flags&unquoted != 0 }

// Text returns a string's value, or a number or boolean as it was written. It
// is empty for the other kinds. The result shares the document's memory.
func (n Node) Text() string {
	if k := n.Kind(); k < Bool || k > String {
		return ""
	}
	return n.doc.textAt(n.i)
}

// Bool returns the value of a boolean, and whether n is one. YAML 1.1's
// unquoted yes and no count, since the caller can use nothing but a boolean.
func (n Node) Bool() (value, ok bool) {
	if n.Kind() != Bool && !n.Unquoted() {
		return false, false
	}
	switch strings.ToLower(n.Text()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// True reports whether n is the boolean true.
func (n Node) True() bool {
	value, _ := n.Bool()
	return value
}

// Get returns an object's member. Of a repeated key, the last counts.
func (n Node) Get(key string) Node {
	if n.Kind() != Object {
		return Node{}
	}
	d := n.doc
	if d.cells[n.i].flags&wide != 0 {
		if i, ok := d.index(n.i)[key]; ok {
			return Node{doc: d, i: i}
		}
		return Node{}
	}
	var found Node
	for k, end := n.i+1, d.next(n.i); k < end; k = d.next(k + 1) {
		if d.cells[k].mayBe(key) && d.textAt(k) == key {
			found = Node{doc: d, i: k + 1}
		}
	}
	return found
}

// Members yields an object's members in order, a repeated key once.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		if n.Kind() != Object {
			return
		}
		d := n.doc
		var index map[string]uint32
		if d.cells[n.i].flags&wide != 0 && !d.distinct {
			index = d.index(n.i)
		}
		for k, end := n.i+1, d.next(n.i); k < end; k = d.next(k + 1) {
			key := d.textAt(k)
			var repeatedLater bool
			if index != nil {
				repeatedLater = index[key] != k+1
			} else if !d.distinct {
				repeatedLater = d.holds(d.next(k+1), end, key)
			}
			if repeatedLater {
				continue
			}
			if !yield(key, Node{doc: d, i: k + 1}) {
				return
			}
		}
	}
}

// Written yields an object's members as they were written, repeats included.
func (n Node) Written() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		if n.Kind() != Object {
			return
		}
		d := n.doc
		for k, end := n.i+1, d.next(n.i); k < end; k = d.next(k + 1) {
			if !yield(d.textAt(k), Node{doc: d, i: k + 1}) {
				return
			}
		}
	}
}

// Items yields an array's items.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.Kind() != Array {
			return
		}
		for i, end := n.i+1, n.doc.next(n.i); i < end; i = n.doc.next(i) {
			if !yield(Node{doc: n.doc, i: i}) {
				return
			}
		}
	}
}

// Len counts an array's items or an object's written members.
func (n Node) Len() int { return n.LenUpTo(math.MaxInt) }

// LenUpTo is [Node.Len], but stops counting at most.
func (n Node) LenUpTo(most int) int {
	if n.Kind() < Array {
		return 0
	}
	count := 0
	for i, end := n.i+1, n.doc.next(n.i); i < end && count < most; i = n.doc.next(i) {
		if n.Kind() == Object {
			i++ // past the key
		}
		count++
	}
	return count
}

// Key returns the key that n stands under, if it is a member of an object.
func (n Node) Key() string {
	if n.i == 0 || n.doc.cells[n.i-1].flags&isKey == 0 {
		return ""
	}
	return n.doc.textAt(n.i - 1)
}

// next returns the number of the first cell after the value at i.
func (d *Document) next(i uint32) uint32 {
	if c := &d.cells[i]; c.kind >= Array {
		return i + 1 + c.size
	}
	return i + 1
}

func (d *Document) textAt(i uint32) string {
	c := d.cells[i]
	if c.flags&escaped != 0 {
		return d.unescape(c)
	}
	return d.text[c.at : c.at+c.size]
}

func (d *Document) unescape(c cell) string {
	// The syntax is checked. The only error left is a lone surrogate, which becomes U+FFFD.
	quoted := BytesOf(d.text[c.at-1 : c.at+c.size+1])
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // With less room it allocates again.
	return View(plain)
}

// mayBe rules most keys out without touching the text, which is seldom in the cache.
func (c *cell) mayBe(key string) bool { return int(c.size) == len(key) || c.flags&escaped != 0 }

// holds reports whether key is among the members from cell k up to end.
func (d *Document) holds(k, end uint32, key string) bool {
	for ; k < end; k = d.next(k + 1) {
		if d.cells[k].mayBe(key) && d.textAt(k) == key {
			return true
		}
	}
	return false
}

func (d *Document) index(object uint32) map[string]uint32 {
	if index, ok := d.indexes.Load(object); ok {
		return index.(map[string]uint32)
	}
	n := Node{doc: d, i: object}
	index := make(map[string]uint32, n.Len())
	for key, value := range n.Written() {
		index[key] = value.i
	}
	d.indexes.Store(object, index)
	return index
}

// closeAt ends the container that starts at cell i and has count children.
func closeAt(cells []cell, i, count int) {
	c := &cells[i]
	c.size = uint32(len(cells) - i - 1)
	if c.kind == Object && count >= 2*wideFrom {
		c.flags |= wide
	}
}
