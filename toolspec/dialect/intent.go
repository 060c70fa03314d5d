package dialect

import (
	"bytes"
	"cmp"
	"errors"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxDescription is the most characters that every provider takes.
	maxDescription = 1024
	// maxNotice is how many of them may say which calls wait, and why.
	maxNotice = maxDescription * 3 / 4

	intentSchema = `{"type":"string",` +
		`"description":"One sentence for the person who approves this call: what it does, and why."}`
)

// description cuts the tool's own words, if it must, to keep the reason whole.
func description(t *toolspec.Tool) string {
	reason := ""
	if t.Approval != nil {
		clipped := *t.Approval
		clipped.Because = schema.Clip(clipped.Because, maxDescription/2)
		reason = "\n\n" + schema.Clip(clipped.Notice(), maxNotice)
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
	if toolschema.HasInput(t.InputSchema, approvaldefaults.Intent) {
		return nil, errors.New(`the tool waits, and has an input named "intent" of its own`)
	}
	return toolschema.WithInput(t.InputSchema, approvaldefaults.Intent, intentSchema, true)
}
