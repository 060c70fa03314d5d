package toolspec

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/condition"
)

// Approval says that a tool's calls wait for a person.
type Approval struct {
	// Because is the reason that the person is shown.
	Because string `json:"because"`
	// Unless, if set, is a JSON object with a JSON Schema for each of some inputs. A call that gives
	// them all, and fits them beyond doubt, runs without asking. integration.Prepare decides that.
	Unless json.RawMessage `json:"unless,omitempty"`
}

// Reason returns why a call waits. It is empty only for a nil Approval, whose tool does not wait.
func (a *Approval) Reason() string {
	if a == nil {
		return ""
	}
	return cmp.Or(a.Because, "It waits for approval.")
}

// Conditional reports whether some calls may run without asking, for their inputs. It is false for a nil Approval.
func (a *Approval) Conditional() bool { return a != nil && len(a.Unless) > 0 }

// Condition returns Unless in words, such as "amount is at most 5000". It is empty
// if there is no condition, or one that this release cannot read and so never finds met.
func (a *Approval) Condition() string {
	if !a.Conditional() {
		return ""
	}
	unless, problems := condition.Parse(a.Unless)
	if problems != nil {
		return ""
	}
	return unless.String()
}

// Notice tells a model which calls wait, and why. It is empty for a nil Approval.
func (a *Approval) Notice() string {
	if a == nil {
		return ""
	}
	lead := "Each call waits for a person's approval. "
	if words := a.Condition(); words != "" {
		lead = "A call waits for a person's approval unless " + words + ". "
	}
	return strings.TrimSpace(lead + a.Because)
}

// MayWriteUnasked is [Tool.WritesUnasked], but also true for a write that runs without asking under a condition.
func (t *Tool) MayWriteUnasked() bool { return t.mayRunUnasked() && !t.ReadOnly }

func (t *Tool) mayRunUnasked() bool { return t.Approval == nil || t.Approval.Conditional() }
