package toolbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

// List returns what to give the model as its tools: the catalog's own if they are few, and otherwise search,
// describe and call. The tool acme.create-issue is named acme_create-issue, since model APIs refuse a dot.
func (b *Box) List(ctx context.Context) (*dialect.List, error) {
	found, err := b.catalog.Search(ctx, "", max(b.options.MaxListed, 1))
	if err != nil {
		return nil, err
	}
	set := toolspec.NewSet("", "")
	if found.Among > b.options.MaxListed {
		integrations := strings.Join(found.Integrations, ", ")
		set.Tools = []toolspec.Tool{
			searchTool().listed(fmt.Sprintf("Find tools by what they do, among the %d of %s.", found.Among, integrations)),
			describeTool().listed(describeSummary),
			callTool().listed("Call a tool that search found. Read its inputs with describe first."),
		}
	} else {
		set.Tools, err = b.listedTools(ctx, found.Tools)
		if err != nil {
			return nil, err
		}
		set.Tools = append(set.Tools, callTool().listed(
			"Call one of the other tools, to fetch several pages or to read on in an answer that was cut."))
	}
	if b.options.Wait {
		set.Tools = append(set.Tools, waitTool().listed(
			"Wait for a person to decide a call, and get its answer. It sends nothing, so it is safe to repeat."))
	}
	return dialect.New(set, b.options.Format)
}

// listedTools fetches each of the tools whole, and returns them as they are listed.
func (b *Box) listedTools(ctx context.Context, outlines []*toolspec.Tool) ([]toolspec.Tool, error) {
	var tools []toolspec.Tool
	for _, outline := range outlines {
		entry, err := b.catalog.Tool(ctx, outline.ID)
		if errors.Is(err, integration.ErrNoTool) {
			continue // It has just been removed.
		}
		if err != nil {
			return nil, err
		}
		tool, err := entry.listed()
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// shown returns the tool under the name by which a model knows it, and waiting if the host has it wait.
func (e *Entry) shown() toolspec.Tool {
	tool := *e.Tool
	tool.Name = nameOf(tool.ID)
	switch {
	case e.Asks == "":
	case tool.Approval != nil:
		tool.Approval = &toolspec.Approval{Because: tool.Approval.Because} // No inputs free a call.
	case !tool.TakesIntent():
		tool.Approval = &toolspec.Approval{Because: e.Asks}
	}
	return tool
}

// listed is shown, with the inputs that shape an answer. A tool's own input of such a name wins.
func (e *Entry) listed() (tool toolspec.Tool, err error) {
	tool = e.shown()
	for _, in := range listedViewInputs() {
		if e.takes(in.name) {
			continue
		}
		tool.InputSchema, err = toolschema.WithInput(tool.InputSchema, in.name, in.schema, in.required)
		if err != nil {
			return tool, fmt.Errorf("the input schema of %s: %w", tool.ID, err)
		}
	}
	return tool, nil
}

// takes reports whether the tool has an input of that name.
func (e *Entry) takes(name string) bool { return toolschema.HasInput(e.Tool.InputSchema, name) }
