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

// WriteJSON writes the list as its provider takes it, with each tool on a line.
func (l *List) WriteJSON(w io.Writer) error {
	p := &l.provider
	if len(l.Tools) == 0 && p.empty != "" {
		_, err := io.WriteString(w, p.empty)
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	line := []byte(p.opening)
	for i := range l.Tools {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, '\n')
		line = p.appendTool(line, &l.Tools[i])
		_, _ = out.Write(line) // Flush returns the first error.
		line = line[:0]
	}
	_, _ = out.Write(append(line, "\n"+p.closing+"\n"...))
	return out.Flush()
}

// MarshalJSON returns what [List.WriteJSON] writes, so that a List can be a field of a request.
func (l *List) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := l.WriteJSON(&out)
	return out.Bytes(), err
}

func (p *provider) appendTool(out []byte, t *Tool) []byte {
	out = append(out, cmp.Or(p.toolOpening, "{")...)
	out = appendText(out, "name", t.Name)
	out = appendText(out, "description", t.Description)
	if t.Schema != nil {
		out = append(document.AppendKey(out, p.schemaKey), t.Schema...)
	}
	if p.annotated && t.source != nil {
		out = appendAnnotations(out, t.source)
	}
	if p.saysStrict {
		out = appendFlag(out, "strict", t.Strict)
	}
	return append(out, cmp.Or(p.toolClosing, "}")...)
}

// appendAnnotations spells out all four hints, since clients disagree on the defaults.
func appendAnnotations(out []byte, t *toolspec.Tool) []byte {
	// Clients run a read-only tool without asking, so one that waits is never marked so.
	reads := t.ReadOnly && t.Approval == nil
	hints, _ := t.Hints()
	method, _ := t.Route()
	idempotentMethod := method == http.MethodPut || method == http.MethodDelete

	out = appendText(out, "title", hints.Title)
	out = append(out, `,"annotations":{`...)
	out = appendFlag(out, "readOnlyHint", reads)
	out = appendFlag(out, "destructiveHint", !reads && hintOr(hints.Destructive, true))
	out = appendFlag(out, "idempotentHint", reads || hintOr(hints.Idempotent, idempotentMethod))
	out = appendFlag(out, "openWorldHint", hintOr(hints.OpenWorld, true))
	return append(out, '}')
}

func hintOr(hint *bool, otherwise bool) bool {
	if hint == nil {
		return otherwise
	}
	return *hint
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
