package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/shape"
)

// The most that a model is given, in bytes.
const (
	longestAnswer = 40_000
	longestNote   = 4_000
	largestFile   = 3 << 20 // under 5 MB in base64, where model APIs stop
)

func text(s string) mcp.Content { return &mcp.TextContent{Text: s} }

func say(texts ...string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{}
	for _, s := range texts {
		result.Content = append(result.Content, text(s))
	}
	return result
}

func quotes(message string, a *integration.Answer) bool {
	return strings.Contains(message, string(bytes.TrimSpace(a.Body)))
}

// answer gives JSON as text alone, since clients round the numbers in structured
// content. again says how to ask for fields.
func answer(call *api.Call, fields []string, again string) []mcp.Content {
	a := call.Answer
	var content []mcp.Content
	switch {
	case len(a.Body) == 0 && a.Status != 0:
		content = say(fmt.Sprintf("The API answered %d, with no body.", a.Status)).Content
	case len(a.Body) == 0:
		content = say("The answer is empty.").Content
	case a.IsText():
		content = say(readable(a.Body, fields, again)...).Content
	default:
		content = file(call.ID, a)
	}
	return append(content, headers(a)...)
}

// headers gives those that help with the next call, such as Link and Retry-After.
func headers(a *integration.Answer) []mcp.Content {
	var lines strings.Builder
	if _ = a.Header.Write(&lines); lines.Len() == 0 { // a Builder does not fail
		return nil
	}
	return say("Headers:\n" + output.Clip(strings.TrimSpace(strings.ReplaceAll(lines.String(), "\r", "")), longestNote)).Content
}

// readable returns the answer, then any notes on it.
func readable(body []byte, fields []string, again string) []string {
	var compact bytes.Buffer
	var notes []string
	isJSON := json.Compact(&compact, body) == nil
	if isJSON {
		body = compact.Bytes()
	}
	sketch := func() string { return output.Clip(shape.Sketch(shape.Learn("", compact.Bytes())), longestNote) }
	if len(fields) > 0 && !isJSON {
		notes = append(notes, "The answer is not JSON, so no fields were picked.")
	} else if len(fields) > 0 {
		var missing []string
		if body, missing = pick(body, fields); len(missing) > 0 {
			notes = append(notes, fmt.Sprintf("The answer has no %s. Its shape: %s", output.Clip(strings.Join(missing, ", "), longestNote), sketch()))
		}
	}
	if len(body) > longestAnswer {
		note := fmt.Sprintf("The answer was cut: this is the first %d of its %d bytes.", longestAnswer, len(body))
		if isJSON {
			note += fmt.Sprintf(" To pick from it, %s. Its shape: %s", again, sketch())
		}
		notes = append(notes, note)
	}
	return append([]string{output.Clip(string(body), longestAnswer)}, notes...)
}

func file(id string, a *integration.Answer) []mcp.Content {
	mediaType, _, _ := mime.ParseMediaType(a.ContentType) // it is empty if it cannot be read
	mediaType = cmp.Or(mediaType, "application/octet-stream")
	note := fmt.Sprintf("The answer is %d bytes of %s.", len(a.Body), mediaType)
	var content mcp.Content
	switch {
	case len(a.Body) > largestFile:
		return say(fmt.Sprintf("%s It was left out, since the limit is %d MiB.", note, largestFile>>20)).Content
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType): // models take no others
		content = &mcp.ImageContent{MIMEType: mediaType, Data: a.Body}
	case strings.HasPrefix(mediaType, "audio/"):
		content = &mcp.AudioContent{MIMEType: mediaType, Data: a.Body}
	default:
		content = &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "spotlight:calls/" + id, MIMEType: mediaType, Blob: a.Body}}
	}
	return []mcp.Content{content, text(note)}
}
