// Package wire writes values as HTTP carries them: OpenAPI's parameter styles,
// forms and files.
package wire

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Request is a call as it will be sent, before credentials are added.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	// Body is nil unless the body is text. It may share memory with Shown, so it must never be changed.
	Body []byte
	// upload is a body that holds files. [Request.Open] reads either.
	upload []Content
	// Shown is the body for people, with each file's bytes replaced by their size and hash.
	Shown string
}

// SetBody sets a body that is text. A fixed Content-Type header is left alone.
func (r *Request) SetBody(mediaType, body string) {
	r.Body = []byte{}
	if body != "" {
		r.Body = document.BytesOf(body)
	}
	r.Shown = body
	r.label(mediaType)
}

func (r *Request) label(mediaType string) {
	if r.Header.Get("Content-Type") == "" {
		r.Header.Set("Content-Type", mediaType)
	}
}

// Parse reads JSON as a tree, which keeps the order of keys and numbers as written.
func Parse(name string, json []byte) (document.Node, error) {
	doc, err := document.ParseJSON(name, string(json))
	if err != nil {
		return document.Node{}, err
	}
	return doc.Root(), nil
}

// InvalidInput returns the error for an input that cannot be sent.
func InvalidInput(input, format string, args ...any) error {
	return toolspec.NewInputError(diagnostic.Invalid, []string{input}, fmt.Sprintf(format, args...))
}

// An Escaper percent-encodes text for one place in a request.
type Escaper func(string) string

// Escape encodes all but RFC 3986's unreserved characters.
func Escape(text string) string { return escape(text, "") }

// Verbatim leaves text as it is, for a header or a multipart field.
func Verbatim(text string) string { return text }

// Keeping returns an Escaper that also keeps these characters, and any that are encoded already.
func Keeping(reserved string) Escaper {
	return func(text string) string { return escape(text, reserved+"%") }
}

// KeepingSlashes is Escape for each of a path's segments.
func KeepingSlashes(text string) string { return escape(text, "/") }

// Cookie leaves a value that RFC 6265 allows as it is, since many servers do not decode
// a cookie. In any other value it encodes the characters that are not allowed, and percent signs.
func Cookie(text string) string {
	const allowed = "!#$&'()*+/:<=>?@[]^`{|}"
	bare := text
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		bare = text[1 : len(text)-1]
	}
	if escapedSize(bare, allowed) == len(bare)+2*strings.Count(bare, "%") {
		return text
	}
	return escape(text, allowed)
}

func escape(text, kept string) string {
	const hex = "0123456789ABCDEF"
	size := escapedSize(text, kept)
	if size == len(text) {
		return text
	}
	out := make([]byte, 0, size)
	for i := range len(text) {
		if c := text[i]; stays(text, i, kept) {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return document.View(out)
}

func escapedSize(text, kept string) int {
	size := len(text)
	for i := range len(text) {
		if !stays(text, i, kept) {
			size += 2
		}
	}
	return size
}

// stays reports whether the byte at i is written as it is.
func stays(text string, i int, kept string) bool {
	c := text[i]
	if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~' {
		return true
	}
	isHex := func(i int) bool { return i < len(text) && strings.IndexByte("0123456789ABCDEFabcdef", text[i]) >= 0 }
	return strings.IndexByte(kept, c) >= 0 && (c != '%' || isHex(i+1) && isHex(i+2))
}

// CheckSegments refuses a filled-in part of a path that a server would read as another route.
func CheckSegments(input, escaped string) error {
	for segment := range strings.SplitSeq(escaped, "/") {
		plain, _ := url.PathUnescape(segment) // One that cannot be read is no dot segment.
		if segment == "" || plain == "." || plain == ".." {
			return InvalidInput(input, `a path segment cannot be empty, "." or ".."`)
		}
	}
	return nil
}

// CheckClimbing refuses an escaped value of several segments in which a lenient server would find a dot
// segment: after it decodes the value, takes a backslash for a slash, or drops ";parameters".
func CheckClimbing(input, escaped string) error {
	plain := escaped
	for range 2 { // A proxy may decode it before the server does.
		if decoded, err := url.PathUnescape(plain); err == nil {
			plain = decoded
		}
	}
	for segment := range strings.FieldsFuncSeq(plain, func(r rune) bool { return r == '/' || r == '\\' }) {
		name, _, _ := strings.Cut(segment, ";")
		if name = strings.TrimSpace(name); name == "." || name == ".." {
			return InvalidInput(input, `a path segment cannot be "." or ".."`)
		}
	}
	return nil
}

// Essence returns a media type without its parameters, in lowercase.
func Essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}
