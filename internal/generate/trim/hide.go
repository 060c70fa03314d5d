package trim

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

// maxQuoting is how often JSON may be put in a string inside other JSON. Anything deeper is emptied unread.
const maxQuoting = 4

// Withheld stands for a text that may hold a hidden field, which only JSON can be rid of.
const Withheld = "[withheld, since it may hold a hidden field]"

// A Hider removes fields wherever they occur: at any depth, in either letter case, and in JSON that a string holds.
// In a table or a pair, which keeps a name apart from its value, it blanks the value. It serves one goroutine.
type Hider struct {
	// Aliases gives the fields that a key may stand for, where the request chose the answer's keys.
	Aliases map[string][]string
	// Envelope says that the top of the answer belongs to its protocol, and stays.
	Envelope bool
	// Removed says that a field has been removed.
	Removed bool

	root node
	// names holds each key of each path, in lower case.
	names []string
	// paths holds the keys of each path that are not wildcards, if it has any.
	paths [][]string
	lower []byte
}

// NewHider returns a hider of these fields.
func NewHider(fields []string) (*Hider, error) {
	h := &Hider{}
	for _, field := range fields {
		paths, err := parsePaths([]string{strings.ToLower(field)})
		if err != nil {
			return nil, err
		}
		for _, p := range paths {
			h.root.add(p.keys).removes = true
			names := slices.DeleteFunc(p.keys, func(key string) bool { return key == anyKey })
			h.names = append(h.names, names...)
			if len(names) > 0 {
				h.paths = append(h.paths, names)
			}
		}
	}
	return h, nil
}

// Hides reports whether the field that these keys lead to is hidden.
func (h *Hider) Hides(keys ...string) bool {
	var active []*node
	for _, key := range keys {
		active = h.step(nil, active, []byte(key))
	}
	return slices.ContainsFunc(active, func(n *node) bool { return n.removes })
}

// HideInSketch returns the sketch of an answer without these fields, so that no one is told to expect them.
func HideInSketch(text string, fields []string) string {
	if len(fields) == 0 {
		return text
	}
	h, err := NewHider(fields)
	if err != nil {
		return "" // No call can be made either.
	}
	return sketch.Without(text, h.Hides)
}

// Hide returns text without the fields, or text itself if it has none of them. The text may be JSON, a stream of
// values, or events with JSON on their lines. Nothing can be taken out of other text, so ok is false if that names
// a field.
func (h *Hider) Hide(text []byte) (clean []byte, ok bool) {
	if clean, isJSON := h.hideInJSON(text, nil, 0); isJSON {
		return clean, true
	}
	clean = make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		// These start the data of a server-sent event, and a record of a JSON sequence.
		data := bytes.TrimPrefix(bytes.TrimPrefix(line, []byte("data:")), []byte{0x1e})
		clean = append(clean, line[:len(line)-len(data)]...)
		hidden, isJSON := h.hideInJSON(data, nil, 0)
		if !isJSON && h.isNamedIn(data) {
			return nil, false
		}
		clean = append(clean, hidden...)
	}
	return clean, true
}

// hideInJSON returns text itself if it is not a list, an object or a stream of them.
func (h *Hider) hideInJSON(text []byte, active []*node, quoting int) (clean []byte, isJSON bool) {
	if !rawjson.IsContainer(text) {
		return text, false
	}
	values := rawjson.Values(text)
	changed := false
	for i, value := range values {
		values[i] = h.hideInValue(value, active, quoting)
		changed = changed || !bytes.Equal(values[i], value)
	}
	if !changed {
		return text, len(values) > 0
	}
	h.Removed = true
	ending := text[len(bytes.TrimRight(text, "\r\n")):]
	return append(bytes.Join(values, []byte{'\n'}), ending...), true
}

func (h *Hider) hideInValue(value []byte, active []*node, quoting int) []byte {
	hide := func(value []byte, active []*node) []byte {
		if h.hasNameApart(value) {
			value = h.hideApart(value, active)
		}
		f := filter{in: rawjson.Scan(value), out: make([]byte, 0, len(value)), step: h.step}
		f.text = func(quoted []byte, active []*node) []byte { return h.hideInString(quoted, active, quoting+1) }
		f.copy(active, true)
		return f.out
	}
	if h.Envelope && quoting == 0 && value[0] == '{' {
		return rawjson.Rewrite(value, func(key string, member []byte) []byte {
			return hide(member, h.step(nil, nil, []byte(key)))
		})
	}
	return hide(value, active)
}

func (h *Hider) hideInString(quoted []byte, active []*node, quoting int) []byte {
	// A key inside a string has its quotes escaped.
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted
	}
	text := rawjson.Text(quoted)
	if quoting > maxQuoting && rawjson.IsContainer(text) {
		return []byte(`""`)
	}
	clean, isJSON := h.hideInJSON(text, active, quoting)
	if !isJSON && h.isKeyIn(text) {
		return document.AppendString(nil, Withheld)
	}
	if bytes.Equal(clean, text) {
		return quoted
	}
	return document.AppendString(nil, string(clean))
}

// step lets a path start at any key.
func (h *Hider) step(next, active []*node, key []byte) []*node {
	start := len(next)
	next = h.stepByName(next, active, key)
	for _, name := range h.Aliases[string(key)] {
		next = h.stepByName(next, active, []byte(name))
	}
	// Without repeats, no answer can make the list longer than the paths are.
	for i := len(next) - 1; i > start; i-- {
		if slices.Contains(next[start:i], next[i]) {
			next = slices.Delete(next, i, i+1)
		}
	}
	return next
}

func (h *Hider) stepByName(next, active []*node, name []byte) []*node {
	h.lower = h.lower[:0]
	for _, r := range document.View(name) {
		h.lower = utf8.AppendRune(h.lower, unicode.ToLower(r))
	}
	if bytes.IndexByte(h.lower, '.') >= 0 {
		next = stepExactly(h.root.appendNext(next, h.lower), active, h.lower) // A * stands for all of it.
	}
	// A key with dots in it, as a search engine flattens user.email, stands for objects inside each other.
	start := len(next)
	for key := range bytes.SplitSeq(h.lower, []byte{'.'}) {
		end := len(next)
		next = stepExactly(h.root.appendNext(next, key), active, key)
		next = slices.Delete(next, start, end)
		active = next[start:]
		if slices.ContainsFunc(active, func(n *node) bool { return n.removes }) {
			break
		}
	}
	return next
}

// isNamedIn reports whether text has one of the paths' keys as a word.
func (h *Hider) isNamedIn(text []byte) bool {
	lower := document.View(bytes.ToLower(text))
	return slices.ContainsFunc(h.names, func(name string) bool { return hasWord(lower, name) })
}

// isKeyIn reports whether text quotes JSON that has a hidden field, as a message about a record may.
func (h *Hider) isKeyIn(text []byte) bool {
	if !bytes.Contains(text, []byte(`":`)) {
		return false
	}
	lower := document.View(bytes.ToLower(text))
	return slices.ContainsFunc(h.paths, func(keys []string) bool {
		name := keys[len(keys)-1]
		return strings.Contains(lower, `"`+name+`":`) || strings.Contains(lower, `"`+name+`\":`)
	})
}

func hasWord(text, word string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(word):])
		if !unicode.IsLetter(before) && !unicode.IsLetter(after) {
			return true
		}
		from += i + 1
	}
}
