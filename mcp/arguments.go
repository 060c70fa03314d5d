package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// buildArguments maps a call's inputs to the server's arguments, and checks them against the
// rule that was lifted off its schema's root. The error is a [*toolspec.InputError] if they do not fit.
func buildArguments(ctx context.Context, call source.Call) (json.RawMessage, error) {
	if call.Tree.Kind() != document.Object {
		return nil, toolspec.NewInputError(diagnostic.WrongType, nil, "the inputs must be a JSON object")
	}
	binding := call.Tool.MCP
	arguments := append(make([]byte, 0, len(call.Inputs)+64), '{')
	refused := &toolspec.InputError{}
	refuse := func(input, problem string) {
		if len(refused.Problems) >= validate.MaxProblems {
			refused.More++
			return
		}
		refused.Problems = append(refused.Problems, validate.Problem(diagnostic.UnknownKey, []string{input}, problem))
	}
	for input, value := range call.Tree.Members() {
		place, known := binding.Inputs[input]
		switch {
		case !known:
			refuse(input, "the tool has no such input")
		case place.In != toolspec.InMCPOthers:
			arguments = value.AppendJSON(document.AppendKey(arguments, place.Name))
		default:
			named := namedArguments(binding)
			for name, other := range value.Members() {
				if named[foldCase(name)] {
					refuse(input, fmt.Sprintf("%q is an input of its own, and cannot be given here", name))
				}
				arguments = other.AppendJSON(document.AppendKey(arguments, name))
			}
		}
	}
	arguments = append(arguments, '}')
	if refused.Problems != nil {
		return nil, refused
	}
	if err := checkRule(ctx, call.Set, binding.Rule, arguments); err != nil {
		return nil, err
	}
	return arguments, nil
}

func checkRule(ctx context.Context, set *toolspec.Set, rule, arguments json.RawMessage) error {
	if len(rule) == 0 {
		return nil
	}
	err := set.CheckContext(ctx, rule, arguments)
	invalid, isInputError := errors.AsType[*toolspec.InputError](err)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if !isInputError {
		return fmt.Errorf("the tool's rule: %w", err)
	}
	for i, problem := range invalid.Problems { // The words for oneOf and not mean nothing to a caller.
		if problem.Code == diagnostic.Conflict && len(problem.Path) == 0 {
			invalid.Problems[i].Message = "the server does not take these inputs together; " +
				"give only one of its alternatives"
		}
	}
	return invalid
}

// namedArguments returns the arguments that inputs give. Were one also taken among
// the others, it would get past its schema or its pin.
func namedArguments(binding *toolspec.MCP) map[string]bool {
	named := make(map[string]bool, len(binding.Inputs))
	for _, place := range binding.Inputs {
		if place.In == toolspec.InMCPArgument {
			named[foldCase(place.Name)] = true
		}
	}
	return named
}

// foldCase gives one spelling to the names that a server which ignores case takes for one.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }
