package diff

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// Set is what is compared of a tool set.
type Set struct {
	Integration string
	Name        string
	Types       string
	Tools       []Tool
	// PassedOver holds the names of the tools that could not be offered.
	PassedOver map[string]bool
	// Rest is all else that counts. It is compared by its JSON form, and any change to it is sensitive.
	Rest any
}

// Tool is what is compared of a tool. It is the same for every kind of source.
type Tool struct {
	Name        string
	Description string
	InputSchema []byte
	// Cut says that InputSchema lost its deep parts to fit a limit.
	Cut      bool
	ReadOnly bool
	// Waits says that its calls wait for a person, and Because is the reason.
	Waits   bool
	Because string
	// Unless is the JSON of the condition under which a call does not wait, and Condition says it in words.
	Unless    string
	Condition string
	Address   Address
	// Places says where each input goes.
	Places map[string]Place
	Pinned map[string]json.RawMessage
	// Sensitive names the inputs that a journal masks whole.
	Sensitive []string
	// Fields chooses the fields of an answer by default, and Hide names those that no caller gets.
	Fields []string
	Hide   []string
	// Rule is the schema that the inputs must fit together, and RuleField is where Rest has it.
	Rule      []byte
	RuleField string
	// Read is how the tool is judged for looking like a write. It is nil unless it is a generated read.
	Read *approvaldefaults.Read
	// Rest is all else that counts, with the binding. It is compared by its JSON
	// form, so that a field which a tool gains is compared too.
	Rest any
}

// Address is where a tool's calls go.
type Address struct {
	// Origin is the scheme and host, and Base is the path that a source's tools share.
	Origin string
	Base   string
	// Operation is the method and the target.
	Operation string
	// Private holds the parts of the URL that may be credentials. They are compared, and never shown.
	Private string
}

// Place is where an input goes.
type Place struct {
	// In is the part of the request, and Name is the input's name there.
	In   string
	Name string
	// MayHoldCredential says that APIs take credentials in that part of a request.
	MayHoldCredential bool
}

// Change is one difference. toolspec.Change, which is made from it, explains its fields.
type Change struct {
	Tool    string
	Kind    string
	Impact  string
	Input   string
	Field   string
	Message string
	Old     string
	New     string
	// Replaces says that New takes the place of Old, even if one of them is empty.
	Replaces bool
}

// The impacts of a change, the gravest first.
const (
	Sensitive = "sensitive"
	Breaking  = "breaking"
	Minor     = "minor"
)

// The kinds of change.
const (
	NoLongerWaits      = "no-longer-waits"
	NowWaits           = "now-waits"
	ReasonChanged      = "reason-changed"
	ConditionChanged   = "condition-changed"
	OperationChanged   = "operation-changed"
	HostChanged        = "host-changed"
	RequestChanged     = "request-changed"
	ToolAdded          = "added"
	ToolRemoved        = "removed"
	ToolRenamed        = "renamed"
	InputAdded         = "input-added"
	InputRemoved       = "input-removed"
	InputRequired      = "input-required"
	InputChanged       = "input-changed"
	AnswerChanged      = "answer-changed"
	DescriptionChanged = "description-changed"
	DetailChanged      = "detail-changed"
	ConnectionChanged  = "connection-changed"
	IntegrationRenamed = "integration-renamed"
)

// writesUnasked reports whether the tool may change data, and some of its calls run without asking anyone.
func (t *Tool) writesUnasked() bool { return (!t.Waits || t.Unless != "") && !t.ReadOnly }

// mayActUnasked is writesUnasked, but also counts a read that looks like a write, and that a
// definition has freed. A set does not record which those are, so the tool is judged again.
func (t *Tool) mayActUnasked() bool {
	if t.Waits || t.Read == nil {
		return t.writesUnasked()
	}
	return approvaldefaults.LooksLikeAWrite(*t.Read)
}

func (t *Tool) parseSchema() (document.Node, error) {
	return toolschema.Parse("the input schema of "+t.Name, t.InputSchema)
}
