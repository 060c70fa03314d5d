package toolbox

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A picker copies some fields of JSON, in one pass, with their order and spelling.
// The JSON must be valid, so the picker ignores its decoder's errors.
type picker struct {
	decoder *jsontext.Decoder
	out     []byte
	// found has an entry for the path of each field that is wanted, which says whether it has been seen.
	found map[string]bool
	// parents holds each path that leads to a field that is wanted.
	parents map[string]bool
}

// pick keeps the named fields of valid JSON, and lists those that it has nowhere.
func pick(value []byte, fields []string) (picked []byte, missing []string) {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	p := &picker{
		decoder: jsontext.NewDecoder(bytes.NewBuffer(value), lenient...),
		found:   map[string]bool{},
		parents: map[string]bool{},
	}
	for _, field := range fields {
		path := fieldPath(field)
		p.found[path] = false
		for i := range path {
			if path[i] == '.' {
				p.parents[path[:i]] = true
			}
		}
	}
	p.copyValue("")
	return p.out, slices.DeleteFunc(slices.Clone(fields), p.copied)
}

// listOfValues returns a stream of several JSON objects as one list, which can be picked from.
// It returns any other text as it is.
func listOfValues(text []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	var values [][]byte
	for decoder.PeekKind() == '{' {
		start := decoder.InputOffset()
		if decoder.SkipValue() != nil {
			return text
		}
		values = append(values, text[start:decoder.InputOffset()])
	}
	if len(values) < 2 || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return text
	}
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}

// fieldPath returns a field with a dot before each key. Models also write fields as jq and JSONPath do.
func fieldPath(field string) string {
	field = strings.TrimPrefix(field, "$.")
	field = strings.NewReplacer("[]", "", "[*]", "").Replace(field)
	return "." + strings.TrimPrefix(field, ".")
}

// copied reports whether a field, or a wanted field that holds it, was found.
func (p *picker) copied(field string) bool {
	inner := fieldPath(field) + "."
	for path, found := range p.found {
		if found && strings.HasPrefix(inner, path+".") {
			return true
		}
	}
	return false
}

// copyValue copies what is wanted of the next value, which is at path. A list's items have the list's own path.
func (p *picker) copyValue(path string) {
	kind := p.decoder.PeekKind()
	_, wanted := p.found[path]
	if wanted {
		p.found[path] = true
	}
	if wanted || kind != '{' && kind != '[' {
		whole, _ := p.decoder.ReadValue()
		p.out = append(p.out, whole...)
		return
	}

	p.copyDelimiter()
	start := len(p.out)
	for !p.atEnd() {
		if kind == '{' {
			p.copyMember(path, start)
		} else {
			p.separate(start)
			p.copyValue(path)
		}
	}
	p.copyDelimiter()
}

// copyMember copies the next member of the object at path, if it is wanted or leads to a field that is.
func (p *picker) copyMember(path string, start int) {
	token, _ := p.decoder.ReadToken()
	key := token.String()
	memberPath := path + "." + key
	_, wanted := p.found[memberPath]
	if !wanted && !p.parents[memberPath] {
		_ = p.decoder.SkipValue()
		return
	}
	p.separate(start)
	p.out = document.AppendString(p.out, key)
	p.out = append(p.out, ':')
	p.copyValue(memberPath)
}

// separate writes a comma, unless nothing has been written in the list or object whose contents begin at start.
func (p *picker) separate(start int) {
	if len(p.out) > start {
		p.out = append(p.out, ',')
	}
}

func (p *picker) copyDelimiter() {
	token, _ := p.decoder.ReadToken()
	p.out = append(p.out, byte(token.Kind()))
}

// atEnd reports whether the current list or object has no more values.
func (p *picker) atEnd() bool {
	kind := p.decoder.PeekKind()
	return kind == '}' || kind == ']' || kind == 0
}
