package wire

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// longBase64 is the length from which base64 in a JSON body is treated as a file.
const longBase64 = 1 << 20

// A Member is one field of a JSON body.
type Member struct {
	Name  string
	Value document.Node
	// Members make the field an object, if it has no Value.
	Members []Member
}

// SetJSON makes a value the body. Long base64 in it is sent from within the inputs, and shown as its size and hash.
func (r *Request) SetJSON(mediaType string, value document.Node) {
	w := jsonWriter{shown: make([]byte, 0, shownSize(value))}
	w.value(value)
	w.finish(r, mediaType)
}

// SetJSONObject is [Request.SetJSON] for the object that has these members.
func (r *Request) SetJSONObject(mediaType string, members []Member) {
	w := jsonWriter{shown: make([]byte, 0, objectSize(members))}
	w.object(members)
	w.finish(r, mediaType)
}

// ShownJSON returns a value as [Request.SetJSON] shows it.
func ShownJSON(value document.Node) string {
	w := jsonWriter{shown: make([]byte, 0, shownSize(value))}
	w.value(value)
	return document.View(w.shown)
}

func objectSize(members []Member) int {
	size := len("{}")
	for _, m := range members {
		size += len(`"":,`) + len(m.Name) + shownSize(m.Value) + objectSize(m.Members)
	}
	return size
}

// shownSize is about the bytes that a [jsonWriter] shows of a value.
func shownSize(n document.Node) int {
	const standIn = 128
	if n.Kind() < document.Array {
		if base64In(n) != "" {
			return standIn
		}
		return n.Size()
	}
	size := len("[],")
	for item := range n.Items() {
		size += shownSize(item)
	}
	for name, member := range n.Written() {
		size += len(`"":`) + len(name) + shownSize(member)
	}
	return size
}

// A jsonWriter writes a body as it is shown. What is sent is pieces of that, with each file between two of them.
type jsonWriter struct {
	shown []byte
	// sent is the body up to the offset rest in shown.
	sent []Content
	rest int
}

func (w *jsonWriter) object(members []Member) {
	w.shown = append(w.shown, '{')
	for _, m := range members {
		w.shown = document.AppendKey(w.shown, m.Name)
		if m.Value.Kind() == document.Missing {
			w.object(m.Members)
		} else {
			w.value(m.Value)
		}
	}
	w.shown = append(w.shown, '}')
}

func (w *jsonWriter) value(n document.Node) {
	switch n.Kind() {
	case document.Array:
		w.shown = append(w.shown, '[')
		for item := range n.Items() {
			w.shown = document.AppendComma(w.shown)
			w.value(item)
		}
		w.shown = append(w.shown, ']')
	case document.Object:
		w.shown = append(w.shown, '{')
		for name, member := range n.Members() {
			w.shown = document.AppendKey(w.shown, name)
			w.value(member)
		}
		w.shown = append(w.shown, '}')
	default:
		w.scalar(n)
	}
}

func (w *jsonWriter) scalar(n document.Node) {
	file := base64In(n)
	if file == "" {
		w.shown = n.AppendJSON(w.shown)
		return
	}
	text := n.Text()
	w.shown = document.AppendString(w.shown, text[:len(text)-len(file)])
	w.shown = w.shown[:len(w.shown)-len(`"`)]
	w.sent = append(w.sent, Plain(w.shown[w.rest:]), Plain(document.BytesOf(file)))
	w.shown = fmt.Appendf(w.shown, "[%d characters of base64, sha256 %x]",
		len(file), sha256.Sum256(document.BytesOf(file)))
	w.rest = len(w.shown)
	w.shown = append(w.shown, '"')
}

func (w *jsonWriter) finish(r *Request, mediaType string) {
	r.SetBody(mediaType, document.View(w.shown))
	if w.sent != nil {
		r.Body = nil
		r.upload = append(w.sent, Plain(w.shown[w.rest:]))
	}
}

// base64In returns the long base64, in either alphabet, that is all of a string or ends a data: URL. Otherwise it
// returns "".
func base64In(n document.Node) string {
	const longestPrefix = 256
	if n.Kind() != document.String || n.Size() < longBase64 {
		return ""
	}
	text := n.Text()
	prefix, _, found := strings.Cut(text[:min(len(text), longestPrefix)], ";base64,")
	if found && strings.HasPrefix(prefix, "data:") {
		text = text[len(prefix)+len(";base64,"):]
	}
	if len(text) < longBase64 || strings.TrimLeft(strings.TrimRight(text, "="), base64Alphabets) != "" {
		return ""
	}
	return text
}

const base64Alphabets = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_"
