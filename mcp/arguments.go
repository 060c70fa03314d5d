package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Arguments maps inputs to the server's arguments, and checks them against the
// rule that was lifted off its schema's root. inputs is a JSON object by input
// name, which fits the tool's schema and has the pinned inputs merged in. The
// error is a [*toolspec.InputError] if they do not fit.
func Arguments(binding *toolspec.MCP, inputs json.RawMessage) (json.RawMessage, error) {
	return ArgumentsContext(context.Background(), &toolspec.Set{}, binding, inputs)
}

// ArgumentsContext is [Arguments] for a tool of the set, which compiles the binding's
// rule only once. The check of that rule stops when the context ends.
func ArgumentsContext(
	ctx context.Context, set *toolspec.Set, binding *toolspec.MCP, inputs json.RawMessage,
) (json.RawMessage, error) {
	given, err := document.ParseJSON("the inputs", document.View(inputs))
	if err != nil || given.Root().Kind() != document.Object {
		return nil, toolspec.NewInputError(diagnostic.WrongType, nil, "the inputs must be a JSON object")
	}
	arguments := append(make([]byte, 0, len(inputs)+64), '{')
	refused := &toolspec.InputError{}
	refuse := func(input, problem string) {
		if len(refused.Problems) >= validate.MaxProblems {
			refused.More++
			return
		}
		refused.Problems = append(refused.Problems, validate.Problem(diagnostic.UnknownKey, []string{input}, problem))
	}
	for input, value := range given.Root().Members() {
		switch place, known := binding.Inputs[input]; {
		case !known:
			refuse(input, "the tool has no such input")
		case place.In != toolspec.InMCPOthers:
			arguments = value.AppendJSON(document.AppendKey(arguments, place.Name))
		default:
			named := namedArguments(binding)
			for name, other := range value.Members() {
				if named[fold(name)] {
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
	if err := checkRule(ctx, set, binding.Rule, arguments); err != nil {
		return nil, err
	}
	return arguments, nil
}

func checkRule(ctx context.Context, set *toolspec.Set, rule, arguments json.RawMessage) error {
	if len(rule) == 0 {
		return nil
	}
	err := set.CheckContext(ctx, rule, arguments)
	misfit, isMisfit := errors.AsType[*toolspec.InputError](err)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if !isMisfit {
		return fmt.Errorf("the tool's rule: %w", err)
	}
	for i, problem := range misfit.Problems { // The words for oneOf and not mean nothing to a caller.
		if problem.Code == diagnostic.Conflict && len(problem.Path) == 0 {
			misfit.Problems[i].Message = "the server does not take these inputs together; give only one of its alternatives"
		}
	}
	return misfit
}

// namedArguments returns the arguments that inputs give. Were one also taken among
// the others, it would get past its schema or its pin.
func namedArguments(binding *toolspec.MCP) map[string]bool {
	named := make(map[string]bool, len(binding.Inputs))
	for _, place := range binding.Inputs {
		if place.In == toolspec.InMCPArgument {
			named[fold(place.Name)] = true
		}
	}
	return named
}

// fold gives one spelling to the names that a server which ignores case takes for one.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }
