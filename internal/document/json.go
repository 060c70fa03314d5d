package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func (d *Document) parseJSON(ctx context.Context, text string, limits Limits) error {
	d.text = text
	// Minified descriptions hold about one cell in 12 bytes. Room that stays unused is never paged in.
	d.cells = make([]cell, 0, len(text)/11+8)
	// The decoder reads a bytes.Buffer in place. Text has checked the UTF-8.
	dec := jsontext.NewDecoder(bytes.NewBuffer(bytesOf(text)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

	type container struct {
		at, children int
		object       bool
	}
	var outer []container
	var open container
	for end := 0; ; {
		token, err := dec.ReadToken()
		if err != nil {
			return d.syntaxError(err)
		}
		previous := end
		end = int(dec.InputOffset())
		c := cell{at: uint32(end - 1)}
		switch kind := token.Kind(); kind {
		case '"':
			start := previous + strings.IndexByte(text[previous:end], '"') + 1
			c = cell{at: uint32(start), size: uint32(end - 1 - start), kind: String, flags: escaped}
			if open.object && open.children%2 == 0 {
				c.flags = isKey
				if strings.IndexByte(text[start:end], '\\') >= 0 {
					c.flags |= escaped
				}
			}
		case '{', '[':
			if len(outer) >= limits.Depth {
				return &Error{File: d.Name, Line: lineAt(text, end), Err: limits.tooDeep()}
			}
			if c.kind = Array; kind == '{' {
				c.kind = Object
			}
			open.children++
			outer, open = append(outer, open), container{at: len(d.cells), object: kind == '{'}
			d.cells = append(d.cells, c)
			continue
		case '}', ']':
			d.closeAt(open.at, open.children)
			outer, open = outer[:len(outer)-1], outer[len(outer)-1]
			if len(outer) == 0 {
				return d.checkEnd(end)
			}
			continue
		default:
			start := end
			for start > previous && !isSeparator(text[start-1]) {
				start--
			}
			c = cell{at: uint32(start), size: uint32(end - start), kind: literalKind(kind)}
		}
		open.children++
		d.cells = append(d.cells, c)
		if len(d.cells)%(1<<14) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func literalKind(kind jsontext.Kind) Kind {
	switch kind {
	case 'n':
		return Null
	case '0':
		return Number
	}
	return Bool
}

func (d *Document) checkEnd(end int) error {
	if rest := strings.TrimLeft(d.text[end:], " \t\r\n"); rest != "" {
		return &Error{File: d.Name, Line: lineAt(d.text, len(d.text)-len(rest)), Err: errors.New("not valid JSON: more text follows the closing bracket")}
	}
	return nil
}

func (d *Document) syntaxError(err error) error {
	var syntax *jsontext.SyntacticError
	if errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(err, &syntax) {
		line := lineAt(d.text, len(strings.TrimRight(d.text, " \t\r\n")))
		return &Error{File: d.Name, Line: line, Err: errors.New("the JSON ends too early; the file may have been cut short")}
	}
	hint := ""
	switch rest := d.text[min(int(syntax.ByteOffset), len(d.text)):]; {
	case strings.HasPrefix(rest, "/"):
		hint = " (JSON takes no comments)"
	case strings.HasPrefix(rest, ",") && strings.IndexAny(strings.TrimSpace(rest[1:]), "}]") == 0:
		hint = " (JSON takes no comma before a closing bracket)"
	}
	return &Error{File: d.Name, Line: lineAt(d.text, int(syntax.ByteOffset)), Err: fmt.Errorf("not valid JSON: %w%s", syntax.Err, hint)}
}
