package graphql

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// RequestBody returns the JSON body of a call. inputs is a JSON object, by input
// name, that already fits the tool's schema, with pinned inputs merged in. Values
// are sent as they were written, and a null is sent where an absent input is not.
// The page size is added when the caller gives none.
//
// A selection among the inputs is checked against types, which is
// [toolspec.Set.Types]. One that is wrong is a [*toolspec.InputError] that names
// the nearest valid fields.
func RequestBody(binding *toolspec.GraphQL, types string, inputs json.RawMessage) ([]byte, error) {
	if binding == nil {
		return nil, errors.New("the tool has no GraphQL binding")
	}
	var given map[string]jsontext.Value
	if len(inputs) > 0 {
		if err := jsonv2.Unmarshal(inputs, &given); err != nil {
			return nil, inputError("", "the inputs must be a JSON object: %v", err)
		}
	}
	query := binding.Document
	variables := make(map[string]jsontext.Value, len(given)+1)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		place := binding.Inputs[name]
		value := given[name]
		switch place.In {
		case toolspec.InVariable:
			_ = value.Compact() // It has just been parsed.
			variables[place.Name] = value
		case toolspec.InSelection:
			var text string
			if err := jsonv2.Unmarshal(value, &text); err != nil {
				return nil, inputError(name, "must be text")
			}
			if strings.TrimSpace(text) == "" {
				continue
			}
			var err error
			query, err = reselect(binding, types, name, text)
			if err != nil {
				return nil, err
			}
		default:
			return nil, inputError(name, "the tool has no such input")
		}
	}
	addPageSize(binding.Page, variables)
	body := append(document.AppendString([]byte(`{"query":`), query), `,"variables":{`...)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		body = append(document.AppendKey(body, name), variables[name]...)
	}
	return append(body, "}}"...), nil
}

// inputError returns the error for one input or, for "", for them all.
func inputError(input, format string, args ...any) error {
	var path []string
	if input != "" {
		path = []string{input}
	}
	return toolspec.NewInputError(diagnostic.Invalid, path, fmt.Sprintf(format, args...))
}

func addPageSize(page *toolspec.GraphQLPage, variables map[string]jsontext.Value) {
	has := func(name string) bool { return variables[name] != nil && variables[name].Kind() != 'n' }
	if page == nil || has(page.Variable) || has(page.Backward) {
		return
	}
	name := page.Variable
	if has("before") && !has("after") {
		name = cmp.Or(page.Backward, name)
	}
	if variables[name] == nil { // A null that the caller gave is sent as it is.
		variables[name] = jsontext.Value(strconv.Itoa(page.Size))
	}
}
