package document

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// ParseValue reads JSON in which no object repeats a key, such as inputs that have been checked.
// The tree shares data's memory, so data must not change while the tree, or any text from it, is in use.
func ParseValue(name string, data []byte) (Node, error) {
	d, err := ParseJSON(name, View(data))
	if err != nil {
		return Node{}, err
	}
	d.distinct = true
	return d.Root(), nil
}

// ParseJSON reads a JSON value of any kind that has no references to other files,
// such as a call's inputs. It may nest as deep as a description does by default.
func ParseJSON(name, text string) (*Document, error) {
	d := &Document{Name: name}
	limits := Limits{Bytes: MaxBytes, Depth: DefaultDepth}
	if int64(len(text)) > limits.Bytes {
		return nil, &Error{File: name, Err: limits.TooLarge()}
	}
	// The cells are counted, since a guess from samples is the caller's to mislead.
	s := scanner{text: BytesOf(text), maxDepth: limits.Depth, stopped: context.Background().Err}
	s.cells = make([]cell, 0, countCells(s.text))
	return d, d.scan(&s, limits)
}

// countCells returns at least as many cells as valid JSON needs.
func countCells(text []byte) int {
	count := 1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ',', ':', '[', '{':
			count++
		case '"':
			i = plainRun(text, i+1)
			for i+1 < len(text) && text[i] == '\\' {
				i = plainRun(text, i+2)
			}
		}
	}
	return count
}

// KeyNode returns the key that n stands under as a string of its own. n must be a member of an object.
func (n Node) KeyNode() Node { return Node{doc: n.doc, i: n.i - 1} }

// WriteSorted writes a value from [ParseValue] without white space, with its scalars as they
// are spelled, and with each object's members in the order of RFC 8785. It never holds the whole.
func (n Node) WriteSorted(w io.Writer) error {
	s := sorter{out: bufio.NewWriterSize(w, 512)}
	s.write(n)
	return s.out.Flush()
}

// A sorter ignores the errors of its writes, since the writer keeps the first for Flush.
type sorter struct {
	out     *bufio.Writer
	members []member // of each object that is being written, from the outermost in
}

type member struct {
	key   string
	value Node
}

func (s *sorter) write(n Node) {
	c := n.doc.cells[n.i]
	switch c.kind {
	case Object:
		s.writeObject(n)
	case Array:
		_ = s.out.WriteByte('[')
		for item := range n.Items() {
			if item.i > n.i+1 {
				_ = s.out.WriteByte(',')
			}
			s.write(item)
		}
		_ = s.out.WriteByte(']')
	case String:
		_, _ = s.out.WriteString(n.doc.text[c.at-1 : c.at+c.size+1])
	default:
		_, _ = s.out.WriteString(n.doc.text[c.at : c.at+c.size])
	}
}

func (s *sorter) writeObject(n Node) {
	first := len(s.members)
	for key, value := range n.Written() {
		s.members = append(s.members, member{key: key, value: value})
	}
	own := s.members[first:]
	slices.SortFunc(own, func(a, b member) int { return compareUTF16(a.key, b.key) })
	_ = s.out.WriteByte('{')
	for i, m := range own {
		if i > 0 {
			_ = s.out.WriteByte(',')
		}
		s.write(m.value.KeyNode())
		_ = s.out.WriteByte(':')
		s.write(m.value)
	}
	_ = s.out.WriteByte('}')
	s.members = s.members[:first]
}

// compareUTF16 orders texts by their UTF-16 code units.
func compareUTF16(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if i == len(a) || i == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	if !utf8.RuneStart(a[i]) { // Characters with the same first byte are in the order of their bytes.
		return cmp.Compare(a[i], b[i])
	}
	return cmp.Or(cmp.Compare(firstUnit(a[i:]), firstUnit(b[i:])), cmp.Compare(a[i], b[i]))
}

func firstUnit(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	if r > 0xffff {
		r, _ = utf16.EncodeRune(r)
	}
	return r
}
