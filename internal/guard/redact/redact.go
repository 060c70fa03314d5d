// Package redact removes secrets from text, however they are spelled there.
package redact

import (
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// Redactor finds values raw or in base64, which may be broken into lines, with any of their
// characters percent-encoded, JSON-escaped or written as HTML entities. The nil Redactor finds nothing.
type Redactor struct {
	needles []needle
	starts  [256]bool // the first byte of each needle
	pairs   pairFilter
	// byPrefix holds the needles by each of their first few bytes, when there are too many to try in turn.
	byPrefix   map[string][]needle
	prefixSize int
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
		r.add(strings.TrimSpace(value)) // A header loses that space on the way.
	}
	// The longest are tried first, since one value may start another.
	slices.SortStableFunc(r.needles, func(a, b needle) int { return len(b.text) - len(a.text) })
	r.needles = slices.Compact(r.needles)
	for _, n := range r.needles {
		r.starts[n.text[0]] = true
	}
	r.pairs.fill(r.needles)
	r.index()
	return r
}

// add makes the needles for one value.
func (r *Redactor) add(value string) {
	if value == "" {
		return
	}
	r.needles = append(r.needles, needle{text: value})
	r.addKeyLines(value)
	if misread := asLatin1(value); misread != value {
		r.needles = append(r.needles, needle{text: misread})
	}
	// Inside a longer text, the value starts at any of three offsets. The
	// characters that it shares with its neighbours are left out.
	for offset := range 3 {
		from := (offset*8 + 5) / 6
		to := (offset + len(value)) * 8 / 6
		if to-from < shortestBase64 {
			continue
		}
		shifted := []byte("\x00\x00"[:offset] + value)
		for _, alphabet := range [...]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			r.needles = append(r.needles, needle{text: alphabet.EncodeToString(shifted)[from:to], base64: true})
		}
	}
}

// asLatin1 returns a value as servers in Python, Java and Node read it from a header, with a character for each byte.
func asLatin1(value string) string {
	characters := make([]rune, len(value))
	for i := range len(value) {
		characters[i] = rune(value[i])
	}
	return string(characters)
}

// Bytes returns text with each secret replaced by Mask, or text itself if it holds
// none. A JSON object or list stays JSON: a number that spells one becomes a string.
func (r *Redactor) Bytes(text []byte) []byte {
	if r == nil || len(r.needles) == 0 {
		return text
	}
	out := r.replace(text)
	kind := jsontext.Value(text).Kind()
	looksLikeJSON := kind == '{' || kind == '['
	if !looksLikeJSON || bytes.Equal(out, text) || jsontext.Value(out).IsValid() {
		return out
	}
	byToken := RewriteJSON(text, func(token string) string { return string(r.replace([]byte(token))) })
	if byToken != nil {
		return r.replace(byToken) // A secret that spans tokens is still there, so it is sought again.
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
	for i := r.pairs.next(text, 0); i < len(text); i = r.pairs.next(text, i+1) {
		if c := text[i]; !r.starts[c] && (!escapes(c) || !r.startsEscaped(text[i:], more)) {
			continue
		}
		end := r.match(text, i, more)
		if end == undecided {
			rest = text[i:]
			text = text[:i]
		} else if end > 0 {
			out = append(out, text[kept:i]...)
			out = append(out, Mask...)
			kept = end
			i = end - 1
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
		if end := n.end(text, i, more); end > 0 {
			return end
		}
	}
	return 0
}

// end returns where the needle ends if text spells it from i, or 0. With more, it may be undecided.
func (n needle) end(text []byte, i int, more bool) int {
	if !n.base64 {
		return spelled(text, i, n.text, more)
	}
	end := spelledInLines(text, i, n.text, more)
	if end == 0 || end == undecided {
		return end
	}
	return padded(text, end, more)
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
		i++
		want = want[1:]
	}
	return i
}
