package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// Rules says which operations become tools, how they look, and which of them
// wait. A pattern is a name with *, or tag:, method: or path: and a pattern.
// A route is a method and a path, such as "DELETE /drafts/{id}".
type Rules struct {
	// Include lists patterns for the operations to keep. Empty keeps all.
	Include []string `json:"include,omitempty"`
	// Exclude lists patterns for the operations to leave out. It wins over include.
	Exclude []string `json:"exclude,omitempty"`
	// Approval overrides whether tools wait, by name, route or pattern. False and unless take no pattern.
	Approval map[string]approvaldefaults.Override `json:"approval,omitempty"`
	// Adjust changes tools, by name, route or pattern.
	Adjust map[string]Adjustment `json:"adjust,omitempty"`
	// SchemaBytes is the size, as compact JSON, past which an input schema is cut. The default is 32768.
	SchemaBytes int `json:"schemaBytes,omitzero"`
}

// Adjustment changes a generated tool.
type Adjustment struct {
	// Name renames the tool. Rules that are written for its old name still hold.
	Name string `json:"name,omitempty"`
	// Description replaces the tool's description.
	Description string `json:"description,omitempty"`
	// Keywords lists further words or phrases that a search finds the tool by.
	Keywords []string `json:"keywords,omitempty"`
	// MediaType is the media type that an OpenAPI operation's body is written in, listed in the description or not.
	MediaType string `json:"mediaType,omitempty"`
	// Headers go on each of the tool's calls, in place of the source's of the same name.
	Headers map[string]string `json:"headers,omitempty"`
	// Inputs changes or adds inputs, by name. Names joined by dots lead to a field inside one.
	Inputs map[string]InputAdjustment `json:"inputs,omitempty"`
	// Fields chooses the fields of a JSON answer for a caller that chooses none. A minus sign leaves one out.
	Fields []string `json:"fields,omitempty"`
	// Hide names fields that are removed from every answer, at any depth, so that no caller gets them.
	Hide []string `json:"hide,omitempty"`
}

// InputAdjustment changes one input of a generated tool.
type InputAdjustment struct {
	// As renames the input. The API still gets its own name.
	As string `json:"as,omitempty"`
	// Value pins the input: it leaves the schema, and no caller can override it.
	Value json.RawMessage `json:"value,omitempty"`
	// Secret fills the input with a stored secret, named as secret.NAME, as each call is sent. It leaves the schema.
	Secret string `json:"secret,omitempty"`
	// Description replaces the input's description.
	Description string `json:"description,omitempty"`
	// Sensitive keeps the input's value out of the journal, hooks and logs.
	Sensitive bool `json:"sensitive,omitzero"`
	// Schema replaces the input's JSON Schema, where the source's is wrong.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Required says whether every call must give the input, whatever the source says.
	Required *bool `json:"required,omitzero"`
	// In is where the input goes: query, header, cookie, body or whole-body, or argument for MCP.
	// With schema, it adds an input that the source does not describe.
	In Location `json:"in,omitempty"`
}
