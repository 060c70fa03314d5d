package api

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// Content is a file or a value in base64 among a call's inputs, decoded so that a person can see what is sent.
type Content struct {
	// Path is a JSON Pointer to it in the inputs. A very long one is cut.
	Path string `json:"path"`
	// Filename and ContentType are what the caller claims, if anything.
	Filename    string `json:"filename,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	// Data has [secret] in place of each secret.
	Data []byte `json:"data"`
}

// Input returns the path as people read it, such as files/0.
func (c Content) Input() string { return strings.TrimPrefix(c.Path, "/") }

// IsIn reports whether the content is the input of that name, or a part of it.
func (c Content) IsIn(input string) bool {
	return strings.HasPrefix(c.Path+"/", childPath("", input)+"/")
}

// Masked reports whether a secret is hidden in the data, which is then not byte for byte what is sent.
func (c Content) Masked() bool { return bytes.Contains(c.Data, []byte(redact.Mask)) }

// Damaged reports whether masking a secret has left binary data that is of no use.
func (c Content) Damaged() bool {
	if !c.Masked() {
		return false
	}
	_, isText := c.Text()
	return !isText
}

// Text returns the data as text, unless it is binary. A byte that is not UTF-8 is written as in \xe9.
// The text is the caller's own, and a page or a terminal must still escape it.
func (c Content) Text() (text string, isText bool) {
	// Bytes that are text as they stand are shown so. In a charset that it declares, a script could pass for Chinese.
	data := c.Data
	if !looksLikeText(data) {
		data, _ = redact.Decode("", data)
	}
	if !looksLikeText(data) {
		return "", false
	}
	var out strings.Builder
	out.Grow(len(data))
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, data[0])
		} else {
			out.Write(data[:size])
		}
		data = data[size:]
	}
	return out.String(), true
}

// looksLikeText allows a few odd bytes, which must not keep a script from being read.
func looksLikeText(data []byte) bool { return oddBytes(data) <= len(data)/10 }

// oddBytes counts the bytes that text seldom has: controls, and those that are not UTF-8.
func oddBytes(data []byte) int {
	odd := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		isControl := r < ' ' && !strings.ContainsRune("\t\n\r\x1b", r)
		if isControl || r == utf8.RuneError && size == 1 {
			odd++
		}
		data = data[size:]
	}
	return odd
}
