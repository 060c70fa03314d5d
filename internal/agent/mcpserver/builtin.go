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

// These are the inputs of the built-in tools, each as a member of a schema's properties.
const (
	toolInput   = `"tool":{"type":"string","description":"The tool's name."}`
	queryInput  = `"query":{"type":"string","description":"A few words, such as: refund a charge."}`
	limitInput  = `"limit":{"type":"integer","minimum":1,"maximum":50,"default":10}`
	inputsInput = `"inputs":{"type":"object","additionalProperties":true,"description":"The tool's inputs."}`
	idInput     = `"id":{"type":"string","minLength":1,"description":"The id of the call."}`
	intentInput = `"intent":{"type":"string","description":"Needed if the tool waits. ` +
		`One sentence for the person who approves the call: what it does, and why."}`
	fieldsInput = `"fields":{"type":"array","items":{"type":"string","minLength":1},"maxItems":200,"description":` +
		`"Keep only these fields of a JSON answer. A dot leads into an object, or into each item of a list: data.id."}`
)

// defaultSearchLimit is the default that limitInput states.
const defaultSearchLimit = 10

// objectSchema returns the schema of an object with these properties and no others, of which one is required.
func objectSchema(required string, properties ...string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{` + strings.Join(properties, ",") + `},` +
		`"required":["` + required + `"],"additionalProperties":false}`)
}

func readOnlyHints() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{
		ReadOnlyHint:    true,
		IdempotentHint:  true,
		DestructiveHint: new(false),
		OpenWorldHint:   new(false),
	}
}

func searchTool(description string) *mcp.Tool {
	return &mcp.Tool{
		Name:        "search",
		Description: description,
		InputSchema: objectSchema("query", queryInput, limitInput),
		Annotations: readOnlyHints(),
	}
}

func describeTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "describe",
		Description: "Show a tool's inputs, and whether its calls wait for a person.",
		InputSchema: objectSchema("tool", toolInput),
		Annotations: readOnlyHints(),
	}
}

func callTool(description string) *mcp.Tool {
	return &mcp.Tool{
		Name:        "call",
		Description: description,
		InputSchema: objectSchema("tool", toolInput, inputsInput, intentInput, fieldsInput),
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
	}
}

func waitTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "wait",
		Description: "Wait for a person to decide a call, and get its answer. " +
			"It sends nothing, so it is safe to repeat.",
		InputSchema: objectSchema("id", idInput, fieldsInput),
		Annotations: readOnlyHints(),
	}
}

// arguments holds the arguments of all four built-in tools. Each tool's schema admits only its own.
type arguments struct {
	Query string `json:"query"`
	// Limit is not an int, because JSON Schema takes 5.0 as an integer.
	Limit  float64         `json:"limit"`
	Tool   string          `json:"tool"`
	Inputs json.RawMessage `json:"-"`
	Intent string          `json:"intent"`
	ID     string          `json:"id"`
	Fields []string        `json:"fields"`
}

// readArguments checks and decodes a built-in tool's arguments. It takes null for absent, as models write it.
func readArguments(tool *mcp.Tool, given json.RawMessage) (arguments, error) {
	if string(given) == "null" {
		given = nil
	}
	members, err := api.ParseObject(given)
	if err != nil {
		return arguments{}, fmt.Errorf("the arguments are %w", err)
	}
	var args arguments
	var present api.Object
	for _, m := range members {
		// The inputs are not checked here, since they may be large and the workspace checks them.
		if m.Name == "inputs" && m.Value[0] == '{' {
			args.Inputs = m.Value
			m.Value = json.RawMessage("{}")
		}
		if string(m.Value) != "null" {
			present = append(present, m)
		}
	}

	schema, _ := tool.InputSchema.(json.RawMessage)
	checker, err := toolspec.NewChecker(schema)
	if err != nil {
		return arguments{}, err
	}
	data := present.JSON()
	if err := checker.Check(data); err != nil {
		return arguments{}, err
	}
	err = api.Unmarshal(data, &args)
	return args, err
}

// A searchMatch is one tool in the result of search.
type searchMatch struct {
	Tool        string `json:"tool"`
	Description string `json:"description"`
	Waits       bool   `json:"waits"`
}

func (a *agent) search(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	// An empty query would match every tool.
	query := cmp.Or(args.Query, " ")
	found, err := a.client.Search(ctx, "", query, cmp.Or(int(args.Limit), defaultSearchLimit))
	if err != nil {
		return nil, err
	}
	if len(found.Tools) == 0 {
		return textResult("[]", "No tool matches. Try other words."), nil
	}
	var matches []searchMatch
	for _, t := range found.Tools {
		summary, _, _ := strings.Cut(t.Description, "\n")
		matches = append(matches, searchMatch{Tool: nameOf(t.ID), Description: summary, Waits: t.Approval != nil})
	}
	data, err := api.Marshal(matches)
	return textResult(string(data)), err
}

// A toolDescription is the result of describe.
type toolDescription struct {
	Tool        string          `json:"tool"`
	Description string          `json:"description"`
	Waits       bool            `json:"waits"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Answer      string          `json:"answer,omitempty"`
}

func (a *agent) describe(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	tool, err := a.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	data, err := api.Marshal(toolDescription{
		Tool:        nameOf(tool.spec.ID),
		Description: tool.forModel.Tools[0].Description,
		Waits:       tool.waits,
		InputSchema: tool.spec.InputSchema,
		Answer:      cmp.Or(tool.spec.Answer, tool.learnedAnswer),
	})
	return textResult(string(data)), err
}
