package web

import (
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// A row shows this many of a call's inputs, and this many bytes of each.
	inputsInRow  = 4
	longestInRow = 60
)

// A seenCall is a call, and what the visitor may do about it. The workspace has the last word on that.
type seenCall struct {
	*api.Call
	visitor *api.Caller
}

// Waits reports whether the call can still be decided.
func (c seenCall) Waits() bool { return c.State == api.Waiting }

// MayApprove reports whether the call waits for the visitor's word.
func (c seenCall) MayApprove() bool {
	if c.PutTo != "" {
		return c.isVisitor(c.PutTo)
	}
	return c.visitor.Can(api.ScopeApprove)
}

// MayDismiss reports whether the visitor approves for the team, or has a say because the call uses their account.
func (c seenCall) MayDismiss() bool {
	return c.visitor.Can(api.ScopeApprove) || c.isVisitor(c.PutTo) || c.isVisitor(c.AgreedBy)
}

// isVisitor reports whether a person is the visitor, in a session that can speak for them.
func (c seenCall) isVisitor(person string) bool {
	return person == c.visitor.Person && c.visitor.SpeaksForPerson()
}

// NeedsFullSession reports whether the call is put to the visitor, whose session lacks a scope to decide it.
func (c seenCall) NeedsFullSession() bool {
	return c.PutTo == c.visitor.Person && !c.visitor.SpeaksForPerson()
}

// MayAllow reports whether the visitor can allow the call's tool for the rest of its run.
func (c seenCall) MayAllow() bool { return c.visitor.Can(api.ScopeApprove) && c.MayAllowForRun() }

// RanByAllowance reports whether the call ran unasked because a person had allowed its tool for its run.
func (c seenCall) RanByAllowance() bool { return c.Decision == api.AllowedForRun }

// A row is a call in the inbox's list.
type row struct {
	seenCall
	Selected bool
	// Card is nil while the row is closed.
	Card *card
}

func newRow(v visit, call *api.Call) *row { return &row{seenCall: v.see(call)} }

func (v visit) see(call *api.Call) seenCall { return seenCall{Call: call, visitor: v.caller} }

type inputGist struct{ Name, Value string }

// Gist returns the start of the call's inputs, by which it can be told from its neighbours.
func (r *row) Gist() []inputGist {
	inputs, _ := api.ParseObject(r.Inputs) // the card says if they cannot be read
	var gist []inputGist
	for _, input := range inputs[:min(len(inputs), inputsInRow)] {
		value, isString := stringIn(input.Value)
		if !isString {
			value = string(input.Value)
		}
		gist = append(gist, inputGist{Name: output.Clip(input.Name, longestInRow), Value: output.Clip(value, longestInRow)})
	}
	return gist
}
