package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

var errNotObject = errors.New("must be an object")

// parse returns a fresh copy of a harness's native settings.
func (n Native) parse(h Name) (table, error) {
	switch h {
	case ClaudeCode:
		return parseJSONSettings(h, string(n.ClaudeCode))
	case Codex:
		return parseTOMLSettings(n.Codex)
	case Cursor:
		return parseJSONSettings(h, string(n.Cursor))
	}
	return nil, fmt.Errorf("%q is not a harness", h)
}

func parseTOMLSettings(text string) (table, error) {
	settings := table{}
	err := toml.Unmarshal([]byte(text), &settings)
	if err == nil {
		return settings, nil
	}
	cause := strings.Replace(err.Error(), "toml: ", "", 1)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return nil, fmt.Errorf("is not TOML: its line %d: %s", line, cause)
	}
	return nil, fmt.Errorf("is not TOML: %s", cause)
}

func parseJSONSettings(h Name, text string) (table, error) {
	settings := table{}
	if text == "" {
		return settings, nil
	}
	doc, err := document.ParseJSON(string(h), text)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	if !root.Given() {
		return settings, nil
	}
	if root.Kind() != document.Object {
		return nil, fmt.Errorf("%w, not %s", errNotObject, root.Kind())
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&settings)
	return settings, err
}

// nativeSettings returns a fresh copy of a harness's native settings.
func (r *renderer) nativeSettings(h Name) table {
	settings, _ := r.profile.Native.parse(h) // The profile was checked before rendering began.
	return settings
}

// A lockedSetting is one that native settings may not change, with all that is beneath it.
type lockedSetting struct {
	// path holds the setting's keys, joined by dots.
	path string
	// because tells the profile's writer why the native value is left out.
	because string
	// permits, if set, says which values are harmless. It sees each item of a list.
	permits func(value any) bool
}

// only permits one value of a locked setting.
func only(permitted any) func(any) bool {
	return func(value any) bool { return reflect.DeepEqual(value, permitted) }
}

// mergeNative lays the current harness's native settings over the generated ones, and keeps the result for Explain.
func (r *renderer) mergeNative(settings table, locked []lockedSetting) {
	r.mergeTable(settings, r.nativeSettings(r.harness), nil, locked)
	r.settings[r.harness] = settings
}

func (r *renderer) mergeTable(into, native table, parent []string, locked []lockedSetting) {
	for _, key := range slices.Sorted(maps.Keys(native)) {
		r.mergeValue(into, childPath(parent, key), native[key], locked)
	}
}

// mergeValue lays one native value over the member of into that the path's last key names.
func (r *renderer) mergeValue(into table, path []string, value any, locked []lockedSetting) {
	key := path[len(path)-1]
	old, generated := into[key]
	if value == nil || reflect.DeepEqual(old, value) {
		return
	}

	oldList, wasList := old.([]any)
	newList, isList := value.([]any)
	// Lists are joined, except for a server's arguments, which mean something only as a whole.
	if isList && (wasList || !generated) && key != "args" {
		joined := append([]any{}, oldList...)
		for _, item := range newList {
			if !containsValue(oldList, item) && !r.refuseLocked(path, item, locked) {
				joined = append(joined, item)
			}
		}
		into[key] = joined
		return
	}
	if r.refuseLocked(path, value, locked) {
		return
	}

	oldTable, wasTable := old.(table)
	newTable, isTable := value.(table)
	switch {
	case isTable && wasTable:
		r.mergeTable(oldTable, newTable, path, locked)
	case isTable && !generated:
		added := table{}
		r.mergeTable(added, newTable, path, locked)
		into[key] = added
	case wasTable, wasList && !isList:
		r.warnOfNative(NativeIgnored, path,
			"is left out: it is of another type than the generated setting, which it would wipe out.")
	default:
		into[key] = value
		if generated {
			r.warnOfNative(NativeReplaces, path, "replaces the generated value, "+compactJSON(old)+".")
		}
	}
}

// refuseLocked reports whether a native value must be left out, and warns if so.
func (r *renderer) refuseLocked(path []string, value any, locked []lockedSetting) bool {
	joined := diagnostic.JoinPath(path)
	for _, setting := range locked {
		if setting.path != joined || setting.permits != nil && setting.permits(value) {
			continue
		}
		r.warnOfNative(NativeIgnored, path, fmt.Sprintf("is left out (%s): %s.", compactJSON(value), setting.because))
		return true
	}
	return false
}
