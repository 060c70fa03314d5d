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
	intentSchema = `{"type":"string","description":"One sentence for the person who approves this call: what it does, and why."}`
)

// description cuts the tool's own words, if it must, to keep the reason whole.
func description(t *toolspec.Tool) string {
	text, reason := cmp.Or(t.Description, t.Name), ""
	if t.Approval != nil {
		reason = strings.TrimRight("\n\nEach call waits for a person's approval. "+schema.Clip(t.Approval.Because, maxDescription/2), " ")
	}
	return schema.Clip(text, maxDescription-utf8.RuneCountInString(reason)) + reason
}

// withIntent returns the tool's schema, with intent added if the tool waits.
func withIntent(t *toolspec.Tool) ([]byte, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(t.InputSchema), []byte("{")) {
		return nil, errors.New("it is not an object")
	}
	if t.Approval == nil {
		return t.InputSchema, nil
	}
	out := append(make([]byte, 0, len(t.InputSchema)+len(intentSchema)+64), '{')
	properties, required := []byte("{}"), []byte("[]")
	var rest []byte
	dec := jsontext.NewDecoder(bytes.NewBuffer(t.InputSchema), jsontext.AllowDuplicateNames(true))
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != '}' {
		var token jsontext.Token
		var value jsontext.Value
		if token, err = dec.ReadToken(); err != nil {
			break
		}
		key := token.String()
		switch value, err = dec.ReadValue(); {
		case key == "type":
		case key == "properties" && value.Kind() == '{':
			properties = bytes.Clone(value)
		case key == "required" && value.Kind() == '[':
			required = bytes.Clone(value)
		default:
			rest = append(append(document.AppendString(append(rest, ','), key), ':'), value...)
		}
	}
	if err != nil {
		return nil, err
	}
	if namesIntent(properties) {
		return nil, errors.New(`the tool waits, and has an input named "intent" of its own`)
	}
	out = extend(append(out, `"type":"object","properties":`...), properties, intentName+":"+intentSchema)
	out = extend(append(out, `,"required":`...), required, intentName)
	return append(append(out, rest...), '}'), nil
}

func namesIntent(properties []byte) bool {
	if !bytes.Contains(properties, []byte(intentName)) {
		return false
	}
	doc, err := document.Parse(context.Background(), "JSON", nil, string(properties), limits)
	return err == nil && doc.Root().Get(approvaldefaults.Intent).Given()
}

// extend appends an object or a list, with one more member at its end.
func extend(out, container []byte, member string) []byte {
	last := len(container) - 1
	out = document.AppendComma(append(out, bytes.TrimSpace(container[:last])...))
	return append(append(out, member...), container[last])
}
