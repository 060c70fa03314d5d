package shape

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/iancoleman/strcase"
)

// The keys of a map are its users' data, which a shape must not keep. This file tells maps from records.

// keysAreData reports whether an object is a map. under is the key that it stands under.
func (s *shape) keysAreData(under string, keys []string, values []jsontext.Value) bool {
	if len(keys) == 0 {
		return false
	}
	return namesAMap(under) || holdsMany(under, values) || s.isMap(keys, values) || keyedByData(keys, values)
}

// namesAMap reports whether a key is one under which APIs keep their users' own keys.
func namesAMap(key string) bool {
	words := strings.Split(strcase.ToSnake(key), "_")
	switch strings.Join(words, "") {
	case "labels", "annotations", "tags", "env", "variables", "customfields", "headers":
		return true
	}
	last := len(words) - 1
	if last > 0 && slices.Contains([]string{"map", "dict", "lookup"}, words[last]) {
		return true
	}
	// So totalByUser is a map, but createdBy is not.
	return slices.Contains(words[:last], "by") || slices.Contains(words[:last], "per")
}

// holdsMany reports whether an object's key is a plural and its values are of one type, as in
// "votes": {"ann": 1}. Some plurals name a record, and metadata is either.
func holdsMany(key string, values []jsontext.Value) bool {
	words := strings.Split(strcase.ToSnake(key), "_")
	if !namesMany(words[len(words)-1]) {
		return false
	}
	first := broadTypeOf(values[0])
	return !slices.ContainsFunc(values, func(v jsontext.Value) bool { return broadTypeOf(v) != first })
}

// namesMany reports whether a word is a plural, and not one of those that name a record.
func namesMany(word string) bool {
	switch word {
	case "people", "metadata":
		return true
	case "links", "urls", "permissions", "settings", "options", "preferences", "details", "attributes", "stats",
		"coordinates", "dimensions":
		return false
	}
	ending := word[max(len(word)-2, 0):]
	return strings.HasSuffix(word, "s") && !slices.Contains([]string{"ss", "us", "is", "as"}, ending)
}

// broadTypeOf is typeOf, but counts an integer as a number.
func broadTypeOf(value jsontext.Value) string {
	if kind := typeOf(value); kind != "integer" {
		return kind
	}
	return "number"
}

// isMap reports whether earlier objects here were a map, or had none of these
// keys and only values of the same type.
func (s *shape) isMap(keys []string, values []jsontext.Value) bool {
	if len(s.Fields) == 1 && s.Fields[0].Name == anyKey {
		return true
	}
	kind := typeOf(values[0])
	return len(s.Fields) > 0 && len(s.Fields)+len(keys) > 2 &&
		!slices.ContainsFunc(values, func(v jsontext.Value) bool { return typeOf(v) != kind }) &&
		!slices.ContainsFunc(s.Fields, func(f *field) bool {
			return slices.Contains(keys, f.Name) || !slices.Equal(f.Value.Types, []string{kind})
		})
}

// keyedByData reports whether one object looks like a map: most of its keys are
// none that a programmer would choose, or its values are alike, or each repeats its key.
func keyedByData(keys []string, values []jsontext.Value) bool {
	var odd, repeated int
	for i, key := range keys {
		if !isName(key) {
			odd++
		}
		if repeated == i && values[i].Kind() == '{' && hasOwnKey(key, values[i]) {
			repeated++
		}
	}
	return 2*odd > len(keys) || repeated == len(keys) || len(keys) >= 4 && alike(values)
}

// hasOwnKey reports whether an object's id or name is the key that it stands under.
func hasOwnKey(key string, object jsontext.Value) bool {
	names, values := split(object)
	for i, name := range names {
		identifies := slices.Contains([]string{"id", "key", "name", "login", "username", "slug"}, name)
		if identifies && strings.EqualFold(string(values[i]), `"`+key+`"`) {
			return true
		}
	}
	return false
}

// alike reports whether all the values are objects with the same keys.
func alike(values []jsontext.Value) bool {
	if slices.ContainsFunc(values, func(v jsontext.Value) bool { return v.Kind() != '{' }) {
		return false
	}
	first, _ := split(values[0])
	return len(first) > 1 && !slices.ContainsFunc(values[1:], func(v jsontext.Value) bool {
		keys, _ := split(v)
		return !slices.Equal(keys, first)
	})
}

// isName reports whether a key is one that a programmer would choose.
func isName(key string) bool {
	name, annotation := strings.CutPrefix(key, "@") // as in @odata.nextLink
	name = strings.TrimLeft(name, "_$")
	digits := 0
	var lower, upper bool
	for i, r := range name {
		switch {
		case 'a' <= r && r <= 'z':
			lower = true
		case 'A' <= r && r <= 'Z':
			upper = true
		case i > 0 && (r == '_' || r == '-' || r == '.' && annotation):
		case i > 0 && '0' <= r && r <= '9':
			digits++
		default:
			return false
		}
	}
	// Names have few digits, as line1 and sha256 do. ABC12, user_42 and cus_Nff2H are ids.
	stem := strings.TrimRight(name, "0123456789")
	manyDigits := digits > 2 && !strings.HasSuffix(stem, "sha")
	prefixed := upper && strings.Contains(name, "_")
	numbered := strings.TrimRight(stem, "_-") != stem
	id := manyDigits || !lower || prefixed || numbered
	return name != "" && len(key) <= 48 && (digits == 0 || !id)
}
