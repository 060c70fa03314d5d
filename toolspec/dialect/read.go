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
	// Tool is the set's own. If its Approval is not nil, the call must wait for a person, unless
	// integration.Prepare finds that it meets the tool's condition.
	Tool *toolspec.Tool
	// Inputs is a JSON object that fits the tool's InputSchema, with numbers as the model wrote them.
	Inputs json.RawMessage
	// Intent is the agent's sentence for that person. It is empty for a tool that does not wait.
	Intent string
}

// Read maps the arguments of a model's call back to the tool's inputs, and checks
// them. The error is a [*toolspec.UnknownToolError] or a [*toolspec.InputError], and
// its text is fit to give the model as the call's result.
//
// A call to a tool that has a condition needs an intent too. Only integration.Prepare can tell whether it waits.
func (l *List) Read(name string, arguments json.RawMessage) (*Call, error) {
	tool, err := l.set.Find(name)
	if err != nil {
		return nil, err
	}
	given, err := l.provider.restore(tool, arguments)
	if err != nil {
		return nil, err
	}
	return l.newCall(tool, given)
}

// Restore maps the arguments of a model's call back to the inputs of the tool, with any intent still among them.
// Unlike [List.Read], it does not check them against the tool's schema.
func (f Format) Restore(tool *toolspec.Tool, arguments json.RawMessage) (json.RawMessage, error) {
	p, err := providerOf(f)
	if err != nil {
		return nil, err
	}
	given, err := p.restore(tool, arguments)
	if err != nil {
		return nil, err
	}
	return given.AppendJSON(make([]byte, 0, given.Size())), nil
}

func (p *provider) restore(tool *toolspec.Tool, arguments json.RawMessage) (document.Node, error) {
	if text := strings.TrimSpace(document.View(arguments)); text == "" || text == "null" {
		arguments = json.RawMessage("{}")
	}
	given, err := readObject(arguments, "the arguments must be one JSON object, with no key twice")
	if err != nil {
		return given, err
	}
	if !p.readsBack {
		return given, nil
	}
	_, r, err := p.show(tool)
	if err != nil || r == nil {
		return given, err
	}
	mapped, err := r.read(given)
	if err != nil {
		return given, err
	}
	return readObject(mapped, "a property is given twice")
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
	err := l.set.CheckInputs(context.Background(), tool, call.Inputs)
	if _, misfit := errors.AsType[*toolspec.InputError](err); err != nil && !misfit {
		return nil, schemaError(tool, err)
	}
	if tool.Approval != nil && call.Intent == "" {
		err = toolspec.WithMissingIntent(err)
	}
	if err != nil {
		return nil, err
	}
	return call, nil
}

// invalid returns an error about the arguments as a whole.
func invalid(problem string) error { return toolspec.NewInputError(diagnostic.Invalid, nil, problem) }
