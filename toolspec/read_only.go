package toolspec

import (
	"encoding/json"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// WithoutReadOnly returns a call's inputs without the properties that [Body.ReadOnly] names.
// Inputs that are not a JSON object within the limits are returned as they are, for the check to refuse.
func (t *Tool) WithoutReadOnly(inputs json.RawMessage) json.RawMessage {
	if t.HTTP == nil || t.HTTP.Body == nil || len(t.HTTP.Body.ReadOnly) == 0 {
		return inputs
	}
	given, err := validate.Read(inputs)
	if err != nil || given.Kind() != document.Object {
		return inputs
	}
	readOnly := document.SetOf(slices.Clip(t.HTTP.Body.ReadOnly))
	kept := append(make([]byte, 0, given.Size()), '{')
	for name, value := range given.Members() {
		place, isInput := t.HTTP.Inputs[name]
		switch {
		case !isInput && readOnly.Has(name):
		case place.In == InWholeBody && !place.File && value.Kind() == document.Object:
			kept = append(document.AppendKey(kept, name), '{')
			for key, member := range value.Members() {
				if !readOnly.Has(key) {
					kept = member.AppendJSON(document.AppendKey(kept, key))
				}
			}
			kept = append(kept, '}')
		default:
			kept = value.AppendJSON(document.AppendKey(kept, name))
		}
	}
	return append(kept, '}')
}
