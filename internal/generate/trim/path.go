// Package trim makes an API's answer smaller: it picks fields, hides them, and cuts what is too long to read.
// It copies what it keeps byte for byte, so numbers and the order of keys stay as the API wrote them.
package trim

import (
	"fmt"
	"slices"
	"strings"
)

// These bound a list of fields.
const (
	maxFields = 200
	maxKeys   = 32
)

// anyKey stands for each key of an object and, before further keys, for each item of a list.
const anyKey = "*"

// A path leads to a field, by one key for each object on the way. A list needs no step.
type path struct {
	// text is the field as it was written.
	text     string
	keys     []string
	excludes bool
}

// parsePaths reads fields, of which one text may hold several with commas between them.
func parsePaths(fields []string) ([]path, error) {
	var paths []path
	for _, list := range fields {
		for text := range strings.SplitSeq(list, ",") {
			if len(paths) == maxFields {
				return nil, fmt.Errorf("there are more than %d fields", maxFields)
			}
			p, err := parsePath(strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			paths = append(paths, p)
		}
	}
	return paths, nil
}

// parsePath also takes the spellings of jq and JSONPath, which models write out of habit.
func parsePath(text string) (path, error) {
	dotted, excludes := strings.CutPrefix(text, "-")
	dotted = strings.ReplaceAll(dotted, "[]", "")
	dotted = strings.ReplaceAll(dotted, "[*]", "")
	if strings.HasPrefix(dotted, "$.") {
		dotted = dotted[len("$"):]
	}
	keys := strings.Split(strings.TrimLeft(dotted, "."), ".")
	switch {
	case slices.Contains(keys, ""):
		return path{}, fmt.Errorf("%q is not a field: write names with a dot between them, as in user.login", text)
	case len(keys) > maxKeys:
		return path{}, fmt.Errorf("a field has more than %d names", maxKeys)
	case slices.ContainsFunc(keys, endsInPosition):
		return path{}, fmt.Errorf("%q names a position, but a field stands for every item of a list, as in items.id", text)
	}
	return path{text: text, keys: keys, excludes: excludes}, nil
}

// endsInPosition reports whether a key is written like items[0].
func endsInPosition(key string) bool {
	open, closes := strings.CutSuffix(key, "]")
	return closes && strings.HasSuffix(strings.TrimRight(open, "0123456789"), "[")
}

// CheckFields returns the error for a list that cannot choose an answer's fields.
func CheckFields(fields []string) error {
	_, err := parsePaths(fields)
	return err
}

// CheckHidden returns the error for a field that cannot be hidden. A field that matches nothing would leak without a
// word, so it refuses the spellings that mean something else in other tools.
func CheckHidden(field string) error {
	paths, err := parsePaths([]string{field})
	for _, p := range paths {
		if problem := p.misspellsHidden(); problem != "" {
			return fmt.Errorf("%q %s", p.text, problem)
		}
	}
	return err
}

// misspellsHidden says why a path would not hide what its writer meant, or returns "".
func (p path) misspellsHidden() string {
	switch {
	case p.excludes:
		return "needs no minus sign, since each field in the list is removed"
	case strings.HasPrefix(p.text, "/"), strings.HasPrefix(p.text, "#/"):
		return "is a JSON Pointer: write names with a dot between them, as in user.email"
	case slices.ContainsFunc(p.keys, isPartlyWild):
		return "has a * in a name, but a * stands only for a whole key: name each field"
	case len(p.keys) > 1 && p.keys[0] == anyKey:
		return "needs no * in front, since a field is hidden at any depth"
	case len(p.keys) > 1 && slices.ContainsFunc(p.keys[:len(p.keys)-1], isNumber):
		return "seems to name a position: write * there, which stands for every item or key"
	case slices.ContainsFunc(p.keys, hasPunctuation):
		return "is not a field: list each field on its own, with a dot between its names, as in user.email"
	}
	return ""
}

func isPartlyWild(key string) bool { return key != anyKey && strings.Contains(key, anyKey) }

func isNumber(key string) bool { return strings.Trim(key, "0123456789") == "" }

// hasPunctuation reports whether a key holds what separates or quotes names elsewhere, as in user{email} or ['email'].
func hasPunctuation(key string) bool {
	return strings.ContainsAny(key, `;{}"“”‘’`) || strings.Contains(key, "['")
}
