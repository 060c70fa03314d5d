package document

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A scanner writes JSON's values as cells in one pass. It exists because reading
// tokens from jsontext takes half the time that a whole run may. It only tells
// valid from invalid: jsontext says what is wrong, and a fuzz test holds the two
// to the same verdict.
//
// Each method takes an offset and returns the one after what it read, or invalid.
type scanner struct {
	text     []byte
	cells    []cell
	maxDepth int
	deepest  int
	scout    *scout
	deepAt   int // where the nesting limit was passed
	stopped  func() error
}

const invalid = -1

func (d *Document) parseJSON(ctx context.Context, text string, limits Limits) error {
	s := scanner{text: BytesOf(text), maxDepth: limits.Depth, stopped: ctx.Err}
	if len(text) < aheadFrom {
		s.cells = make([]cell, 0, len(text)/14+8) // as many as a dense description holds
	} else {
		s.scout = newScout(&s)
		defer s.scout.done.Wait()
	}
	return d.scan(&s, limits)
}

// scan fills the document from a scanner that has room for its cells.
func (d *Document) scan(s *scanner, limits Limits) error {
	text := View(s.text)
	end := s.value(s.space(0), 0)
	d.text = text
	d.cells = s.cells
	switch {
	case s.stopped() != nil:
		return s.stopped()
	case s.deepAt > 0:
		return &Error{File: d.Name, Line: lineAt(text, s.deepAt), Err: limits.tooDeep()}
	case end == invalid:
		return d.syntaxError()
	case s.space(end) < len(text):
		err := errors.New("not valid JSON: more text follows the closing bracket")
		return &Error{File: d.Name, Line: lineAt(text, s.space(end)), Err: err}
	}
	return nil
}

// at returns the byte at i, or 0 past the end.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) value(i, depth int) int {
	start := i
	kind := Bool
	switch c := s.at(i); {
	case c == '"':
		return s.string(i, 0)
	case c == '{':
		return s.container(i, depth, Object, '}')
	case c == '[':
		return s.container(i, depth, Array, ']')
	case c == 't' && bytes.HasPrefix(s.text[i:], []byte("true")):
		i += len("true")
	case c == 'f' && bytes.HasPrefix(s.text[i:], []byte("false")):
		i += len("false")
	case c == 'n' && bytes.HasPrefix(s.text[i:], []byte("null")):
		kind = Null
		i += len("null")
	default:
		kind = Number
		i = s.number(i)
		if i == invalid {
			return invalid
		}
	}
	s.cells = append(s.cells, cell{at: uint32(start), size: uint32(i - start), kind: kind})
	return i
}

func (s *scanner) container(i, depth int, kind Kind, closer byte) int {
	if depth >= s.maxDepth {
		s.deepAt = i + 1
		return invalid
	}
	if s.scout != nil && i >= s.scout.from {
		if end, ok := s.scout.take(s, i, depth); ok {
			return end
		}
	}
	s.deepest = max(s.deepest, depth)
	if depth < 4 && s.stopped() != nil { // near the top, this is asked often enough and costs nothing
		return invalid
	}
	first := len(s.cells)
	children := 0
	s.cells = append(s.cells, cell{at: uint32(i), kind: kind})
	for i = s.space(i + 1); children > 0 || s.at(i) != closer; i = s.space(i + 1) {
		if kind == Object {
			if s.at(i) != '"' {
				return invalid
			}
			i = s.space(s.string(i, isKey))
			if s.at(i) != ':' {
				return invalid
			}
			i++
			if s.at(i) == ' ' { // the usual single space is not worth a call
				i++
			}
			i = s.space(i)
			children++
		}
		children++
		i = s.space(s.value(i, depth+1))
		if s.at(i) == closer {
			break
		}
		if s.at(i) != ',' {
			return invalid
		}
	}
	closeAt(s.cells, first, children)
	return i + 1
}

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

func (s *scanner) space(i int) int {
	if uint(i) < uint(len(s.text)) && s.text[i] <= ' ' {
		return s.indentation(i)
	}
	return i
}

// indentation skips white space, sixteen spaces at a time where it can.
func (s *scanner) indentation(i int) int {
	for text := s.text; i < len(text); {
		if c := text[i]; c != '\n' && c != ' ' && c != '\r' && c != '\t' {
			break
		}
		for i++; i+16 <= len(text); i += 16 {
			block := text[i : i+16]
			low := binary.LittleEndian.Uint64(block) ^ ones*' '
			high := binary.LittleEndian.Uint64(block[8:]) ^ ones*' '
			if low|high != 0 {
				i += firstMarked(low, high)
				break
			}
		}
	}
	return i
}

// plainRun returns the offset, from i on, of the first byte that a JSON string cannot hold as it is: a quote,
// a backslash or a control. It tests sixteen at a time, so that most keys end within the first test.
func plainRun(text []byte, i int) int {
	for ; i+16 <= len(text); i += 16 {
		block := text[i : i+16]
		low := markSpecial(binary.LittleEndian.Uint64(block))
		high := markSpecial(binary.LittleEndian.Uint64(block[8:]))
		if low|high != 0 {
			return i + firstMarked(low, high)
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// markSpecial sets the high bit of the first of eight bytes that is a quote, a backslash or a control.
func markSpecial(word uint64) uint64 {
	// Each subtraction borrows into the high bit of a byte that it seeks.
	control := word - ones*' '
	quote := (word ^ ones*'"') - ones
	backslash := (word ^ ones*'\\') - ones
	return (control | quote | backslash) &^ word & highs
}

// firstMarked returns the position of the first of sixteen bytes that is not zero. It multiplies
// in place of a branch, which the processor would often guess wrong.
func firstMarked(low, high uint64) int {
	lowZeros := bits.TrailingZeros64(low)
	return (lowZeros + lowZeros/64*bits.TrailingZeros64(high)) / 8
}

func (s *scanner) string(i int, flags uint8) int {
	start := i + 1
	for i = plainRun(s.text, start); s.at(i) != '"'; i = plainRun(s.text, i) {
		switch escape := s.at(i + 1); {
		case s.at(i) != '\\':
			return invalid
		case strings.IndexByte(`"\/bfnrt`, escape) >= 0:
			i += len(`\n`)
		case escape == 'u' && i+6 <= len(s.text) && len(bytes.Trim(s.text[i+2:i+6], "0123456789abcdefABCDEF")) == 0:
			i += len(`\u0000`)
		default:
			return invalid
		}
		flags |= escaped
	}
	s.cells = append(s.cells, cell{at: uint32(start), size: uint32(i - start), kind: String, flags: flags})
	return i + 1
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i)|0x20 == 'e' {
		i++
		if s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(i int) int {
	if !isDigit(s.at(i)) {
		return invalid
	}
	for isDigit(s.at(i)) {
		i++
	}
	return i
}

func (d *Document) syntaxError() error {
	text := bytes.NewBuffer(BytesOf(d.text))
	_, err := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	var syntax *jsontext.SyntacticError
	if errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(err, &syntax) {
		line := lineAt(d.text, len(strings.TrimRight(d.text, " \t\r\n")))
		err = errors.New("the JSON ends too early; the file may have been cut short")
		return &Error{File: d.Name, Line: line, Err: err}
	}
	at := min(int(syntax.ByteOffset), len(d.text))
	around := strings.TrimSpace(strings.TrimPrefix(d.text[at:], ","))
	afterComma := strings.HasPrefix(d.text[at:], ",") || strings.HasSuffix(strings.TrimSpace(d.text[:at]), ",")
	var hint string
	switch {
	case strings.HasPrefix(around, "/"):
		hint = " (JSON takes no comments)"
	case strings.IndexAny(around, "}]") == 0 && afterComma:
		hint = " (JSON takes no comma before a closing bracket)"
	}
	return &Error{File: d.Name, Line: lineAt(d.text, at), Err: fmt.Errorf("not valid JSON: %w%s", syntax.Err, hint)}
}
