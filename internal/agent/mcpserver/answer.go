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

// These are the most bytes that a model is given.
const (
	maxAnswer  = 40_000
	maxNote    = 4_000
	maxHeaders = 16_000
	// maxFile stays under 5 MB in base64, which is the limit of model APIs.
	maxFile = 3 << 20
)

// textContent returns a part of a result for each text.
func textContent(texts ...string) []mcp.Content {
	var content []mcp.Content
	for _, text := range texts {
		content = append(content, &mcp.TextContent{Text: text})
	}
	return content
}

func textResult(texts ...string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: textContent(texts...)}
}

func clipNote(text string) string { return output.Clip(text, maxNote) }

// A selection is what a model wants of a JSON answer.
type selection struct {
	// fields are those to keep. If there are none, all are kept.
	fields []string
	// howToPick tells the model how to ask for other fields of the same answer.
	howToPick string
}

// answerContent gives a call's answer. JSON goes as text alone, since clients round the numbers in structured content.
func answerContent(call *api.Call, wanted selection) []mcp.Content {
	a := call.Answer
	text, isText := a.Text()
	var content []mcp.Content
	switch {
	case len(a.Body) == 0 && a.Status != 0:
		content = textContent(fmt.Sprintf("The API answered %d, with no body.", a.Status))
	case len(a.Body) == 0:
		content = textContent("The answer is empty.")
	case hasBlocks(a):
		content = blocksContent(a.Body, wanted)
	case isText:
		content = bodyContent(text, wanted)
	default:
		content = fileContent(call.ID, a)
	}
	if a.Cut != "" {
		content = append(content, textContent(a.Cut)...)
	}
	return append(content, headerContent(a)...)
}

// headerContent gives the answer's headers, such as Warning, Link and those that the description declares.
func headerContent(a *integration.Answer) []mcp.Content {
	var written strings.Builder
	_ = a.Header.Write(&written) // A Builder does not fail.
	if written.Len() == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(written.String()), "\r\n")
	for i, line := range lines {
		lines[i] = clipNote(line) // One long header must not push out those that follow.
	}
	return textContent("Headers:\n" + output.Clip(strings.Join(lines, "\n"), maxHeaders))
}

// bodyContent gives an answer that is text, and then any notes on it.
func bodyContent(body []byte, wanted selection) []mcp.Content {
	if len(wanted.fields) > 0 || len(body) > maxAnswer {
		body = listOfValues(body)
	}
	var compact bytes.Buffer
	isJSON := json.Compact(&compact, body) == nil
	if isJSON {
		body = compact.Bytes()
	}
	sketch := func() string { return clipNote(shape.Sketch(shape.Learn("", compact.Bytes()))) }

	var notes []string
	var missing []string
	if len(wanted.fields) > 0 {
		if isJSON {
			body, missing = pick(body, wanted.fields)
		} else {
			notes = append(notes, "The answer is not JSON, so no fields were picked.")
		}
	}
	if len(missing) > 0 {
		names := clipNote(strings.Join(missing, ", "))
		notes = append(notes, fmt.Sprintf("The answer has no %s. Its shape: %s", names, sketch()))
	}
	if len(body) > maxAnswer {
		note := fmt.Sprintf("The answer was cut: this is the first %d of its %d bytes.", maxAnswer, len(body))
		if isJSON {
			note += fmt.Sprintf(" To pick from it, %s. Its shape: %s", wanted.howToPick, sketch())
		}
		notes = append(notes, note)
	}
	content := textContent(output.Clip(string(body), maxAnswer))
	return append(content, textContent(notes...)...)
}

// fileContent gives an answer that is not text, and a note of its size and type.
func fileContent(callID string, a *integration.Answer) []mcp.Content {
	mediaType, _, _ := mime.ParseMediaType(a.ContentType) // It is empty if it cannot be read.
	mediaType = cmp.Or(mediaType, "application/octet-stream")
	note := fmt.Sprintf("The answer is %d bytes of %s.", len(a.Body), mediaType)
	if len(a.Body) > maxFile {
		return textContent(fmt.Sprintf("%s It was left out, since the limit is %d MiB.", note, maxFile>>20))
	}

	imagesForModels := []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	var file mcp.Content
	switch {
	case slices.Contains(imagesForModels, mediaType):
		file = &mcp.ImageContent{MIMEType: mediaType, Data: a.Body}
	case strings.HasPrefix(mediaType, "audio/"):
		file = &mcp.AudioContent{MIMEType: mediaType, Data: a.Body}
	default:
		resource := &mcp.ResourceContents{URI: "spotlight:calls/" + callID, MIMEType: mediaType, Blob: a.Body}
		file = &mcp.EmbeddedResource{Resource: resource}
	}
	return []mcp.Content{file, &mcp.TextContent{Text: note}}
}
