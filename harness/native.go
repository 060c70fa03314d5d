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

// A table is a JSON object or a TOML table, whose shape is the harness's to know.
type table = map[string]any

// untyped gives a list the type of those in native settings, so that the two are joined.
func untyped(list []string) []any {
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = item
	}
	return items
}

func lookUp(t table, path ...string) any {
	var value any = t
	for _, key := range path {
		inner, _ := value.(table)
		value = inner[key]
	}
	return value
}

// of returns a fresh copy of a harness's native settings.
func (n Native) of(h Name) (table, error) {
	settings := table{}
	if h == Codex {
		err := toml.Unmarshal([]byte(n.Codex), &settings)
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := placed.Position()
			err = fmt.Errorf("its line %d: %w", line, err)
		}
		if err != nil {
			return nil, fmt.Errorf("is not TOML: %s", strings.Replace(err.Error(), "toml: ", "", 1))
		}
		return settings, nil
	}
	text := string(map[Name]json.RawMessage{ClaudeCode: n.ClaudeCode, Cursor: n.Cursor}[h])
	if text == "" {
		return settings, nil
	}
	doc, err := document.ParseJSON(string(h), text)
	switch {
	case err != nil:
		return nil, err
	case !doc.Root().Given():
		return settings, nil
	case doc.Root().Kind() != document.Object:
		return nil, fmt.Errorf("must be an object, not %s", doc.Root().Kind())
	}
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	return settings, dec.Decode(&settings)
}

// A pin is a setting that native settings may not change, with all beneath it.
type pin struct {
	path    string
	because string
	// permits, if set, says which values are harmless. It sees each item of a list.
	permits func(value any) bool
}

func oneOf(values ...any) func(any) bool {
	return func(value any) bool { return holds(values, value) }
}

func holds(list []any, value any) bool {
	return slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(other, value) })
}

// merged lays the harness's native settings over the generated ones.
func (r *renderer) merged(generated table, pins []pin) table {
	native, _ := r.profile.Native.of(r.harness) // checked before rendering
	r.merge(generated, native, nil, pins)
	r.final[r.harness] = generated
	return generated
}

func (r *renderer) merge(into, native table, parent []string, pins []pin) {
	for _, key := range slices.Sorted(maps.Keys(native)) {
		path, value := append(slices.Clone(parent), key), native[key]
		old, generated := into[key]
		oldTable, wasTable := old.(table)
		oldList, wasList := old.([]any)
		newTable, isTable := value.(table)
		newList, isList := value.([]any)
		switch {
		case value == nil || reflect.DeepEqual(old, value):
		case isList && (wasList || !generated) && key != "args":
			into[key] = append(append([]any{}, oldList...), slices.DeleteFunc(newList, func(item any) bool {
				return holds(oldList, item) || r.pinned(path, item, pins)
			})...)
		case r.pinned(path, value, pins):
		case isTable && (wasTable || !generated):
			if !generated {
				oldTable = table{}
			}
			r.merge(oldTable, newTable, path, pins)
			into[key] = oldTable
		case wasTable && !isTable || wasList && !isList:
			r.warnNative(NativeIgnored, path, "is left out: it is of another type than the generated setting, which it would wipe out.")
		default:
			if into[key] = value; generated {
				r.warnNative(NativeReplaces, path, "replaces the generated value, "+compact(old)+".")
			}
		}
	}
}

// pinned reports, with a warning, that a native value must be left out.
func (r *renderer) pinned(path []string, value any, pins []pin) bool {
	for _, p := range pins {
		if p.path == diagnostic.JoinPath(path) && (p.permits == nil || !p.permits(value)) {
			r.warnNative(NativeIgnored, path, fmt.Sprintf("is left out (%s): %s.", compact(value), p.because))
			return true
		}
	}
	return false
}

func (r *renderer) warnNative(code Code, path []string, message string) {
	message = fmt.Sprintf("native.%s.%s %s", r.harness, diagnostic.JoinPath(path), message)
	r.Warnings = append(r.Warnings, Warning{Code: code, Harness: r.harness, Message: message})
}

// compact spells a value as JSON, which for a string is also Starlark.
func compact[T any](value T) string {
	text, err := encodeJSON(value, "")
	if err != nil { // TOML has inf and nan
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(string(text))
}
