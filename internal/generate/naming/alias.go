package naming

import (
	"strconv"
	"strings"
	"unicode"
)

// Legal reports whether every model API takes name as an input's key.
func Legal(name string) bool {
	return name != "" && len(name) <= MaxLength && !strings.ContainsFunc(name, illegal)
}

func illegal(r rune) bool {
	return r > 'z' || classOf(byte(r)) == other && r != '_' && r != '.' && r != '-'
}

// comparisons keeps apart names such as "Date<" and "Date>", by their meaning.
var comparisons = strings.NewReplacer("<=", " lte ", ">=", " gte ", "!=", " not ", "<", " lt ", ">", " gt ")

// Alias returns name if it is legal, and otherwise a readable one that is.
func Alias(name string) string {
	if Legal(name) {
		return name
	}
	alias := strings.Join(strings.FieldsFunc(comparisons.Replace(unaccented(name)), illegal), "_")
	alias = strings.TrimLeft(alias, ".-") // Otherwise "$.format" would start with a dot.
	if !strings.ContainsFunc(alias, func(r rune) bool { return classOf(byte(r)) != other }) {
		return "input_" + Hash(name)
	}
	return Shorten(alias, '_')
}

// AliasLoses reports whether a name has letters that its alias cannot keep, as one in Chinese does.
func AliasLoses(name string) bool {
	return strings.ContainsFunc(unaccented(name), func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// Unique returns name, with a number after it if that is needed to tell it from
// those that are taken, and marks the result as taken.
func Unique(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		if n == 100 { // Thousands of one name must not each count up from 2.
			n = max(n, len(taken))
		}
		unique = Shorten(name+"_"+strconv.Itoa(n), '_')
	}
	taken[unique] = true
	return unique
}
