package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	toolInput   = `"tool":{"type":"string","description":"The tool's name."}`
	fieldsInput = `"fields":{"type":"array","items":{"type":"string","minLength":1},"maxItems":200,"description":` +
		`"Keep only these fields of a JSON answer. A dot leads into an object, or into each item of a list: data.id."}`
)

func builtin(name, description string, reads bool, required, properties string) *mcp.Tool {
	return &mcp.Tool{
		Name: name, Description: description,
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":["` + required + `"],"additionalProperties":false}`),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads, IdempotentHint: reads, DestructiveHint: new(!reads), OpenWorldHint: new(!reads)},
	}
}

func searchTool(description string) *mcp.Tool {
	return builtin("search", description, true, "query",
		`"query":{"type":"string","description":"A few words, such as: refund a charge."},"limit":{"type":"integer","minimum":1,"maximum":50,"default":10}`)
}

func describeTool() *mcp.Tool {
	return builtin("describe", "Show a tool's inputs, and whether its calls wait for a person.", true, "tool", toolInput)
}

func callTool(description string) *mcp.Tool {
	return builtin("call", description, false, "tool", toolInput+
		`,"inputs":{"type":"object","additionalProperties":true,"description":"The tool's inputs."}`+
		`,"intent":{"type":"string","description":"Needed if the tool waits. One sentence for the person who approves the call: what it does, and why."},`+fieldsInput)
}

func waitTool() *mcp.Tool {
	return builtin("wait", "Wait for a person to decide a call, and get its answer. It sends nothing, so it is safe to repeat.", true, "id",
		`"id":{"type":"string","minLength":1,"description":"The id of the call."},`+fieldsInput)
}

// arguments holds those of all four tools. Each tool's schema admits only its own.
type arguments struct {
	Query  string          `json:"query"`
	Limit  float64         `json:"limit"` // 5.0 is an integer to JSON Schema
	Tool   string          `json:"tool"`
	Inputs json.RawMessage `json:"-"`
	Intent string          `json:"intent"`
	ID     string          `json:"id"`
	Fields []string        `json:"fields"`
}

// readArguments takes null for absent, as models write it.
func readArguments(tool *mcp.Tool, given json.RawMessage) (args arguments, err error) {
	if string(given) == "null" {
		given = nil
	}
	members, err := api.ParseObject(given)
	if err != nil {
		return args, fmt.Errorf("the arguments are %w", err)
	}
	var present api.Object
	for _, m := range members {
		if m.Name == "inputs" && m.Value[0] == '{' {
			args.Inputs = m.Value // they may be large, and the workspace checks them
			m.Value = json.RawMessage("{}")
		}
		if string(m.Value) != "null" {
			present = append(present, m)
		}
	}
	schema, _ := tool.InputSchema.(json.RawMessage)
	checker, err := toolspec.NewChecker(schema)
	if err == nil {
		err = checker.Check(present.JSON())
	}
	if err == nil {
		err = api.Unmarshal(present.JSON(), &args)
	}
	return args, err
}

func (a *agent) search(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	found, err := a.client.Search(ctx, "", cmp.Or(args.Query, " "), cmp.Or(int(args.Limit), 10)) // an empty query would match all
	if err != nil {
		return nil, err
	}
	type match struct {
		Tool        string `json:"tool"`
		Description string `json:"description"`
		Waits       bool   `json:"waits"`
	}
	var matches []match
	for _, t := range found.Tools {
		summary, _, _ := strings.Cut(t.Description, "\n")
		matches = append(matches, match{nameOf(t.ID), summary, t.Approval != nil})
	}
	data, err := api.Marshal(matches)
	if len(matches) == 0 {
		return say("[]", "No tool matches. Try other words."), err
	}
	return say(string(data)), err
}

func (a *agent) describe(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	o, err := a.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	tool := &o.Tool.Tool
	data, err := api.Marshal(struct {
		Tool        string          `json:"tool"`
		Description string          `json:"description"`
		Waits       bool            `json:"waits"`
		InputSchema json.RawMessage `json:"inputSchema"`
		Answer      string          `json:"answer,omitempty"`
	}{nameOf(tool.ID), o.form.Tools[0].Description, o.waits, tool.InputSchema, cmp.Or(tool.Answer, o.Learned)})
	return say(string(data)), err
}
