package dialect

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Call is a model's call, in the tool's own terms.
type Call struct {
	// Tool is the set's own. If its Approval is not nil, the call must wait for a person.
	Tool *toolspec.Tool
	// Inputs is a JSON object that fits the tool's InputSchema, with numbers as the model wrote them.
	Inputs json.RawMessage
	// Intent is the agent's sentence for that person. It is empty for a tool that does not wait.
	Intent string
}

// Read maps the arguments of a model's call back to the tool's inputs, and checks
// them. The error is a [*toolspec.UnknownToolError] or a [*toolspec.InputError], and
// its text is fit to give the model as the call's result.
func (l *List) Read(name string, arguments json.RawMessage) (*Call, error) {
	tool, err := l.set.Find(name)
	if err != nil {
		return nil, err
	}
	if text := strings.TrimSpace(document.View(arguments)); text == "" || text == "null" {
		arguments = json.RawMessage("{}")
	}
	given, err := readObject(arguments, "the arguments must be one JSON object, with no key twice")
	if err != nil {
		return nil, err
	}
	_, r, err := l.show(tool)
	if err != nil {
		return nil, err
	}
	if r == nil {
		return l.newCall(tool, given)
	}
	mapped, err := r.read(given)
	if err != nil {
		return nil, err
	}
	given, err = readObject(mapped, "a property is given twice")
	if err != nil {
		return nil, err
	}
	return l.newCall(tool, given)
}

// readObject reads an object that is within the limits on inputs. problem is what to say of any other text.
func readObject(text []byte, problem string) (document.Node, error) {
	given, err := validate.Read(text)
	if err != nil && !errors.Is(err, validate.ErrSyntax) {
		return given, &toolspec.InputError{Problems: []diagnostic.Diagnostic{validate.ProblemOf(err)}}
	}
	if given.Kind() != document.Object {
		return given, invalid(problem)
	}
	return given, nil
}

// newCall takes the intent out of the inputs, and checks the rest.
func (l *List) newCall(tool *toolspec.Tool, given document.Node) (*Call, error) {
	call := &Call{Tool: tool, Inputs: append(make([]byte, 0, given.Size()), '{')}
	for key, member := range given.Members() {
		if key != approvaldefaults.Intent || tool.Approval == nil {
			call.Inputs = member.AppendJSON(document.AppendKey(call.Inputs, key))
		} else if member.Kind() == document.String {
			call.Intent = strings.Clone(strings.TrimSpace(member.Text()))
		}
	}
	call.Inputs = tool.WithoutReadOnly(append(call.Inputs, '}'))
	problems := &toolspec.InputError{}
	err := l.set.CheckInputs(context.Background(), tool, call.Inputs)
	if err != nil && !errors.As(err, &problems) {
		return nil, schemaError(tool, err)
	}
	if tool.Approval != nil && call.Intent == "" {
		problems.Problems = append(problems.Problems, diagnostic.Diagnostic{
			Code:    diagnostic.Missing,
			Path:    []string{approvaldefaults.Intent},
			Message: "give one sentence for the person who approves this call",
		})
	}
	if len(problems.Problems) > 0 {
		return nil, problems
	}
	return call, nil
}

// invalid returns an error about the arguments as a whole.
func invalid(problem string) error { return toolspec.NewInputError(diagnostic.Invalid, nil, problem) }
