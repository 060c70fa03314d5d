package dialect

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A provider is what differs between formats, outside the schemas.
type provider struct {
	name        string
	most        int    // tools in one request; 0 if no limit is known
	open, close string // around the list
	schemaKey   string
}

func providerOf(format Format) (provider, bool) {
	switch format {
	case MCP:
		return provider{"MCP", 0, `{"tools":[`, "]}", "inputSchema"}, true
	case OpenAI, OpenAIStrict:
		return provider{"OpenAI's Chat Completions API", 128, "[", "]", "parameters"}, true
	case Anthropic:
		return provider{"Anthropic", 0, "[", "]", "input_schema"}, true
	case Gemini:
		return provider{"Gemini", 512, `[{"functionDeclarations":[`, "]}]", "parameters"}, true
	}
	return provider{}, false
}

// WriteJSON writes the list as its provider takes it, with each tool on a line.
func (l *List) WriteJSON(w io.Writer) error {
	p, _ := providerOf(l.format)
	if l.format == Gemini && len(l.Tools) == 0 { // it refuses an entry that declares nothing
		p.open, p.close = "[", "]"
	}
	out := bufio.NewWriterSize(w, 64<<10)
	line := []byte(p.open)
	for i := range l.Tools {
		if i > 0 {
			line = append(line, ',')
		}
		line = l.appendTool(append(line, '\n'), &l.Tools[i], p)
		_, _ = out.Write(line) // Flush returns the first error
		line = line[:0]
	}
	_, _ = out.Write(append(line, "\n"+p.close+"\n"...))
	return out.Flush()
}

// MarshalJSON returns what [List.WriteJSON] writes, so that a List can be a field of a request.
func (l *List) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := l.WriteJSON(&out)
	return out.Bytes(), err
}

func (l *List) appendTool(out []byte, t *Tool, p provider) []byte {
	wrapped := l.format == OpenAI || l.format == OpenAIStrict
	if wrapped {
		out = append(out, `{"type":"function","function":`...)
	}
	out = appendText(appendText(append(out, '{'), "name", t.Name), "description", t.Description)
	if t.Schema != nil {
		out = append(document.AppendKey(out, p.schemaKey), t.Schema...)
	}
	switch {
	case wrapped: // left unsaid, some of OpenAI's APIs try to make a tool strict
		out = append(appendFlag(out, "strict", t.Strict), '}')
	case l.format == MCP && t.source != nil:
		out = appendAnnotations(out, t.source)
	}
	return append(out, '}')
}

// appendAnnotations spells out all four hints, since clients disagree on the defaults.
func appendAnnotations(out []byte, t *toolspec.Tool) []byte {
	// Clients run a read-only tool without asking, so one that waits is never marked so.
	reads := t.ReadOnly && t.Approval == nil
	var said toolspec.MCPAnnotations
	if t.MCP != nil {
		said = t.MCP.Annotations
	}
	method, _ := t.Route()
	out = append(appendText(out, "title", said.Title), `,"annotations":{`...)
	out = appendFlag(out, "readOnlyHint", reads)
	out = appendFlag(out, "destructiveHint", !reads && *cmp.Or(said.Destructive, new(true)))
	out = appendFlag(out, "idempotentHint", reads || *cmp.Or(said.Idempotent, new(method == http.MethodPut || method == http.MethodDelete)))
	out = appendFlag(out, "openWorldHint", *cmp.Or(said.OpenWorld, new(true)))
	return append(out, '}')
}

// appendText appends a member, unless its text is empty.
func appendText(out []byte, key, text string) []byte {
	if text == "" {
		return out
	}
	return document.AppendString(document.AppendKey(out, key), text)
}

func appendFlag(out []byte, key string, value bool) []byte {
	return strconv.AppendBool(document.AppendKey(out, key), value)
}

// appendList appends a member whose items are JSON already.
func appendList(out []byte, key string, items []string) []byte {
	out = append(document.AppendKey(out, key), '[')
	for _, item := range items {
		out = append(document.AppendComma(out), item...)
	}
	return append(out, ']')
}
