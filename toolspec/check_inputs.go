package toolspec

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// maxSuggestions bounds the searches for a near name, each of which reads the name of every input.
const maxSuggestions = 50

// CheckInputs returns an [*InputError] if inputs, which are JSON, do not fit the tool. Unlike [Set.Check],
// it reports each name that the tool does not take, and says that it is pinned or suggests the nearest input.
// It stops with the context's error when the context ends.
func (s *Set) CheckInputs(ctx context.Context, tool *Tool, inputs json.RawMessage) error {
	err := s.CheckContext(ctx, tool.InputSchema, inputs)
	if err == nil {
		return nil
	}
	invalid, ok := errors.AsType[*InputError](err)
	if !ok || !slices.ContainsFunc(invalid.Problems, isUnknownInput) {
		return err
	}
	explained := &InputError{
		Problems: slices.DeleteFunc(slices.Clone(invalid.Problems), isUnknownInput),
		More:     invalid.More,
	}
	if !explained.addUnknownInputs(tool, inputs) {
		return err
	}
	return explained
}

// isUnknownInput reports whether a problem is the schema's one complaint about all the names that it does not list.
func isUnknownInput(problem diagnostic.Diagnostic) bool {
	return problem.Code == diagnostic.UnknownKey && len(problem.Path) == 0
}

// addUnknownInputs adds a problem for each given name that the tool does not take, and reports whether it found any.
func (e *InputError) addUnknownInputs(tool *Tool, inputs json.RawMessage) (found bool) {
	given, err := validate.Read(inputs)
	if err != nil {
		return false
	}
	root, err := tool.parseSchema()
	if err != nil {
		return false
	}
	known := toolschema.PropertyNames(root)
	for name := range given.Members() {
		_, pinned := tool.Pinned[name]
		if known.Has(name) && !pinned {
			continue
		}
		found = true
		if len(e.Problems) >= validate.MaxProblems {
			e.More++
			continue
		}
		message := "is not an input of " + tool.Name
		if pinned {
			message = "is pinned by the definition, and cannot be given"
		} else if len(e.Problems) < maxSuggestions {
			message += naming.Suggest(validate.ClipName(name), known.List())
		}
		e.Problems = append(e.Problems, validate.Problem(diagnostic.UnknownKey, []string{name}, message))
	}
	return found
}
