package toolbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// These bound one answer of an MCP server, beside maxAnswer for all its text and maxFile for each of its files.
const (
	maxFiles     = 20
	maxFileTotal = 12 << 20
	maxBlocks    = 500
)

// A block is one item of a result's content, of any type. Its files are still in base64.
type block struct {
	Type        string
	Text        string
	Data        string
	MIMEType    string
	Annotations json.RawMessage
	Resource    *struct {
		URI, MIMEType, Text string
		Blob                *string
	}
}

// A blockCopier passes on the blocks of one answer, within the limits.
type blockCopier struct {
	content []Part
	// textLeft is how many more bytes a model may be given to read, and textCut how many it was not given.
	textLeft, textCut int
	files, fileBytes  int
	// rest is the place of the first text that was left out.
	rest string
}

// blocksContent gives the blocks of an MCP server's answer as they are. Its structured content follows as text.
func (r *reading) blocksContent(body []byte) []Part {
	var result struct {
		Content           []json.RawMessage
		StructuredContent json.RawMessage
	}
	// A model reads on in the blocks as JSON, without the files that it has been given already.
	if r.View.ReadFrom != "" || json.Unmarshal(body, &result) != nil {
		return r.fit(redact.RewriteFiles(body, func([]byte) []byte { return nil }), "")
	}
	c := &blockCopier{textLeft: maxAnswer}
	for i, written := range result.Content[:min(len(result.Content), maxBlocks)] {
		var b block
		if json.Unmarshal(written, &b) != nil {
			b = block{}
		}
		room := c.textLeft
		c.add(b, written)
		if c.textCut > 0 && c.rest == "" {
			c.rest = fmt.Sprintf("/content/%d", i) + b.placeOfText(room)
		}
	}
	if len(result.Content) > maxBlocks {
		c.rest = cmp.Or(c.rest, fmt.Sprintf("/content/%d", maxBlocks))
		c.note("The answer was cut: these are the first %d of its %d blocks.", maxBlocks, len(result.Content))
	}
	if c.textCut > 0 {
		c.note("The answer was cut: %d bytes of its text are left out, since the limit is %d.", c.textCut, maxAnswer)
	}
	if c.rest != "" {
		c.note("%s", r.readOn(c.rest))
	}
	if result.StructuredContent != nil {
		c.content = append(c.content, r.fit(result.StructuredContent, "/structuredContent")...)
	}
	return c.content
}

// placeOfText returns the place, inside the block, of its text from an offset on.
func (b block) placeOfText(offset int) string {
	switch {
	case b.Type == "text":
		return fmt.Sprintf("/text/%d", offset)
	case b.Type == "resource" && b.Resource != nil && b.Resource.Blob == nil:
		return fmt.Sprintf("/resource/text/%d", offset)
	}
	return ""
}

func (c *blockCopier) add(b block, written json.RawMessage) {
	switch {
	case b.Type == "text":
		c.addText(b.Text, b.Annotations)
	case b.Type == "image", b.Type == "audio":
		if data, ok := c.takeFile(b.Data, b.MIMEType); ok {
			file := Part{Kind: Kind(b.Type), MediaType: b.MIMEType, Data: data, Annotations: b.Annotations}
			c.content = append(c.content, file)
		}
	case b.Type == "resource" && b.Resource != nil:
		c.addResource(b)
	case b.Type == "resource_link":
		c.addLink(written)
	default: // A client would refuse the whole result for a block that it cannot read.
		c.addText(string(written), nil)
	}
}

func (c *blockCopier) addText(text string, annotations json.RawMessage) {
	if text = c.takeText(text); text != "" {
		c.content = append(c.content, Part{Kind: Text, Text: text, Annotations: annotations})
	}
}

func (c *blockCopier) addResource(b block) {
	resource := Part{
		Kind:        Resource,
		URI:         clipNote(b.Resource.URI),
		MediaType:   clipNote(b.Resource.MIMEType),
		Annotations: b.Annotations,
	}
	if b.Resource.Blob != nil {
		var ok bool
		resource.Data, ok = c.takeFile(*b.Resource.Blob, b.Resource.MIMEType)
		if !ok {
			return
		}
	} else {
		resource.Text = c.takeText(b.Resource.Text)
	}
	// MCP clients refuse a resource that has neither text nor blob.
	if resource.Text == "" && resource.Data == nil {
		c.addText("The resource "+resource.URI+" is empty.", nil) // Past the limit, this is left out too.
		return
	}
	c.content = append(c.content, resource)
}

// addLink gives a link whole, or else as text, since part of a URI leads elsewhere.
func (c *blockCopier) addLink(written json.RawMessage) {
	var link struct{ URI, Name string }
	if len(written) > c.textLeft || json.Unmarshal(written, &link) != nil || link.URI == "" || link.Name == "" {
		c.addText(string(written), nil)
		return
	}
	c.textLeft -= len(written)
	c.content = append(c.content, Part{Kind: Link, URI: link.URI, Text: string(written)})
}

// takeText returns as much of a text as there is room for.
func (c *blockCopier) takeText(text string) string {
	room := c.textLeft
	c.textLeft = max(0, room-len(text))
	c.textCut += max(0, len(text)-room)
	if room == 0 {
		return ""
	}
	return clip(text, room)
}

// takeFile returns a file whole, or else notes in its place why it is left out.
func (c *blockCopier) takeFile(encoded, mediaType string) (data []byte, ok bool) {
	name := "A file of " + clip(cmp.Or(mediaType, "no stated type"), 100)
	data, err := redact.DecodeBase64(encoded)
	switch {
	case strings.Contains(encoded, redact.Mask):
		c.note("%s was left out, since it spells a secret.", name)
	case err != nil:
		c.note("%s was left out, since it is not in base64.", name)
	case len(data) > maxFile:
		c.note("%s was left out, since it has %d bytes and the limit is %d MiB.", name, len(data), maxFile>>20)
	case c.files == maxFiles || c.fileBytes+len(data) > maxFileTotal:
		c.note("%s was left out, since the limit of one answer is %d files and %d MiB.", name, maxFiles, maxFileTotal>>20)
	default:
		c.files++
		c.fileBytes += len(data)
		return data, true
	}
	return nil, false
}

func (c *blockCopier) note(format string, args ...any) {
	c.content = append(c.content, textParts(fmt.Sprintf(format, args...))...)
}
