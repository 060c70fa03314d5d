package dialect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxDescription is the most characters that every provider takes.
	maxDescription = 1024

	intentName   = `"` + approvaldefaults.Intent + `"`
	intentSchema = `{"type":"string",` +
		`"description":"One sentence for the person who approves this call: what it does, and why."}`
)

// description cuts the tool's own words, if it must, to keep the reason whole.
func description(t *toolspec.Tool) string {
	reason := ""
	if t.Approval != nil {
		because := schema.Clip(t.Approval.Because, maxDescription/2)
		reason = strings.TrimRight("\n\nEach call waits for a person's approval. "+because, " ")
	}
	room := maxDescription - utf8.RuneCountInString(reason)
	return schema.Clip(cmp.Or(t.Description, t.Name), room) + reason
}

// withIntent returns the tool's schema, with intent added if the tool waits.
func withIntent(t *toolspec.Tool) ([]byte, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(t.InputSchema), []byte("{")) {
		return nil, errors.New("it is not an object")
	}
	if t.Approval == nil {
		return t.InputSchema, nil
	}
	root, err := splitRoot(t.InputSchema)
	if err != nil {
		return nil, err
	}
	if namesIntent(root.properties) {
		return nil, errors.New(`the tool waits, and has an input named "intent" of its own`)
	}
	out := make([]byte, 0, len(t.InputSchema)+len(intentSchema)+64)
	out = append(out, `{"type":"object","properties":`...)
	out = appendExtended(out, root.properties, intentName+":"+intentSchema)
	out = append(out, `,"required":`...)
	out = appendExtended(out, root.required, intentName)
	out = append(out, root.others...)
	return append(out, '}'), nil
}

// rootMembers is the JSON of the members of a schema's root, without its type.
type rootMembers struct {
	properties []byte
	required   []byte
	// others holds the rest, each with its key and a comma before it.
	others []byte
}

// splitRoot builds no tree, since it runs for every tool that waits.
func splitRoot(inputSchema []byte) (rootMembers, error) {
	root := rootMembers{properties: []byte("{}"), required: []byte("[]")}
	dec := jsontext.NewDecoder(bytes.NewBuffer(inputSchema), jsontext.AllowDuplicateNames(true))
	if _, err := dec.ReadToken(); err != nil {
		return root, err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return root, err
		}
		key := token.String()
		value, err := dec.ReadValue()
		switch {
		case err != nil:
			return root, err
		case key == "properties" && value.Kind() == '{':
			root.properties = bytes.Clone(value)
		case key == "required" && value.Kind() == '[':
			root.required = bytes.Clone(value)
		case key != "type":
			root.others = append(root.others, ',')
			root.others = document.AppendString(root.others, key)
			root.others = append(root.others, ':')
			root.others = append(root.others, value...)
		}
	}
	return root, nil
}

func namesIntent(properties []byte) bool {
	if !bytes.Contains(properties, []byte(intentName)) {
		return false
	}
	doc, err := document.Parse(context.Background(), "JSON", nil, string(properties), limits)
	return err == nil && doc.Root().Get(approvaldefaults.Intent).Given()
}

// appendExtended appends an object or a list, with one more member at its end.
func appendExtended(out, container []byte, member string) []byte {
	last := len(container) - 1
	out = append(out, bytes.TrimSpace(container[:last])...)
	out = document.AppendComma(out)
	out = append(out, member...)
	return append(out, container[last])
}
