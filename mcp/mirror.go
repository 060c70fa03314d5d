package mcp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// From 2026-07-28 a property's x-mcp-header asks for its value to be repeated in
// a header. The SDK does that only for tools which it has just listed, and a call
// never lists again.

// mirrored finds the properties that ask for it. The specification has a client
// drop a tool that asks wrongly. It allows the mark only at the end of a chain of
// properties, so this does not use toolschema, which follows $ref and alternatives.
func mirrored(root document.Node) (map[string][]string, error) {
	var found map[string][]string
	var walk func(object document.Node, path []string) error
	walk = func(object document.Node, path []string) error {
		for key, property := range object.Get("properties").Members() {
			path := append(path, key)
			if mark := property.Get("x-mcp-header"); mark.Given() {
				name := http.CanonicalHeaderKey(strings.Clone(mark.Text()))
				switch {
				case mark.Kind() != document.String || !httpguts.ValidHeaderFieldName(name):
					return fmt.Errorf("the x-mcp-header of %q is not a name that a header can have", key)
				case found[name] != nil:
					return fmt.Errorf("the x-mcp-header of %q is another property's too", key)
				case !slices.Contains([]string{"string", "integer", "boolean"}, property.Get("type").Text()):
					return fmt.Errorf("%q has an x-mcp-header, and is not a string, an integer or a boolean", key)
				case found == nil:
					found = map[string][]string{}
				}
				found[name] = slices.Clone(path)
			}
			if err := walk(property, path); err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(root, nil)
	return found, err
}

// mirror returns the headers that repeat a call's arguments.
func mirror(paths map[string][]string, arguments json.RawMessage) map[string]string {
	headers := map[string]string{}
	for name, path := range paths {
		value := arguments
		for _, key := range path {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(value, &members) // What is not an object has no members.
			value = members[key]
		}
		if text, ok := headerValue(value); ok {
			headers["Mcp-Param-"+name] = text
		}
	}
	return headers
}

func headerValue(value json.RawMessage) (string, bool) {
	var decoded any
	_ = json.Unmarshal(value, &decoded) // An argument that is not given stays nil.
	switch v := decoded.(type) {
	case bool:
		return strconv.FormatBool(v), true
	case float64:
		if math.Abs(v) >= 1<<53 {
			return string(value), true
		}
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case string:
		const before, after = "=?base64?", "?="
		looksEncoded := strings.HasPrefix(v, before) && strings.HasSuffix(v, after)
		unprintable := strings.ContainsFunc(v, func(r rune) bool { return r < ' ' || r > '~' })
		if strings.TrimSpace(v) != v || looksEncoded || unprintable {
			v = before + base64.StdEncoding.EncodeToString([]byte(v)) + after
		}
		return v, true
	}
	return "", false
}
