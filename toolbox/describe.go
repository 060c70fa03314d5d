package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/signature"
)

// describeSummary is what a model is told of the describe tool.
const describeSummary = "Show a tool's inputs, and whether its calls wait for a person. " +
	"In the result, ? marks an optional input, [ ] a list, = a default, and … a part that a path opens."

func describeTool() builtin {
	path := input{name: "path", schema: `{"type":"string","description":` +
		`"Show one input or field in full. A dot leads into an object or a list, and #2 picks an alternative."}`}
	return builtin{name: "describe", inputs: []input{toolInput(), path}}
}

// describe answers a model's use of the describe tool.
func (b *Box) describe(ctx context.Context, arguments json.RawMessage) (*Result, error) {
	var args struct {
		Tool string `json:"tool"`
		Path string `json:"path"`
	}
	if _, err := readArguments(b, describeTool(), arguments, &args); err != nil {
		return nil, err
	}
	entry, err := b.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	text, err := entry.Describe(ctx, args.Path)
	return textResult(text), err
}

const (
	// describeBytes is the size that a description stays within, unless the names of its inputs alone pass it.
	describeBytes = 7600
	// longestNotice and longestSketch bound, in characters, why a tool waits and what its answer holds.
	longestNotice = 800
	longestSketch = 1500
)

// Describe returns what a model needs to call the tool: what it does, whether it waits, its inputs as a typed
// signature, and what its answer holds. Deep and long parts end in "…". With the path of a part, such as
// "spec.template", it returns that part alone, and fails if there is none.
func (e *Entry) Describe(ctx context.Context, path string) (string, error) {
	options := signature.Options{Path: path, Room: describeBytes, ToolName: e.siblingName}
	var err error
	if options.Uncut, err = e.uncut(ctx); err != nil {
		return "", err
	}
	var head, answer string
	if path == "" {
		head = e.heading()
		if sketch := cmp.Or(e.Tool.Answer, e.Learned); sketch != "" {
			answer = "Answer: " + schema.Clip(sketch, longestSketch) + "\n"
		}
		options.Room -= len(head) + len(answer)
	}
	tool := *e.Tool
	tool.IDSources = e.idSources()
	inputs, err := signature.Of(&tool, options)
	if err != nil {
		return "", err
	}
	text := head + cmp.Or(inputs.Text, "None.\n") + answer
	if inputs.More != "" {
		text += "To open a part that has …, give its path, such as " + strconv.Quote(inputs.More) + ".\n"
	}
	return strings.TrimSuffix(text, "\n"), nil
}

// heading is all that comes before the inputs.
func (e *Entry) heading() string {
	tool := e.shown()
	route := tool.Address().Operation
	lines := []string{tool.Name + ": " + route}
	if tool.Description != route {
		lines = append(lines, strings.ReplaceAll(tool.Description, "\n\n", "\n"))
	}
	switch {
	case tool.Approval != nil:
		lines = append(lines, schema.Clip(tool.Approval.Notice(), longestNotice)+" Give an intent.")
	case e.waits():
		lines = append(lines, "Each call waits for a person's approval. "+e.Asks)
	}
	return strings.Join(lines, "\n") + "\nInputs:\n"
}

// siblingName returns the name by which a model knows another tool of the same integration.
func (e *Entry) siblingName(name string) string {
	integration, _, _ := strings.Cut(e.Tool.ID, ".")
	return nameOf(integration + "." + name)
}

// uncut returns the whole schema of a tool whose own was cut, or nil.
func (e *Entry) uncut(ctx context.Context) (json.RawMessage, error) {
	switch {
	case !e.Tool.Cut:
		return nil, nil
	case e.Uncut != nil:
		return e.Uncut(ctx)
	case e.Set != nil:
		return e.Set.UncutSchema(e.Tool), nil
	}
	return nil, nil
}
