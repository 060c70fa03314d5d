package document

import (
	"errors"
	"fmt"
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
	return &Error{File: n.doc.Name, Line: n.Line(), Err: fmt.Errorf(format, args...)}
}

// Line returns the line of the node's key, or of the node if it has none.
func (n Node) Line() int {
	if n.doc == nil {
		return 0
	}
	i := n.i
	if n.Key() != "" {
		i--
	}
	if n.doc.lines != nil {
		return int(n.doc.lines[i])
	}
	return lineAt(n.doc.text, int(n.doc.cells[i].at))
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// Pointer returns the node's JSON Pointer within its document.
func (n Node) Pointer() string {
	var pointer jsontext.Pointer
	for d, at := n.doc, uint32(0); at != n.i; {
		child, position := at+1, 0
		for ; d.next(child) <= n.i; child = d.next(child) {
			position++
		}
		token := strconv.Itoa(position)
		if d.cells[at].kind == Object {
			token = d.textAt(child - 1)
		}
		pointer, at = pointer.AppendToken(token), child
	}
	return string(pointer)
}

// find follows a JSON Pointer from n.
func (n Node) find(pointer string) Node {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if n.Kind() != Array {
			n = n.Get(token)
			continue
		}
		position, err := strconv.Atoi(token)
		list := n
		n = Node{}
		for item := range list.Items() {
			if err == nil && position == 0 {
				n = item
				break
			}
			position--
		}
	}
	return n
}
