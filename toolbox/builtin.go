package toolbox

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An input is one of those that the box itself takes.
type input struct {
	name, schema string
	required     bool
}

func toolInput() input {
	return input{name: "tool", schema: `{"type":"string","description":"The tool's name."}`, required: true}
}

// inputsName is the input of call that holds the tool's own.
const inputsName = "inputs"

// A builtin is one of the box's own tools.
type builtin struct {
	name   string
	inputs []input
	// sends says that it can reach an API.
	sends bool
}

func callTool() builtin {
	inputs := []input{
		toolInput(),
		{name: inputsName, schema: `{"type":"object","additionalProperties":true,"description":"The tool's inputs."}`},
		{name: approvaldefaults.Intent, schema: `{"type":"string","description":"Needed if the tool waits. ` +
			`One sentence for the person who approves the call: what it does, and why."}`},
	}
	return builtin{name: "call", inputs: slices.Concat(inputs, viewInputs(), []input{pagesInput()}), sends: true}
}

func waitTool() builtin {
	id := input{name: "id", schema: `{"type":"string","minLength":1,"description":"The id of the call."}`, required: true}
	return builtin{name: "wait", inputs: append([]input{id}, viewInputs()...)}
}

// schema returns that of an object which has the tool's inputs and no others.
func (t builtin) schema() json.RawMessage {
	var required []string
	schema := []byte(`{"type":"object","properties":{`)
	for _, in := range t.inputs {
		schema = append(document.AppendKey(schema, in.name), in.schema...)
		if in.required {
			required = append(required, in.name)
		}
	}
	schema = document.AppendStrings(append(schema, `},"required":`...), required)
	return append(schema, `,"additionalProperties":false}`...)
}

// listed returns the tool as a dialect takes it.
func (t builtin) listed(description string) toolspec.Tool {
	return toolspec.Tool{
		Name:        t.name,
		Description: description,
		InputSchema: t.schema(),
		ReadOnly:    !t.sends,
		MCP:         &toolspec.MCP{Annotations: toolspec.MCPAnnotations{OpenWorld: &t.sends}},
	}
}

// listedView stands for the inputs that a listed tool gains, so that they are checked as a built-in tool's are.
func listedView() builtin { return builtin{name: "view", inputs: listedViewInputs()} }

// checkers compiles the built-in tools' schemas on first use, by the tool's name. They are constants, so every box
// shares them, and a host can make a box for each request.
var checkers = sync.OnceValues(func() (map[string]*toolspec.Checker, error) {
	compiled := map[string]*toolspec.Checker{}
	for _, t := range []builtin{searchTool(), describeTool(), callTool(), waitTool(), listedView()} {
		checker, err := toolspec.NewChecker(t.schema())
		if err != nil {
			return nil, err
		}
		compiled[t.name] = checker
	}
	return compiled, nil
})

// decode checks the tool's arguments, and fills into with them.
func decode[T any](t builtin, arguments json.RawMessage, into *T) error {
	compiled, err := checkers()
	if err != nil {
		return err
	}
	if err := compiled[t.name].Check(arguments); err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}

// readArguments checks the arguments of a built-in tool, and fills into with them. It takes null for absent, as models
// write it. It returns the inputs of a call apart and unchecked, since they may be large and are checked later.
func readArguments[T any](b *Box, t builtin, arguments json.RawMessage, into *T) (inputs document.Node, err error) {
	if b.restores {
		listed := t.listed("")
		if arguments, err = b.options.Format.Restore(&listed, arguments); err != nil {
			return inputs, err
		}
	}
	given, err := readObject(arguments)
	if err != nil {
		return inputs, err
	}
	takesInputs := slices.ContainsFunc(t.inputs, func(in input) bool { return in.name == inputsName })
	rest := []byte{'{'}
	for name, value := range given.Members() {
		if takesInputs && name == inputsName && value.Kind() == document.Object {
			inputs = value
		} else if value.Given() {
			rest = value.AppendJSON(document.AppendKey(rest, name))
		}
	}
	return inputs, decode(t, append(rest, '}'), into)
}

// readObject reads a model's arguments.
func readObject(arguments json.RawMessage) (document.Node, error) {
	given, err := validate.Read(arguments)
	if err == nil && given.Kind() != document.Object {
		err = errors.New("the arguments are not a JSON object")
	}
	return given, err
}
