package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A builder turns the entries of one list into operations.
type builder struct {
	url    string
	reader *source.Reader
}

func (b builder) operation(ctx context.Context, n document.Node) source.Operation {
	name := n.Get("name")
	if name.Kind() != document.String || name.Text() == "" {
		const message = "an entry of the list is passed over: it has no name to call it by"
		return source.Operation{
			Subject:     naming.Subject{ID: "unnamed"},
			Unsupported: &toolspec.Warning{Code: toolspec.Unreadable, Message: message},
		}
	}
	hints := n.Get("annotations")
	destructive, said := hints.Get("destructiveHint").Bool()
	harmless := !destructive && (said || !hints.Get("destructiveHint").Given())
	op := source.Operation{
		Subject: naming.Subject{ID: name.Text()},
		Reads:   hints.Get("readOnlyHint").True() && harmless,
		Build:   func() (*source.Draft, error) { return b.draft(ctx, n) },
	}
	if n.Get("execution").Get("taskSupport").Text() == "required" {
		message := fmt.Sprintf("the tool %q is passed over: its server runs it only as a task, "+
			"and a call has one answer", name.Text())
		op.Unsupported = &toolspec.Warning{Code: toolspec.RequiresTask, Message: message}
	}
	return op
}

func (b builder) draft(ctx context.Context, n document.Node) (*source.Draft, error) {
	written := n.Get("inputSchema")
	if written.Given() && written.Kind() != document.Object && !written.True() {
		return nil, fmt.Errorf("its inputSchema is %s, not a schema", written.Kind())
	}
	schemas, root, err := b.schema(ctx, written)
	if err != nil {
		return nil, err
	}
	lifted, ok := schemas.Lift(root)
	if !ok {
		return nil, errors.New("its inputSchema takes no object, and a call's arguments are always one")
	}
	binding := toolspec.MCP{
		Name:        strings.Clone(n.Get("name").Text()),
		URL:         b.url,
		Rule:        lifted.Rule,
		Annotations: annotations(n),
	}
	binding.Mirrored, err = mirrored(root)
	if err != nil {
		return nil, err
	}
	draft := &source.Draft{
		Description: cmp.Or(schema.Prose(n.Get("description")), binding.Annotations.Title),
		Inputs:      inputs(lifted),
		Corrector:   corrector{binding: &binding},
		Bind: func(tool *toolspec.Tool, places map[string]toolspec.Place) {
			binding.Inputs = places
			tool.MCP = &binding
		},
	}
	output := n.Get("outputSchema")
	if b.reader.Answers && output.Given() {
		if answers, root, err := b.schema(ctx, output); err == nil {
			draft.Answer = answers.Shape(root)
		}
	}
	return draft, nil
}

// schema makes n a document of its own, since its references start from itself.
// None is followed outside it.
func (b builder) schema(ctx context.Context, n document.Node) (*schema.Reader, document.Node, error) {
	text := "{}"
	if n.Kind() == document.Object {
		text = string(n.AppendJSON(nil))
	}
	doc, err := document.Parse(ctx, n.Key(), nil, text, b.reader.Limits)
	if err != nil {
		return nil, document.Node{}, err
	}
	refs := &document.Resolver{Root: doc, IDs: true}
	return &schema.Reader{Refs: refs, Siblings: true, Meter: b.reader.Schemas}, doc.Root(), nil
}

func annotations(tool document.Node) toolspec.MCPAnnotations {
	hints := tool.Get("annotations")
	hint := func(name string) *bool {
		if value, ok := hints.Get(name).Bool(); ok {
			return &value
		}
		return nil
	}
	return toolspec.MCPAnnotations{
		Title:       strings.Clone(cmp.Or(schema.Prose(tool.Get("title")), schema.Prose(hints.Get("title")))),
		ReadOnly:    hint("readOnlyHint"),
		Destructive: hint("destructiveHint"),
		Idempotent:  hint("idempotentHint"),
		OpenWorld:   hint("openWorldHint"),
	}
}

func inputs(l schema.Lifted) []source.Input {
	required := make(map[string]bool, len(l.Required))
	for _, name := range l.Required {
		required[name] = true
	}
	all := make([]source.Input, 0, len(l.Properties)+1)
	for _, p := range l.Properties {
		name := strings.Clone(p.Name)
		all = append(all, source.Input{
			Name:     name,
			Schema:   p.Schema,
			Required: required[name],
			Place:    toolspec.Place{In: toolspec.InMCPArgument, Name: name},
		})
	}
	source.NameInputs(all)
	explainChoice(all, l.Choices)
	if l.Others == nil {
		return all
	}
	return append(all, otherArguments(all, l.Others))
}

// otherArguments returns the input that holds the arguments which the server's schema takes but does not name.
func otherArguments(named []source.Input, others *schema.Schema) source.Input {
	name := "arguments"
	description := "The tool's arguments, by name, if it needs any."
	if len(named) > 0 {
		name = "other_arguments"
		description = "Any arguments beyond the other inputs, by name."
	}
	taken := make(map[string]bool, len(named))
	for _, in := range named {
		taken[in.Name] = true
	}
	return source.Input{
		Name:   naming.Unique(name, taken),
		Schema: others.Described(description),
		Place:  toolspec.Place{In: toolspec.InMCPOthers},
	}
}

// maxExplained is the most inputs that a sentence about a choice is worth repeating on.
const maxExplained = 12

// explainChoice tells the model, in words, of the alternatives that left the schema's root.
func explainChoice(inputs []source.Input, choices [][]string) {
	involved := slices.Concat(choices...)
	if len(involved) > maxExplained {
		return
	}
	var ways []string
	for _, choice := range choices {
		var names []string
		for _, in := range inputs {
			if slices.Contains(choice, in.Place.Name) {
				names = append(names, in.Name)
			}
		}
		if way := strings.Join(names, " and "); !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	advice := "Give " + strings.Join(ways, ", or ") + "."
	for i, in := range inputs {
		if slices.Contains(involved, in.Place.Name) {
			inputs[i].Schema = in.Schema.Described(schema.Sentences(in.Schema.Resolved().Description, advice))
		}
	}
}
