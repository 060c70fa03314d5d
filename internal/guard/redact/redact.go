// Package redact removes secrets from text, however they are spelled there.
package redact

import (
	"bytes"
	"encoding/base64"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// Redactor finds values raw or in base64, with any of their characters
// percent-encoded, JSON-escaped or written as HTML entities. The nil Redactor
// finds nothing.
type Redactor struct {
	needles []needle
	starts  [256]bool // the first byte of each needle
	// byLead holds the needles by each of their first few bytes, when there are too many to try in turn.
	byLead map[string][]needle
	lead   int
}

type needle struct {
	text   string
	base64 bool
}

// shortestBase64 keeps the encoding of a very short value from matching by chance.
const shortestBase64 = 6

// New returns a Redactor for the values.
func New(values ...string) *Redactor {
	if len(values) == 0 {
		return nil
	}
	r := &Redactor{}
	for _, value := range values {
		if value = strings.TrimSpace(value); value == "" { // a header loses that space on the way
			continue
		}
		r.needles = append(r.needles, needle{text: value})
		// Inside a longer text, the value starts at any of three offsets. The
		// characters that it shares with its neighbours are left out.
		for offset := range 3 {
			for _, alphabet := range [...]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
				encoded := alphabet.EncodeToString([]byte("\x00\x00"[:offset] + value))
				if from, to := (offset*8+5)/6, (offset+len(value))*8/6; to-from >= shortestBase64 {
					r.needles = append(r.needles, needle{encoded[from:to], true})
				}
			}
		}
	}
	slices.SortStableFunc(r.needles, func(a, b needle) int { return len(b.text) - len(a.text) }) // one may start another
	r.needles = slices.Compact(r.needles)
	for _, n := range r.needles {
		r.starts[n.text[0]] = true
	}
	r.index()
	return r
}

// Bytes returns text with each secret replaced by Mask, or text itself if it holds
// none. A JSON object or list stays JSON: a number that spells one becomes a string.
func (r *Redactor) Bytes(text []byte) []byte {
	if r == nil || len(r.needles) == 0 {
		return text
	}
	out := r.replace(text)
	if kind := jsontext.Value(text).Kind(); kind != '{' && kind != '[' || bytes.Equal(out, text) || jsontext.Value(out).IsValid() {
		return out
	}
	// A secret that spans tokens is still there after this, so it is sought again.
	if whole := RewriteJSON(text, func(token string) string { return string(r.replace([]byte(token))) }); whole != nil {
		return r.replace(whole)
	}
	return out
}

// RewriteJSON changes each key, string and number. It returns nil for what is not JSON.
func RewriteJSON(value []byte, change func(string) string) []byte {
	var out bytes.Buffer
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	enc := jsontext.NewEncoder(&out)
	for {
		token, err := dec.ReadToken()
		if err == io.EOF { //nolint:errorlint // one that wraps it is a value cut short
			return bytes.TrimSpace(out.Bytes())
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			if changed := change(token.String()); changed != token.String() {
				token = jsontext.String(changed)
			}
		}
		if err != nil || enc.WriteToken(token) != nil {
			return nil
		}
	}
}

func (r *Redactor) replace(text []byte) []byte {
	out, _ := r.scan(text, false)
	return out
}

// scan masks each secret. If more text may follow, it stops where that could complete one, and returns the rest.
func (r *Redactor) scan(text []byte, more bool) (out, rest []byte) {
	kept := 0
	for i := 0; i < len(text); i++ {
		if c := text[i]; !r.starts[c] && (!escapes(c) || !r.startsEscaped(text[i:], more)) {
			continue
		}
		if end := r.match(text, i, more); end == undecided {
			text, rest = text[:i], text[i:]
		} else if end > 0 {
			out, kept, i = append(append(out, text[kept:i]...), Mask...), end, end-1
		}
	}
	if out == nil {
		return text, rest
	}
	return append(out, text[kept:]...), rest
}

// String is Bytes for a string.
func (r *Redactor) String(text string) string {
	if r == nil {
		return text
	}
	return string(r.Bytes([]byte(text)))
}

// Finds reports whether text spells a secret.
func (r *Redactor) Finds(text string) bool { return r.String(text) != text }

func escapes(c byte) bool { return c == '%' || c == '\\' || c == '&' || c == '+' }

// startsEscaped decodes an escape once, which spares each needle doing so.
func (r *Redactor) startsEscaped(text []byte, more bool) bool {
	for _, twice := range [...]bool{false, true} {
		if plain, size := unescape(text, twice); size > 0 && plain != "" && r.starts[plain[0]] {
			return true
		}
	}
	return more && cutEscape(text)
}

// match returns the end of a secret that starts at i, or 0.
func (r *Redactor) match(text []byte, i int, more bool) int {
	for _, n := range r.candidates(text[i:], more) {
		if text[i] != n.text[0] && !escapes(text[i]) {
			continue
		}
		end := spelled(text, i, n.text, more)
		if end == 0 {
			continue
		}
		if n.base64 && end != undecided {
			end = padded(text, end, more)
		}
		return end
	}
	return 0
}

// padded extends the end of base64 over a last, shared character and the padding.
func padded(text []byte, end int, more bool) int {
	for _, shared := range [...]int{0, 1} {
		for _, padding := range [...]string{"==", "="} {
			if to := spelled(text, min(end+shared, len(text)), padding, more); to > 0 {
				return to
			}
		}
	}
	return end
}

// spelled returns the end of want if text spells it from i, or 0. With more, it may be undecided.
func spelled(text []byte, i int, want string, more bool) int {
	for want != "" {
		if more && (i >= len(text) || cutEscape(text[i:])) {
			return undecided
		}
		if i >= len(text) {
			return 0
		}
		c := text[i]
		if escapes(c) {
			// Only a value's own %, \, & or + can be read both ways, so this seldom branches.
			for _, twice := range [...]bool{false, true} {
				plain, size := unescape(text[i:], twice)
				if size == 0 || !strings.HasPrefix(want, plain) {
					continue
				}
				if len(want) == len(plain) {
					return i + size
				}
				if end := spelled(text, i+size, want[len(plain):], more); end > 0 {
					return end
				}
			}
		}
		if c != want[0] {
			return 0
		}
		i, want = i+1, want[1:]
	}
	return i
}

// unescape decodes the escape at the start of text, and returns its size or 0.
// With twice, it takes one that was escaped again, as JSON inside JSON is.
func unescape(text []byte, twice bool) (plain string, size int) {
	switch {
	case text[0] == '+' && !twice:
		return " ", 1
	case text[0] == '%':
		if size = 1; twice {
			if !bytes.HasPrefix(text, []byte("%25")) {
				return "", 0
			}
			size = 3
		}
		if b, ok := hexAt(text, size, 2); ok {
			return string([]byte{byte(b)}), size + 2
		}
	case text[0] == '&' && !twice:
		if end := bytes.IndexByte(text[:min(len(text), 10)], ';'); end > 2 && bytes.IndexByte(text[1:end], '&') < 0 {
			if plain = html.UnescapeString(string(text[:end+1])); len(plain) <= utf8.UTFMax && len(plain) <= end {
				return plain, end + 1
			}
		}
	case text[0] == '\\':
		return unescapeJSON(text, twice)
	}
	return "", 0
}

func unescapeJSON(text []byte, twice bool) (string, int) {
	at := 1
	if twice {
		if !bytes.HasPrefix(text, []byte(`\\`)) {
			return "", 0
		}
		if at = 2; len(text) > 3 && text[2] == '\\' {
			at = 3
		}
	}
	if at >= len(text) {
		return "", 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[at]); i >= 0 {
		return "\"\\/\b\f\n\r\t"[i : i+1], at + 1
	}
	unit, ok := hexAt(text, at+1, 4)
	if text[at] != 'u' || !ok {
		return "", 0
	}
	size := at + 5
	if low, ok := hexAt(text, size+at+1, 4); ok && utf16.IsSurrogate(unit) {
		return string(utf16.DecodeRune(unit, low)), 2 * size
	}
	return string(unit), size
}

func hexAt(text []byte, at, digits int) (value rune, ok bool) {
	if at+digits > len(text) {
		return 0, false
	}
	for _, c := range text[at : at+digits] {
		digit := strings.IndexByte("0123456789abcdef", c|0x20)
		if digit < 0 || c < '0' {
			return 0, false
		}
		value = value<<4 | rune(digit)
	}
	return value, true
}
