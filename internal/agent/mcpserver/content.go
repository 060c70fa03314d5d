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
