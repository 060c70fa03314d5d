package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/signature"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// describeSummary is what a model is told of the describe tool.
const describeSummary = "Show a tool's inputs, and whether its calls wait for a person. " +
	"In the result, ? marks an optional input, [ ] a list, = a default, and … a part that a path opens."

func describeTool() builtin {
	path := input{name: "path", schema: `{"type":"string","description":` +
		`"Show one input or field in full. A dot leads into an object or a list, and #2 picks an alternative. ` +
		`A dot alone shows the tool's whole description and answer."}`}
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
	// longestNotice bounds when a tool waits, and why, in characters.
	longestNotice = 600
	// briefDescription and briefAnswer are about how many bytes tell what a tool does, and what its answer holds.
	briefDescription = 180
	briefAnswer      = 70
	// ownPath is the path of the tool itself.
	ownPath = "."
)

// Describe returns what a model needs to call the tool: what it does, whether it waits, its inputs as a typed
// signature, and the keys of its answer. Deep and long parts end in "…". With the path of a part, such as
// "spec.template", it returns that part alone, and fails if there is none. The path "." gives the tool's route, its
// whole description, and the whole sketch of its answer.
func (e *Entry) Describe(ctx context.Context, path string) (string, error) {
	answer := cmp.Or(e.Tool.Answer, e.Learned)
	if path == ownPath {
		return strings.TrimSpace(e.Tool.Address().Operation + "\n" + e.Tool.Description + "\n" + answerLine(answer)), nil
	}
	options := signature.Options{Path: path, Room: describeBytes, ToolName: e.siblingName}
	var err error
	if options.Uncut, err = e.uncut(ctx); err != nil {
		return "", err
	}
	var before, after string
	if path == "" {
		before = e.heading()
		after = answerLine(sketch.Brief(answer, briefAnswer))
		options.Room -= len(before) + len(after)
	}
	tool := *e.Tool
	tool.IDSources = e.idSources()
	inputs, err := signature.Of(&tool, options)
	if err != nil {
		return "", err
	}
	text := before + cmp.Or(inputs.Text, "None.\n") + after
	if inputs.More != "" {
		text += "To open a part that has …, give its path, such as " + strconv.Quote(inputs.More) + ".\n"
	}
	return strings.TrimSuffix(text, "\n"), nil
}

func answerLine(sketch string) string {
	if sketch == "" {
		return ""
	}
	return "Answer: " + sketch + "\n"
}

// heading is all that comes before the inputs.
func (e *Entry) heading() string {
	tool := e.shown()
	lines := []string{purpose(&tool)}
	switch {
	case tool.Approval != nil:
		lines = append(lines, waitLine(tool.Approval))
	case e.waits():
		lines = append(lines, "Waits for approval. "+e.Asks)
	}
	return strings.Join(lines, "\n") + "\nInputs:\n"
}

// waitLine says which calls wait. It leaves out the default reason, which tells a model nothing.
func waitLine(approval *toolspec.Approval) string {
	line := "Waits for approval"
	if condition := approval.Condition(); condition != "" {
		line += " unless " + schema.Clip(condition, longestNotice)
	}
	line += "; give an intent."
	if usual := strings.TrimSuffix(approvaldefaults.Decide("", false), "."); !strings.HasPrefix(approval.Because, usual) {
		line += " " + schema.Clip(approval.Because, longestNotice)
	}
	return line
}

// purpose returns the first paragraph of a tool's description, and what a call needs of the others.
func purpose(tool *toolspec.Tool) string {
	summary, rest, _ := strings.Cut(tool.Description, "\n\n")
	if rest == "" || tool.HTTP == nil && tool.GraphQL == nil { // The others were written for a model.
		return strings.ReplaceAll(tool.Description, "\n\n", "\n")
	}
	rest = signature.Brief(rest, briefDescription)
	if opening, _, _ := strings.Cut(rest, ". "); restates(opening, summary) {
		return rest
	}
	return summary + "\n" + rest
}

// restates reports whether a sentence has each long word of a summary, in one form or another.
func restates(sentence, summary string) bool {
	const stem = 4
	sentence = strings.ToLower(sentence)
	for word := range strings.FieldsSeq(strings.ToLower(summary)) {
		if len(word) >= stem && !strings.Contains(sentence, word[:max(stem, len(word)-len("es"))]) {
			return false
		}
	}
	return true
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
