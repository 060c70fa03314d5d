package trim

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// hiddenValue stands for a value whose name is kept apart from it. Removing a cell would move the others.
const hiddenValue = "[hidden]"

// A value that has more names than this, or lies deeper, is withheld unread. Reading on could take quadratic time.
const (
	mostNames    = 100
	deepestValue = 100
)

// A value is a node in the tree of an answer that may keep names apart from values, as a table or a pair does.
type value struct {
	// key is as it was written, and word is its [plain] form. An item of a list has neither.
	key  []byte
	word string
	text []byte
	// inner holds the members of an object, or the items of a list.
	inner []*value
	// names holds the hidden fields that it may be, by the JSON around it. Values may share the slice.
	names []string
	// isGuess says that the names belong to some value inside it, and it is not certain which.
	isGuess bool
	// hasHeader says that it is a list of rows whose columns are named elsewhere, so that its cells name nothing.
	hasHeader bool
	// isTooDeep says that it is a list or an object whose inner values have not been read.
	isTooDeep bool
}

func (v *value) isList() bool   { return v.text[0] == '[' }
func (v *value) isString() bool { return v.text[0] == '"' }

func (v *value) addNames(names []string) { v.names = joinNames(v.names, names) }

// joinNames changes neither list. It keeps only enough names to tell that there are more than mostNames.
func joinNames(names, more []string) []string {
	switch {
	case len(more) == 0, len(names) > mostNames:
		return names
	case len(names) == 0, len(more) > mostNames:
		return more
	}
	return distinct(slices.Concat(names, more))
}

func readValue(s *rawjson.Scanner, depth int) *value {
	v := &value{}
	if depth > deepestValue {
		v.text = s.Take()
		v.isTooDeep = isContainer(v)
		return v
	}
	v.text = s.Span(func() {
		switch s.Peek() {
		case '{':
			for key := range s.Members() {
				member := readValue(s, depth+1)
				member.key = key
				member.word = plain(document.View(rawjson.Text(key)))
				v.inner = append(v.inner, member)
			}
		case '[':
			for range s.Items() {
				v.inner = append(v.inner, readValue(s, depth+1))
			}
		default:
			s.Take()
		}
	})
	return v
}

// plain returns a name in lower case with only its letters, so that column_name and ColumnName are one.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// hasNameApart reports whether a string in compact JSON, other than a key, may name a hidden field.
// Few answers have one, and the others need no tree.
func (h *Hider) hasNameApart(text []byte) bool {
	for {
		start := bytes.IndexByte(text, '"')
		if start < 0 {
			return false
		}
		quoted := rawjson.Scan(text[start:]).Take()
		text = text[start+len(quoted):]
		if !bytes.HasPrefix(text, []byte{':'}) && h.mayName(quoted) {
			return true
		}
	}
}

// hideApart returns compact JSON without the values that a hidden field's name stands apart from.
func (h *Hider) hideApart(text []byte, active []*node) []byte {
	root := readValue(rawjson.Scan(text), 0)
	h.findNames(root)
	h.nameByOwnHeader(root, "")
	return h.appendValue(make([]byte, 0, len(text)), root, active, nil)
}

// mayName reports whether a string may be the name of a hidden field, or of one on the way to it.
func (h *Hider) mayName(quoted []byte) bool {
	const longest = 200
	if len(quoted) > longest {
		return false
	}
	for key := range bytes.SplitSeq(nameIn(quoted), []byte{'.'}) {
		if slices.ContainsFunc(h.names, func(name string) bool { return strings.EqualFold(name, document.View(key)) }) {
			return true
		}
	}
	return false
}

// nameIn returns a string as a field's name. A JSON Patch spells that as a pointer.
func nameIn(quoted []byte) []byte {
	name := bytes.TrimSpace(rawjson.Text(quoted))
	if len(name) > 0 && name[0] == '/' {
		return bytes.ReplaceAll(name[1:], []byte{'/'}, []byte{'.'})
	}
	return name
}

// findNames gives their names to the values inside v. It returns the headers and rows that have not met yet.
func (h *Hider) findNames(v *value) (loose table) {
	for _, inner := range v.inner {
		found := h.findNames(inner)
		loose.rows = append(loose.rows, found.rows...)
		if !v.isList() {
			loose.headers = append(loose.headers, found.headers...)
		}
	}
	if v.isList() {
		return loose
	}
	h.namePair(v)
	h.nameByWidth(v)
	return h.nameByHeaders(v, loose)
}

// namePair handles an object such as {"name": "email", "value": "..."}.
func (h *Hider) namePair(object *value) {
	if !slices.ContainsFunc(object.inner, holdsValue) {
		return
	}
	names := h.namesOf(object)
	for _, member := range object.inner {
		if holdsValue(member) {
			member.addNames(names)
		}
	}
}

// namesOf returns the names of hidden fields that a string is, or that an object gives to the field it describes.
func (h *Hider) namesOf(v *value) []string {
	const deepest = 2 // as in {"field": {"name": "email"}}
	return h.namesWithin(v, deepest)
}

func (h *Hider) namesWithin(v *value, depth int) (names []string) {
	if v.isString() && h.mayName(v.text) {
		return []string{string(nameIn(v.text))}
	}
	for _, member := range v.inner {
		if depth > 0 && holdsName(member.word) && !member.isList() {
			names = append(names, h.namesWithin(member, depth-1)...)
		}
	}
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func holdsName(word string) bool {
	return hasSuffix(word, "name", "key", "field", "label", "title", "type", "column", "property", "attribute", "id") ||
		slices.Contains([]string{"k", "path", "param", "system", "slug", "code", "header", "text", "ref"}, word)
}

func holdsValue(member *value) bool {
	switch member.word {
	case "v", "val", "old", "new", "before", "after", "from", "to", "fromstring", "tostring", "answer":
		return true
	}
	return strings.Contains(member.word, "value") && !hasSuffix(member.word, "type")
}

func hasSuffix(word string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
}

// appendValue writes v. Keys have led to the active nodes, and to the outer ones further up. A name may go on from
// either, since a table or a list of pairs stands for the fields of whatever holds it.
func (h *Hider) appendValue(out []byte, v *value, active, outer []*node) []byte {
	if v.isTooDeep || len(v.names) > mostNames {
		return document.AppendString(out, Withheld)
	}
	outer = union(outer, active)
	for _, name := range v.names {
		active = union(active, h.step(nil, outer, []byte(name)))
	}
	switch removes := slices.ContainsFunc(active, func(n *node) bool { return n.removes }); {
	case removes && v.isGuess:
		return document.AppendString(out, Withheld)
	case removes:
		return document.AppendString(out, hiddenValue)
	case len(v.inner) == 0:
		return append(out, v.text...)
	}
	out = append(out, v.text[0])
	direction := directionOf(v)
	for _, inner := range v.inner {
		h.nameByOwnHeader(inner, direction)
		if v.isList() {
			out = h.appendValue(document.AppendComma(out), inner, withItems(active), outer)
		} else {
			next := h.step(nil, active, rawjson.Text(inner.key))
			out = h.appendValue(rawjson.AppendKey(out, inner.key), inner, next, outer)
		}
	}
	return append(out, v.text[len(v.text)-1])
}

func union(nodes, more []*node) []*node {
	for _, n := range more {
		if !slices.Contains(nodes, n) {
			nodes = append(slices.Clip(nodes), n)
		}
	}
	return nodes
}
