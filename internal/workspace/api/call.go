package api

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/integration"
)

// State is how far a call has come.
type State string

// A call goes from Waiting to Sending, Dismissed or Void, and from Sending to
// Done, Failed or Unknown. One that needs no approval starts at Sending.
const (
	Waiting   State = "waiting"
	Sending   State = "sending"
	Done      State = "done"
	Failed    State = "failed"
	Unknown   State = "unknown" // it may have happened, and is never sent again
	Dismissed State = "dismissed"
	Void      State = "void" // its tool changed or went away while it waited
)

// States returns every [State].
func States() []State { return []State{Waiting, Sending, Done, Failed, Unknown, Dismissed, Void} }

// Ended reports whether nothing more will be sent for a call in this state.
func (s State) Ended() bool { return s != Waiting && s != Sending }

// Decision is why a call was sent, or was not.
type Decision string

// The decisions. A call that waits or is void has none.
const (
	Allowed  Decision = "allowed" // its tool runs without asking
	Approved Decision = "approved"
	Edited   Decision = "edited" // approved, with changed inputs
	Declined Decision = "dismissed"
	Refused  Decision = "refused" // for its inputs, its secrets or a rule, before anyone was asked
	// AllowedForRun is for a call whose tool a person had allowed for the rest of its run.
	AllowedForRun Decision = "allowed-for-run"
)

// Decisions returns every [Decision].
func Decisions() []Decision {
	return []Decision{Allowed, AllowedForRun, Approved, Edited, Declined, Refused}
}

// Call is one entry of the journal. No part of it holds a secret.
type Call struct {
	ID    string `json:"id"`
	State State  `json:"state"`
	// Tool is the tool's ID.
	Tool   string `json:"tool"`
	Caller string `json:"caller"`
	Run    string `json:"run,omitempty"`
	// Intent is the caller's own sentence, and Because is why the call waits.
	Intent  string `json:"intent,omitempty"`
	Because string `json:"because,omitempty"`
	// Condition says in words when its tool, as it then was, ran without asking. It is empty for most tools.
	Condition string `json:"condition,omitempty"`
	// PutTo is the one person who can approve it, since they asked to be asked first. AgreedBy is
	// that person once they have, if they do not approve for the team and the call needs that too.
	PutTo    string `json:"putTo,omitempty"`
	AgreedBy string `json:"agreedBy,omitempty"`
	// Inputs are those that ran, or will. A list gives them shortened, and with credentials masked.
	Inputs json.RawMessage `json:"inputs,omitzero"`
	// Size is how many bytes the whole inputs take.
	Size int `json:"size,omitzero"`
	// Asked holds the caller's inputs, when a person changed them.
	Asked json.RawMessage `json:"asked,omitzero"`
	// Repeats is set on a waiting call that is identical to one just sent.
	Repeats *Repeat `json:"repeats,omitzero"`

	Decision  Decision `json:"decision,omitempty"`
	DecidedBy string   `json:"decidedBy,omitempty"`
	// ForRun says that whoever approved it also allowed its tool for the rest of its run.
	ForRun bool `json:"forRun,omitzero"`
	// Reason is what the person gave for dismissing it.
	Reason string `json:"reason,omitempty"`
	// Status is the API's HTTP status.
	Status int `json:"status,omitzero"`
	// Problem says why it failed, is unknown or is void.
	Problem string `json:"problem,omitempty"`
	// ProblemCode is the kind of Problem, such as [NotAllowed] or [OverLimit], where that is known.
	ProblemCode Code `json:"problemCode,omitempty"`

	CreatedAt time.Time `json:"createdAt"`
	DecidedAt time.Time `json:"decidedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`

	// Request and Answer are left out of lists. Those of a read that needs no approval go to its caller, and
	// are not kept. Its request is made again for a person, as long as its tool and inputs still give the same.
	Request *integration.Request `json:"request,omitzero"`
	Answer  *integration.Answer  `json:"answer,omitzero"`
	// Notice is what else must be known of the call's session with an MCP server: by its
	// caller once it has been sent, or by the person who decides it while it waits.
	Notice string `json:"notice,omitempty"`
	// Progress is what an MCP server reported before its answer. It is not kept.
	Progress Progress `json:"progress,omitzero"`
}

// AnswerNotKept reports whether a call that was read whole lacks its answer because it only read.
func (c *Call) AnswerNotKept() bool {
	answered := c.State == Done || c.Status != 0
	return answered && c.Decision == Allowed && c.Answer == nil && c.Tool != RelayTool
}

// MayAllowForRun reports whether the call is of a kind that [Approval.ForRun] is for.
func (c *Call) MayAllowForRun() bool { return c.Run != "" && !c.IsAsk() }

// Repeat is an earlier call with the same tool and inputs.
type Repeat struct {
	ID     string    `json:"id"`
	State  State     `json:"state"`
	SentAt time.Time `json:"sentAt"`
}

// NewCall asks for a tool to be called.
type NewCall struct {
	// Tool is the tool's ID.
	Tool   string          `json:"tool"`
	Inputs json.RawMessage `json:"inputs,omitzero"`
	// Intent is shown to the person who decides, and never sent.
	Intent string `json:"intent,omitempty"`
	// NeedsIntent has the call refused if it has no intent, here or among its inputs.
	NeedsIntent bool `json:"needsIntent,omitzero"`
	// ToolVersion, if set, is the [Tool.Version] that the caller has read. If the tool is at another or has gone,
	// the problem is [ToolChanged], and nothing is sent or journalled. So the caller need not read it for each call.
	ToolVersion string `json:"toolVersion,omitempty"`
	// Watch is a random key of the caller's, by which it can ask for the call's progress before it has the id.
	Watch string `json:"watch,omitempty"`
	// Edits, in a preview, is the id of a call that is being changed. Its tool and its caller's account are used.
	Edits string `json:"edits,omitempty"`
}

// CheckInputs refuses inputs that could not stand in the JSON of a [NewCall].
func CheckInputs(inputs json.RawMessage) error {
	if len(inputs) > 0 && !jsontext.Value(inputs).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return Errorf(BadRequest, "the inputs are not JSON, or give a name twice")
	}
	return nil
}

// Preview is what a call would do.
type Preview struct {
	Tool string `json:"tool"`
	// Because is why it would wait. It is empty if it would run.
	Because string              `json:"because,omitempty"`
	Request integration.Request `json:"request"`
	// Problem says why it would fail before it was sent.
	Problem string `json:"problem,omitempty"`
}

// Approval lets a waiting call be sent.
type Approval struct {
	// Changes is merged into the call's inputs, objects at every depth.
	Changes json.RawMessage `json:"changes,omitzero"`
	// Without names inputs to take out.
	Without []string `json:"without,omitempty"`
	// Repeats, if set, is the id of the earlier call that the person was told this one repeats, or "" for none.
	// The approval is refused if the same call has been approved since.
	Repeats *string `json:"repeats,omitzero"`
	// ForRun also lets the call's run use its tool without asking, from now on. See [Allowance].
	ForRun bool `json:"forRun,omitzero"`
}

// Dismissal ends a waiting call unsent.
type Dismissal struct {
	Reason string `json:"reason,omitempty"`
}

// Me stands for the caller in a [Filter]. It is no one's name.
const Me = "@me"

// LargestPage is the most calls that one request lists.
const LargestPage = 1000

// RequestTool is the Tool in the journal of a request that was refused before it was read.
// No integration can have that ID.
const RequestTool = "run.request"

// Size formats a limit on bytes for people to read.
func Size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// Filter picks calls, by default the newest first. A zero field picks all.
type Filter struct {
	// Tool is a tool's ID or an integration, and may hold *.
	Tool     string
	State    State
	Decision Decision
	Caller   string
	Run      string
	// For is a person, or [Me]. It leaves out the calls that are put to anyone else.
	For   string
	Since time.Time
	// Before is the id of a call. Only older ones are picked.
	Before string
	// After is the id of a call. Only newer ones are picked.
	After string
	// Words must each be in a call's intent, tool, inputs, caller, run or id, in any letter case.
	// They need the state [Waiting], since every call must be opened to search it.
	Words string
	// Oldest lists the oldest first, so that Limit cuts off the newest.
	Oldest bool
	Limit  int
}

// Standing is what a program or a model is told of a call that has no answer.
type Standing struct {
	ID      string `json:"id"`
	State   State  `json:"state"`
	Because string `json:"because,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Standing returns the call's ID and state, with the reasons for that state.
func (c *Call) Standing() Standing {
	return Standing{ID: c.ID, State: c.State, Because: c.Because, Reason: c.Reason}
}
