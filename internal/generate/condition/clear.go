package condition

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Clear reports whether servers read what the condition looks at in only one way. Inputs
// may fit [Condition.Schema] and still mean something else to the server that gets them.
func (c *Condition) Clear(inputs document.Node) bool {
	// The names of inputs are the tool's own, and may differ from those that a server gets.
	return c.root.propertiesAreClear(inputs)
}

func (r *rule) isClear(value document.Node) bool {
	if r == nil {
		return true
	}
	for _, part := range slices.Concat(r.anyOf, r.allOf) {
		if !part.isClear(value) {
			return false
		}
	}
	switch value.Kind() {
	case document.Number:
		onlyTypeCounts := len(r.values) == 0 && r.not == nil
		return onlyTypeCounts || isPlainNumber(value.Text()) || r.isSpelledOut(value)
	case document.String:
		isMatched := r.values["pattern"].Given() || r.not != nil
		return !isMatched || !climbs(value.Text())
	case document.Array:
		for item := range value.Items() {
			if !r.items.isClear(item) || !r.contains.isClear(item) {
				return false
			}
		}
	case document.Object:
		return !r.hasNamesake(value) && r.propertiesAreClear(value)
	}
	return true
}

func (r *rule) propertiesAreClear(value document.Node) bool {
	return !slices.ContainsFunc(r.properties, func(p property) bool { return !p.rule.isClear(value.Get(p.name)) })
}

// isSpelledOut reports whether const or enum has a number just as it is written, as it may a long ID.
func (r *rule) isSpelledOut(value document.Node) bool {
	return slices.ContainsFunc(r.choices(), func(choice document.Node) bool { return choice.JSON() == value.Text() })
}

// isPlainNumber reports whether a number has no exponent, and comes through a float64 unchanged.
// A server may round any other across a bound, let it overflow, or read 9000e-3 as 9000.
func isPlainNumber(written string) bool {
	const largestExact = 1<<53 - 1
	if strings.ContainsAny(written, "eE") {
		return false
	}
	if strings.Contains(written, ".") {
		written = strings.TrimSuffix(strings.TrimRight(written, "0"), ".")
	}
	value, err := strconv.ParseFloat(written, 64)
	return err == nil && math.Abs(value) <= largestExact && strconv.FormatFloat(value, 'f', -1, 64) == written
}

// climbs reports whether text is a path with a ".." in it, which matches ^docs/ and leads elsewhere.
// Some servers find one after they decode a URL's escapes, drop its spaces, or cut off what follows ";".
func climbs(text string) bool {
	unescape := strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/")
	for segment := range strings.SplitSeq(unescape.Replace(strings.ToLower(text)), "/") {
		if end := strings.IndexAny(segment, ";?#\x00"); end >= 0 {
			segment = segment[:end]
		}
		if strings.Count(segment, ".") == 2 && strings.Trim(segment, ". \t\r\n") == "" {
			return true
		}
	}
	return false
}

// hasNamesake reports whether an object has a key that a server may take for one of the rule's properties.
func (r *rule) hasNamesake(value document.Node) bool {
	var named document.Set[string]
	for _, p := range r.properties {
		named.Add(FoldName(p.name))
	}
	for key := range value.Members() {
		if named.Has(FoldName(key)) && !r.names(key) {
			return true
		}
	}
	return false
}

// FoldName gives one spelling to the names that a server may take for one. Many ignore
// letter case, some ignore punctuation, and others read a[] and a[b] as a.
func FoldName(name string) string {
	name, _, _ = strings.Cut(strings.TrimLeft(name, "[]"), "[")
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
}
