package toolbox

import (
	"fmt"
)

// View is what a model wants of an answer. Its JSON is that of the inputs by which the model says so.
type View struct {
	// Fields are those to keep of a JSON answer. If there are none, all are kept.
	Fields []string `json:"fields"`
}

// viewInputs returns the inputs of call and wait that make a [View].
func viewInputs() []input {
	return []input{{name: "fields", schema: `{"type":"array","items":{"type":"string","minLength":1},"maxItems":200,` +
		`"description":"Keep only these fields of a JSON answer. ` +
		`A dot leads into an object, or into each item of a list: data.id."}`}}
}

// listedViewInputs returns those that each listed tool gains. A model reads them once for each tool, so they are short.
func listedViewInputs() []input {
	return []input{{name: "fields", schema: `{"type":"array","items":{"type":"string"},` +
		`"description":"Keep only these fields of the answer, such as data.id."}`}}
}

// howToPick tells the model how to ask for another view of the same answer. It is empty if there is no safe way.
func (r *Request) howToPick() string {
	switch {
	case r.CallID != "":
		return fmt.Sprintf("use wait with the id %q and fields, which sends nothing again", r.CallID)
	case r.Entry != nil && r.Entry.Tool.ReadOnly:
		return fmt.Sprintf("use call with the tool %q, the same inputs and fields", nameOf(r.Entry.Tool.ID))
	}
	return ""
}
