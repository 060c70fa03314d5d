package graphql

import (
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// A sourceMap turns the parser's positions into places in files. The parser sees a large
// file in pieces, and counts lines from the start of each.
type sourceMap struct {
	first  *source.File
	pieces []piece

	once   sync.Once
	starts map[*ast.Source]source.Location
}

// A piece is a part of a file that was parsed by itself.
type piece struct {
	file *source.File
	text *ast.Source
}

// add notes the next piece of a file.
func (m *sourceMap) add(file *source.File, text *ast.Source) {
	if m.first == nil {
		m.first = file
	}
	m.pieces = append(m.pieces, piece{file: file, text: text})
}

// locate returns the location of a position, given the name that warnings call it by.
// A schema that was read from an introspection result has no positions.
func (m *sourceMap) locate(at string, position *ast.Position) source.Location {
	if position == nil {
		return source.Location{At: at}
	}
	m.once.Do(m.findStarts)
	start, known := m.starts[position.Src]
	if !known {
		return source.Location{At: at}
	}
	location := source.Location{At: at, File: start.File, Line: start.Line + position.Line - 1}
	location.Column = max(position.Column, 0)
	if position.Line == 1 {
		location.Column += start.Column - 1
	}
	return location
}

// findStarts works out where each piece begins. It waits for the first warning, since it reads all the text.
func (m *sourceMap) findStarts() {
	m.starts = make(map[*ast.Source]source.Location, len(m.pieces))
	var next source.Location
	for i, p := range m.pieces {
		if i == 0 || p.file != m.pieces[i-1].file {
			next = source.Location{File: p.file.NameFrom(m.first), Line: 1, Column: 1}
		}
		m.starts[p.text] = next
		next.Line += strings.Count(p.text.Input, "\n")
		next.Column = len(p.text.Input) - strings.LastIndexByte(p.text.Input, '\n')
	}
}
