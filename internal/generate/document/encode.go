package document

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// AppendString appends s, which is UTF-8, as a JSON string. It spells each
// character as jsontext does, and finds those to escape many bytes at a time.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for {
		n := plainRun(BytesOf(s), 0)
		dst = append(dst, s[:n]...)
		if n == len(s) {
			return append(dst, '"')
		}
		if i := strings.IndexByte("\n\"\\\t\r\b\f", s[n]); i >= 0 {
			dst = append(dst, '\\', `n"\trbf`[i])
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), []byte{s[n]})
		}
		s = s[n+1:]
	}
}

// AppendJSON appends the node as compact JSON, with numbers exactly as written.
func (n Node) AppendJSON(dst []byte) []byte { return n.appendTo(dst, false) }

// JSON returns the node as compact JSON.
func (n Node) JSON() string { return View(n.AppendJSON(make([]byte, 0, n.Size()))) }

// Size is about the bytes that the node takes as compact JSON, and no fewer if it was read from JSON.
func (n Node) Size() int {
	if n.doc == nil {
		return len("null")
	}
	size := 0
	for _, c := range n.doc.cells[n.i:n.doc.next(n.i)] {
		switch c.kind {
		case Array, Object:
			size += len("[],")
		case String:
			size += int(c.size) + len(`"",`)
		default:
			size += int(c.size) + len(",")
		}
	}
	return size
}

// IsCompact reports whether a document that was read as JSON is, byte for byte, what [Node.AppendJSON] would write.
func (d *Document) IsCompact() bool {
	size := len(d.cells) - 1 // Each cell but the first follows a comma, a colon or an opening bracket.
	for i, c := range d.cells {
		switch {
		case c.kind >= Array && c.size == 0:
			size += len("[]")
		case c.kind >= Array:
			size += len("]")
		case c.kind == String:
			size += int(c.size) + len(`""`)
		default:
			size += int(c.size)
		}
		if c.flags&escaped != 0 && View(AppendString(nil, d.textAt(uint32(i)))) != d.text[c.at-1:c.at+c.size+1] {
			return false
		}
	}
	return size == len(d.text)
}

// AppendSpelling appends bytes that two nodes share only if they are written alike. It decodes nothing.
func (n Node) AppendSpelling(dst []byte) []byte {
	if n.doc == nil {
		return dst
	}
	for _, c := range n.doc.cells[n.i:n.doc.next(n.i)] {
		dst = append(dst, byte(c.kind), c.flags)
		dst = binary.AppendUvarint(dst, uint64(c.size))
		if c.kind > Null && c.kind < Array {
			dst = append(dst, n.doc.text[c.at:c.at+c.size]...)
		}
	}
	return dst
}

// Standalone returns text that Parse reads as it read n. That is JSON, unless n
// holds unquoted YAML whose spelling JSON would lose, such as yes or 0x1F.
func (n Node) Standalone() string {
	json := n.appendTo(nil, false)
	yaml := n.appendTo(nil, true)
	if bytes.Equal(json, yaml) {
		return string(json)
	}
	return "--- " + string(yaml)
}

func (n Node) appendTo(dst []byte, spelled bool) []byte {
	if spelled && n.Unquoted() {
		if _, isBool := n.Bool(); isBool || n.Kind() == Number {
			return append(dst, n.Text()...)
		}
	}
	switch n.Kind() {
	case Bool:
		return append(dst, strings.ToLower(n.Text())...)
	case Number:
		if !n.Unquoted() { // It was read as JSON, so it is spelled as JSON.
			return append(dst, n.Text()...)
		}
		// An unquoted 007 is a code, whose zeros matter, more often than it is seven.
		if text := n.Text(); len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
			return AppendString(dst, text)
		}
		number, _ := JSONNumber(n.Text())
		return append(dst, number...)
	case String:
		return AppendString(dst, n.Text())
	case Array:
		dst = append(dst, '[')
		for item := range n.Items() {
			dst = item.appendTo(AppendComma(dst), spelled)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for key, value := range n.Members() {
			dst = value.appendTo(AppendKey(dst, key), spelled)
		}
		return append(dst, '}')
	default:
		return append(dst, "null"...)
	}
}

// AppendKey starts the next member of an object.
func AppendKey(dst []byte, key string) []byte {
	return append(AppendString(AppendComma(dst), key), ':')
}

// AppendStrings appends a JSON array of strings.
func AppendStrings(dst []byte, list []string) []byte {
	dst = append(dst, '[')
	for _, s := range list {
		dst = AppendString(AppendComma(dst), s)
	}
	return append(dst, ']')
}

// AppendComma appends a comma unless dst ends where a list or object begins.
func AppendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

var (
	decimal = regexp.MustCompile(`^(?:(-)|\+)?(?:0*([0-9]+)(?:\.|(\.[0-9]+))?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	based   = regexp.MustCompile(`^0(?:x[0-9a-fA-F]+|o[0-7]+)$`)
)

// JSONNumber returns a number of YAML 1.2's core schema in JSON's spelling,
// and whether text is such a number. A JSON number is returned as it is.
func JSONNumber(text string) (string, bool) {
	if text == "" || !isDigit(text[0]) && text[0] != '-' && text[0] != '+' && text[0] != '.' {
		return "", false
	}
	onlyDigits := !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	if onlyDigits && (text[0] != '0' || len(text) == 1) {
		return text, true
	}
	if m := decimal.FindStringSubmatch(text); m != nil {
		if m[2] == "" {
			m[2] = "0"
		}
		return strings.Join(m[1:], ""), true
	}
	const longest = len("0x") + 64 // Changing the base takes more than linear time.
	if len(text) <= longest && based.MatchString(text) {
		n, _ := new(big.Int).SetString(text, 0)
		return n.String(), true
	}
	return "", false
}

// Finite parses a number that validators can work with. They expand the
// exponent of 1e9999999, and of 1e-9999999, in full.
func Finite(json string) (float64, bool) {
	if json == "" {
		return 0, false
	}
	if i := strings.IndexAny(json, "eE"); i >= 0 && len(strings.TrimLeft(json[i+1:], "+-0")) > 3 {
		return 0, false
	}
	value, err := strconv.ParseFloat(json, 64)
	return value, err == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Spelled returns a scalar as its text, and anything else as JSON.
func (n Node) Spelled() string {
	if n.Kind() >= Array {
		return n.JSON()
	}
	return n.Text()
}
