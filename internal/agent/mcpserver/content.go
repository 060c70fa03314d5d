package mcpserver

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/toolbox"
)

// contentOf returns a part as the SDK takes it.
func contentOf(part toolbox.Part) mcp.Content {
	var annotations *mcp.Annotations
	if part.Annotations != nil && json.Unmarshal(part.Annotations, &annotations) != nil {
		annotations = nil // A client would refuse the whole result for them.
	}
	switch part.Kind {
	case toolbox.Image:
		return &mcp.ImageContent{MIMEType: part.MediaType, Data: part.Data, Annotations: annotations}
	case toolbox.Audio:
		return &mcp.AudioContent{MIMEType: part.MediaType, Data: part.Data, Annotations: annotations}
	case toolbox.Resource:
		resource := &mcp.ResourceContents{URI: part.URI, MIMEType: part.MediaType, Text: part.Text, Blob: part.Data}
		return &mcp.EmbeddedResource{Resource: resource, Annotations: annotations}
	case toolbox.Link:
		if link := new(mcp.ResourceLink); json.Unmarshal([]byte(part.Text), link) == nil {
			return link
		}
	}
	return &mcp.TextContent{Text: part.Text, Annotations: annotations}
}

// A toolResult is [mcp.CallToolResult] without a MarshalJSON method on itself or on its text. encoding/json
// scans what each such method returns, and for a large answer that takes longer than the rest of the call.
type toolResult struct {
	mcp.ResultBase
	// Content holds a plainText, or else an [mcp.Content], for each part.
	Content    []any  `json:"content"`
	IsError    bool   `json:"isError,omitempty"`
	ResultType string `json:"resultType,omitempty"`
}

type plainText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// typedResultsSince is the revision of the protocol from which a result says that it is complete.
const typedResultsSince = "2026-07-28"

func newToolResult(result *toolbox.Result, revision string) *toolResult {
	made := &toolResult{Content: make([]any, len(result.Parts)), IsError: result.Err != nil}
	for i, part := range result.Parts {
		if part.Kind == toolbox.Text && part.Annotations == nil {
			made.Content[i] = plainText{Type: "text", Text: part.Text}
		} else {
			made.Content[i] = contentOf(part)
		}
	}
	if revision >= typedResultsSince {
		made.ResultType = "complete"
	}
	return made
}
