package toolspec

import (
	"encoding/json"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/mask"
)

// MaskInputs returns a call's inputs as a journal or a log should have them, with "[secret]" in place of each
// credential: an input in Sensitive, or a value at any depth that is named like one or has the format "password".
// It also returns the first thousand texts and numbers that it masked, which an error may repeat.
//
// The inputs need not fit the tool. It returns nil if they are not JSON. With a nil t, it goes by names alone.
func (t *Tool) MaskInputs(inputs json.RawMessage) (masked json.RawMessage, values []string) {
	if t == nil {
		return mask.Inputs(inputs, nil, func(string) bool { return false })
	}
	places := t.Places()
	return mask.Inputs(inputs, t.InputSchema, func(input string) bool {
		if slices.Contains(t.Sensitive, input) {
			return true
		}
		// The definition may have renamed an input whose name in the API is that of a credential.
		wireName := places[input].Name
		return wireName != "" && wireName != input && approvaldefaults.NamesCredential(wireName)
	})
}
