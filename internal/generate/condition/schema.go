package condition

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Schema returns the JSON Schema that a call's inputs must fit. They must also pass [Condition.Clear].
func (c *Condition) Schema() []byte { return c.root.appendSchema(nil) }

func (r *rule) appendSchema(dst []byte) []byte {
	dst = document.AppendStrings(document.AppendKey(append(dst, '{'), "type"), r.typeNames())
	for _, keyword := range slices.Sorted(maps.Keys(r.values)) {
		dst = r.values[keyword].AppendJSON(document.AppendKey(dst, keyword))
	}
	if r.needsAnItem() {
		dst = append(dst, `,"minItems":1`...)
	}
	dst = r.appendProperties(dst)
	if r.items != nil {
		dst = r.items.appendSchema(document.AppendKey(dst, "items"))
	}
	if r.contains != nil {
		dst = r.contains.appendSchema(document.AppendKey(dst, "contains"))
	}
	if r.not != nil {
		dst = r.not.appendExcluded(document.AppendKey(dst, "not"))
	}
	dst = appendCombination(dst, "anyOf", r.anyOf)
	dst = appendCombination(dst, "allOf", r.allOf)
	return append(dst, '}')
}

func (r *rule) typeNames() []string {
	var names []string
	for _, kind := range r.types.each() {
		if kind == document.Number && r.integer {
			names = append(names, "integer")
		} else {
			names = append(names, kind.TypeName())
		}
	}
	return names
}

// needsAnItem reports whether an empty list is ruled out, though the schema does not say so. Such a list
// meets any rule on items, is left out of a query, and to some APIs means "all".
func (r *rule) needsAnItem() bool {
	most := r.values["maxItems"]
	hasListRule := r.items != nil || most.Given() || r.values["uniqueItems"].Given()
	return hasListRule && !r.values["minItems"].Given() && most.JSON() != "0"
}

func (r *rule) appendProperties(dst []byte) []byte {
	if r.properties == nil {
		return dst
	}
	var names []string
	dst = append(document.AppendKey(dst, "properties"), '{')
	for _, p := range r.properties {
		names = append(names, p.name)
		dst = p.rule.appendSchema(document.AppendKey(dst, p.name))
	}
	dst = document.AppendStrings(document.AppendKey(append(dst, '}'), "required"), names)
	if r.closed {
		dst = append(dst, `,"additionalProperties":false`...)
	}
	return dst
}

// appendExcluded appends the schema of a not. It also excludes text that a server may take for
// the excluded: the same in another letter case or with spaces around it, and blank text, which
// may stand for a default.
func (r *rule) appendExcluded(dst []byte) []byte {
	if r.types != text {
		return r.appendSchema(dst)
	}
	const space = `[\s\p{Z}\p{C}]`
	patterns := []string{`^$`, `^` + space, space + `$`}
	for _, choice := range r.choices() {
		patterns = append(patterns, `^`+regexp.QuoteMeta(choice.Text())+`$`)
	}
	if r.choices() != nil {
		patterns = append(patterns, `[\x00\p{Cf}]`) // Some servers end a name at NUL, and some ignore what is invisible.
	}
	dst = append(dst, `{"anyOf":[`...)
	if pattern := r.values["pattern"]; pattern.Given() {
		patterns = append(patterns, pattern.Text())
		dst = append(r.appendSchema(dst), ',') // Where case is ignored, [^a-z] matches less.
	}
	dst = append(dst, `{"pattern":`...)
	dst = document.AppendString(dst, "(?i)"+strings.Join(patterns, "|"))
	return append(dst, "}]}"...)
}

func appendCombination(dst []byte, keyword string, rules []*rule) []byte {
	if rules == nil {
		return dst
	}
	dst = append(document.AppendKey(dst, keyword), '[')
	for _, part := range rules {
		dst = part.appendSchema(document.AppendComma(dst))
	}
	return append(dst, ']')
}
