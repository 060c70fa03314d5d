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

// anyKey stands for each key of an object.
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

// CheckHidden returns the error for a field that cannot be hidden.
func CheckHidden(field string) error {
	paths, err := parsePaths([]string{field})
	for _, p := range paths {
		if p.excludes {
			return fmt.Errorf("%q needs no minus sign, since each field in the list is removed", p.text)
		}
	}
	return err
}
