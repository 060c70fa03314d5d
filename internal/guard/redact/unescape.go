package redact

import (
	"bytes"
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unescape decodes the escape at the start of text, and returns its size or 0.
// With twice, it takes one that was escaped again, as JSON inside JSON is.
func unescape(text []byte, twice bool) (plain string, size int) {
	switch {
	case text[0] == '+' && !twice:
		return " ", 1
	case text[0] == '%':
		return unescapePercent(text, twice)
	case text[0] == '&' && !twice:
		return unescapeEntity(text)
	case text[0] == '\\':
		return unescapeJSON(text, twice)
	}
	return "", 0
}

func unescapePercent(text []byte, twice bool) (string, int) {
	prefix := "%"
	if twice {
		prefix = "%25"
	}
	b, ok := hexAt(text, len(prefix), 2)
	if !ok || string(text[:len(prefix)]) != prefix {
		return "", 0
	}
	return string([]byte{byte(b)}), len(prefix) + 2
}

// longestEntity is the size of an entity such as &#x10FFFF;.
const longestEntity = 10

func unescapeEntity(text []byte) (string, int) {
	end := bytes.IndexByte(text[:min(len(text), longestEntity)], ';')
	if end <= 2 || bytes.IndexByte(text[1:end], '&') >= 0 {
		return "", 0
	}
	plain := html.UnescapeString(string(text[:end+1]))
	if len(plain) > utf8.UTFMax || len(plain) > end { // The text was no entity, and came back as it was.
		return "", 0
	}
	return plain, end + 1
}

func unescapeJSON(text []byte, twice bool) (string, int) {
	at := 1
	if twice {
		if !bytes.HasPrefix(text, []byte(`\\`)) {
			return "", 0
		}
		at = 2
		if len(text) > 3 && text[2] == '\\' {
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
