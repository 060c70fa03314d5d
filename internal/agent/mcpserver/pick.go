package mcpserver

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A picker copies some fields of valid JSON, in one pass, with their order and spelling.
type picker struct {
	dec *jsontext.Decoder
	out []byte
	// found has an entry for each field that is wanted, and above one for each path that leads to some.
	found, above map[string]bool
}

// pick keeps the named fields of valid JSON, and lists those that it has nowhere.
func pick(value []byte, fields []string) (picked []byte, missing []string) {
	p := &picker{
		dec:   jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		found: map[string]bool{}, above: map[string]bool{},
	}
	// Models also write a list's items as jq and JSONPath do.
	pathOf := func(field string) string {
		return "." + strings.TrimPrefix(strings.NewReplacer("[]", "", "[*]", "").Replace(strings.TrimPrefix(field, "$.")), ".")
	}
	for _, field := range fields {
		path := pathOf(field)
		p.found[path] = false
		for i := range path {
			if path[i] == '.' {
				p.above[path[:i]] = true
			}
		}
	}
	p.value("")
	return p.out, slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
		for path, found := range p.found {
			if found && strings.HasPrefix(pathOf(field)+".", path+".") {
				return true
			}
		}
		return false
	})
}

// value ignores the decoder's errors, since the JSON is valid.
func (p *picker) value(path string) {
	kind := p.dec.PeekKind()
	_, wanted := p.found[path]
	if wanted || kind != '{' && kind != '[' {
		whole, _ := p.dec.ReadValue()
		if p.out = append(p.out, whole...); wanted {
			p.found[path] = true
		}
		return
	}
	_, _ = p.dec.ReadToken()
	p.out = append(p.out, byte(kind))
	for start := len(p.out); !slices.Contains([]jsontext.Kind{'}', ']', 0}, p.dec.PeekKind()); {
		inner, label := path, []byte(nil)
		if kind == '{' {
			key, _ := p.dec.ReadToken()
			inner = path + "." + key.String()
			if _, wanted := p.found[inner]; !wanted && !p.above[inner] {
				_ = p.dec.SkipValue()
				continue
			}
			label = append(api.Quote(key.String()), ':')
		}
		if len(p.out) > start {
			p.out = append(p.out, ',')
		}
		p.out = append(p.out, label...)
		p.value(inner)
	}
	end, _ := p.dec.ReadToken()
	p.out = append(p.out, byte(end.Kind()))
}
