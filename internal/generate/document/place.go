package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrLimit marks input that was refused for its size, nesting or number.
var ErrLimit = errors.New("past a limit")

// Error is a fault in a document, with its place.
type Error struct {
	File string
	Line int // 0 when the fault is not on one line
	Err  error
}

func (e *Error) Error() string { return Place(e.File, e.Line) + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Place joins a file and a line as editors expect them.
func Place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Errorf returns an Error at the node's place.
func (n Node) Errorf(format string, args ...any) error {
	return &Error{File: n.Origin().doc.Name, Line: n.Line(), Err: fmt.Errorf(format, args...)}
}

// Line returns the line of the node's key, or of the node if it has none.
func (n Node) Line() int {
	line, _ := n.position()
	return line
}

// Column returns the column on that line, from 1. In JSON it counts bytes, since a
// whole file may be one line. It is 0 if it is not known.
func (n Node) Column() int {
	_, column := n.position()
	return column
}

func (n Node) position() (line, column int) {
	if n.doc == nil {
		return 0, 0
	}
	n = n.Origin()
	i := n.i
	if n.Key() != "" {
		i--
	}
	if n.doc.lines != nil {
		return int(n.doc.lines[i]), int(n.doc.columns[i])
	}
	offset := int(n.doc.cells[i].at)
	if n.doc.cells[i].kind == String {
		offset-- // its opening quote
	}
	starts := n.doc.lineStarts()
	line, atStart := slices.BinarySearch(starts, offset)
	if atStart {
		line++
	}
	return line, offset - starts[line-1] + 1
}

// lineStarts returns the offset of each line of a JSON document.
func (d *Document) lineStarts() []int {
	d.startsOnce.Do(func() {
		offset := 0
		for line := range strings.Lines(d.text) {
			d.starts = append(d.starts, offset)
			offset += len(line)
		}
	})
	return d.starts
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// Pointer returns the node's JSON Pointer within its document.
func (n Node) Pointer() string {
	var pointer jsontext.Pointer
	for d, at := n.doc, uint32(0); at != n.i; {
		children := d.childrenOf(at)
		position, found := slices.BinarySearch(children, n.i)
		if !found {
			position--
		}
		child := children[position]
		token := strconv.Itoa(position)
		if d.cells[at].kind == Object {
			token = d.textAt(child - 1)
		}
		pointer = pointer.AppendToken(token)
		at = child
	}
	return string(pointer)
}

// childrenOf returns the cells that stand directly in a container.
func (d *Document) childrenOf(container uint32) []uint32 {
	if known, ok := d.children.Load(container); ok {
		return known.([]uint32)
	}
	var children []uint32
	for i, end := container+1, d.next(container); i < end; i = d.next(i) {
		children = append(children, i)
	}
	if len(children) > wideFrom {
		d.children.Store(container, children)
	}
	return children
}

// find follows a JSON Pointer from n.
func (n Node) find(pointer string) Node {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if n.Kind() != Array {
			n = n.Get(token)
			continue
		}
		position, err := strconv.Atoi(token)
		items := n.doc.childrenOf(n.i)
		if err != nil || position < 0 || position >= len(items) {
			return Node{}
		}
		n.i = items[position]
	}
	return n
}
