// Package rawjson walks JSON in place. It builds no tree and decodes nothing that is not asked for,
// so passing over a large answer costs one quick scan and no memory.
package rawjson

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A Scanner reads one value from its start. It does not check the syntax:
// on text that is not JSON it gives nonsense, but always comes to an end.
type Scanner struct {
	text []byte
	at   int
}

// Scan returns a scanner at the start of text.
func Scan(text []byte) *Scanner { return &Scanner{text: withoutMark(text)} }

func withoutMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

// Peek returns the first byte of the next value, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' {
			return c
		}
	}
	return 0
}

// Take returns the next value as it was written, and moves past it.
func (s *Scanner) Take() []byte {
	first := s.Peek()
	start := s.at
	switch first {
	case 0:
	case '"':
		s.at = endOfString(s.text, start)
	case '{', '[':
		s.at = endOfContainer(s.text, start)
	default:
		s.at = endOfLiteral(s.text, start)
	}
	return s.text[start:s.at]
}

// Span returns the text that read moves past.
func (s *Scanner) Span(read func()) []byte {
	s.Peek()
	start := s.at
	read()
	return s.text[start:s.at]
}

// Items yields the position of each item of the next value, with the scanner at that item. An item that the
// loop does not read is skipped. If the value is not a list, the scanner stays where it is.
func (s *Scanner) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.Peek() != '[' {
			return
		}
		s.at++
		for i := 0; s.hasMore(); i++ {
			start := s.at
			if !yield(i) {
				return
			}
			s.skipIfAt(start)
		}
	}
}

// Members is [Scanner.Items] for an object. It yields each key as it was written, in its quotes.
func (s *Scanner) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if s.Peek() != '{' {
			return
		}
		s.at++
		for s.hasMore() {
			key := s.Take()
			if s.Peek() == ':' {
				s.at++
				s.Peek()
			}
			start := s.at
			if !yield(key) {
				return
			}
			s.skipIfAt(start)
		}
	}
}

// hasMore moves to the next entry of a list or an object, or else past its end.
func (s *Scanner) hasMore() bool {
	for {
		switch s.Peek() {
		case 0:
			return false
		case ']', '}':
			s.at++
			return false
		case ',':
			s.at++
		default:
			return true
		}
	}
}

func (s *Scanner) skipIfAt(start int) {
	if s.at == start {
		s.Take()
	}
}

func endOfString(text []byte, start int) int {
	for i := start + 1; ; i++ {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		i += n
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func endOfContainer(text []byte, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = endOfString(text, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func endOfLiteral(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		if c := text[i]; c <= ' ' || c == ',' || c == ']' || c == '}' {
			return i
		}
	}
	return len(text)
}

// Get returns the value that these keys lead to, or nil.
func Get(value []byte, keys ...string) []byte {
	s := Scan(value)
	for _, key := range keys {
		if !s.Find(key) {
			return nil
		}
	}
	return s.Take()
}

// Find moves to a member of the next value, and reports whether it has one with that key.
func (s *Scanner) Find(key string) bool {
	for written := range s.Members() {
		if string(Text(written)) == key {
			return true
		}
	}
	return false
}

// Text returns what a string says, and any other value as it was written. The result may share value's memory.
func Text(value []byte) []byte {
	if len(value) < len(`""`) || value[0] != '"' {
		return value
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // What is not Unicode becomes U+FFFD.
	return text
}

// Values returns the JSON values that text consists of, without white space. A stream has several.
// It returns none for any other text. Strings and numbers keep their spelling. They may share its memory.
func Values(text []byte) [][]byte {
	// Most texts are one value, and need no scan for its end.
	if whole := withoutMark(text); isValid(whole) {
		return [][]byte{compact(bytes.TrimSpace(whole))}
	}
	var values [][]byte
	for s := Scan(text); s.Peek() != 0; {
		// A log of numbers is not a stream of JSON.
		if len(values) > 0 && (!IsContainer(values[0]) || !IsContainer(s.text[s.at:])) {
			return nil
		}
		value := s.Take()
		if !isValid(value) {
			return nil
		}
		values = append(values, compact(value))
	}
	return values
}

func isValid(value []byte) bool {
	return jsontext.Value(value).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// compact returns a valid value itself if it has no white space, as most answers have none.
// The library would copy it several times to find that out.
func compact(value []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(value); i++ {
		if c := value[i]; c == '"' {
			i = endOfString(value, i) - 1
		} else if c <= ' ' {
			if out == nil {
				out = make([]byte, 0, len(value))
			}
			out = append(out, value[copied:i]...)
			copied = i + 1
		}
	}
	if out == nil {
		return value
	}
	return append(out, value[copied:]...)
}

// IsContainer reports whether a value starts as a list or an object does.
func IsContainer(value []byte) bool {
	first := Scan(value).Peek()
	return first == '{' || first == '['
}

// One returns text as one value without white space, which for a stream is the list of its values.
// It returns nil for text that is not JSON.
func One(text []byte) []byte { return List(Values(text)) }

// List returns several values as a list, one as itself, and none as nil.
func List(values [][]byte) []byte {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	list := append([]byte{'['}, bytes.Join(values, []byte{','})...)
	return append(list, ']')
}

// Rewrite returns an object in which change has replaced each member's value. A nil result removes the member.
func Rewrite(object []byte, change func(key string, value []byte) []byte) []byte {
	out := append(make([]byte, 0, len(object)), '{')
	s := Scan(object)
	for key := range s.Members() {
		if value := change(string(Text(key)), s.Take()); value != nil {
			out = append(AppendKey(out, key), value...)
		}
	}
	return append(out, '}')
}

// AppendKey starts the next member of an object, with a key that is in its quotes already.
func AppendKey(out, key []byte) []byte { return append(append(document.AppendComma(out), key...), ':') }
