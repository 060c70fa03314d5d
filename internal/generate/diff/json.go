package diff

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonOptions gives equal values the same text, and accepts all that a stored set may hold.
var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
)

// A difference is a member that two JSON values do not share. A side that lacks it is empty.
type difference struct {
	path    []string
	was, is jsontext.Value
}

func (d difference) field() string { return strings.Join(d.path, ".") }

func (d difference) lastKey() string {
	if len(d.path) == 0 {
		return ""
	}
	return d.path[len(d.path)-1]
}

// compareJSON returns each deepest member in which the JSON forms of two values differ.
func compareJSON(old, now any) ([]difference, error) {
	was, oldErr := json.Marshal(old, jsonOptions)
	is, newErr := json.Marshal(now, jsonOptions)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	return appendDifferences(nil, difference{was: was, is: is}), nil
}

func appendDifferences(found []difference, at difference) []difference {
	if bytes.Equal(at.was, at.is) {
		return found
	}
	// These maps are left out when they are empty, and their keys say more than their own names do.
	if key := at.lastKey(); key == "pinned" || key == "headers" {
		at.was = orEmptyObject(at.was)
		at.is = orEmptyObject(at.is)
	}
	old, wasObject := membersOf(at.was)
	now, isObject := membersOf(at.is)
	if !wasObject || !isObject {
		return append(found, at)
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		path := append(slices.Clip(at.path), key)
		found = appendDifferences(found, difference{path: path, was: old[key], is: now[key]})
	}
	return found
}

func orEmptyObject(value jsontext.Value) jsontext.Value {
	if len(value) == 0 {
		return jsontext.Value("{}")
	}
	return value
}

func membersOf(value jsontext.Value) (members map[string]jsontext.Value, isObject bool) {
	if value.Kind() != '{' {
		return nil, false
	}
	err := json.Unmarshal(value, &members, jsonOptions)
	return members, err == nil
}
