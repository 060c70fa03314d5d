package graphql

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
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
	var given document.Node
	if len(inputs) > 0 {
		var err error
		if given, err = validate.Read(inputs); err != nil {
			return nil, inputError("", "the inputs must be a JSON object: %v", err)
		}
	}
	request := &wire.Request{Header: http.Header{}}
	if err := setBody(request, binding, types, given); err != nil {
		return nil, err
	}
	return io.ReadAll(request.Open())
}

// setBody gives a request the body that [RequestBody] describes.
func setBody(request *wire.Request, binding *toolspec.GraphQL, types string, inputs document.Node) error {
	if inputs.Given() && inputs.Kind() != document.Object {
		return inputError("", "the inputs must be a JSON object")
	}
	given := maps.Collect(inputs.Members())
	query := binding.Document
	variables := make(map[string]document.Node, len(given)+1)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		place := binding.Inputs[name]
		value := given[name]
		switch {
		case place.In == toolspec.InVariable:
			variables[place.Name] = value
		case place.In != toolspec.InSelection:
			return inputError(name, "the tool has no such input")
		case value.Given() && value.Kind() != document.String:
			return inputError(name, "must be text")
		case value.Given() && strings.TrimSpace(value.Text()) != "":
			var err error
			if query, err = reselect(binding, types, name, value.Text()); err != nil {
				return err
			}
		}
	}
	addPageSize(binding.Page, variables)
	var members []wire.Member
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		members = append(members, wire.Member{Name: name, Value: variables[name]})
	}
	text, err := document.ParseValue("query", document.AppendString(nil, query))
	request.SetJSONObject("application/json", []wire.Member{
		{Name: "query", Value: text},
		{Name: "variables", Members: members},
	})
	return err
}

// inputError returns the error for one input or, for "", for them all.
func inputError(input, format string, args ...any) error {
	var path []string
	if input != "" {
		path = []string{input}
	}
	return toolspec.NewInputError(diagnostic.Invalid, path, fmt.Sprintf(format, args...))
}

func addPageSize(page *toolspec.GraphQLPage, variables map[string]document.Node) {
	has := func(name string) bool { return variables[name].Given() }
	if page == nil || has(page.Variable) || has(page.Backward) {
		return
	}
	name := page.Variable
	if has("before") && !has("after") {
		name = cmp.Or(page.Backward, name)
	}
	if variables[name].Kind() == document.Missing { // A null that the caller gave is sent as it is.
		variables[name], _ = document.ParseValue("page", []byte(strconv.Itoa(page.Size))) // A number is JSON.
	}
}
