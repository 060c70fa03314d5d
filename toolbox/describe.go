package toolbox

import (
	"cmp"
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

// describeSummary is what a model is told of the describe tool.
const describeSummary = "Show a tool's inputs, and whether its calls wait for a person."

func describeTool() builtin { return builtin{name: "describe", inputs: []input{toolInput()}} }

// A toolDescription is the result of describe.
type toolDescription struct {
	Tool        string              `json:"tool"`
	Description string              `json:"description"`
	Waits       bool                `json:"waits"`
	InputSchema json.RawMessage     `json:"inputSchema"`
	Answer      string              `json:"answer,omitempty"`
	IDSources   []toolspec.IDSource `json:"idSources,omitempty"`
}

// describe answers a model's use of the describe tool.
func (b *Box) describe(ctx context.Context, arguments json.RawMessage) (*Result, error) {
	var args struct {
		Tool string `json:"tool"`
	}
	if _, err := readArguments(b, describeTool(), arguments, &args); err != nil {
		return nil, err
	}
	entry, err := b.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	list, err := dialect.New(&toolspec.Set{Tools: []toolspec.Tool{entry.shown()}}, dialect.MCP)
	if err != nil {
		return nil, err
	}
	data, err := jsonv2.Marshal(toolDescription{
		Tool:        list.Tools[0].Name,
		Description: list.Tools[0].Description,
		Waits:       entry.waits(),
		InputSchema: entry.Tool.InputSchema,
		Answer:      cmp.Or(entry.Tool.Answer, entry.Learned),
		IDSources:   entry.idSources(),
	})
	return textResult(string(data)), err
}
