package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A table is a JSON object or a TOML table of a harness's settings.
type table = map[string]any

// lookUp returns the value at a path of keys, or nil.
func lookUp(t table, path ...string) any {
	var value any = t
	for _, key := range path {
		inner, _ := value.(table)
		value = inner[key]
	}
	return value
}

// anyList gives a list the type of those in native settings, so that the two can be joined.
func anyList(list []string) []any {
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = item
	}
	return items
}

func containsValue(list []any, value any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return reflect.DeepEqual(item, value) })
}

func encodeJSON(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// compactJSON returns a value as one line of JSON. For a string, that is also valid Starlark.
func compactJSON(value any) string {
	text, err := encodeJSON(value, "")
	if err != nil {
		// TOML has inf and nan, which JSON lacks.
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(string(text))
}

// ruleLists are the allow, ask and deny lists of Claude Code or Cursor.
type ruleLists map[Verdict][]string

// add appends the entries that a list does not have yet.
func (l ruleLists) add(verdict Verdict, entries ...string) {
	for _, entry := range entries {
		if !slices.Contains(l[verdict], entry) {
			l[verdict] = append(l[verdict], entry)
		}
	}
}

// table returns some of the lists, as a harness's permissions setting.
func (l ruleLists) table(included ...Verdict) table {
	permissions := table{}
	for _, verdict := range included {
		permissions[string(verdict)] = anyList(l[verdict])
	}
	return permissions
}

// listsIn reads the lists back from a harness's settings.
func listsIn(settings table) ruleLists {
	lists := ruleLists{}
	for _, verdict := range verdicts() {
		entries, _ := lookUp(settings, "permissions", string(verdict)).([]any)
		for _, entry := range entries {
			if text, ok := entry.(string); ok {
				lists[verdict] = append(lists[verdict], text)
			}
		}
	}
	return lists
}

// splitEntry parts an entry such as Bash(ls *) into its tool and its pattern.
func splitEntry(entry string) (tool, pattern string, hasPattern bool) {
	return strings.Cut(strings.TrimSuffix(entry, ")"), "(")
}
